/* What the inspector costs the frame thread: with nobody looking, and with one viewer. */
#include "bench.h"

#include <netinet/in.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    HOBS = 100000,
    IDLE_FRAMES = 6000,
    IDLE_TURN = 20,    /* frames */
    VIEWED_TURN = 120, /* frames, at 60 Hz: all that a viewer asks for comes round once */
    VIEWED_TURNS = 7,
    BEATS = 20, /* in such a turn, at each of which the viewer asks for something */
};

#define BEAT_NS (100 * ORR_MILLISECOND)

typedef struct contest {
    orr_kernel *kernels[2]; /* the second has the inspector */
    uint16_t port;
    uint64_t frames_seen;
    atomic_bool is_viewing;
    bool has_failed;
    double ticks_ns[2][IDLE_FRAMES];
} contest;

static orr_status start(const bench_paths *paths, contest *c, bool has_inspector)
{
    orr_kernel **kernel = &c->kernels[has_inspector];
    ORR_TRY(bench_create_world(paths, (orr_kernel_options){0}, HOBS, kernel));
    ORR_TRY(orr_kernel_set(*kernel, "kernel.log_level=error"));
    if (has_inspector) {
        ORR_TRY(orr_kernel_set(*kernel, "plugins.inspector=on"));
        ORR_TRY(orr_kernel_set(*kernel, "inspector.port=0"));
    }
    return orr_kernel_start(*kernel);
}

static orr_status measure_idle(contest *c)
{
    for (uint32_t step = 0; step < 2 * IDLE_FRAMES; step++) {
        const uint32_t side = step / IDLE_TURN % 2;
        const uint32_t frame = step / (2 * IDLE_TURN) * IDLE_TURN + step % IDLE_TURN;
        ORR_TRY(bench_time_frame(c->kernels[side], &c->ticks_ns[side][frame]));
    }
    table_compare("The median tick with an idle inspector, 100k hobs",
                  bench_percentile(c->ticks_ns[1], IDLE_FRAMES, 50), "without",
                  bench_percentile(c->ticks_ns[0], IDLE_FRAMES, 50), 1.01);
    return ORR_OK;
}

static void fetch(contest *c, const char *path)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(c->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int opened = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    char part[64 << 10];
    c->has_failed |= connect(opened, (const struct sockaddr *)&address, sizeof address) != 0 ||
                     dprintf(opened, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", path) < 0 ||
                     read(opened, part, sizeof part) < 12 || memcmp(part, "HTTP/1.1 200", 12) != 0;
    while (read(opened, part, sizeof part) > 0)
        continue;
    close(opened);
}

static void *view(void *data)
{
    contest *c = data;
    const int64_t start_ns = bench_now_ns();
    for (int beat = 0; beat < BEATS; beat++) {
        const int64_t early_ns = start_ns + beat * BEAT_NS - bench_now_ns();
        usleep(early_ns > 0 ? (useconds_t)(early_ns / 1000) : 0);
        fetch(c, "/api/world/entities");
        if (beat % 5 == 0) {
            char frames[64];
            snprintf(frames, sizeof frames, "/api/frames?after=%llu",
                     (unsigned long long)c->frames_seen);
            c->frames_seen += VIEWED_TURN * 5 / BEATS;
            fetch(c, frames);
            fetch(c, "/api/status");
            fetch(c, "/api/log");
            fetch(c, "/api/world");
        } else if (beat == 2) {
            fetch(c, "/api/world/layer?name=deform.cells.wear");
            fetch(c, "/api/world/layer?name=road.cells.grade");
            fetch(c, "/api/plugins");
        }
    }
    c->is_viewing = false;
    return NULL;
}

static double thread_time_ns(void)
{
    struct timespec spent;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    return (double)(spent.tv_sec * ORR_SECOND + spent.tv_nsec);
}

/* On the real clock, so that what is done between two frames counts too. */
static orr_status take_turn(orr_kernel *kernel, double *frame_ns)
{
    const double before_ns = thread_time_ns();
    const orr_status status = orr_kernel_run(kernel, VIEWED_TURN, 0);
    *frame_ns = (thread_time_ns() - before_ns) / VIEWED_TURN;
    return status;
}

static orr_status take_viewed_turn(contest *c, double *frame_ns)
{
    orr_context *orr = orr_kernel_context(c->kernels[1]);
    pthread_t viewer;
    c->frames_seen = orr->frame->id;
    c->is_viewing = true;
    if (pthread_create(&viewer, NULL, view, c) != 0)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread");
    orr_status status = take_turn(c->kernels[1], frame_ns);
    for (size_t side = 0; status == ORR_OK && (c->is_viewing || side); side = !side)
        status = bench_run_frame(c->kernels[side]); /* for a viewer that is late; both keep step */
    pthread_join(viewer, NULL);
    return c->has_failed ? orr->fail(orr, ORR_FAILED, "a request has failed") : status;
}

static orr_status measure_viewed(contest *c)
{
    double frames_ns[2][VIEWED_TURNS];
    c->port = (uint16_t)bench_metric(c->kernels[1], "inspector", "port");
    for (size_t turn = 0; turn < VIEWED_TURNS; turn++) {
        ORR_TRY(take_turn(c->kernels[0], &frames_ns[0][turn]));
        ORR_TRY(take_viewed_turn(c, &frames_ns[1][turn]));
    }
    table_compare("The frame thread's mean time with one viewer",
                  bench_percentile(frames_ns[1], VIEWED_TURNS, 50), "without",
                  bench_percentile(frames_ns[0], VIEWED_TURNS, 50), 1.1);
    return ORR_OK;
}

static orr_status measure(const bench_paths *paths, contest *c)
{
    ORR_TRY(start(paths, c, false));
    ORR_TRY(start(paths, c, true));
    ORR_TRY(measure_idle(c));
    return measure_viewed(c);
}

orr_status bench_inspector(const bench_paths *paths)
{
    static contest c;
    const orr_status status = measure(paths, &c);
    orr_kernel_destroy(c.kernels[1]);
    orr_kernel_destroy(c.kernels[0]);
    return status;
}
