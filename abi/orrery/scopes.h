/* Opening and closing scopes, served by the kernel. Idle only, and not while a scope is already
 * opening or closing: from `start` or `stop`, defer the call. */
#ifndef ORRERY_SCOPES_H
#define ORRERY_SCOPES_H

#include "base.h"

#define ORR_SCOPES_ID "scopes/1"

typedef struct orr_scopes orr_scopes;
struct orr_scopes {
    orr_slot slot;

    /* Opens `scope`, after any closed one around it. If a plugin fails to start, all that the call
     * opened is closed again. */
    orr_status (*open)(const orr_scopes *scopes, orr_scope scope);

    /* Closes `scope`, after those inside it. Persistent lasts for the run. It is refused within a
     * call from a plugin that would stop. */
    orr_status (*close)(const orr_scopes *scopes, orr_scope scope);

    /* Stops or restarts the time and the turns of an open scope and of those inside it. */
    orr_status (*set_paused)(const orr_scopes *scopes, orr_scope scope, bool is_paused);

    /* The innermost scope that is open. Any phase. */
    orr_status (*innermost)(const orr_scopes *scopes, orr_scope *scope);
};

#endif
