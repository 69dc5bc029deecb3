/* The specification's permission table, by call and by raw write. The guard aborts, so each raw
 * write is made in a child process. */
#include "probe.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CLASS_COUNT = 4,
    ROWS = 10,
    WRITTEN_ROW = 7,
    EXIT_HANDLED = 42,
};

static const bool is_writable[ORR_PHASE_COUNT][CLASS_COUNT] = {
    /* world, derived, cache, local */
    [ORR_PHASE_IDLE] = {true, true, true, true},
    [ORR_PHASE_BEGINNING] = {false, false, true, true},
    [ORR_PHASE_SERVICING] = {true, true, true, true},
    [ORR_PHASE_ACTIVE] = {true, true, true, true},
    [ORR_PHASE_AGGREGATION] = {false, true, true, true},
    [ORR_PHASE_ENDING] = {false, false, true, true},
};

typedef struct stone {
    uint64_t age;
    uint32_t weight;
} stone;

ORR_TYPE(stone_type, stone, ORR_FIELD(stone, age, ORR_U64), ORR_FIELD(stone, weight, ORR_U32));

/* What the mason does, when, and to which kind of block. */
static struct trial {
    orr_plugin_function *deed;
    orr_phase phase;
    orr_class state_class;
    orr_layout layout;
    const char *guard;
    bool dev;
    void (*prepare)(void);
} trial;

static const orr_block *stones;

static orr_status take_turn(orr_context *orr)
{
    return orr->frame->phase == trial.phase ? trial.deed(orr) : ORR_OK;
}

static orr_status act(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return take_turn(orr);
}

static orr_status start_mason(orr_context *orr)
{
    const orr_block_info info = {.size = sizeof info,
                                 .name = "stones",
                                 .layout = trial.layout,
                                 .type = &stone_type,
                                 .state_class = trial.state_class,
                                 .rows = ROWS};
    ORR_TRY(orr->make_block(orr, &info, &stones));
    ORR_TRY(listen_with(orr, ORR_HOOK_AGGREGATION, "act", 0, 0));
    return orr->defer(orr, orr->callback(orr, "act"), NULL, 0);
}

static const orr_plugin mason = {
    ORR_PLUGIN_HEAD,
    .name = "mason",
    .tier = 1,
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(act, NULL)),
    .start = start_mason,
    .on_frame_init = take_turn,
    .on_frame_servicing = take_turn,
    .on_frame_active = take_turn,
    .on_frame_cleanup = take_turn,
};

static orr_status change_by_call(orr_context *orr)
{
    const orr_block_info info = {
        .size = sizeof info, .name = "more", .type = &stone_type, .state_class = trial.state_class};
    const orr_block *more = NULL;
    if (is_writable[trial.phase][trial.state_class]) {
        ASSERT_OK(orr->may_write(orr, trial.state_class));
        ASSERT_OK(orr->resize(orr, stones, 100000));
        ASSERT_OK(orr->make_block(orr, &info, &more));
        ((stone *)stones->rows)[99999].weight = 1;
    } else {
        const char *message =
            scratch_text("plugin \"mason\" may not change %s state of \"mason\" in %s",
                         orr_class_name(trial.state_class), orr_phase_name(trial.phase));
        ASSERT_FAILS(orr->may_write(orr, trial.state_class), ORR_WRONG_PHASE, message);
        ASSERT_FAILS(orr->resize(orr, stones, 100000), ORR_WRONG_PHASE, message);
        ASSERT_FAILS(orr->make_block(orr, &info, &more), ORR_WRONG_PHASE, message);
        cr_assert(stones->count == ROWS && !more);
    }
    return note_call(orr, "tried");
}

Test(kernel_permission, every_cell_holds_for_calls_whatever_the_guard)
{
    static const char *const guards[] = {"auto", "pages", "off"};
    for (size_t guard = 0; guard < COUNT_OF(guards); guard++) {
        for (uint32_t cell = 0; cell < ORR_PHASE_COUNT * CLASS_COUNT; cell++) {
            trial = (struct trial){.deed = change_by_call,
                                   .phase = cell / CLASS_COUNT,
                                   .state_class = cell % CLASS_COUNT};
            rig *r = rig_start(
                scratch_text("[kernel]\nenable_servicing = on\nguard = %s", guards[guard]),
                PLUGINS(&mason));
            rig_frames(r, 1);
            assert_journal("mason.tried");
            rig_stop(r);
        }
    }
}

