/* A graph in steady use allocates nothing. */
#include "graph_program.h"

#include "allocations.h"

typedef struct scene {
    orr_graph *graph;
    orr_node turn, pair, map, sum, top, choice;
} scene;

ORR_OPAQUE_TYPE(pair_type, orr_ranked);

static bool is_above_turn(const orr_keyed *entry)
{
    return *(const int64_t *)entry->value > *(const int64_t *)entry->parameter % 100;
}

/* It reads less on every other turn, so that edges come and go. */
static orr_status choose(orr_compute *compute, void *value)
{
    const scene *s = compute->data;
    orr_ranked rows[4];
    ORR_TRY(ORR_GET(compute, s->turn, (int64_t *)value));
    if (*(int64_t *)value % 2)
        return ORR_OK;
    ORR_TRY(ORR_GET(compute, s->pair, &rows[0]));
    ORR_TRY(ORR_GET(compute, s->top, &rows));
    return ORR_GET(compute, s->sum, (int64_t *)value);
}

static unsigned long count_allocations(const scene *s)
{
    orr_graph *graph = s->graph;
    allocations = 0;
    for (int64_t turn = 0; turn < 3000; turn++) {
        const uint64_t key = (uint64_t)turn;
        CHECK_OK(graph->set(graph, s->turn, &turn, sizeof turn));
        CHECK_OK(graph->set(graph, s->pair, &(orr_ranked){key, turn}, sizeof(orr_ranked)));
        CHECK_OK(graph->post_put(graph, s->map, (key + 200) % 1000, &turn, sizeof turn));
        CHECK_OK(graph->erase(graph, s->map, key % 1000));
        CHECK_OK(graph->pump(graph));
        const orr_node passing = add(graph, ORR_COMPUTED("passing", choose));
        CHECK(get(graph, passing) == get(graph, s->choice));
        CHECK_OK(graph->remove(graph, passing));
    }
    return allocations;
}

int main(void)
{
    orr_kernel *kernel = NULL;
    const orr_adaptive *adaptive = start_adaptive(&kernel);
    scene s = {0};
    CHECK_OK(adaptive->create_graph(adaptive, &s, &s.graph));
    s.turn = add(s.graph, ORR_ROOT("turn"));
    s.pair = add(s.graph, ORR_ROOT("pair", .type = &pair_type));
    s.map = add(s.graph, ORR_MAP("map"));
    const orr_node high =
        add(s.graph, ORR_FILTERED("high", s.map, is_above_turn, .parameter = s.turn));
    s.sum = add(s.graph, ORR_SUM("sum", high));
    s.top = add(s.graph, ORR_TOP("top", high, 4));
    s.choice = add(s.graph, ORR_COMPUTED("choice", choose));
    CHECK(count_allocations(&s) > 0); /* or else nothing is being counted */
    CHECK(count_allocations(&s) == 0);
    CHECK_OK(s.graph->dispose(s.graph));
    orr_kernel_destroy(kernel);
    return 0;
}
