/* Seeded random graphs, against a recompute from nothing. */
#include "graph_rig.h"

GRAPH_SUITE(graph_property);

enum {
    ROOTS = 6,
    NODES = 40,
    MOST_READS = 5,
    RANGE = 4,  /* of values: small, so that many results are equal */
    BROKEN = -1 /* in place of a value: it needs a node that has been removed */
};

ORR_OPAQUE_TYPE(boxed_type, int64_t);

/* What one computing of a node has read. */
typedef struct trace {
    int count; /* 0 if it must be computed in any case */
    int sources[MOST_READS];
    uint64_t seen[MOST_READS];
} trace;

typedef struct twin {
    orr_node node;
    bool is_removed;
    bool is_boxed; /* in a struct, which has moved even if it has come back */
    uint64_t moves;
    int64_t value;
    uint64_t rule;
    uint64_t computed_in;
    trace last;
} twin;

static twin twins[NODES];
static uint64_t epoch = 1; /* goes up with each change */

/* Where `i` stands among the computed nodes, each of which reads only those before it. The first
 * root turns the order around, and with it the dependencies. It is its own inverse. */
static int rank_of(int i, int64_t first_root)
{
    return i < ROOTS || first_root % 2 == 0 ? i : NODES - 1 - (i - ROOTS);
}

/* What a node reads next, and whether it does, depends on all that it has read so far. */
static int64_t evaluate(int i, int64_t (*read)(void *user, int source), void *user)
{
    const int64_t first_root = read(user, 0);
    uint64_t seed = twins[i].rule + (uint64_t)first_root % 2;
    for (int reads = 1; reads < MOST_READS && rig_random(&seed, 5); reads++) {
        const int rank = (int)rig_random(&seed, (uint64_t)rank_of(i, first_root));
        const int64_t value = read(user, rank_of(rank, first_root));
        if (value == BROKEN)
            return BROKEN;
        seed += (uint64_t)value;
    }
    return (int64_t)rig_random(&seed, RANGE);
}

static int64_t recompute(void *user, int i)
{
    if (twins[i].is_removed)
        return BROKEN;
    return i < ROOTS ? twins[i].value : evaluate(i, recompute, user);
}

static uint64_t mark_of(int i)
{
    return twins[i].is_boxed ? twins[i].moves : (uint64_t)twins[i].value;
}

static void take_value(twin *t, int64_t value)
{
    t->moves += t->value != value;
    t->value = value;
}

static int64_t read_tracked(void *user, int source)
{
    orr_compute *compute = user;
    trace *now = &twins[compute->argument].last;
    int64_t value = 0;
    if (ORR_GET(compute, twins[source].node, &value) != ORR_OK)
        return BROKEN;
    cr_assert(value == recompute(NULL, source), "a glitch");
    now->sources[now->count] = source;
    now->seen[now->count++] = mark_of(source);
    return value;
}

static orr_status compute_twin(orr_compute *compute, void *value)
{
    twin *t = &twins[compute->argument];
    bool is_needed = t->last.count == 0;
    for (int i = 0; i < t->last.count; i++)
        is_needed |= t->last.seen[i] != mark_of(t->last.sources[i]);
    cr_assert(is_needed, "nothing that it read has moved");
    cr_assert(t->computed_in != epoch, "it is computed twice");
    calls++;
    t->last.count = 0;
    if ((*(int64_t *)value = evaluate((int)compute->argument, read_tracked, compute)) == BROKEN) {
        t->last.count = 0;
        return ORR_OK; /* the read has failed it */
    }
    t->computed_in = epoch;
    take_value(t, *(int64_t *)value);
    return ORR_OK;
}

static void add_twin(int i, uint64_t *seed)
{
    twin *t = &twins[i];
    *t = (twin){.is_boxed = !rig_random(seed, 4), .rule = rig_random(seed, UINT32_MAX)};
    const orr_type *type = t->is_boxed ? &boxed_type : NULL;
    t->node =
        add(i < ROOTS ? ORR_ROOT(NULL, .type = type)
                      : ORR_COMPUTED(NULL, compute_twin, .type = type, .argument = (uint64_t)i));
}

static void remove_twin(int i)
{
    ASSERT_OK(graph->remove(graph, twins[i].node));
    twins[i].is_removed = true;
    for (twin *t = twins; t < twins + NODES; t++)
        for (int read = 0; read < t->last.count; read++)
            if (t->last.sources[read] == i)
                t->last.count = 0;
}

static void change_something(uint64_t *seed)
{
    const int i = 1 + (int)rig_random(seed, NODES - 1);
    const int root = (int)rig_random(seed, ROOTS);
    epoch++;
    if (twins[i].is_removed) {
        add_twin(i, seed);
    } else if (rig_random(seed, 30) == 0) {
        remove_twin(i);
    } else if (!twins[root].is_removed) {
        take_value(&twins[root], (int64_t)rig_random(seed, RANGE));
        set(twins[root].node, twins[root].value);
    }
}

Test(graph_property, random_graphs_match_a_full_recompute_and_compute_no_node_twice_or_needlessly)
{
    int broken = 0;
    for (uint64_t run = 1; run <= 40; run++) {
        uint64_t seed = run;
        for (int i = 0; i < NODES; i++)
            add_twin(i, &seed);
        for (int step = 0; step < 1500; step++) {
            if (rig_random(&seed, 4) == 0)
                change_something(&seed);
            const int i = (int)rig_random(&seed, NODES);
            const int64_t expected = recompute(NULL, i);
            int64_t value = BROKEN;
            const orr_status status = GET(twins[i].node, &value);
            cr_assert(status == (expected == BROKEN ? ORR_GONE : ORR_OK) && value == expected,
                      "run %d, step %d: %s", (int)run, step, orr_last_error());
            broken += expected == BROKEN;
        }
        for (int i = 0; i < NODES; i++)
            if (!twins[i].is_removed)
                remove_twin(i);
        cr_assert(has_totals(0, 0));
    }
    cr_assert(calls > 20000 && broken > 1000, "%d computes, and %d failures", calls, broken);
}
