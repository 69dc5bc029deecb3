/* Modes and mixins: the rules of a match. Both are one table of callbacks, which `flow/1` takes.
 *
 * A mode runs while a World is open, and goes on through travel. Each callback goes to its mixins
 * in the order of its table, and then to the mode. Those that end something go the other way.
 *
 * It ends if its plugin or a mixin's stops, or if a swap takes it away or changes which mixins it
 * has. It begins again as soon as it is whole. */
#ifndef ORRERY_API_MODE_H
#define ORRERY_API_MODE_H

#include "../plugin.h"
#include "souls.h"

typedef orr_status orr_soul_function(orr_context *orr, orr_soul soul);
typedef orr_status orr_body_function(orr_context *orr, orr_soul soul, orr_construct body);

/* A request of flow/1 could not be carried out. */
typedef orr_status orr_refusal_function(orr_context *orr, const char *why);

typedef uint32_t orr_request_kind;
enum {
    ORR_REQUEST_TRANSITION = 1,
    ORR_REQUEST_PUSH = 2,
    ORR_REQUEST_POP = 3,
    ORR_REQUEST_TRAVEL = 4,
};

/* What a request of flow/1 is about to bring. It lasts for the call. */
typedef struct orr_request {
    uint32_t size;
    orr_request_kind kind;
    const char *state; /* that will be on top */
    const char *level; /* null if no Level will be open */
    const char *mode;  /* null if none will run */
    bool opens_level;
    bool ends_mode; /* even if it then begins again */
} orr_request;

/* No two messages of a mode and its mixins share a name or a number. */
typedef struct orr_message_info {
    uint32_t size;
    const char *name;
    uint32_t number;      /* 128 to 65,535; the bundled mixins have 16 to 127 */
    const orr_type *type; /* at most 4,096 bytes, with no string or list; null: no payload */
    bool is_unreliable;   /* over a network it may be lost, and holds nothing up */

    /* With this, a Soul that has joined can `say` it. It runs in Idle. The payload is a player's,
     * so check it: ORR_INVALID, ORR_REFUSED and ORR_GONE only drop the message. */
    orr_status (*receive)(orr_context *orr, orr_soul soul, const void *payload);
} orr_message_info;

/* ORR_MESSAGE("taunt", 130, &taunt_type, .receive = hear_taunt) */
#define ORR_MESSAGE(text, message_number, ...)                                                     \
    {                                                                                              \
        .size = sizeof(orr_message_info), .name = (text), .number = (message_number),              \
        .type = __VA_ARGS__                                                                        \
    }

/* A mixin that a mode opts into. Each bundled one has a macro for this, such as ORR_WITH_TEAMS. */
typedef struct orr_mixin {
    uint32_t size;
    const char *name;
    const void *options; /* a struct of the mixin's that starts with its size; or null */
} orr_mixin;

/* ORR_MIXIN("chat", NULL) */
#define ORR_MIXIN(text, mixin_options)                                                             \
    {                                                                                              \
        .size = sizeof(orr_mixin), .name = (text), .options = (mixin_options)                      \
    }

/* For a mixin NAME whose options are a struct orr_NAME_options. */
#define ORR_MIXIN_WITH_OPTIONS(mixin, ...)                                                         \
    ORR_MIXIN(#mixin, (&(const orr_##mixin##_options){.size = sizeof(orr_##mixin##_options),       \
                                                      __VA_ARGS__}))

typedef struct orr_rules {
    uint32_t size;
    const char *name;
    const orr_message_info *messages;

    /* These four are for a mode alone. */
    const orr_mixin *mixins;
    const orr_type *input; /* what a player holds down: at most 256 bytes, with no string or list */
    const orr_type *loadout; /* what a player brings to a level: the same, but 4,096 bytes */

    /* In Idle, each time that a Soul's side has loaded a level; so the first time before
     * `on_arriving`, and never for a Soul that loads none. `loadout` is a player's, so check it:
     * ORR_INVALID, ORR_REFUSED and ORR_GONE have the Soul kicked. */
    orr_status (*on_level_ready)(orr_context *orr, orr_soul soul, const void *loadout);

    /* Each comes with its opposite, in Idle, and in this order. */
    orr_plugin_function *on_begin;
    orr_plugin_function *on_level_opened; /* its constructs have been placed */
    orr_plugin_function *on_level_closing;
    orr_plugin_function *on_end;

    /* In Active, after the constructs' ticks, while the World is not paused. */
    orr_plugin_function *on_tick;

    /* In Idle. A Soul that was there before the mode began arrives as a new one does. */
    orr_soul_function *on_arriving; /* the moment to `hold` it */
    orr_soul_function *on_joined;
    orr_soul_function *on_dropped; /* its grace period begins; then its Body is released */
    orr_soul_function *on_resumed;
    orr_soul_function *on_left; /* once for each `on_joined`, after its Body has been released */

    /* Within the call that claims a Body, and within the one that releases or destroys it. */
    orr_body_function *on_body_confirmed;
    orr_body_function *on_body_lost;

    /* In Idle, just before a request is carried out. To refuse it, fail with ORR_REFUSED. It
     * changes nothing, as the request may yet be refused. */
    orr_status (*check_request)(orr_context *orr, const orr_request *request);
    orr_refusal_function *on_refused;
} orr_rules;

/* Defines `variable`: ORR_RULES(duel, .name = "duel", .on_joined = welcome); */
#define ORR_RULES(variable, ...) ORR_DEFINE(orr_rules, variable, __VA_ARGS__)

#endif
