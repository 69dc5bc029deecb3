/* What the adaptive graph's size costs: memory for a node, and time for a change in a large map. */
#include "bench.h"

#include <malloc.h>
#include <stdio.h>

enum {
    WEIGHED_NODES = 100000,
    BATCHES = 101,
    CHANGES = 20000, /* in a batch */
};

static orr_status follow(orr_compute *compute, void *value)
{
    return ORR_GET(compute, compute->argument, (int64_t *)value);
}

static size_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static orr_status weigh_nodes(orr_graph *graph)
{
    const size_t before = heap_bytes();
    orr_node last = 0;
    ORR_TRY(graph->add(graph, ORR_ROOT(NULL), &last));
    for (int i = 0; i < WEIGHED_NODES; i++) {
        ORR_TRY(graph->add(graph, ORR_COMPUTED(NULL, follow, .argument = last), &last));
        ORR_TRY(graph->get(graph, last, &(int64_t){0}, sizeof(int64_t)));
    }
    const double bytes = (double)(heap_bytes() - before) / WEIGHED_NODES;
    table_count("A computed node with one edge", bytes, "bytes", 128);
    return ORR_OK;
}

/* A map, and a count and a sum of what a mapping and a filter make of it. */
typedef struct ledger {
    uint32_t entries;
    uint64_t stride; /* between its keys */
    orr_node map;
    orr_node count;
    orr_node sum;
    uint64_t seed;
    double batches_ns[BATCHES];
} ledger;

static orr_status triple(const orr_keyed *entry, void *value)
{
    *(int64_t *)value = 3 * *(const int64_t *)entry->value;
    return ORR_OK;
}

static bool is_even(const orr_keyed *entry)
{
    return *(const int64_t *)entry->value % 2 == 0;
}

static orr_status change(orr_graph *graph, const ledger *l, uint64_t id, int64_t value)
{
    ORR_TRY(graph->put(graph, l->map, id * l->stride, &value, sizeof value));
    ORR_TRY(graph->get(graph, l->count, &value, sizeof value));
    return graph->get(graph, l->sum, &value, sizeof value);
}

static orr_status fill(orr_graph *graph, ledger *l)
{
    orr_node view = 0;
    ORR_TRY(graph->add(graph, ORR_MAP(NULL), &l->map));
    ORR_TRY(graph->add(graph, ORR_MAPPED(NULL, l->map, triple), &view));
    ORR_TRY(graph->add(graph, ORR_FILTERED(NULL, view, is_even), &view));
    ORR_TRY(graph->add(graph, ORR_COUNT(NULL, view), &l->count));
    ORR_TRY(graph->add(graph, ORR_SUM(NULL, view), &l->sum));
    for (uint32_t id = 0; id < l->entries; id++)
        ORR_TRY(change(graph, l, id, id));
    return ORR_OK;
}

static orr_status time_batch(orr_graph *graph, ledger *l, int batch)
{
    const int64_t start_ns = bench_now_ns();
    for (int i = 0; i < CHANGES; i++) {
        l->seed = l->seed * UINT64_C(6364136223846793005) + 1;
        const uint64_t id = (l->seed >> 32) * l->entries >> 32;
        ORR_TRY(change(graph, l, id, (int64_t)(l->seed >> 24 & 0xfffff)));
    }
    l->batches_ns[batch] = (double)(bench_now_ns() - start_ns) / CHANGES;
    return ORR_OK;
}

static orr_status time_changes(orr_graph *graph, const char *title, uint64_t stride)
{
    ledger small = {.entries = 1000, .stride = stride};
    ledger large = {.entries = 1000000, .stride = stride};
    ORR_TRY(fill(graph, &small));
    ORR_TRY(fill(graph, &large));
    for (int batch = 0; batch < BATCHES; batch++) {
        ORR_TRY(time_batch(graph, &small, batch));
        ORR_TRY(time_batch(graph, &large, batch));
    }
    table_compare(title, bench_percentile(large.batches_ns, BATCHES, 50), "among 1,000",
                  bench_percentile(small.batches_ns, BATCHES, 50), 3);
    return ORR_OK;
}

static orr_status measure(const bench_paths *paths, const orr_adaptive *adaptive)
{
    (void)paths;
    orr_graph *graph = NULL;
    ORR_TRY(adaptive->create_graph(adaptive, NULL, &graph));
    orr_status status = weigh_nodes(graph);
    if (status == ORR_OK)
        status = time_changes(graph, "A change among 1M keys that are ids in order", 1);
    if (status == ORR_OK)
        status = time_changes(graph, "The same, with scattered 64-bit keys",
                              UINT64_C(0x9fb21c651e98df25));
    graph->dispose(graph);
    return status;
}

orr_status bench_sizes(const bench_paths *paths)
{
    return bench_with_adaptive(paths, measure);
}
