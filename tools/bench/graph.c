/* The adaptive graph beside two signal libraries, which peers.mjs drives. */
#include "bench.h"
#include "peer.h"
#include "scenes.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WARM_UPS = 15,
    BATCHES = 101,
    PEERS = 4,
};

typedef struct rival {
    const char *library;
    const char *mode;
    peer peer;
    double batches_ns[BATCHES];
} rival;

static bool start_peer(const bench_paths *paths, const scene *sc, rival *p)
{
    char script[PATH_MAX];
    char rounds[16];
    snprintf(script, sizeof script, "%s/peers.mjs", paths->peers);
    snprintf(rounds, sizeof rounds, "%u", sc->rounds);
    return peer_start(
        &p->peer, (const char *[]){"node", script, p->library, p->mode, sc->name, rounds, NULL});
}

static orr_status ask_peer(orr_context *orr, const rival *p, int64_t checksum, double *batch_ns)
{
    char line[96];
    char *rest = NULL;
    if (!peer_ask(&p->peer, line, sizeof line))
        return orr->fail(orr, ORR_FAILED, "%s gave no answer", p->library);
    *batch_ns = strtod(line, &rest);
    if (strtoll(rest, NULL, 10) != checksum)
        return orr->fail(orr, ORR_FAILED, "the results differ: %" PRId64 " here, and from %s%s",
                         checksum, p->library, rest);
    return ORR_OK;
}

static orr_status play_batch(const scene *sc, stage *s, int64_t *round, int64_t *checksum)
{
    for (uint32_t i = 0; i < sc->rounds; i++) {
        int64_t result;
        ORR_TRY(sc->play(s, ++*round, &result));
        *checksum += result;
    }
    return ORR_OK;
}

/* Virtual cores differ in speed by half, for seconds on end, so all take their turns on one. The
 * peers' other threads may run anywhere. */
static void share_one_core(const rival *peers)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET((size_t)sched_getcpu(), &core);
    sched_setaffinity(0, sizeof core, &core);
    for (const rival *p = peers; p < peers + PEERS; p++)
        sched_setaffinity(p->peer.process, sizeof core, &core);
}

/* All take turns. Each plays one batch to fill the processor's caches again, and times the next. */
static orr_status race(const scene *sc, stage *s, rival *peers, double *batches_ns)
{
    int64_t round = 0;
    ORR_TRY(sc->build(s));
    for (int batch = -WARM_UPS; batch < BATCHES; batch++) {
        const int at = batch < 0 ? 0 : batch;
        int64_t checksum = 0;
        if (batch == 0)
            share_one_core(peers);
        ORR_TRY(play_batch(sc, s, &round, &checksum));
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(play_batch(sc, s, &round, &checksum));
        batches_ns[at] = (double)(bench_now_ns() - start_ns);
        for (rival *p = peers; p < peers + PEERS; p++)
            ORR_TRY(ask_peer(s->graph->orr, p, checksum, &p->batches_ns[at]));
    }
    return ORR_OK;
}

/* Gives how many times faster than the fastest peer it is. */
static double report(const scene *sc, rival *peers, double *batches_ns)
{
    const double own_ns = bench_percentile(batches_ns, BATCHES, 50) / sc->rounds;
    const rival *fastest = peers;
    double fastest_ns = HUGE_VAL;
    for (rival *p = peers; p < peers + PEERS; p++) {
        const double peer_ns = bench_percentile(p->batches_ns, BATCHES, 50) / sc->rounds;
        fastest = peer_ns < fastest_ns ? p : fastest;
        fastest_ns = fmin(peer_ns, fastest_ns);
    }
    table_compare(sc->title, own_ns, fastest->library, fastest_ns, 1.0 / 3);
    return fastest_ns / own_ns;
}

static orr_status time_scene(const bench_paths *paths, const orr_adaptive *adaptive,
                             const scene *sc, double *lead)
{
    static stage s;
    orr_context *orr = adaptive->slot.caller;
    double batches_ns[BATCHES];
    rival peers[PEERS] = {{.library = "alien-signals", .mode = "pull"},
                          {.library = "alien-signals", .mode = "effect"},
                          {.library = "@preact/signals-core", .mode = "pull"},
                          {.library = "@preact/signals-core", .mode = "effect"}};
    ORR_TRY(adaptive->create_graph(adaptive, &s, &s.graph));
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    orr_status status = ORR_OK;
    for (rival *p = peers; status == ORR_OK && p < peers + PEERS; p++)
        if (!start_peer(paths, sc, p))
            status = orr->fail(orr, ORR_FAILED, "cannot run node; `make js-deps` installs it");
    if (status == ORR_OK && (status = race(sc, &s, peers, batches_ns)) == ORR_OK)
        *lead = report(sc, peers, batches_ns);
    for (const rival *p = peers; p < peers + PEERS; p++)
        peer_stop(&p->peer);
    sched_setaffinity(0, sizeof cores, &cores);
    s.graph->dispose(s.graph);
    return status;
}

static orr_status time_scenes(const bench_paths *paths, const orr_adaptive *adaptive)
{
    double product = 1;
    int count = 0;
    for (const scene *sc = scenes; sc->name; sc++, count++) {
        double lead = 1;
        ORR_TRY(time_scene(paths, adaptive, sc, &lead));
        product *= lead;
    }
    table_count("Those five ratios, in geometric mean", pow(product, -1.0 / count), "x", 0.25);
    return ORR_OK;
}

orr_status bench_graph(const bench_paths *paths)
{
    return bench_with_adaptive(paths, time_scenes);
}
