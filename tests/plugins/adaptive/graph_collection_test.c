/* Maps and sets, and what is derived from them. */
#include "graph_rig.h"

#include <float.h>
#include <math.h>

GRAPH_SUITE(graph_collection);

static int64_t number_of(const orr_keyed *entry)
{
    calls++;
    return *(const int64_t *)entry->value;
}

static orr_status halve(const orr_keyed *entry, void *value)
{
    *(int64_t *)value = number_of(entry) / 2;
    return ORR_OK;
}

static orr_status take_eighth(const orr_keyed *entry, void *value)
{
    *(double *)value = (double)number_of(entry) / 8;
    return ORR_OK;
}

static bool reaches_parameter(const orr_keyed *entry)
{
    return number_of(entry) >= *(const int64_t *)entry->parameter;
}

static bool has_odd_key(const orr_keyed *entry)
{
    return entry->key % 2;
}

static bool has(orr_node collection, uint64_t key)
{
    bool is_found = false;
    ASSERT_OK(graph->find(graph, collection, key, NULL, 0, &is_found));
    return is_found;
}

enum {
    KEYS = 300,
    ROWS = 7
};

/* A collection, and what it should hold. */
typedef struct twin {
    orr_node node, count, sum, top;
    bool is_set;
    bool has[KEYS];
    int64_t values[KEYS]; /* 0 where there is none */
    int64_t visited;
} twin;

static orr_status check_entry(void *user, uint64_t key, const void *value)
{
    twin *t = user;
    cr_assert(key < KEYS && t->has[key] && (t->is_set || *(int64_t *)value == t->values[key]));
    t->visited++;
    return ORR_OK;
}

static void check_top(const twin *t)
{
    orr_ranked rows[ROWS];
    bool is_taken[KEYS] = {0};
    ASSERT_OK(GET(t->top, &rows));
    for (int row = 0; row < ROWS; row++) {
        int best = -1;
        for (int key = 0; key < KEYS; key++)
            if (t->has[key] && !is_taken[key] && (best < 0 || t->values[key] > t->values[best]))
                best = key;
        cr_assert(rows[row].key == (best < 0 ? 0 : (uint64_t)best));
        cr_assert(rows[row].score == (best < 0 ? 0 : t->values[best]));
        is_taken[best < 0 ? 0 : best] = true;
    }
}

/* Reads one thing only, so that the others fall behind by different amounts. */
static void check_twin(twin *t, uint64_t *seed)
{
    const uint64_t key = rig_random(seed, KEYS);
    int64_t count = 0, sum = 0, value = -1;
    for (int i = 0; i < KEYS; i++) {
        count += t->has[i];
        sum += t->values[i];
    }
    switch (rig_random(seed, 5)) {
    case 0:
        cr_assert(get(t->count) == count);
        break;
    case 1:
        cr_assert(get(t->sum) == sum);
        break;
    case 2:
        check_top(t);
        break;
    case 3:
        t->visited = 0;
        ASSERT_OK(graph->each(graph, t->node, check_entry, t));
        cr_assert(t->visited == count);
        break;
    default:
        ASSERT_OK(graph->find(graph, t->node, key, &value, t->is_set ? 0 : sizeof value, NULL));
        cr_assert(has(t->node, key) == t->has[key] && (t->is_set || value == t->values[key]));
    }
}

static void follow_anew(twin *t)
{
    if (t->count)
        cr_assert(!graph->remove(graph, t->top) && !graph->remove(graph, t->sum) &&
                  !graph->remove(graph, t->count));
    t->count = add(ORR_COUNT("count", t->node));
    t->sum = add(ORR_SUM("sum", t->node));
    t->top = add(ORR_TOP("top", t->node, ROWS));
}

static void expect(twin *t, uint64_t key, bool is_there, int64_t value)
{
    t->has[key] = is_there;
    t->values[key] = is_there ? value : 0;
}

enum {
    SCORES,
    HALVES,
    HIGH,
    MEMBERS,
    ODD,
    TWINS
};

