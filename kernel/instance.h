/* A loaded plugin, and its way from attach through start and stop to detach. */
#ifndef KERNEL_INSTANCE_H
#define KERNEL_INSTANCE_H

#include "bounds.h"
#include "image.h"

#include <orrery/host.h>

typedef struct orr_instance {
    orr_context context; /* first, so that a context leads back here */
    orr_kernel *kernel;
    orr_plugin plugin; /* the kernel's copy of the descriptor */
    orr_image image;
    const char *path;
    uint32_t rank; /* its place in the order of starting */

    /* A bit for each plugin that it depends on, directly or not, by `number`. */
    uint32_t number;
    uint64_t dependencies[ORR_MAX_PLUGINS / 64];

    bool attached; /* from the return of `attach` to the return of `detach` */
    bool running;  /* from the call of `start` to the return of `stop` */
    bool entered;  /* from the return of `on_scope_opened` to the call of `on_scope_closing` */
    bool
        in_world; /* from the return of `on_world_initialized` to the call of `on_world_teardown` */
    uint32_t open_calls; /* of its named callbacks, that have not returned yet */

    uint64_t random_draws;
    int64_t owed_ns; /* time since its last turn, if it does not have one in every frame */
    uint64_t budget_frame;
    uint32_t budget_spent;
} orr_instance;

static inline orr_instance *orr_instance_of(orr_context *orr)
{
    return (orr_instance *)orr;
}

static inline bool orr_instance_is_observer(const orr_instance *instance)
{
    return instance->plugin.flags & ORR_PLUGIN_OBSERVER;
}

/* Fills a pointer member of the plugin's `self`. */
void orr_instance_connect(orr_instance *instance, uint32_t self_offset, const void *pointer);

/* Calls one of the descriptor's functions, if it has it. `what` is for the message: "start". */
orr_status orr_instance_call(orr_instance *instance, orr_plugin_function *function,
                             const char *what);

/* The same for functions that take things down, whose failure is logged and stops nothing. */
void orr_instance_notify(orr_instance *instance, orr_plugin_function *function, const char *what);

/* Makes what the descriptor declares: blocks, events, callbacks and slots. */
orr_status orr_instance_declare(orr_instance *instance);

/* Three steps up, and their opposites, each of which does nothing unless its step was taken. */
orr_status orr_instance_attach(orr_instance *instance);
orr_status orr_instance_start(orr_instance *instance);
orr_status orr_instance_enter(orr_instance *instance);
void orr_instance_detach(orr_instance *instance);
void orr_instance_stop(orr_instance *instance);
void orr_instance_leave(orr_instance *instance);

/* The plugin of that name, or null. */
orr_instance *orr_instance_find(const orr_kernel *kernel, const char *name);

#endif
