/* Nodes and edges, as they lie in memory. Neither ever moves. */
#ifndef ADAPTIVE_NODE_H
#define ADAPTIVE_NODE_H

#include "shape.h"
#include "store.h"

/* A handle is a generation, an index and these flags, in 32, 24 and 8 bits. A node's `ready` is its
 * handle with any of the last four added, so one comparison says that it can be read in place. */
enum {
    NODE_ROOT = 1 << 0,     /* it takes `set` */
    NODE_REAL = 1 << 1,     /* a double */
    NODE_DETAILED = 1 << 2, /* it has a `detail` */

    NODE_WIDE = 1 << 3,  /* `word` is a count of its changes, and not its value */
    NODE_STALE = 1 << 4, /* something that it depends on may have changed; so are all its readers */
    NODE_BUSY = 1 << 5,  /* it is being checked, or computed */
    NODE_GONE = 1 << 6,

    NODE_INDEX_SHIFT = 8,
};

typedef struct node node;

/* One read. It is in two lists: the reader's, in the order of reading, and the source's. */
typedef struct edge {
    orr_graph_tie link;
    uint32_t ordinal; /* in the reader's list */
    node *reader;
    struct edge *next_reader;
    struct edge **place; /* what points to it, in the source's list */
} edge;

/* The head of what a node has beyond a plain number. */
typedef struct detail {
    node *node;
    const char *name;
    orr_node_form form;
    shape shape;
    store store; /* its value, or its entries */
    uint64_t changes;
    bool is_kept; /* by the kernel */
} detail;

struct node {
    orr_graph_memo memo;
    edge *readers;
    uint32_t runs;
    edge first; /* most nodes read little, and this saves a hop in each walk */
    union {
        edge *way_back; /* while it is busy: the edge by which it was reached; null for the goal */
        node *next;     /* among those that are free, or whose readers are yet to be marked */
    };
    orr_compute_function *compute; /* null for a root */
    uint64_t argument;
    union {
        const char *name;
        detail *detail;
    };
};

static inline orr_node node_handle(const node *n)
{
    return n->memo.ready & ~(uint64_t)(NODE_WIDE | NODE_STALE | NODE_BUSY);
}

static inline uint32_t node_index(orr_node handle)
{
    return (uint32_t)handle >> NODE_INDEX_SHIFT;
}

static inline bool node_has(const node *n, uint64_t flags)
{
    return n->memo.ready & flags;
}

static inline orr_node_form node_form(const node *n)
{
    if (node_has(n, NODE_DETAILED))
        return n->detail->form;
    return n->compute ? ORR_NODE_COMPUTED : ORR_NODE_ROOT;
}

/* Or null. */
static inline const char *node_name(const node *n)
{
    return node_has(n, NODE_DETAILED) ? n->detail->name : n->name;
}

static inline bool node_is_collection(const node *n)
{
    return node_form(n) >= ORR_NODE_MAP && node_form(n) <= ORR_NODE_FILTERED;
}

/* Of one that is up to date, and no collection. */
static inline const void *node_value(const node *n)
{
    return node_has(n, NODE_WIDE) ? n->detail->store.block->rows : &n->memo.word;
}

/* For messages: its name or its index, and any argument. */
typedef struct node_label {
    char text[96];
} node_label;

node_label node_label_of(const node *n);

#endif