static void write_twins(twin *twins, uint64_t key, bool is_there, int64_t value)
{
    const orr_node scores = twins[SCORES].node, members = twins[MEMBERS].node;
    ASSERT_OK(is_there ? PUT(scores, key, &value) : graph->erase(graph, scores, key));
    ASSERT_OK(is_there ? graph->put(graph, members, key, NULL, 0)
                       : graph->erase(graph, members, key));
    expect(&twins[SCORES], key, is_there, value);
    expect(&twins[HALVES], key, is_there, value / 2);
    expect(&twins[MEMBERS], key, is_there, (int64_t)key);
    expect(&twins[ODD], key, is_there && key % 2, (int64_t)key);
}

static void run_twins(uint64_t seed)
{
    twin twins[TWINS] = {[MEMBERS].is_set = true, [ODD].is_set = true};
    const orr_node bar = add(ORR_ROOT("bar"));
    twins[SCORES].node = add(ORR_MAP("scores"));
    twins[HALVES].node = add(ORR_MAPPED("halves", twins[SCORES].node, halve));
    twins[HIGH].node =
        add(ORR_FILTERED("high", twins[HALVES].node, reaches_parameter, .parameter = bar));
    twins[MEMBERS].node = add(ORR_SET("members"));
    twins[ODD].node = add(ORR_FILTERED("odd", twins[MEMBERS].node, has_odd_key));
    const orr_node eighths =
        add(ORR_SUM("sum", add(ORR_MAPPED("e", twins[HIGH].node, take_eighth, .kind = ORR_F64))));
    for (int step = 0; step < 4000; step++) {
        const bool is_filling = step / 1000 % 2 == 0;
        const uint64_t key = is_filling ? rig_random(&seed, KEYS) : (uint64_t)step * 7 % KEYS;
        write_twins(twins, key, rig_random(&seed, 50) < (is_filling ? 40 : 1),
                    (int64_t)rig_random(&seed, 60) - 30);
        if (rig_random(&seed, 100) == 0)
            set(bar, (int64_t)rig_random(&seed, 30) - 15);
        const int64_t least = get(bar);
        double expected = 0, sum = 0;
        for (uint64_t i = 0; i < KEYS; i++) {
            const int64_t half = twins[HALVES].values[i];
            expect(&twins[HIGH], i, twins[HALVES].has[i] && half >= least, half);
            expected += (double)twins[HIGH].values[i] / 8;
        }
        twin *t = &twins[rig_random(&seed, TWINS)];
        if (!t->count || rig_random(&seed, 200) == 0)
            follow_anew(t);
        check_twin(t, &seed);
        if (rig_random(&seed, 20) == 0)
            cr_assert(GET(eighths, &sum) == ORR_OK && sum == expected);
    }
}

Test(graph_collection, random_writes_and_reads_match_a_naive_model)
{
    for (uint64_t seed = 1; seed <= 5; seed++)
        run_twins(seed);
}

Test(graph_collection, the_calls_follow_the_change_and_not_the_size)
{
    const orr_node map = add(ORR_MAP("map"));
    const orr_node bar = add(ORR_ROOT("bar"));
    const orr_node halves = add(ORR_MAPPED("halves", map, halve));
    const orr_node high = add(ORR_FILTERED("high", halves, reaches_parameter, .parameter = bar));
    const orr_node tail = add_successor(add(ORR_SUM("sum", high)));
    for (uint64_t key = 0; key < 4096; key++)
        put(map, key << 40, 2);
    ASSERT_READ(tail, 4097, 2 * 4096 + 1);
    put(map, 0, 2);
    ASSERT_OK(graph->erase(graph, map, 1));
    ASSERT_READ(tail, 4097, 0);
    put(map, 0, 3); /* whose half is the same */
    ASSERT_READ(tail, 4097, 1);
    for (int64_t value = 0; value <= 20; value++)
        put(map, 0, value);
    ASSERT_READ(tail, 4106, 3);
    put(map, UINT64_MAX, 2); /* for which every table has to grow */
    ASSERT_READ(tail, 4107, 3);
    ASSERT_OK(graph->erase(graph, map, UINT64_C(1) << 40)); /* another entry takes its place */
    ASSERT_READ(tail, 4106, 3);
    set(bar, 2);
    put(map, 0, 40);
    ASSERT_READ(tail, 21, 1 + 4096 + 1);
}

