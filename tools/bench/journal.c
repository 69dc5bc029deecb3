/* What the journal costs the frame thread, and how fast its record is replayed. */
#include "bench.h"
#include "copy.h"
#include "peer.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOBS = 100000,
    PERIOD = 1800, /* frames between two snapshots, by default */
    SNAPSHOTS = 7,
    FRAMES = SNAPSHOTS * PERIOD,
    TURN = 60, /* frames */
    REPLAYS = 5,
};

typedef struct contest {
    const bench_paths *paths;
    char folder[PATH_MAX / 2];
    char setting[PATH_MAX]; /* of the journal's path */
    orr_kernel *kernels[2]; /* the second has the journal */
    int64_t step_ended_ns;
    double ticks_ns[2][FRAMES];
    double stalls_ns[SNAPSHOTS];
    double copies_ns[SNAPSHOTS];
} contest;

/* The host hears of a step just before the journal does. */
static void note_step(void *user, const orr_milestone *milestone)
{
    (void)milestone;
    ((contest *)user)->step_ended_ns = bench_now_ns();
}

static orr_status start(contest *c, bool has_journal)
{
    orr_kernel **kernel = &c->kernels[has_journal];
    const orr_kernel_options options = {.user = c, .on_milestone = has_journal ? note_step : NULL};
    ORR_TRY(bench_create_world(c->paths, options, HOBS, kernel));
    if (has_journal) {
        ORR_TRY(orr_kernel_set(*kernel, "plugins.journal=on"));
        ORR_TRY(orr_kernel_set(*kernel, c->setting));
    }
    return orr_kernel_start(*kernel);
}

static orr_status take_turn(contest *c, bool has_journal, uint32_t first)
{
    for (uint32_t frame = first; frame < first + TURN; frame++) {
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(bench_run_frame(c->kernels[has_journal]));
        const int64_t end_ns = bench_now_ns();
        c->ticks_ns[has_journal][frame] = (double)(end_ns - start_ns);
        if (has_journal && (frame + 1) % PERIOD == 0)
            c->stalls_ns[frame / PERIOD] = (double)(end_ns - c->step_ended_ns);
    }
    return ORR_OK;
}

static orr_status measure_frames(contest *c)
{
    ORR_TRY(start(c, false));
    ORR_TRY(start(c, true));
    orr_context *orr = orr_kernel_context(c->kernels[1]);
    for (uint32_t frame = 0; frame < FRAMES; frame += TURN) {
        ORR_TRY(take_turn(c, false, frame));
        ORR_TRY(take_turn(c, true, frame));
        if (frame % PERIOD == PERIOD / 2 && /* when the journal's threads are at rest */
            (c->copies_ns[frame / PERIOD] = copy_time_ns(copy_state_bytes(c->kernels[1]))) < 0)
            return orr->fail(orr, ORR_NO_MEMORY, "out of memory");
    }
    if (bench_metric(c->kernels[1], "journal", "snapshots") < SNAPSHOTS)
        return orr->fail(orr, ORR_FAILED, "the journal has not written each snapshot");
    table_compare("The median tick with a journal, 100k hobs",
                  bench_percentile(c->ticks_ns[1], FRAMES, 50), "without",
                  bench_percentile(c->ticks_ns[0], FRAMES, 50), 1.05);
    table_compare("The stall for a snapshot", bench_percentile(c->stalls_ns, SNAPSHOTS, 50),
                  "a memcpy of the state", bench_percentile(c->copies_ns, SNAPSHOTS, 50), 2);
    table_note("the state is %.1f MB, and each snapshot takes %.1f MB of the file",
               (double)copy_state_bytes(c->kernels[1]) / 1e6,
               bench_metric(c->kernels[1], "journal", "bytes") / 1e6 /
                   bench_metric(c->kernels[1], "journal", "snapshots"));
    return ORR_OK;
}

/* From its start to its end. Null, or the hash that it ends with. */
static const char *time_command(const char *const *words, char answer[4096], double *time_ns)
{
    peer command = {0};
    const int64_t start_ns = bench_now_ns();
    const bool has_answered = peer_start(&command, words) && fgets(answer, 4096, command.answers) &&
                              fgetc(command.answers) == EOF;
    *time_ns = (double)(bench_now_ns() - start_ns);
    peer_stop(&command);
    char *hash = has_answered ? strstr(answer, "\"hash\"") : NULL;
    return hash ? strsep(&hash, ",") : NULL;
}

static orr_status measure_replay(contest *c, orr_context *orr)
{
    char orrery[PATH_MAX];
    char config[PATH_MAX];
    char level[PATH_MAX];
    char answers[2][4096];
    double times_ns[2][REPLAYS];
    const bool has_map = bench_has_map(c->paths);
    snprintf(orrery, sizeof orrery, "%s/../orrery", c->paths->plugins);
    snprintf(config, sizeof config, "%s/tick.ini", c->paths->configs);
    snprintf(level, sizeof level, has_map ? "--set=level.map=%s" : "--plugins=%s/../town",
             has_map ? c->paths->map : c->paths->plugins);
    snprintf(c->setting, sizeof c->setting, "--set=journal.path=%s/short", c->folder);
#define RUN                                                                                        \
    orrery, "run", config, level, "--set=hob.count=100000", "--fast", "--frames=5400", "--json"
    const char *const recording[] = {RUN, "--set=plugins.journal=on", c->setting, NULL};
    const char *const running[] = {RUN, NULL};
    const char *const replaying[] = {orrery, "replay", strrchr(c->setting, '=') + 1, "--json",
                                     NULL};
    time_command(recording, answers[0], times_ns[0]);
    for (int turn = 0; turn < REPLAYS; turn++) {
        const char *straight = time_command(running, answers[0], &times_ns[0][turn]);
        const char *replayed = time_command(replaying, answers[1], &times_ns[1][turn]);
        if (!straight || !replayed || strcmp(straight, replayed) != 0)
            return orr->fail(orr, ORR_FAILED, "the replay has not ended as the run does");
    }
    table_compare("Replaying 5,400 frames of that", bench_percentile(times_ns[1], REPLAYS, 50),
                  "run --fast", bench_percentile(times_ns[0], REPLAYS, 50), 1.2);
    return ORR_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

orr_status bench_journal(const bench_paths *paths)
{
    static contest c;
    c.paths = paths;
    snprintf(c.folder, sizeof c.folder, "%s/../journal-XXXXXX", paths->plugins);
    if (!mkdtemp(c.folder))
        return ORR_FAILED;
    snprintf(c.setting, sizeof c.setting, "journal.path=%s/long", c.folder);
    orr_status status = measure_frames(&c);
    orr_kernel_destroy(c.kernels[1]);
    if (status == ORR_OK)
        status = measure_replay(&c, orr_kernel_context(c.kernels[0]));
    orr_kernel_destroy(c.kernels[0]);
    nftw(c.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}
