/* A plugin, whichever build it runs, and its way from attach through start and stop to detach. */
#ifndef KERNEL_INSTANCE_H
#define KERNEL_INSTANCE_H

#include "bounds.h"
#include "roster.h"

/* What a snapshot holds of an instance. */
typedef struct orr_life {
    bool running;  /* from the call of `start` to the return of `stop` */
    bool entered;  /* from the return of `on_scope_opened` to the call of `on_scope_closing` */
    bool in_world; /* the same, for `on_world_initialized` and `on_world_teardown` */
    uint64_t random_draws;
    int64_t owed_ns; /* time since its last turn, if it does not have one in every frame */
    uint64_t budget_frame;
    uint32_t budget_spent;
} orr_life;

/* What a save had of a plugin that is not loaded; see absence.h. */
typedef struct orr_absence {
    bool is_kept;
    orr_life life;
    orr_scope lifetime;
    orr_scope scope;
    uint64_t openings[ORR_SCOPE_COUNT];
} orr_absence;

/* A call of orr_context.after_detach. */
typedef struct orr_parting {
    struct orr_parting *earlier;
    void (*function)(void *data);
    void *data;
} orr_parting;

/* There is one for each name that has ever been loaded, so a context never moves. */
typedef struct orr_instance {
    orr_context context; /* first, so that a context leads back here */
    orr_kernel *kernel;
    orr_plugin plugin;        /* its member's, and empty while it has none */
    const orr_member *member; /* null while it is not loaded, and for the host */
    struct orr_instance *next;
    char name[ORR_MAX_NAME + 1];
    _Atomic uint64_t build; /* the hash of its file, for any thread that logs; or 0 */

    orr_arena arena;          /* its `self`, and the text of its settings */
    orr_parting *partings;    /* in that arena, the latest first */
    uint64_t attachment;      /* counts up as each `self` begins and ends */
    bool attached;            /* from the return of `attach` to the return of `detach` */
    bool paused;              /* none of its code is called, but for those two and `restored` */
    atomic_bool is_detaching; /* so its threads are to stop waiting for changes */
    uint32_t open_calls;      /* of its named callbacks, that have not returned yet */
    orr_life life;
    orr_absence absence;
    uint64_t commit_draws; /* of random numbers, which are no part of its stream */

    /* All that it has ever had of each, the latest first. */
    struct orr_stored_block *blocks;
    struct orr_slot_link *slots;
} orr_instance;

/* Marks a registration as a plugin's. It lapses as the plugin detaches; what the next `attach`
 * claims again goes on where it was, and the rest is cleared away as the change ends. */
typedef struct orr_claim {
    orr_instance *owner;
    uint64_t attachment;
} orr_claim;

static inline orr_claim orr_claim_by(orr_instance *owner)
{
    return (orr_claim){owner, owner->attachment};
}

static inline bool orr_claim_holds(orr_claim claim)
{
    return claim.owner && claim.attachment == claim.owner->attachment;
}

static inline orr_instance *orr_instance_of(orr_context *orr)
{
    return (orr_instance *)orr;
}

static inline bool orr_instance_is_observer(const orr_instance *instance)
{
    return instance->plugin.flags & ORR_PLUGIN_OBSERVER;
}

/* Whether the plugin came to its build from a later one. */
static inline bool orr_goes_back(const orr_instance *instance)
{
    return instance->member && instance->member->goes_back;
}

/* Fills a pointer member of the plugin's `self`. */
void orr_instance_connect(orr_instance *instance, uint32_t self_offset, const void *pointer);

/* Calls one of the descriptor's functions, if it has it. `what` is for the message: "start". */
orr_status orr_instance_call(orr_instance *instance, orr_plugin_function *function,
                             const char *what);

/* Makes a `self` with its settings, and what the descriptor declares: blocks, events, callbacks and
 * slots. */
orr_status orr_instance_declare(orr_instance *instance);

/* Four steps up, and their opposites. Each does nothing if it has been taken already. */
orr_status orr_instance_attach(orr_instance *instance);
orr_status orr_instance_start(orr_instance *instance);
orr_status orr_instance_enter(orr_instance *instance);
orr_status orr_instance_join_world(orr_instance *instance);
void orr_instance_detach(orr_instance *instance);
void orr_instance_stop(orr_instance *instance);

/* An orr_step. It leaves the instance as stopped, without a call to it. */
orr_status orr_instance_forget(void *data);
void orr_instance_leave(orr_instance *instance);
void orr_instance_leave_world(orr_instance *instance);

/* Takes those of the last three steps up whose scopes are open. `data` is an orr_instance. */
orr_status orr_instance_catch_up(void *data);

/* Fails unless the plugin's `attach` is running. `what` is for the message: "add a callback". */
orr_status orr_instance_check_attaching(const orr_instance *instance, const char *what);

/* orr_context.after_detach */
orr_status orr_instance_after_detach(orr_context *orr, void (*function)(void *data), void *data);

/* A paused plugin hears of it too, as it may go on with the same `self`. */
orr_status orr_instance_tell_restored(orr_instance *instance);

/* The loaded plugin of that name, or null. */
orr_instance *orr_instance_find(const orr_kernel *kernel, const char *name);

/* The instance for that name, loaded or not, which it makes if need be; or null, with a message. */
orr_instance *orr_instance_for(orr_kernel *kernel, const char *name);

#endif
