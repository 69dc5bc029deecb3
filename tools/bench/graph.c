/* The adaptive graph beside two signal libraries, which peers.mjs drives. */
#include "bench.h"
#include "scenes.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WARM_UPS = 15,
    BATCHES = 101,
    PEERS = 4,
};

typedef struct peer {
    const char *library;
    const char *mode;
    pid_t process;
    FILE *commands;
    FILE *answers;
    double batches_ns[BATCHES];
} peer;

static bool start_peer(const bench_paths *paths, const scene *sc, peer *p)
{
    char rounds[16];
    int in[2];
    int out[2];
    snprintf(rounds, sizeof rounds, "%u", sc->rounds);
    const char *const words[] = {"node", paths->peers, p->library, p->mode, sc->name, rounds, NULL};
    if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    const int error =
        posix_spawnp(&p->process, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    p->commands = fdopen(in[1], "w");
    p->answers = fdopen(out[0], "r");
    return !error && p->commands && p->answers;
}

static void stop_peer(const peer *p)
{
    if (p->commands)
        fclose(p->commands);
    if (p->answers)
        fclose(p->answers);
    if (p->process)
        waitpid(p->process, NULL, 0);
}

static orr_status ask_peer(orr_context *orr, const peer *p, int64_t checksum, double *batch_ns)
{
    char line[96];
    char *rest = NULL;
    if (fputs("\n", p->commands) < 0 || fflush(p->commands) ||
        !fgets(line, sizeof line, p->answers))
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

/* All take turns. Each plays one batch to fill the processor's caches again, and times the next. */
static orr_status race(const scene *sc, stage *s, peer *peers, double *batches_ns)
{
    int64_t round = 0;
    ORR_TRY(sc->build(s));
    for (int batch = -WARM_UPS; batch < BATCHES; batch++) {
        const int at = batch < 0 ? 0 : batch;
        int64_t checksum = 0;
        ORR_TRY(play_batch(sc, s, &round, &checksum));
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(play_batch(sc, s, &round, &checksum));
        batches_ns[at] = (double)(bench_now_ns() - start_ns);
        for (peer *p = peers; p < peers + PEERS; p++)
            ORR_TRY(ask_peer(s->graph->orr, p, checksum, &p->batches_ns[at]));
    }
    return ORR_OK;
}

/* Gives how many times faster than the fastest peer it is. */
static double report(const scene *sc, peer *peers, double *batches_ns)
{
    const double own_ns = bench_percentile(batches_ns, BATCHES, 50) / sc->rounds;
    const peer *fastest = peers;
    double fastest_ns = HUGE_VAL;
    for (peer *p = peers; p < peers + PEERS; p++) {
        const double peer_ns = bench_percentile(p->batches_ns, BATCHES, 50) / sc->rounds;
        fastest = peer_ns < fastest_ns ? p : fastest;
        fastest_ns = fmin(peer_ns, fastest_ns);
    }
    bench_print_row(sc->title, own_ns, fastest_ns, 0.333);
    printf("    %.1f times as fast as %s (%s)\n", fastest_ns / own_ns, fastest->library,
           fastest->mode);
    return fastest_ns / own_ns;
}

static orr_status time_scene(const bench_paths *paths, const orr_adaptive *adaptive,
                             const scene *sc, double *lead)
{
    static stage s;
    orr_context *orr = adaptive->slot.caller;
    double batches_ns[BATCHES];
    peer peers[PEERS] = {{.library = "alien-signals", .mode = "pull"},
                         {.library = "alien-signals", .mode = "effect"},
                         {.library = "@preact/signals-core", .mode = "pull"},
                         {.library = "@preact/signals-core", .mode = "effect"}};
    ORR_TRY(adaptive->create_graph(adaptive, &s, &s.graph));
    orr_status status = ORR_OK;
    for (peer *p = peers; status == ORR_OK && p < peers + PEERS; p++)
        if (!start_peer(paths, sc, p))
            status = orr->fail(orr, ORR_FAILED, "cannot run node; `make js-deps` installs it");
    if (status == ORR_OK && (status = race(sc, &s, peers, batches_ns)) == ORR_OK)
        *lead = report(sc, peers, batches_ns);
    for (const peer *p = peers; p < peers + PEERS; p++)
        stop_peer(p);
    s.graph->dispose(s.graph);
    return status;
}

static orr_status time_scenes(const bench_paths *paths, const orr_adaptive *adaptive)
{
    double product = 1;
    int count = 0;
    signal(SIGPIPE, SIG_IGN);
    for (const scene *sc = scenes; sc->name; sc++, count++) {
        double lead = 1;
        ORR_TRY(time_scene(paths, adaptive, sc, &lead));
        product *= lead;
    }
    const double mean = pow(product, 1.0 / count);
    printf("In geometric mean, %.1f times as fast; the target is 4: %s\n", mean,
           mean >= 4 ? "met" : "MISSED");
    return ORR_OK;
}

orr_status bench_graph(const bench_paths *paths)
{
    return bench_with_adaptive(paths, time_scenes);
}
