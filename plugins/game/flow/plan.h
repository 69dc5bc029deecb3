/* Working out what a request comes to, which changes nothing. Whatever can refuse it does so here.
 */
#ifndef FLOW_PLAN_H
#define FLOW_PLAN_H

#include "stack.h"

typedef struct request {
    orr_request_kind verb;
    char state[NAME_BYTES];
    char level[NAME_BYTES];
    char mode[NAME_BYTES];
    char server[NAME_BYTES]; /* with one, it only hands Souls over, and has no plan */
    orr_travel_kind kind;
    orr_survivors survivors;
    uint64_t turn; /* one more than the requests that had been carried out as it was made; or 0 */
    bool yields;
    bool has_level;
    bool has_mode;
    bool ends_session;
    bool swaps_net;
    bool is_from_outside;
} request;

typedef struct plan {
    orr_request_kind verb;
    layer layers[MAX_DEPTH]; /* the stack that it leaves */
    uint32_t depth;
    uint32_t kept; /* how many of them are on it now */
    uint32_t needs;
    const char *level; /* both point into `layers` */
    const char *mode;  /* "" for none */

    orr_scope closing; /* the outermost that closes; or NO_SCOPE */
    orr_scope doomed;  /* the longest lifetime of constructs that ends; or NO_SCOPE */
    bool dismisses_souls;
    bool ends_mode;
    bool ends_net;
    bool opens_level;
} plan;

/* Fails for a state, a mode or a level that there is not. */
orr_status plan_check_names(const flow_self *self, const request *r);

orr_status plan_draw(const flow_self *self, const request *r, plan *p);

#endif
