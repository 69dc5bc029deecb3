/* A program in a run that is played again. */
#include "hosted_rig.h"
#include "tests/kernel/recording_rig.h"

static orr_status start_toil(void)
{
    return runner->start_task(runner, "toil", NULL, 0);
}

static orr_status say_from_afar(void)
{
    return SAY(post, 'x');
}

static orr_status quit(void)
{
    return runner->quit(runner);
}

static void play_again(saved first)
{
    const uint64_t hash = rig_hash(r);
    const size_t count = taped_count;
    rig_stop(r);
    taped_count = count;
    tasks_begun = 0;
    r = resume(first, "[kernel]\ninterval = 10ms\n", PLUGINS(&game));
    forget_journal();
    play_all(r);
    cr_assert(rig_hash(r) == hash && tasks_begun == 0);
}

static void run_until_done(void)
{
    tasks_may_end = true;
    for (forget_journal(); !strstr(journal, "done"); usleep(1000)) {
        forget_journal();
        rig_frames(r, 1);
    }
}

Test(hosted_replay, intents_and_the_outcomes_of_tasks_come_from_the_tape_and_no_task_runs)
{
    extra.init = start_toil;
    start_game("", &scribe);
    const saved first = save_of(r);
    rig_frames(r, 1);
    on_another_thread(say_from_afar);
    run_until_done();
    play_again(first);
    ASSERT_CONTAINS(journal, " x ");
    ASSERT_CONTAINS(journal, " done ");
    rig_stop(r);
}

Test(hosted_replay, once_it_is_live_a_task_that_had_not_ended_begins_and_a_quit_is_not_repeated)
{
    extra.init = start_toil;
    extra.update = quit;
    start_game("", &scribe);
    const saved first = save_of(r);
    rig_frames(r, 1);
    play_again(first);
    extra.update = NULL;
    rig_frames(r, 3);
    cr_assert(r->orr->frame->id == 4);
    run_until_done();
    cr_assert(tasks_begun == 1);
    rig_stop(r);
}

static orr_status tune_to_1(void)
{
    return WRITE(set, nodes.channel, 1);
}

static orr_status greet(void)
{
    return SAY(post_event, 'g');
}

Test(hosted_replay, no_subscription_attaches_until_it_is_live_and_its_greeting_is_on_the_tape)
{
    extra.init = tune_to_1;
    extra.tune_in = greet;
    start_game("", &scribe);
    const saved first = save_of(r);
    rig_frames(r, 2);
    play_again(first);
    assert_journal("init update:10 force saw:0 g update:20 saw:0");
    assert_frame("+1 update:30 saw:0");
    rig_stop(r);
}

Test(hosted_replay, one_that_begins_at_a_later_save_has_no_second_greeting)
{
    extra.init = tune_to_1;
    extra.tune_in = greet;
    start_game("", &scribe);
    rig_frames(r, 2);
    const saved later = save_of(r);
    taped_count = 0;
    rig_frames(r, 2);
    play_again(later);
    cr_assert(!strstr(journal, "+1") && !strstr(journal, "g "), "%s", journal);
    rig_stop(r);
}
