/* A bare graph from the real adaptive.so, which each test of a GRAPH_SUITE finds in `graph`. */
#ifndef TESTS_GRAPH_RIG_H
#define TESTS_GRAPH_RIG_H

#include "rig.h"

#include <orrery/api/adaptive.h>

static rig *host;
static orr_graph *graph;
static int calls; /* of the test's own functions, which count themselves */

static inline orr_graph *create_graph(void *data)
{
    const orr_adaptive *adaptive = RIG_LOOKUP(host, orr_adaptive, ORR_ADAPTIVE_ID);
    orr_graph *made = NULL;
    ASSERT_OK(adaptive->create_graph(adaptive, data, &made));
    return made;
}

static inline void start_graph(void)
{
    host = rig_start("[plugins]\nadaptive = on\n", NULL);
    graph = create_graph(NULL);
}

static inline void stop_graph(void)
{
    ASSERT_OK(graph->dispose(graph));
    rig_stop(host);
}

#define GRAPH_SUITE(name) TestSuite(name, .init = start_graph, .fini = stop_graph)

/* These take the size from the value. */
#define GET(node, value) graph->get(graph, (node), (value), sizeof *(value))
#define SET(node, value) graph->set(graph, (node), (value), sizeof *(value))
#define PUT(map, key, value) graph->put(graph, (map), (key), (value), sizeof *(value))

#define ASSERT_GET_FAILS(node, status, part) ASSERT_FAILS(GET(node, &(int64_t){0}), status, part)
#define ASSERT_ADD_FAILS(info, status, part)                                                       \
    ASSERT_FAILS(graph->add(graph, info, &(orr_node){0}), status, part)

/* The node has that value, and reading it makes so many calls. */
#define ASSERT_READ(node, value, call_count)                                                       \
    do {                                                                                           \
        calls = 0;                                                                                 \
        const int64_t got = get(node);                                                             \
        ASSERT_THAT(got == (value) && calls == (call_count), "%s is %lld, after %d calls", #node,  \
                    (long long)got, calls);                                                        \
    } while (0)

static inline orr_node add(const orr_node_info *info)
{
    orr_node node = 0;
    ASSERT_OK(graph->add(graph, info, &node));
    return node;
}

static inline int64_t get(orr_node node)
{
    int64_t value = 0;
    ASSERT_OK(GET(node, &value));
    return value;
}

static inline void set(orr_node root, int64_t value)
{
    ASSERT_OK(SET(root, &value));
}

static inline void put(orr_node map, uint64_t key, int64_t value)
{
    ASSERT_OK(PUT(map, key, &value));
}

static inline bool has_totals(uint32_t nodes, uint64_t edges)
{
    orr_graph_totals totals = {.size = sizeof totals};
    ASSERT_OK(graph->totals(graph, &totals));
    return totals.nodes == nodes && totals.edges == edges;
}

/* One more than the node that is its argument. */
static inline orr_status add_one(orr_compute *compute, void *value)
{
    int64_t *number = value;
    calls++;
    ORR_TRY(ORR_GET(compute, compute->argument, number));
    ++*number;
    return ORR_OK;
}

static inline orr_node add_successor(orr_node source)
{
    return add(ORR_COMPUTED("next", add_one, .argument = source));
}

#endif
