/* The subscriptions that the program's projection wants, and those that are attached. */
#ifndef ADAPTIVE_SUBSCRIPTION_H
#define ADAPTIVE_SUBSCRIPTION_H

#include "base.h"

struct runner;

typedef struct subscription_table {
    orr_node projection; /* or null */
    bool is_projected;   /* since the last comparison */
    buffer wanted;       /* in the projection's order */
    buffer by_key;       /* of uint16_t: the places of those, sorted */
    buffer attached;     /* in the order of attaching */
} subscription_table;

/* The graph's `sealed`, while one attaches or detaches. */
extern const char subscription_seal[];

orr_status subscription_add_projection(struct runner *r);

/* orr_runner.subscribe */
orr_status subscription_want(orr_runner *view, const orr_subscription *subscription);

/* Brings the projection up to date, detaches what it has dropped, and attaches what is new. */
orr_status subscription_compare(struct runner *r);

void subscription_detach_all(struct runner *r);
void subscription_free(subscription_table *table);

#endif
