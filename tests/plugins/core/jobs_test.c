#include "rig.h"

#include <orrery/api/jobs.h>

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static rig *r;
static const orr_jobs *jobs;
static pthread_t frame_thread;

static void start(int workers)
{
    r = rig_start(scratch_text("[plugins]\njobs = on\n[jobs]\nworkers = %d\n", workers), NULL);
    jobs = RIG_LOOKUP(r, orr_jobs, ORR_JOBS_ID);
    frame_thread = pthread_self();
}

typedef struct cut {
    uint32_t calls;
    uint32_t begin;
    uint32_t end;
} cut;

static void note_cut(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    cut *cuts = data;
    cuts[piece] = (cut){cuts[piece].calls + 1, begin, end};
}

static void assert_cuts(uint32_t count, uint32_t grain)
{
    cut cuts[301] = {0};
    cut wanted[301] = {0};
    for (uint64_t begin = 0, piece = 0; begin < count; begin += grain, piece++)
        wanted[piece] =
            (cut){1, (uint32_t)begin, begin + grain < count ? (uint32_t)(begin + grain) : count};
    ASSERT_OK(jobs->parallel_for(jobs, count, grain, note_cut, cuts));
    cr_assert_arr_eq(cuts, wanted, sizeof cuts, "%u items in pieces of %u", count, grain);
}

Test(jobs, each_piece_runs_once_and_is_the_same_for_any_number_of_workers)
{
    const int workers[] = {1, 2, 5, 64};
    for (size_t i = 0; i < sizeof workers / sizeof *workers; i++) {
        start(workers[i]);
        uint64_t seed = 1;
        for (int round = 0; round < 200; round++) {
            const uint32_t count = (uint32_t)rig_random(&seed, 300);
            assert_cuts(count, 1 + (uint32_t)rig_random(&seed, 40));
        }
        assert_cuts(0, 1);
        assert_cuts(UINT32_MAX, UINT32_MAX);
        assert_cuts(UINT32_MAX, UINT32_MAX / 2 + 5);
        rig_stop(r);
    }
}

Test(jobs, bad_arguments_and_settings_are_refused)
{
    start(2);
    ASSERT_FAILS(jobs->parallel_for(jobs, 9, 0, note_cut, NULL), ORR_INVALID, "grain");
    ASSERT_FAILS(jobs->parallel_for(jobs, 9, 1, NULL, NULL), ORR_INVALID, "needs a job");
    rig_stop(r);
    rig_refuse("[plugins]\njobs = on\n[jobs]\nworkers = 0\n", NULL, ORR_INVALID, "test.ini:4");
    rig_refuse("[plugins]\njobs = on\n[jobs]\nworkers = 65\n", NULL, ORR_INVALID, "64");
}

/* No piece ends before all have begun, so each has a thread to itself. */
typedef struct meeting {
    uint32_t expected;
    void (*on_worker)(void);
    atomic_uint arrived;
} meeting;

static void meet(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    (void)piece;
    meeting *m = data;
    m->arrived += end - begin;
    while (m->arrived < m->expected)
        sched_yield();
    if (m->on_worker && !pthread_equal(pthread_self(), frame_thread))
        m->on_worker();
}

static orr_status gather(uint32_t threads, void (*on_worker)(void))
{
    meeting m = {.expected = threads, .on_worker = on_worker};
    return jobs->parallel_for(jobs, threads, 1, meet, &m);
}

/* How many workers the process has; with `state`, only those that the system shows in it. */
static int count_workers(const char *state)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        abort();
    for (const struct dirent *task = readdir(tasks); task; task = readdir(tasks)) {
        char text[300];
        char wanted[32];
        snprintf(wanted, sizeof wanted, "(orrery-worker) %s", state);
        snprintf(text, sizeof text, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = fopen(text, "r");
        if (file) {
            count += fgets(text, sizeof text, file) && strstr(text, wanted);
            fclose(file);
        }
    }
    closedir(tasks);
    return count;
}

static void await_workers(const char *state, int count)
{
    for (int tries = 0; tries < 10000 && count_workers(state) != count; tries++)
        usleep(1000);
    cr_assert_eq(count_workers(state), count);
}

Test(jobs, one_worker_starts_no_thread_and_the_others_end_with_the_plugin)
{
    start(1);
    cr_assert_eq(count_workers(""), 0);
    rig_stop(r);
    start(4);
    cr_assert_eq(count_workers(""), 3);
    rig_stop(r);
    await_workers("", 0);
}

