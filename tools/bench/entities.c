/* `world` beside EnTT, which entt.cpp drives in a process of its own. */
#include "mover.h"
#include "peer.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ENTITIES = 100000,
    ROUNDS = 21,
    MOST_WAYS = 4,
};

typedef struct contest {
    const char *work;
    bool churns;
    const char *ways[MOST_WAYS + 1]; /* in which EnTT can do it; the fastest counts */
} contest;

static const contest contests[] = {
    {"Moving 100k entities", false, {"view", "group"}},
    {"The same, where EnTT's iteration is bypassed", false, {"pages"}},
    {"Destroying and creating 100k entities",
     true,
     {"destroy", "clear", "grouped destroy", "grouped clear"}},
};

static orr_status race(const contest *c, orr_kernel *kernel, const peer *peers, size_t peer_count)
{
    orr_context *orr = orr_kernel_context(kernel);
    double own_ns[ROUNDS];
    double peers_ns[MOST_WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ORR_TRY(mover_time_ns(kernel, &own_ns[round]));
        for (size_t i = 0; i < peer_count; i++) {
            char answer[64];
            if (!peer_ask(&peers[i], answer, sizeof answer))
                return orr->fail(orr, ORR_FAILED, "EnTT's \"%s\" gave no answer", c->ways[i]);
            peers_ns[i][round] = strtod(answer, NULL);
        }
    }
    size_t best = 0;
    for (size_t i = 1; i < peer_count; i++)
        if (bench_percentile(peers_ns[i], ROUNDS, 50) <
            bench_percentile(peers_ns[best], ROUNDS, 50))
            best = i;
    char beside[64];
    snprintf(beside, sizeof beside, "EnTT, %s", c->ways[best]);
    table_compare(c->work, bench_percentile(own_ns, ROUNDS, 50), beside,
                  bench_percentile(peers_ns[best], ROUNDS, 50), 0.5);
    return ORR_OK;
}

static orr_status hold(const bench_paths *paths, const char *program, const contest *c)
{
    peer peers[MOST_WAYS] = {0};
    size_t count = 0;
    for (; c->ways[count]; count++) /* one that does not start gives no answer */
        peer_start(&peers[count], (const char *const[]){program, c->ways[count], NULL});
    orr_kernel *kernel = NULL;
    orr_status status = mover_start(paths, ENTITIES, c->churns, &kernel);
    if (status == ORR_OK)
        status = race(c, kernel, peers, count);
    orr_kernel_destroy(kernel);
    while (count > 0)
        peer_stop(&peers[--count]);
    return status;
}

orr_status bench_entt(const bench_paths *paths)
{
    char program[PATH_MAX];
    snprintf(program, sizeof program, "%s/../bench-entt", paths->plugins);
    if (access(program, X_OK) != 0) {
        table_note("EnTT is absent, so its rows are skipped; `make bench-deps` installs it");
        return ORR_OK;
    }
    for (size_t i = 0; i < sizeof contests / sizeof *contests; i++)
        ORR_TRY(hold(paths, program, &contests[i]));
    return ORR_OK;
}