static orr_status take_leader(orr_compute *compute, void *key)
{
    orr_ranked rows[2];
    calls++;
    ORR_TRY(ORR_GET(compute, compute->argument, &rows));
    *(uint64_t *)key = rows[0].key;
    return ORR_OK;
}

Test(graph_collection, a_change_below_the_top_rows_goes_no_further)
{
    const orr_node map = add(ORR_MAP("map"));
    const orr_node top = add(ORR_TOP("top", map, 2));
    const orr_node leader = add(ORR_COMPUTED("leader", take_leader, .argument = top));
    put(map, 1, INT64_MAX);
    put(map, 2, 5);
    ASSERT_READ(leader, 1, 1);
    put(map, 3, INT64_MIN);
    ASSERT_READ(leader, 1, 0);
    put(map, 2, 6);
    ASSERT_READ(leader, 1, 1);
    ASSERT_OK(graph->erase(graph, map, 1));
    put(map, 4, INT64_MAX);
    ASSERT_READ(leader, 4, 1);
}

Test(graph_collection, a_sum_of_doubles_is_rounded_once_and_an_erased_term_leaves_no_trace)
{
    const double infinity = HUGE_VAL;
    const struct {
        double terms[3], sum;
    } cases[] = {
        {{1e100, 1, -1e100}, 1},
        {{0.1, 0.2, -0.3}, 0x1p-55},
        {{1, 0x1p-53, 0}, 1}, /* a tie goes to the even side */
        {{1, 0x1p-53, DBL_TRUE_MIN}, 1 + 0x1p-52},
        {{-1, -0x1p-53, -DBL_TRUE_MIN}, -1 - 0x1p-52},
        {{1 + 0x1p-52, 0x1p-53, -DBL_TRUE_MIN}, 1 + 0x1p-52},
        {{DBL_MIN, -DBL_TRUE_MIN, 0}, DBL_MIN - DBL_TRUE_MIN},
        {{DBL_MAX, DBL_MAX, -DBL_MAX}, DBL_MAX},
        {{DBL_MAX, DBL_MAX, 0}, infinity},
        {{-infinity, DBL_MAX, DBL_MAX}, -infinity},
        {{infinity, -infinity, 0}, nan("")},
        {{nan("3"), 1, 2}, nan("")},
        {{3, 4, -7}, 0},
    };
    const orr_node map = add(ORR_MAP("map", .kind = ORR_F64));
    const orr_node sum = add(ORR_SUM("sum", map));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double got = 0;
        for (uint64_t key = 0; key < 3; key++)
            ASSERT_OK(PUT(map, key, &cases[i].terms[key]));
        ASSERT_OK(GET(sum, &got));
        cr_assert(isnan(cases[i].sum) ? isnan(got) : got == cases[i].sum, "case %zu: %a", i, got);
        ASSERT_OK(graph->erase(graph, map, i % 3));
    }
}

Test(graph_collection, a_sum_of_integers_wraps)
{
    const orr_node map = add(ORR_MAP("map"));
    put(map, 1, INT64_MAX);
    put(map, 2, 1);
    cr_assert(get(add(ORR_SUM("sum", map))) == INT64_MIN);
}

typedef struct item {
    char name[6];
    int32_t weight;
} item;
ORR_TYPE(item_type, item, ORR_FIELD(item, name, ORR_CHAR), ORR_FIELD(item, weight, ORR_I32));

static bool weighs_the_same(const void *old, const void *fresh)
{
    return ((const item *)old)->weight == ((const item *)fresh)->weight;
}

static orr_status copy_item(const orr_keyed *entry, void *value)
{
    calls++;
    memcpy(value, entry->value, sizeof(item));
    return ORR_OK;
}