Test(jobs, idle_workers_sleep_and_all_of_them_wake_for_a_job_that_needs_them, .timeout = 60)
{
    for (uint32_t workers = 2; workers <= 8; workers += 6) {
        start((int)workers);
        for (int round = 0; round < 3; round++) {
            await_workers("S", (int)workers - 1);
            ASSERT_OK(gather(workers, NULL));
        }
        cr_assert_eq(rig_metric(r, "jobs", "jobs"), 3);
        cr_assert_eq(rig_metric(r, "jobs", "pieces"), 3 * workers);
        cr_assert_eq(rig_metric(r, "jobs", "pieces_shared"), 3 * (workers - 1));
        rig_stop(r);
    }
}

static sigset_t worker_mask;

static void note_mask(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &worker_mask);
}

Test(jobs, workers_block_signals_but_not_faults, .timeout = 60)
{
    start(2);
    ASSERT_OK(gather(2, note_mask));
    cr_assert(sigismember(&worker_mask, SIGINT) && sigismember(&worker_mask, SIGTERM));
    cr_assert(!sigismember(&worker_mask, SIGSEGV) && !sigismember(&worker_mask, SIGBUS));
    cr_assert(!sigismember(&worker_mask, SIGXCPU));
    note_mask();
    cr_assert(!sigismember(&worker_mask, SIGINT), "the frame thread keeps its own mask");
    rig_stop(r);
}

static atomic_int refusals;

static void try_nesting(void)
{
    refusals += gather(1, NULL) == ORR_WRONG_THREAD && strstr(orr_last_error(), "do not nest");
}

static void nest(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    meet(data, piece, begin, end);
    try_nesting();
}

static void *call_from_outside(void *unused)
{
    try_nesting();
    return unused;
}

Test(jobs, a_call_from_a_job_or_from_another_thread_is_refused, .timeout = 60)
{
    start(2);
    ASSERT_OK(jobs->parallel_for(jobs, 2, 1, nest, &(meeting){.expected = 2}));
    cr_assert_eq(refusals, 2);
    pthread_t outsider;
    cr_assert_eq(pthread_create(&outsider, NULL, call_from_outside, NULL), 0);
    pthread_join(outsider, NULL);
    cr_assert_eq(refusals, 3);
    ASSERT_OK(gather(2, NULL));
    rig_stop(r);
}

/* A plugin whose worker writes to its world state. */

typedef struct score {
    uint32_t points;
} score;

typedef struct scorer_self {
    const orr_jobs *jobs;
    score *score;
} scorer_self;

ORR_TYPE(score_type, score, ORR_FIELD(score, points, ORR_U32, .flags = ORR_COUNTER));

static score *target;

static void add_point(void)
{
    target->points++;
}

static orr_status score_on_a_worker(orr_context *orr)
{
    const scorer_self *self = orr->self;
    jobs = self->jobs;
    target = self->score;
    frame_thread = pthread_self();
    return gather(2, add_point);
}

/* Leaves the worker with the rights of a read-only phase, which its next job must replace. */
static orr_status only_meet(orr_context *orr)
{
    jobs = ((const scorer_self *)orr->self)->jobs;
    return gather(2, NULL);
}

static const orr_need needs[] = {ORR_NEED(scorer_self, jobs, ORR_JOBS_ID), {0}};
static const orr_block_info blocks[] = {ORR_STATE(scorer_self, score, &score_type), {0}};

#define SCORER                                                                                     \
    ORR_PLUGIN_HEAD, .name = "scorer", .self_bytes = sizeof(scorer_self), .needs = needs,          \
                     .blocks = blocks

static const char *guarded_config(const char *guard)
{
    return scratch_text("[kernel]\nguard = %s\n[jobs]\nworkers = 2\n", guard);
}

Test(jobs, a_worker_may_write_world_state_in_active, .timeout = 60)
{
    static const orr_plugin scorer = {SCORER, .tier = 1, .on_frame_init = only_meet,
                                      .on_frame_active = score_on_a_worker};
    for (int pages = 0; pages < 2; pages++) {
        r = rig_start(guarded_config(pages ? "pages" : "auto"), PLUGINS(&scorer));
        rig_frames(r, 3);
        cr_assert_eq(rig_metric(r, "scorer", "points"), 3);
        rig_stop(r);
    }
}

