/* While its owner works on a graph, other threads can post to it and do nothing else. */
#include "graph_program.h"

#include <pthread.h>

enum {
    THREADS = 3,
    POSTS = 2000
};

typedef struct poster {
    pthread_t thread;
    const orr_adaptive *adaptive;
    orr_graph *graph;
    orr_node progress, map, sum;
    uint64_t first_key;
} poster;

static void try_all_but_posting(const poster *p)
{
    orr_graph *graph = p->graph;
    int64_t value = 0;
    const orr_status statuses[] = {
        graph->add(graph, ORR_ROOT("root"), &(orr_node){0}),
        graph->remove(graph, p->progress),
        graph->get(graph, p->progress, &value, sizeof value),
        graph->get(graph, p->sum, &value, sizeof value),
        graph->set(graph, p->progress, &value, sizeof value),
        graph->put(graph, p->map, 1, &value, sizeof value),
        graph->erase(graph, p->map, 1),
        graph->find(graph, p->map, 1, NULL, 0, NULL),
        graph->each(graph, p->map, NULL, NULL),
        graph->pump(graph),
        graph->totals(graph, &(orr_graph_totals){.size = sizeof(orr_graph_totals)}),
        graph->dump(graph, NULL, NULL),
        graph->dispose(graph),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        CHECK(statuses[i] == ORR_WRONG_THREAD);
    CHECK(strstr(orr_last_error(), "another thread"));
}

static void use_a_graph_of_its_own(const orr_adaptive *adaptive)
{
    orr_graph *own = NULL;
    CHECK_OK(adaptive->create_graph(adaptive, NULL, &own));
    CHECK(get(own, add(own, ORR_ROOT("root", .initial = 3))) == 3);
    CHECK_OK(own->dispose(own));
}

/* Each leaves one entry in the map, whose value is its progress. */
static void *post(void *user)
{
    const poster *p = user;
    orr_graph *graph = p->graph;
    for (int64_t i = 1; i <= POSTS; i++) {
        CHECK_OK(graph->post_put(graph, p->map, p->first_key + (uint64_t)i, &i, sizeof i));
        CHECK_OK(graph->post_erase(graph, p->map, p->first_key + (uint64_t)i - 1));
        CHECK_OK(graph->post_set(graph, p->progress, &i, sizeof i));
        if (i % 50 == 1) {
            try_all_but_posting(p);
            use_a_graph_of_its_own(p->adaptive);
        }
    }
    return NULL;
}

static orr_status copy(const orr_keyed *entry, void *value)
{
    memcpy(value, entry->value, sizeof(int64_t));
    return ORR_OK;
}

int main(void)
{
    orr_kernel *kernel = NULL;
    orr_graph *graph = NULL;
    const orr_adaptive *adaptive = start_adaptive(&kernel);
    CHECK_OK(adaptive->create_graph(adaptive, NULL, &graph));
    const orr_node map = add(graph, ORR_MAP("map"));
    const orr_node sum = add(graph, ORR_SUM("sum", add(graph, ORR_MAPPED("copy", map, copy))));
    poster posters[THREADS];
    for (poster *p = posters; p < posters + THREADS; p++) {
        *p = (poster){.adaptive = adaptive, .graph = graph, .map = map, .sum = sum};
        p->progress = add(graph, ORR_ROOT("progress"));
        p->first_key = (uint64_t)(p - posters) << 32;
        CHECK(pthread_create(&p->thread, NULL, post, p) == 0);
    }
    for (int64_t progress = 0; progress < THREADS * POSTS; sched_yield()) {
        const int64_t before = progress;
        CHECK_OK(graph->pump(graph));
        progress = 0;
        for (int i = 0; i < THREADS; i++)
            progress += get(graph, posters[i].progress);
        CHECK(progress >= before && get(graph, sum) >= progress);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(posters[i].thread, NULL) == 0);
    CHECK(get(graph, sum) == THREADS * POSTS);
    CHECK_OK(graph->dispose(graph));
    orr_kernel_destroy(kernel);
    return 0;
}
