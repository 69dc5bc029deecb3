/* An incremental graph. Roots hold values, and computed nodes derive theirs from what they read. A
 * node is computed only when it is read, and then only if something that it read has changed.
 *
 * A graph comes from `adaptive/1` (adaptive.h). It belongs to one thread: but for the three posts,
 * a call from another answers ORR_WRONG_THREAD. While a node is being computed, nothing can be
 * written. Wherever a value crosses, `bytes` is its size, and is checked. */
#ifndef ORRERY_API_GRAPH_H
#define ORRERY_API_GRAPH_H

#include "../context.h"

#include <string.h>

typedef struct orr_graph orr_graph;

/* Generational. Zero is null. Keep it beside its graph, and never in state. */
typedef uint64_t orr_node;

/* These three are the graph's own, and are here so that ORR_GET needs no call. A graph that works
 * in another way can keep `expected` at a tie that is never ready, and gets each read as
 * `get_word`. */
typedef struct orr_graph_memo {
    orr_node ready; /* the node's handle, while `word` is its value and is up to date */
    uint64_t word;
} orr_graph_memo;

typedef struct orr_graph_tie {
    orr_graph_memo *source;
    uint64_t seen;
    struct orr_graph_tie *next;
} orr_graph_tie;

typedef struct orr_graph_word {
    uint64_t word;
    orr_status status;
} orr_graph_word;

/* One computing of one node. */
typedef struct orr_compute {
    uint32_t size;
    orr_graph *graph;
    void *data;        /* the graph's; in a program, its model */
    uint64_t argument; /* the node's */

    /* The rest is the graph's own. */
    orr_graph_tie *expected; /* what the node read at this point the last time */
    orr_graph_word (*get_word)(struct orr_compute *compute, orr_node node);
    orr_graph_tie *last;
} orr_compute;

/* Fills in `value`, which starts as zeroes, from nodes that it reads with ORR_GET. All else that it
 * uses must be constant. If it fails, or any of its reads does, so does the read that needed it. */
typedef orr_status orr_compute_function(orr_compute *compute, void *value);

/* An entry of a collection, as the function of a mapped or a filtered one sees it. That function
 * depends on nothing else, and cannot read or write the graph. */
typedef struct orr_keyed {
    uint32_t size;
    uint64_t key;
    const void *value;
    const void *parameter; /* the value of the node's `parameter`; or null */
    void *data;
    uint64_t argument;
} orr_keyed;

/* A row of an ORR_TOP. */
typedef struct orr_ranked {
    uint64_t key;
    int64_t score;
} orr_ranked;

typedef uint32_t orr_node_form;
enum {
    ORR_NODE_ROOT = 1,
    ORR_NODE_COMPUTED = 2,

    /* Collections, by 64-bit keys. The first two are roots. */
    ORR_NODE_MAP = 3,
    ORR_NODE_SET = 4,      /* a map whose values have no bytes */
    ORR_NODE_MAPPED = 5,   /* the keys of `source`, with the values that `map` gives */
    ORR_NODE_FILTERED = 6, /* the entries of `source` that `keep` accepts */

    /* Values that follow the collection `source`. A set's numbers are its keys. */
    ORR_NODE_COUNT = 7, /* an int64_t */
    ORR_NODE_SUM = 8,   /* integers wrap; a sum of doubles is exact, and rounded once */
    ORR_NODE_TOP = 9,   /* of integers: `rows` of orr_ranked, by falling score and then by rising
                           key, with zeroes after the last entry */
};

/* The name and the type must last as long as the node. */
typedef struct orr_node_info {
    uint32_t size;
    orr_node_form form;
    const char *name; /* for messages and dumps; may be null */
    orr_node source;
    orr_compute_function *compute;
    orr_status (*map)(const orr_keyed *entry, void *value);
    bool (*keep)(const orr_keyed *entry);
    uint32_t rows;

    /* Its value, or each of its entries': an int64_t, unless `kind` is ORR_F64 or there is a
     * `type`, which holds no string or list. */
    orr_kind kind;
    const orr_type *type;
    double initial; /* of a root that is a number; a struct's fields have their own */

    /* Whether the node is to keep its old value. Without it, described fields are compared bit for
     * bit, and every NaN equals every other. For a root, a map or a computed node. */
    bool (*equal)(const void *old, const void *fresh);

    uint64_t argument;  /* for `compute`, `map` or `keep` */
    orr_node parameter; /* for the last two: when it changes, every entry is worked out again */
} orr_node_info;

/* For `add`. Each takes further members: ORR_COMPUTED("mean", take_mean, .kind = ORR_F64). */
#define ORR_NODE(node_form, ...)                                                                   \
    (&(const orr_node_info){.size = sizeof(orr_node_info), .form = (node_form), __VA_ARGS__})
#define ORR_ROOT(...) ORR_NODE(ORR_NODE_ROOT, .name = __VA_ARGS__)
#define ORR_MAP(...) ORR_NODE(ORR_NODE_MAP, .name = __VA_ARGS__)
#define ORR_SET(...) ORR_NODE(ORR_NODE_SET, .name = __VA_ARGS__)
#define ORR_COMPUTED(text, ...) ORR_NODE(ORR_NODE_COMPUTED, .name = (text), .compute = __VA_ARGS__)
#define ORR_MAPPED(text, of, ...)                                                                  \
    ORR_NODE(ORR_NODE_MAPPED, .name = (text), .source = (of), .map = __VA_ARGS__)
