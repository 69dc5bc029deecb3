/* Who has read whom. A compute mostly reads what it read before, in the same order, so its edges
 * are walked beside its reads, and only one that differs is pointed elsewhere. */
#ifndef ADAPTIVE_EDGE_H
#define ADAPTIVE_EDGE_H

#include "graph.h"

/* Ends each reader's list. It leads to no node, and never agrees with what it has seen. */
extern const edge edge_end;

/* The same, for a compute to expect once a read of its has failed. */
extern const edge edge_of_failure;

static inline node *edge_source(const edge *e)
{
    return (node *)e->link.source;
}

static inline edge *edge_next(const edge *e)
{
    return (edge *)e->link.next;
}

/* A first edge lies in its reader. The processor guesses this branch, so a walk along a chain waits
 * for one load at each node, and not for two. */
static inline node *edge_reader(const edge *e)
{
    return e->ordinal ? e->reader : (node *)((char *)e - offsetof(node, first));
}

static inline bool edge_is_linked(const edge *e)
{
    return e->link.source != edge_end.link.source;
}

/* Gives a node no edges, whatever it had, and so has it computed when it is next checked. */
void edge_init(node *n);

/* The same for one whose edges are in order, and are let go. */
void edge_cut_all(graph *g, node *n);

/* Notes a read that was not the expected one. */
orr_status edge_note_other(graph *g, computing *c, node *source);

/* After a compute, lets go of what it has not read this time. */
void edge_cut_rest(graph *g, const computing *c);

/* For a root that has changed, or a node that goes: marks all that depends on it as stale. */
void edge_mark_readers(node *changed);

/* Frees every edge, without looking at the nodes. */
void edge_reset_all(graph *g);

void edge_free_all(graph *g);

#endif
