/* The watchdog's thread, and what it leaves alone. */
#include "recover_rig.h"

#include <orrery/api/jobs.h>

#include <glob.h>
#include <signal.h>
#include <unistd.h>

TestSuite(recover_watchdog, .timeout = 60);

static int count_watchdogs(void)
{
    glob_t names;
    int count = 0;
    cr_assert_eq(glob("/proc/self/task/*/comm", 0, NULL, &names), 0);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        char name[32] = "";
        FILE *file = fopen(names.gl_pathv[i], "r");
        count += file && fgets(name, sizeof name, file) && strstr(name, "orrery-watchdog");
        if (file)
            fclose(file);
    }
    globfree(&names);
    return count;
}

Test(recover_watchdog, it_has_one_thread_or_none)
{
    rig *r = rig_start("[plugins]\nrecover = on\n[recover]\nwatchdog = 0s\n", NULL);
    cr_assert_eq(count_watchdogs(), 0);
    rig_stop(r);
    r = rig_start("[plugins]\nrecover = on\n", NULL);
    cr_assert_eq(count_watchdogs(), 1);
    rig_stop(r);
}

static const char hasty_config[] =
    "[kernel]\non_fault = recover\n[recover]\nwatchdog = 500ms\n[jobs]\nworkers = 4\n";

static orr_status dawdle(orr_context *orr)
{
    (void)orr;
    usleep(20000);
    return ORR_OK;
}

Test(recover_watchdog, neither_many_slow_frames_nor_a_host_that_waits_are_a_hang)
{
    static const orr_plugin slow = {ORR_PLUGIN_HEAD, .name = "slow", .tier = 1,
                                    .on_frame_active = dawdle};
    rig *r = rig_start(hasty_config, PLUGINS(&slow));
    rig_frames(r, 40);
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    cr_assert_eq(usleep(800000), 0);
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
    cr_assert_eq(rig_totals(r).faults, 0);
    rig_stop(r);
}

Test(recover_watchdog, it_reaches_a_frame_thread_whose_host_had_blocked_every_signal)
{
    sigset_t all;
    sigfillset(&all);
    drop_in("trouble", "-DSTRIKE=spin");
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    rig *r = start_world(SETTINGS(HASTY), NULL);
    rig_frames(r, 2);
    assert_shows_line(r->log, "spin");
    rig_stop(r);
}

static void hang_on_pausing(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    while (strstr(line, "is paused"))
        pause();
}

Test(recover_watchdog, a_recovery_that_hangs_ends_in_an_abort, .signal = SIGABRT)
{
    drop_in("trouble", "-DSTRIKE=refuse");
    rig *r = start_world(SETTINGS(HASTY, "recover.give_up=1s"), NULL);
    r->kernel->options.on_log = hang_on_pausing;
    rig_frames(r, 1);
}

typedef struct foreman_self {
    const orr_jobs *jobs;
} foreman_self;

static void count_piece(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    ((uint32_t *)data)[piece] += end - begin;
}

static orr_status share_out_for_ever(orr_context *orr)
{
    const orr_jobs *jobs = ((const foreman_self *)orr->self)->jobs;
    for (uint32_t counts[16] = {0}; orr->self;)
        jobs->parallel_for(jobs, 16, 1, count_piece, counts);
    return ORR_OK;
}

Test(recover_watchdog, an_endless_run_of_short_jobs_is_stopped_and_leaves_the_pool_sound)
{
    static const orr_need needs[] = {ORR_NEED(foreman_self, jobs, ORR_JOBS_ID), {0}};
    static const orr_plugin foreman = {ORR_PLUGIN_HEAD, .name = "foreman",
                                       .tier = 1,       .self_bytes = sizeof(foreman_self),
                                       .needs = needs,  .on_frame_active = share_out_for_ever};
    rig *r = rig_start(hasty_config, PLUGINS(&foreman));
    const orr_jobs *jobs = RIG_LOOKUP(r, orr_jobs, ORR_JOBS_ID);
    for (uint64_t round = 1; round <= 3; round++) {
        rig_frames(r, 1);
        cr_assert(standing_of(r, "foreman").paused, "%s", r->log);
        cr_assert_eq(rig_totals(r).faults, round, "%s", r->log);
        uint32_t counts[64] = {0};
        ASSERT_OK(jobs->parallel_for(jobs, 64, 1, count_piece, counts));
        for (size_t i = 0; i < 64; i++)
            cr_assert_eq(counts[i], 1);
        ASSERT_OK(swap_in(r, "foreman", NULL));
    }
    rig_stop(r);
}