#define ORR_FILTERED(text, of, ...)                                                                \
    ORR_NODE(ORR_NODE_FILTERED, .name = (text), .source = (of), .keep = __VA_ARGS__)
#define ORR_COUNT(text, of) ORR_NODE(ORR_NODE_COUNT, .name = (text), .source = (of))
#define ORR_SUM(text, of) ORR_NODE(ORR_NODE_SUM, .name = (text), .source = (of))
#define ORR_TOP(text, of, count)                                                                   \
    ORR_NODE(ORR_NODE_TOP, .name = (text), .source = (of), .rows = (count))

typedef struct orr_graph_totals {
    uint32_t size; /* set by the caller */
    uint32_t nodes;
    uint64_t edges;
} orr_graph_totals;

/* Takes the next piece of a text. */
typedef void orr_text_sink(void *user, const char *text, size_t bytes);

/* A node as it stands, for tools. It lasts for the visitor's call. */
typedef struct orr_node_view {
    uint32_t size;
    orr_node_form form;
    orr_node node;
    const char *name;        /* may be null */
    uint64_t version;        /* another whenever its value is */
    uint32_t runs;           /* times that it has been computed, or a root changed; it wraps */
    uint32_t index;          /* a small number that no other node of the graph has */
    const uint32_t *sources; /* the indexes of what it last read; the first 256 */
    uint32_t source_count;
} orr_node_view;

/* Answers whether to go on. It cannot read or write the graph. */
typedef bool orr_node_visitor(void *user, const orr_node_view *view);

struct orr_graph {
    uint32_t size;
    orr_context *orr; /* of whoever asked for the graph: for `fail`, `error` and `log` */

    /* A node that is added or removed in a compute is nobody's child: it lasts until `remove`. */
    orr_status (*add)(orr_graph *graph, const orr_node_info *info, orr_node *node);

    /* The nodes that read it are computed again when next read, and get ORR_GONE if they still do.
     */
    orr_status (*remove)(orr_graph *graph, orr_node node);

    /* Brings the node up to date, and copies its value. In a compute, this and the two reads of a
     * collection make a dependency. */
    orr_status (*get)(orr_graph *graph, orr_node node, void *value, uint32_t bytes);

    orr_status (*set)(orr_graph *graph, orr_node root, const void *value, uint32_t bytes);

    /* Writing a map or a set. Erasing a key that is absent does nothing. */
    orr_status (*put)(orr_graph *graph, orr_node map, uint64_t key, const void *value,
                      uint32_t bytes);
    orr_status (*erase)(orr_graph *graph, orr_node map, uint64_t key);

    /* Reading any collection, on the whole of which a compute then depends. An absent key is no
     * failure: its value is zeroes. `value` and `is_found` may be null. */
    orr_status (*find)(orr_graph *graph, orr_node collection, uint64_t key, void *value,
                       uint32_t bytes, bool *is_found);

    /* Calls `visit` for each entry until one fails, in an order that depends only on the writes so
     * far. It may read the graph, but not change it. */
    orr_status (*each)(orr_graph *graph, orr_node collection,
                       orr_status (*visit)(void *user, uint64_t key, const void *value),
                       void *user);

    /* `set`, `put` and `erase`, from any thread. They wait, in order, for `pump`. */
    orr_status (*post_set)(orr_graph *graph, orr_node root, const void *value, uint32_t bytes);
    orr_status (*post_put)(orr_graph *graph, orr_node map, uint64_t key, const void *value,
                           uint32_t bytes);
    orr_status (*post_erase)(orr_graph *graph, orr_node map, uint64_t key);

    /* Makes the writes that wait. One that fails is logged. A runner does this in each step. */
    orr_status (*pump)(orr_graph *graph);

    orr_status (*totals)(orr_graph *graph, orr_graph_totals *totals);

    /* Writes the graph as it stands, computing nothing, in Graphviz's DOT language. */
    orr_status (*dump)(orr_graph *graph, orr_text_sink *write, void *user);

    /* Shows each node, in the order of their indexes, computing nothing. */
    orr_status (*nodes)(orr_graph *graph, orr_node_visitor *visit, void *user);

    /* Frees the graph, with all of its nodes. A runner's graph goes with its runner. */
    orr_status (*dispose)(orr_graph *graph);
};

/* orr_graph.get, for a compute. Most read what they read the last time, and that takes no call. */
static inline orr_status orr_compute_get(orr_compute *compute, orr_node node, void *value,
                                         uint32_t bytes)
{
    orr_graph_tie *link = compute->expected;
    orr_graph_word got = {link->source->word, ORR_OK};
    if (bytes != sizeof got.word)
        return compute->graph->get(compute->graph, node, value, bytes);
    if (__builtin_expect(link->source->ready == node, 1)) {
        link->seen = got.word;
        compute->last = link;
        compute->expected = link->next;
    } else {
        got = compute->get_word(compute, node);
    }
    memcpy(value, &got.word, sizeof got.word);
    return got.status;
}

/* ORR_TRY(ORR_GET(compute, model->score, &score)); */
#define ORR_GET(compute, node, value) orr_compute_get((compute), (node), (value), sizeof *(value))

#endif