/* In a process of its own, with the kernel's log in a file, since the guard aborts. */
static void run_until_stopped(const char *config_path, const char *log_path)
{
    static const orr_plugin scorer = {SCORER, .tier = 2, .on_frame_aggregation = score_on_a_worker};
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    if (freopen(log_path, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0 &&
        orr_kernel_create(&options, &kernel) == ORR_OK &&
        orr_kernel_add_plugin(kernel, &scorer) == ORR_OK &&
        orr_kernel_read_config(kernel, config_path) == ORR_OK && orr_kernel_start(kernel) == ORR_OK)
        orr_kernel_run(kernel, 1, ORR_RUN_FAST);
    _exit(0);
}

static void assert_write_is_stopped(const char *guard)
{
    const char *config_path = scratch_write("guarded.ini", guarded_config(guard));
    const char *log_path = scratch_path("log");
    const pid_t child = fork();
    if (child == 0)
        run_until_stopped(config_path, log_path);
    int status = 0;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "status %x", status);
    const char *log = scratch_read(log_path, NULL);
    ASSERT_CONTAINS(log,
                    "plugin \"scorer\" faulted in Aggregation, frame 1: it wrote to read-only");
    ASSERT_CONTAINS(log, "field \"points\"");
}

Test(jobs, pages_stop_a_workers_write_in_aggregation, .timeout = 60)
{
    assert_write_is_stopped("pages");
}

Test(jobs, keys_stop_a_workers_write_in_aggregation, .timeout = 60)
{
    if (pkey_alloc(0, 0) < 0)
        cr_skip_test("this CPU has no protection keys, so `auto` is off");
    assert_write_is_stopped("auto");
}

/* A plugin whose job aborts on one thread, while three more are in theirs. */

enum {
    CREW = 4,
    MANY_PIECES = 1000000
};

static struct {
    bool strikes_on_worker;
    atomic_uint begun;
    atomic_uint inside;
    atomic_flag has_struck;
    orr_status status;
    uint32_t inside_afterwards;
} shift;

static void strike_or_linger(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    shift.begun++;
    meet(data, piece, begin, end);
    if (pthread_equal(pthread_self(), frame_thread) != shift.strikes_on_worker &&
        !atomic_flag_test_and_set(&shift.has_struck))
        abort();
    shift.inside++;
    usleep(pthread_equal(pthread_self(), frame_thread) ? 1000 : 30000);
    shift.inside--;
}

static orr_status ignore_a_fault(orr_context *orr)
{
    const orr_jobs *own = ((const scorer_self *)orr->self)->jobs;
    meeting m = {.expected = CREW};
    shift.status = own->parallel_for(own, MANY_PIECES, 1, strike_or_linger, &m);
    shift.inside_afterwards = shift.inside;
    return ORR_OK;
}

static void start_recovering(const orr_plugin *plugin, int workers)
{
    r = rig_start(scratch_text("[kernel]\non_fault = recover\n[jobs]\nworkers = %d\n", workers),
                  PLUGINS(plugin));
    jobs = RIG_LOOKUP(r, orr_jobs, ORR_JOBS_ID);
    frame_thread = pthread_self();
}

Test(jobs, a_fault_skips_the_rest_and_fails_the_frame_once_every_thread_has_left, .timeout = 60)
{
    static const orr_plugin scorer = {SCORER, .tier = 1, .on_frame_active = ignore_a_fault};
    for (int on_worker = 0; on_worker < 2; on_worker++) {
        memset(&shift, 0, sizeof shift);
        shift.strikes_on_worker = on_worker;
        start_recovering(&scorer, CREW);
        cr_assert_eq(orr_kernel_begin_frame(r->kernel, NULL, NULL), ORR_FAULTED);
        cr_assert_eq(shift.status, ORR_FAULTED);
        cr_assert_eq(shift.inside_afterwards, 0);
        cr_assert_lt(shift.begun, MANY_PIECES);
        ASSERT_OK(gather(CREW, NULL));
        assert_cuts(300, 7);
        rig_stop(r);
    }
}

static void abort_piece(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    (void)data;
    if (piece < end - begin)
        abort();
}

static orr_status fault_in_a_job(orr_context *orr)
{
    const orr_jobs *own = ((const scorer_self *)orr->self)->jobs;
    return own->parallel_for(own, 8, 1, abort_piece, NULL);
}

Test(jobs, the_pool_works_after_a_fault_that_no_restore_follows, .timeout = 60)
{
    static const orr_plugin good = {SCORER};
    static const orr_plugin bad = {SCORER, .attach = fault_in_a_job};
    for (int workers = 1; workers <= CREW; workers += CREW - 1) {
        start_recovering(&good, workers);
        ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "scorer", .plugin = &bad)),
                     ORR_FAULTED, "it aborted");
        assert_cuts(300, 7);
        rig_stop(r);
    }
}
