/* The graph, and who may use it when. */
#ifndef ADAPTIVE_GRAPH_H
#define ADAPTIVE_GRAPH_H

#include "lane.h"
#include "loan.h"
#include "node.h"

enum {
    CHUNK_SHIFT = 8,
    CHUNK = 1 << CHUNK_SHIFT, /* nodes, and edges, are allocated so many at a time */
};

/* One level of nested computes. They are kept for the next time. */
typedef struct computing {
    orr_compute view;
    node *node;            /* null at the base, which stands for code outside any compute */
    orr_status failure;    /* of one of its reads */
    bool is_failure_named; /* its message says already where it arose */
    uint16_t depth;
    struct computing *outer;
    struct computing *inner;
} computing;

typedef struct graph {
    orr_graph view;

    /* The thread that needs no other check to read, or null. All the rest go to graph_admit. */
    _Atomic(const void *) open_to;
    computing *running;
    buffer node_chunks; /* of `node *` */
    uint32_t node_end;  /* the first index that no chunk has */
    uint32_t visits;    /* calls of `each` that have not returned */
    buffer removed;     /* of `node *`: those that wait for the read in progress to end */

    const void *thread;      /* null where the kernel drives it: its frame thread may change */
    struct hosting *hosting; /* or null */
    const char *barred;      /* what is running, if that may not read or write: "build" */
    const char *sealed;      /* the same, if it may only read */
    loan *loan;              /* null for a runner's */
    struct runner *runner;   /* or null */
    orr_node time;           /* that runner's */

    computing base;
    computing outermost; /* its `inner` */
    uint32_t first_generation;
    uint32_t node_count;
    node *free_nodes;
    buffer edge_chunks; /* of `edge *` */
    edge *free_edges;
    uint64_t edge_count;
    lane posts;
} graph;

/* It belongs to this thread, unless it has a `host`. `serial` tells graphs' handles apart. */
orr_status graph_create(orr_context *orr, void *data, struct hosting *host, uint32_t serial,
                        graph **made);
void graph_free(graph *g);

static inline graph *graph_of(orr_graph *view)
{
    return (graph *)view;
}

static inline bool graph_is_open(const graph *g)
{
    return atomic_load_explicit(&g->open_to, memory_order_relaxed) == this_thread();
}

/* Gives what it was before. */
static inline const void *graph_open_to(graph *g, const void *thread)
{
    const void *before = atomic_load_explicit(&g->open_to, memory_order_relaxed);
    atomic_store_explicit(&g->open_to, thread, memory_order_relaxed);
    return before;
}

static inline bool graph_is_being_read(const graph *g)
{
    return g->running->node || g->visits;
}

/* Forgets the calls that a fault has cut short. nursery_reload has to follow. */
void graph_abandon_calls(graph *g);

/* Three checks, each of which includes the one before: the thread; reading; writing. */
orr_status graph_check_thread(graph *g);
orr_status graph_admit(graph *g);
orr_status graph_admit_write(graph *g);

static inline node *graph_node_at(const graph *g, uint32_t index)
{
    return *BUFFER_AT(node *, &g->node_chunks, index >> CHUNK_SHIFT) + index % CHUNK;
}

/* What lies where the handle points, which may be another node; or null. */
static inline node *graph_node_for(const graph *g, orr_node handle)
{
    return node_index(handle) < g->node_end ? graph_node_at(g, node_index(handle)) : NULL;
}

orr_status graph_refuse_handle(const graph *g, orr_node handle);

static inline orr_status graph_find(const graph *g, orr_node handle, node **found)
{
    *found = graph_node_for(g, handle);
    if (*found && node_handle(*found) == handle && !(handle & NODE_GONE))
        return ORR_OK;
    graph_refuse_handle(g, handle);
    return ORR_GONE;
}

orr_status graph_check_bytes(const graph *g, const node *n, const void *value, uint32_t bytes);

#endif
