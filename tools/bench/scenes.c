#include "scenes.h"

enum {
    CHAIN = 1000,
    FAN = 1000,
    DIAMOND = 100,
    LEAVES = 10000,
    SWITCHES = 100,
};

static orr_status add_root(stage *s, uint32_t at)
{
    return s->graph->add(s->graph, ORR_ROOT(NULL), &s->nodes[at]);
}

/* A node's argument is its own place in `nodes`. */
static orr_status add_computed(stage *s, uint32_t at, orr_compute_function *compute)
{
    return s->graph->add(s->graph, ORR_COMPUTED(NULL, compute, .argument = at), &s->nodes[at]);
}

static orr_status write(const stage *s, uint32_t at, int64_t value)
{
    return s->graph->set(s->graph, s->nodes[at], &value, sizeof value);
}

static orr_status read_sum(const stage *s, uint32_t first, uint32_t count, int64_t *sum)
{
    orr_graph *graph = s->graph;
    int64_t total = 0;
    for (uint32_t at = first; at < first + count; at++) {
        int64_t value;
        ORR_TRY(graph->get(graph, s->nodes[at], &value, sizeof value));
        total += value;
    }
    *sum = total;
    return ORR_OK;
}

static const orr_node *nodes_of(const orr_compute *compute)
{
    return ((const stage *)compute->data)->nodes;
}

static orr_status follow_previous(orr_compute *compute, void *result)
{
    int64_t previous;
    ORR_TRY(ORR_GET(compute, nodes_of(compute)[compute->argument - 1], &previous));
    *(int64_t *)result = previous + 1;
    return ORR_OK;
}

static orr_status build_chain(stage *s)
{
    ORR_TRY(add_root(s, 0));
    for (uint32_t at = 1; at <= CHAIN; at++)
        ORR_TRY(add_computed(s, at, follow_previous));
    return ORR_OK;
}

static orr_status play_chain(stage *s, int64_t round, int64_t *result)
{
    ORR_TRY(write(s, 0, round));
    return read_sum(s, CHAIN, 1, result);
}

static orr_status follow_root(orr_compute *compute, void *result)
{
    int64_t root;
    ORR_TRY(ORR_GET(compute, nodes_of(compute)[0], &root));
    *(int64_t *)result = root + (int64_t)compute->argument;
    return ORR_OK;
}

static orr_status add_fan(stage *s, uint32_t width)
{
    ORR_TRY(add_root(s, 0));
    for (uint32_t at = 1; at <= width; at++)
        ORR_TRY(add_computed(s, at, follow_root));
    return ORR_OK;
}

static orr_status build_fan(stage *s)
{
    return add_fan(s, FAN);
}

static orr_status play_fan(stage *s, int64_t round, int64_t *result)
{
    ORR_TRY(write(s, 0, round));
    return read_sum(s, 1, FAN, result);
}

static orr_status sum_nodes(orr_compute *compute, uint64_t first, uint64_t count, void *result)
{
    const orr_node *nodes = nodes_of(compute) + first;
    int64_t sum = 0;
    for (uint64_t i = 0; i < count; i++) {
        int64_t term;
        ORR_TRY(ORR_GET(compute, nodes[i], &term));
        sum += term;
    }
    *(int64_t *)result = sum;
    return ORR_OK;
}

static orr_status join_diamond(orr_compute *compute, void *result)
{
    return sum_nodes(compute, 1, DIAMOND, result);
}

static orr_status build_diamond(stage *s)
{
    ORR_TRY(add_fan(s, DIAMOND));
    return add_computed(s, DIAMOND + 1, join_diamond);
}

static orr_status play_diamond(stage *s, int64_t round, int64_t *result)
{
    ORR_TRY(write(s, 0, round));
    return read_sum(s, DIAMOND + 1, 1, result);
}

static orr_status sum_children(orr_compute *compute, void *result)
{
    return sum_nodes(compute, 2 * compute->argument, 2, result);
}

/* Laid out as a heap: the top is node 1, and the roots are the second half. */
static orr_status build_tree(stage *s)
{
    for (uint32_t at = 2 * LEAVES - 1; at > 0; at--)
        ORR_TRY(at >= LEAVES ? add_root(s, at) : add_computed(s, at, sum_children));
    s->seed = 1;
    return ORR_OK;
}

static orr_status play_tree(stage *s, int64_t round, int64_t *result)
{
    for (uint32_t i = 0; i < LEAVES / 100; i++) {
        s->seed = s->seed * 1664525 + 1013904223;
        ORR_TRY(write(s, LEAVES + (s->seed >> 8) % LEAVES, round));
    }
    return read_sum(s, 1, 1, result);
}

/* Node 0 says which of nodes 1 and 2 is read. */
static orr_status follow_chosen(orr_compute *compute, void *result)
{
    int64_t side;
    int64_t chosen;
    ORR_TRY(ORR_GET(compute, nodes_of(compute)[0], &side));
    ORR_TRY(ORR_GET(compute, nodes_of(compute)[side ? 2 : 1], &chosen));
    *(int64_t *)result = chosen + (int64_t)compute->argument;
    return ORR_OK;
}

static orr_status build_switch(stage *s)
{
    for (uint32_t at = 0; at < 3 + SWITCHES; at++)
        ORR_TRY(at < 3 ? add_root(s, at) : add_computed(s, at, follow_chosen));
    return ORR_OK;
}

static orr_status play_switch(stage *s, int64_t round, int64_t *result)
{
    ORR_TRY(write(s, 0, round % 2));
    ORR_TRY(write(s, round % 2 ? 2 : 1, round));
    return read_sum(s, 3, SWITCHES, result);
}

const scene scenes[] = {
    {"chain", "A chain of 1,000", 100, build_chain, play_chain},
    {"fan", "A fan of 1,000", 100, build_fan, play_fan},
    {"diamond", "A diamond of 100", 1000, build_diamond, play_diamond},
    {"tree", "A sum tree of 10,000, 1% written", 100, build_tree, play_tree},
    {"switch", "100 switching dependencies", 1000, build_switch, play_switch},
    {0},
};