static orr_status ask_for_the_mason(orr_context *orr)
{
    orr_context *owner = &orr_instance_find(orr_instance_of(orr)->kernel, "mason")->context;
    return owner->may_write(owner, ORR_CLASS_DERIVED);
}

Test(kernel_permission, derived_state_in_aggregation_is_for_its_owner_only)
{
    trial.phase = ORR_PHASE_COUNT;
    rig *r = rig_start(
        "", PLUGINS(&mason, PLUGIN("thief", .tier = 2, .on_frame_aggregation = ask_for_the_mason)));
    ASSERT_FAILS(try_frame(r), ORR_WRONG_PHASE,
                 "\"thief\" may not change derived state of \"mason\"");
    rig_stop(r);
}

static orr_status write_raw(orr_context *orr)
{
    volatile uint32_t *weight =
        trial.layout == ORR_LAYOUT_COLUMNS
            ? (uint32_t *)orr_column(stones, offsetof(stone, weight)) + WRITTEN_ROW
            : &((stone *)stones->rows)[WRITTEN_ROW].weight;
    const uint32_t before = *weight;
    orr->log(orr, ORR_LOG_INFO, "has read");
    *weight = before + 1;
    orr->log(orr, ORR_LOG_INFO, "has written");
    return ORR_OK;
}

static orr_status start_kernel(const orr_plugin *plugin, orr_kernel **kernel)
{
    const orr_kernel_options options = {.size = sizeof options, .is_dev = trial.dev};
    ORR_TRY(orr_kernel_create(&options, kernel));
    ORR_TRY(orr_kernel_set(*kernel, "kernel.enable_servicing=on"));
    ORR_TRY(orr_kernel_set(*kernel, "kernel.on_fault=abort"));
    ORR_TRY(orr_kernel_set(*kernel, scratch_text("kernel.guard=%s", trial.guard)));
    ORR_TRY(orr_kernel_add_plugin(*kernel, plugin));
    return orr_kernel_start(*kernel);
}