Test(graph_collection, entries_can_be_structs_and_a_map_can_have_its_own_equality)
{
    for (int is_custom = 0; is_custom < 2; is_custom++) {
        const orr_node map =
            add(ORR_MAP("map", .type = &item_type, .equal = is_custom ? weighs_the_same : NULL));
        const orr_node copy = add(ORR_MAPPED("copy", map, copy_item, .type = &item_type));
        const orr_node count = add(ORR_COUNT("count", copy));
        item found;
        ASSERT_OK(PUT(map, 1, (&(item){"ax\0yz", 3})));
        ASSERT_READ(count, 1, 1);
        ASSERT_OK(PUT(map, 1, (&(item){"ax", 3})));
        ASSERT_READ(count, 1, 0);
        ASSERT_OK(PUT(map, 1, (&(item){"bow", 3})));
        ASSERT_READ(count, 1, !is_custom);
        ASSERT_OK(graph->find(graph, copy, 1, &found, sizeof found, NULL));
        cr_assert(found.weight == 3 && strcmp(found.name, is_custom ? "ax" : "bow") == 0);
    }
}

typedef struct padded {
    int8_t small;
    int32_t large;
} padded;
ORR_TYPE(padded_type, padded, ORR_FIELD(padded, small, ORR_I8), ORR_FIELD(padded, large, ORR_I32));

static orr_status pad_with_junk(const orr_keyed *entry, void *value)
{
    padded *p = value;
    cr_assert(p->large == 0, "a value starts as zeroes");
    memset(p, ++calls + (*(const double *)entry->value > 0), sizeof *p);
    p->small = 1;
    p->large = 2;
    return ORR_OK;
}

static bool keep_all(const orr_keyed *entry)
{
    (void)entry;
    return ++calls;
}

Test(graph_collection, kinds_of_nan_and_padding_are_no_change_in_an_entry)
{
    const orr_node map = add(ORR_MAP("map", .kind = ORR_F64));
    const orr_node mapped = add(ORR_MAPPED("mapped", map, pad_with_junk, .type = &padded_type));
    const orr_node count = add(ORR_COUNT("count", add(ORR_FILTERED("all", mapped, keep_all))));
    ASSERT_OK(PUT(map, 1, &(double){nan("1")}));
    ASSERT_READ(count, 1, 2);
    ASSERT_OK(PUT(map, 1, &(double){-nan("2")}));
    ASSERT_READ(count, 1, 0);
    ASSERT_OK(PUT(map, 1, &(double){1}));
    ASSERT_READ(count, 1, 1);
}

static orr_status find_seven(orr_compute *compute, void *value)
{
    return graph->find(graph, compute->argument, 7, value, sizeof(int64_t), NULL);
}

static orr_status add_entry(void *total, uint64_t key, const void *value)
{
    ASSERT_FAILS(graph->erase(graph, 0, key), ORR_WRONG_PHASE, "only reads");
    *(int64_t *)total += *(const int64_t *)value;
    return *(int64_t *)total > 100 ? ORR_LIMIT : ORR_OK;
}

static orr_status add_entries(orr_compute *compute, void *total)
{
    (void)graph->each(graph, compute->argument, add_entry, total);
    return ORR_OK;
}

Test(graph_collection, find_and_each_make_dependencies_and_a_visit_can_stop_but_not_write)
{
    const orr_node map = add(ORR_MAP("map"));
    const orr_node seventh = add(ORR_COMPUTED("seventh", find_seven, .argument = map));
    const orr_node total = add(ORR_COMPUTED("total", add_entries, .argument = map));
    cr_assert(get(seventh) == 0 && get(total) == 0);
    for (uint64_t key = 5; key < 10; key++)
        put(map, key, 60);
    cr_assert(get(seventh) == 60 && get(total) == 120);
    cr_assert(graph->each(graph, map, add_entry, &(int64_t){0}) == ORR_LIMIT);
}

static orr_status refuse_negative(const orr_keyed *entry, void *value)
{
    *(int64_t *)value = number_of(entry);
    return *(int64_t *)value < 0 ? host->orr->fail(host->orr, ORR_REFUSED, "negative") : ORR_OK;
}

Test(graph_collection, a_function_that_fails_names_its_key_and_no_change_is_lost)
{
    const orr_node map = add(ORR_MAP("map"));
    const orr_node sum = add(ORR_SUM("sum", add(ORR_MAPPED("checked", map, refuse_negative))));
    for (int64_t round = 1; round <= 2; round++) {
        for (uint64_t key = 0; key < 9; key++)
            put(map, key, key == 4 ? -1 : round);
        ASSERT_GET_FAILS(sum, ORR_REFUSED, "node \"checked\": key 4: negative");
        ASSERT_GET_FAILS(sum, ORR_REFUSED, "key 4");
        put(map, 4, round);
        cr_assert(get(sum) == 9 * round);
    }
}

