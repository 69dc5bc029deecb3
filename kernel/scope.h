/* The four nested scopes, and the plugins and blocks that come and go with them. */
#ifndef KERNEL_SCOPE_H
#define KERNEL_SCOPE_H

#include "bounds.h"

#include <orrery/host.h>
#include <orrery/scopes.h>

extern const orr_scopes orr_scope_interface;

typedef struct orr_scope_stack {
    uint32_t open_count;
    uint32_t running_count; /* of those, the ones outside the outermost that is paused */
    bool is_changing;
    bool paused[ORR_SCOPE_COUNT];
    int64_t time_ns[ORR_SCOPE_COUNT];
    uint64_t openings[ORR_SCOPE_COUNT]; /* tell one life of a scope from the next */
} orr_scope_stack;

static inline bool orr_scope_is_open(const orr_scope_stack *scopes, orr_scope scope)
{
    return scope < scopes->open_count;
}

orr_status orr_scope_open(orr_kernel *kernel, orr_scope scope);
void orr_scope_close(orr_kernel *kernel, orr_scope scope);

/* orr_context.scope_time_ns */
int64_t orr_scope_time(orr_context *orr, orr_scope scope);

#endif
