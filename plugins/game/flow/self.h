/* What the files of `flow` share. README.md lists the limits. */
#ifndef FLOW_SELF_H
#define FLOW_SELF_H

#include "failure.h"
#include "provider.h"

#include <orrery/api/flow.h>
#include <orrery/api/level.h>
#include <orrery/assets.h>
#include <orrery/records.h>
#include <orrery/scopes.h>

enum {
    NAME_BYTES = 32,       /* with its NUL */
    TYPED_NAME_BYTES = 64, /* so that one which is too long stays so */
    MAX_ENTRIES = 1024,    /* on each shelf */
    MAX_DEPTH = 16,
    MAX_REQUESTS = 256,
    MAX_CONSTRUCTS = 1000000,
    MAX_VIEWS = 8,
    MAX_MIXINS = 32, /* of one mode */
    MAX_MESSAGE_BYTES = 4096,
    MAX_INPUT_BYTES = 256,
    REFUSAL_BYTES = 1024,

    NO_SCOPE = ORR_SCOPE_LEVEL + 1, /* inside the innermost, so that none is "this or within it" */
};

/* What plugins have added; see registry.h. */
typedef enum shelf {
    STATES,
    MODES,
    MIXINS,
    MESSAGES,
    CONSTRUCT_TYPES,
    SHELF_COUNT
} shelf;

typedef struct flow_now {
    uint64_t souls;
    uint64_t constructs;
    uint64_t transitions;
    uint64_t travels;
    uint64_t refused;
    uint64_t bad_messages;

    uint64_t stage;
    char level[NAME_BYTES];
    char mode[NAME_BYTES];       /* "" while none is running */
    uint64_t mixins[MAX_MIXINS]; /* the ids of those that began with it; 0 if one has stopped */
    bool mode_has_stopped;       /* its plugin has, since it began */
    bool mode_has_level;         /* it has had `on_level_opened` */
    bool has_net;
    bool is_paused;

    bool is_loading; /* for the first of the requests */
    uint64_t loaded_frame;

    /* During a passage. */
    bool is_passing;
    uint32_t doomed; /* one more than the longest lifetime that is being destroyed; or 0 */

    uint64_t serial; /* of the latest Soul or construct */
    orr_soul newest_soul;
    uint32_t free_slot;
} flow_now;

typedef struct flow_self {
    orr_context *orr;

    const char *state;
    const char *mode;
    const char *level;
    int64_t load_frames;
    int64_t grace;
    int64_t max_souls;
    const orr_entry *prefab;
    char folded[3][TYPED_NAME_BYTES]; /* the first three, which `attach` points here */

    const orr_scopes *scopes;
    const orr_assets *assets;
    const orr_records *records;
    const orr_world *world;
    const orr_level *levels;

    orr_channel *soul;
    const orr_hook *net_opening;
    const orr_hook *net_closing;
    const orr_hook *message;
    const orr_hook *handing_over;
    const orr_hook *handed_over;
    orr_callback admit_parcel; /* both are looked up once, as inputs come in every frame */
    orr_callback take_parcel;

    struct {
        uint64_t turn;
        char why[REFUSAL_BYTES];
    } logged; /* the latest refusal */

    struct member *members;
    struct entry *shelves[SHELF_COUNT];

    flow_now *now;
    const orr_block *stack;     /* of layer */
    const orr_block *requests;  /* of request */
    const orr_block *roster;    /* of soul, by owner id */
    const orr_block *slots;     /* of slot: the constructs */
    const orr_block *viewers;   /* by entity index: the slot of which that is a view */
    const orr_block *directory; /* these two are directory.h's */
    struct directory_notes *notes;
} flow_self;

static inline flow_self *self_of(const orr_slot *interface)
{
    return interface->provider->self;
}

static inline orr_status self_may_write(const flow_self *self)
{
    return self->orr->may_write(self->orr, ORR_CLASS_WORLD);
}

static inline orr_status self_may_read(const flow_self *self)
{
    return self->orr->may_write(self->orr, ORR_CLASS_CACHE); /* which asks only for the thread */
}

static inline bool self_is_open(const flow_self *self, orr_scope scope)
{
    orr_scope innermost = ORR_SCOPE_PERSISTENT;
    return self->scopes->innermost(self->scopes, &innermost) == ORR_OK && scope <= innermost;
}

/* Has one of flow's callbacks take a row in the next Idle. `*is_from_outside` is in the row: a post
 * that fails is only logged, and may run while the clock is paused, so the callback sends it again.
 */
static inline orr_status self_queue(const flow_self *self, const char *callback, void *row,
                                    uint32_t bytes, bool *is_from_outside)
{
    orr_context *orr = self->orr;
    *is_from_outside = provider_is_called_from_outside(orr);
    return (*is_from_outside ? orr->post : orr->defer)(orr, orr->callback(orr, callback), row,
                                                       bytes);
}

#endif
