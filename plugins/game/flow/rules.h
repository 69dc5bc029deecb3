/* Modes and mixins: adding them, and telling the running ones what happens. */
#ifndef FLOW_RULES_H
#define FLOW_RULES_H

#include "registry.h"

typedef struct rules {
    entry head;
    orr_rules info;
    const orr_block *inputs;  /* of a mode that has an input: by owner id */
    const orr_block *loadout; /* of a mode that has one: a row for its initial values */
} rules;

/* A mode's mixins, as far as they have been added, and then the mode. */
typedef struct lineup {
    const rules *all[MAX_MIXINS + 1];
    uint32_t count;
} lineup;

/* The callbacks of orr_rules. */
typedef enum moment {
    ON_BEGIN,
    ON_LEVEL_OPENED,
    ON_TICK,
    ON_ARRIVING,
    ON_JOINED,
    ON_DROPPED,
    ON_RESUMED,
    ON_BODY_CONFIRMED,
    CHECK_REQUEST,
    ON_REFUSED,

    /* The mode hears of these before its mixins. */
    ON_BODY_LOST,
    ON_LEFT,
    ON_LEVEL_CLOSING,
    ON_END,
} moment;

/* Those of orr_flow. */
orr_status rules_add_mode(const orr_flow *flow, const orr_rules *mode);
orr_status rules_add_mixin(const orr_flow *flow, const orr_rules *mixin);
orr_status rules_options(const orr_flow *flow, const char *mixin, void *options, uint32_t bytes);
orr_status rules_ask(const orr_flow *flow, orr_question *function, void *argument);

lineup rules_line_up(const flow_self *self, const rules *mode);

/* Null if none is running, or it has gone. */
const rules *rules_running(const flow_self *self);

/* Makes a mode the running one, with the mixins that it has now; or none, for "". It tells nobody.
 */
void rules_run(const flow_self *self, const char *mode);

/* Whether the running mode has gone, or its mixins are no longer those that began with it. */
bool rules_have_lapsed(const flow_self *self);
void rules_forget_plugin(const flow_self *self, const orr_context *stopped);

/* Whether the plugin of the running mode, or of one of its mixins, stops as that scope closes. */
bool rules_stop_with(const flow_self *self, orr_scope closing);

/* Whether it is the running mode, or one of its mixins. */
bool rules_are_in_force(const flow_self *self, const rules *r);

/* Whether the plugin of any of those is paused after a fault. */
bool rules_are_paused(const flow_self *self);

/* The same for a mode that is to begin. */
bool rules_would_be_paused(const flow_self *self, const char *mode);

/* Fails unless there is such a mode, with all of its mixins. */
orr_status rules_check_mode(const flow_self *self, const char *name);

/* `e` has the arguments, and no function. */
orr_status rules_tell(const flow_self *self, moment what, errand e);

#endif