static bool read_the_graph(const orr_keyed *entry)
{
    return GET(entry->argument, &(int64_t){0}) == ORR_OK;
}

Test(graph_collection, a_function_cannot_read_the_graph)
{
    const orr_node map = add(ORR_MAP("map"));
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node nosy = add(ORR_FILTERED("nosy", map, read_the_graph, .argument = root));
    const orr_node count = add(ORR_COUNT("count", nosy));
    put(map, 1, 1);
    for (int attempt = 0; attempt < 2; attempt++)
        ASSERT_GET_FAILS(count, ORR_WRONG_PHASE, "a collection's function may not");
    set(root, 1);
}

static orr_status remove_collection(void *collection, uint64_t key, const void *value)
{
    calls += *(const int64_t *)value == 2;
    return key == 0 ? graph->remove(graph, *(orr_node *)collection) : ORR_OK;
}

Test(graph_collection, what_follows_a_removed_collection_or_parameter_is_gone_too)
{
    orr_node map = add(ORR_MAP("map"));
    const orr_node bar = add(ORR_ROOT("bar"));
    const orr_node high = add(ORR_FILTERED("high", map, reaches_parameter, .parameter = bar));
    const orr_node halves = add(ORR_MAPPED("halves", map, halve));
    const orr_node sum = add(ORR_SUM("sum", halves));
    put(map, 0, 2);
    put(map, 1, 2);
    cr_assert(has(high, 1) && get(sum) == 2);
    ASSERT_OK(graph->remove(graph, bar));
    ASSERT_FAILS(graph->find(graph, high, 1, NULL, 0, NULL), ORR_GONE, "removed");
    calls = 0;
    ASSERT_OK(graph->each(graph, map, remove_collection, &map));
    cr_assert(calls == 2);
    ASSERT_GET_FAILS(sum, ORR_GONE, "its source has been removed");
    ASSERT_OK(graph->remove(graph, halves));
    cr_assert(has_totals(2, 0));
}

Test(graph_collection, a_node_of_the_wrong_form_or_past_a_limit_is_refused)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node items = add(ORR_MAP("items", .type = &item_type));
    orr_node last = add(ORR_SET("set"));
    ASSERT_GET_FAILS(items, ORR_INVALID, "use `find` or `each`");
    ASSERT_FAILS(SET(items, &(item){0}), ORR_INVALID, "use `put`");
    ASSERT_FAILS(PUT(root, 1, &(int64_t){0}), ORR_INVALID, "use `set`");
    ASSERT_FAILS(PUT(items, 1, &(int64_t){0}), ORR_INVALID, "has 12 bytes, not 8");
    ASSERT_FAILS(graph->find(graph, items, 1, &(int64_t){0}, 8, NULL), ORR_INVALID, "12 bytes");
    ASSERT_ADD_FAILS(ORR_COUNT("count", root), ORR_INVALID, "\"root\" is no collection");
    ASSERT_ADD_FAILS(ORR_SUM("sum", items), ORR_INVALID, "holds structs");
    ASSERT_ADD_FAILS(ORR_TOP("top", items, 1), ORR_INVALID, "ranks integers");
    ASSERT_ADD_FAILS(ORR_TOP("top", last, 1025), ORR_LIMIT, "1 to 1024 rows");
    ASSERT_ADD_FAILS(ORR_MAPPED("m", last, halve, .parameter = items), ORR_INVALID, "parameter");
    for (int i = 0; i < 64; i++)
        last = add(ORR_FILTERED("odd", last, has_odd_key));
    ASSERT_ADD_FAILS(ORR_FILTERED("odd", last, has_odd_key), ORR_LIMIT, "more than 64");
    ASSERT_FAILS(graph->erase(graph, last, 1), ORR_INVALID, "it is computed");
    cr_assert(has_totals(67, 0));
}
