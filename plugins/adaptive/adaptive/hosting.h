/* A runner that the kernel's frames drive. Its blocks, callbacks and listeners are made on the
 * context of the plugin whose program it is, so they are hashed, migrated, paused and blamed as
 * that plugin's own, and `adaptive` itself has no state to swap. */
#ifndef ADAPTIVE_HOSTING_H
#define ADAPTIVE_HOSTING_H

#include "runner.h"

#include <orrery/clock.h>
#include <orrery/recording.h>

typedef struct hosting {
    runner runner;
    struct hosting *next; /* of the service's */
    struct hosting **place;
    const orr_clock *clock;
    const orr_recording *recording;
    orr_scope scope;
    const orr_block_info *declared; /* the plugin's own blocks, while it is building */
    bool is_building;
    buffer names; /* of `const char *`: the blocks that have been made */

    /* A cache block with one row. The kernel empties it whenever state has changed behind the
     * graph's back. */
    const orr_block *canary;

    orr_reader *readers[MAX_ROUTINES]; /* by intent; null for one with no event */
    struct mailbox *mailboxes[ROUTE_END];
    uint64_t parked_in; /* the frame whose waiting work is with the kernel */
    bool has_greeting;  /* a subscription has posted as it attached, in a frame yet to commit */
    atomic_bool quits_at_commit;
} hosting;

/* Once it has been built: subscribes to its intents' events, and listens for its turns. */
orr_status hosting_connect(hosting *h);

/* Fails while its scope is closed, or its plugin is paused. */
orr_status hosting_check_running(const hosting *h);

/* The state has been put back, or is about to end: drops all that is in flight. */
void hosting_forget(hosting *h);

bool hosting_is_frame_thread(const hosting *h);

/* Before the graph is used: checks that its scope is open, and reloads it if need be. */
orr_status hosting_wake(hosting *h);

/* Makes a store a block. Its scope is the plugin's. */
orr_status hosting_keep(hosting *h, store *s, orr_block_info info);

/* The same for a node's store. A root also gets a mailbox. */
orr_status hosting_keep_node(hosting *h, detail *head, const orr_type *row, orr_layout layout);

orr_status hosting_quit(hosting *h);

#endif