/* Returns the child's exit status, or 128 and its signal. */
static int run_in_child(struct trial chosen, const char **log)
{
    trial = chosen;
    const char *path = scratch_write("stderr", "");
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        dup2(open(path, O_WRONLY), STDERR_FILENO);
        signal(SIGSEGV, SIG_DFL); /* a sanitizer would report the crashes that are wanted here */
        if (trial.prepare)
            trial.prepare();
        orr_kernel *kernel = NULL;
        _exit(start_kernel(&mason, &kernel) != ORR_OK || orr_kernel_run(kernel, 1, 0) != ORR_OK);
    }
    int status = 0;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);
    *log = scratch_read(path, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void assert_written(struct trial chosen)
{
    const char *log = NULL;
    cr_assert(run_in_child(chosen, &log) == 0, "%s", log);
    ASSERT_CONTAINS(log, "has written");
}

static void assert_stopped(struct trial chosen, const char *moment)
{
    const char *log = NULL;
    cr_assert(run_in_child(chosen, &log) == 128 + SIGABRT, "%s", log);
    ASSERT_CONTAINS(log, "has read");
    ASSERT_CONTAINS(log, scratch_text("plugin \"mason\" faulted in %s, frame ", moment));
    ASSERT_CONTAINS(
        log, scratch_text("read-only state: %s block \"mason.stones\", row 7, field \"weight\"",
                          orr_class_name(chosen.state_class)));
}

static void try_every_cell(const char *guard, orr_layout layout)
{
    for (uint32_t cell = 0; cell < ORR_PHASE_COUNT * CLASS_COUNT; cell++) {
        const struct trial chosen = {.deed = write_raw,
                                     .phase = cell / CLASS_COUNT,
                                     .state_class = cell % CLASS_COUNT,
                                     .layout = layout,
                                     .guard = guard};
        if (strcmp(guard, "off") == 0 || is_writable[chosen.phase][chosen.state_class])
            assert_written(chosen);
        else
            assert_stopped(chosen, orr_phase_name(chosen.phase));
    }
}

static void skip_without_keys(void)
{
#if defined(__x86_64__)
    const int key = pkey_alloc(0, 0);
    if (key >= 0 && pkey_free(key) == 0)
        return;
#endif
    cr_skip_test("this CPU has no protection keys");
}

Test(kernel_permission, every_cell_holds_for_raw_writes_with_keys)
{
    skip_without_keys();
    try_every_cell("auto", ORR_LAYOUT_ROWS);
    try_every_cell("auto", ORR_LAYOUT_COLUMNS);
}

Test(kernel_permission, every_cell_holds_for_raw_writes_with_pages)
{
    try_every_cell("pages", ORR_LAYOUT_ROWS);
    try_every_cell("pages", ORR_LAYOUT_COLUMNS);
}

Test(kernel_permission, with_the_guard_off_every_raw_write_goes_through)
{
    try_every_cell("off", ORR_LAYOUT_ROWS);
}

static void use_up_the_keys(void)
{
    while (pkey_alloc(0, 0) >= 0) {
    }
}

Test(kernel_permission, without_keys_auto_is_pages_under_dev_and_otherwise_off)
{
    struct trial chosen = {
        .deed = write_raw, .phase = ORR_PHASE_ENDING, .guard = "auto", .prepare = use_up_the_keys};
    assert_written(chosen);
    chosen.dev = true;
    assert_stopped(chosen, "EndingFrame");
}

static void write_as_job(void *orr)
{
    write_raw(orr);
}

static void *work(void *argument)
{
    orr_context *orr = argument;
    orr->run_job(orr, write_as_job, orr);
    return NULL;
}

static orr_status write_on_a_worker(orr_context *orr)
{
    pthread_t worker;
    return pthread_create(&worker, NULL, work, orr) || pthread_join(worker, NULL);
}

Test(kernel_permission, a_job_has_the_rights_of_the_frame_thread)
{
    struct trial chosen = {
        .deed = write_on_a_worker, .phase = ORR_PHASE_ACTIVE, .guard = "auto", .dev = true};
    assert_written(chosen);
    chosen.phase = ORR_PHASE_AGGREGATION;
    assert_stopped(chosen, "Aggregation");
}

static uint64_t inner_frames;

static orr_status write_after_another_kernel(orr_context *orr)
{
    static const orr_plugin idler = {ORR_PLUGIN_HEAD, .name = "idler"};
    orr_kernel *inner = NULL;
    ORR_TRY(start_kernel(&idler, &inner));
    ORR_TRY(orr_kernel_run(inner, inner_frames, 0));
    return write_raw(orr);
}

Test(kernel_permission, a_kernel_inside_a_turn_leaves_that_turns_rights_as_they_were)
{
    struct trial chosen = {.deed = write_after_another_kernel,
                           .phase = ORR_PHASE_ENDING,
                           .guard = "auto",
                           .dev = true};
    assert_stopped(chosen, "EndingFrame");
    inner_frames = 1;
    assert_stopped(chosen, "EndingFrame");
}

static orr_status write_in_measure(orr_context *orr)
{
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    orr_instance_of(orr)->plugin.measure = write_raw;
    return reflect->metrics(reflect, "mason", NULL, NULL);
}

Test(kernel_permission, measure_cannot_write_hashed_state_even_in_idle)
{
    assert_stopped((struct trial){.deed = write_in_measure, .guard = "auto", .dev = true},
                   "measure");
    assert_stopped((struct trial){.deed = write_in_measure, .guard = "pages"}, "measure");
}

static orr_status crash(orr_context *orr)
{
    (void)orr;
    volatile char *sealed = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *sealed = 1;
    return ORR_OK;
}

static orr_status signal_self(orr_context *orr)
{
    (void)orr;
    return raise(SIGSEGV);
}

static void exit_as_handled(int number)
{
    (void)number;
    _exit(EXIT_HANDLED);
}

static void install_own_handler(void)
{
    signal(SIGSEGV, exit_as_handled);
}

Test(kernel_permission, other_crashes_are_passed_on)
{
    const char *log = NULL;
    struct trial chosen = {.deed = crash, .phase = ORR_PHASE_ENDING, .guard = "pages"};
    cr_assert(run_in_child(chosen, &log) == 128 + SIGSEGV && !strstr(log, "read-only"));
    chosen.deed = signal_self;
    cr_assert(run_in_child(chosen, &log) == 128 + SIGSEGV);
    chosen.deed = crash;
    chosen.prepare = install_own_handler;
    cr_assert(run_in_child(chosen, &log) == EXIT_HANDLED);
}
