/* A server on the real clock, with `orrery bots` in another process. */
#include "bench.h"
#include "peer.h"

#include <orrery/clock.h>

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
    BOTS = 1000,
    RATE = 60,
    MOST_JOINING_S = 20,
    SECONDS = 60,
    TICKS = SECONDS * RATE,
    MOST_BYTES = 256000,
};

typedef struct server {
    orr_kernel *kernel;
    const orr_clock *clock;
    peer bots;
    int64_t start_ns;
    uint32_t ticks;
    uint32_t first; /* tick that counts: the first with every bot playing */
    uint32_t late;
    double ticks_ns[TICKS];
    double most_resident;
    double bytes_out;
    double drops;
    double playing;
} server;

/* A tick is late if it has not ended by the time that the next is due. */
static void note_tick(void *user, int64_t tick_ns)
{
    server *s = user;
    orr_clock_state clock = {.size = sizeof clock};
    s->clock->state(s->clock, &clock);
    const int64_t due_ns = (int64_t)(++s->ticks + clock.dropped_ticks) * clock.interval_ns;
    if (s->first) {
        s->late += bench_now_ns() - s->start_ns > due_ns;
        s->ticks_ns[s->ticks - s->first - 1] = (double)tick_ns;
    }
    if (s->ticks % RATE)
        return;
    const double resident = bench_resident_bytes();
    s->most_resident = resident > s->most_resident ? resident : s->most_resident;
    s->playing = bench_metric(s->kernel, "net", "playing");
    if (!s->first && s->playing == BOTS) {
        s->first = s->ticks;
        s->bytes_out = -bench_metric(s->kernel, "net", "bytes_out");
    }
    if (s->first ? s->ticks == s->first + TICKS : s->ticks == MOST_JOINING_S * RATE)
        s->clock->stop(s->clock);
}

static orr_status start(const bench_paths *paths, server *s)
{
    char config[PATH_MAX];
    snprintf(config, sizeof config, "%s/bots.ini", paths->configs);
    ORR_TRY(bench_create_kernel(paths, (orr_kernel_options){.user = s, .on_tick = note_tick},
                                &s->kernel));
    ORR_TRY(bench_add_town(paths, s->kernel));
    ORR_TRY(orr_kernel_read_config(s->kernel, config));
    ORR_TRY(orr_kernel_start(s->kernel));
    orr_context *orr = orr_kernel_context(s->kernel);
    s->clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *s->clock);
    return s->clock ? bench_run_frame(s->kernel) : ORR_NO_MEMORY;
}

static void report(server *s, double bytes_each)
{
    orr_clock_state clock = {.size = sizeof clock};
    s->clock->state(s->clock, &clock);
    const double late = 100.0 * (double)(s->late + clock.dropped_ticks) / TICKS;
    const double drops = bench_metric(s->kernel, "net", "drops") + BOTS - s->playing;
    const double bytes_out = s->bytes_out + bench_metric(s->kernel, "net", "bytes_out");
    table_count("1,000 bots for 60 s: disconnected", drops, "", 0);
    table_count("1,000 bots: late ticks", late, "%", 1);
    table_count("1,000 bots: the server's memory for each", bytes_each / 1000, "KB",
                MOST_BYTES / 1000.0);
    table_count("1,000 bots: the median tick", bench_percentile(s->ticks_ns, TICKS, 50), "ns",
                NO_TARGET);
    table_note("%.0f kills; each bot is sent %.1f KB a second",
               bench_metric(s->kernel, "arena", "red_kills") +
                   bench_metric(s->kernel, "arena", "blue_kills"),
               bytes_out / BOTS / SECONDS / 1000);
}

static orr_status run(const bench_paths *paths, server *s)
{
    char command[PATH_MAX];
    char address[32];
    char count[16];
    ORR_TRY(start(paths, s));
    orr_context *orr = orr_kernel_context(s->kernel);
    snprintf(command, sizeof command, "%s/../orrery", paths->plugins);
    snprintf(address, sizeof address, "127.0.0.1:%.0f", bench_metric(s->kernel, "enet", "port"));
    snprintf(count, sizeof count, "%d", BOTS);
    malloc_trim(0); /* or what earlier rows have freed would be used again, and not show */
    const double resident = bench_resident_bytes();
    /* Players have machines of their own, so the bots get only the time that the server leaves. */
    if (!peer_start(&s->bots, (const char *[]){"chrt", "--idle", "0", command, "bots", address,
                                               "--count", count, "--seconds", "100", NULL}))
        return orr->fail(orr, ORR_FAILED, "cannot run %s", command);
    s->start_ns = bench_now_ns();
    ORR_TRY(orr_kernel_run(s->kernel, ORR_FOREVER, 0));
    if (!s->first)
        return orr->fail(orr, ORR_FAILED, "after %d s, only %.0f bots are playing", MOST_JOINING_S,
                         s->playing);
    report(s, (s->most_resident - resident) / BOTS);
    return ORR_OK;
}

orr_status bench_bots(const bench_paths *paths)
{
    static server s;
    const orr_status status = run(paths, &s);
    peer_stop(&s.bots);
    orr_kernel_destroy(s.kernel);
    return status;
}
