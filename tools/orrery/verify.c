/* A twin in step with the live kernel finds the very frame at which they part. But it has counted a
 * global up just as the live one has, so it is made anew from a save now and then. And it reads the
 * same second from the wall clock, so each stretch is run once more, seconds later. */
#include "verify.h"

#include "command.h"
#include "monotonic.h"

#include <orrery/clock.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define STRETCH_NS (5 * ORR_SECOND)

enum {
    LONGEST_TWIN_LIFE = 1000, /* steps */
    GLANCE_US = 10000,
};

static const orr_recording *recording_of(orr_kernel *kernel)
{
    orr_context *orr = orr_kernel_context(kernel);
    return orr->lookup(orr, ORR_RECORDING_ID, sizeof(orr_recording));
}

static orr_status lack_memory(const verifier *v)
{
    orr_context *orr = orr_kernel_context(v->live);
    return orr->fail(orr, ORR_NO_MEMORY, "out of memory");
}

typedef struct copying {
    orr_kernel *twin;
    orr_status status;
} copying;

static void copy_member(void *user, const orr_cast_member *member)
{
    copying *c = user;
    c->status = c->status == ORR_OK ? orr_kernel_add_build(c->twin, member) : c->status;
}

static void copy_setting(void *user, const char *assignment)
{
    copying *c = user;
    c->status = c->status == ORR_OK ? orr_kernel_set(c->twin, assignment) : c->status;
}

static void keep_quiet(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    (void)line;
}

/* With no save, it makes its own start. */
static orr_status make_twin(verifier *v, blob save)
{
    const orr_recording *recording = recording_of(v->live);
    const orr_kernel_options options = {sizeof options, .on_log = keep_quiet, .is_trial = true};
    orr_kernel_destroy(v->twin);
    ORR_TRY(orr_kernel_create(&options, &v->twin));
    copying c = {v->twin, ORR_OK};
    ORR_TRY(recording && recording_of(v->twin)
                ? recording->cast(recording, copy_member, copy_setting, &c)
                : lack_memory(v));
    ORR_TRY(c.status);
    v->twin_steps = 0;
    return orr_kernel_start_from(v->twin, save.bytes, save.count);
}

static orr_status take_save(const verifier *v, blob *bytes)
{
    const orr_recording *recording = recording_of(v->live);
    orr_save *save = NULL;
    free(bytes->bytes);
    *bytes = (blob){0};
    if (!recording)
        return lack_memory(v);
    orr_status status = recording->capture(recording, &save);
    if (status == ORR_OK) {
        recording->encode(recording, save, NULL, 0, &bytes->count);
        bytes->bytes = malloc(bytes->count);
        status = bytes->bytes
                     ? recording->encode(recording, save, bytes->bytes, bytes->count, &bytes->count)
                     : lack_memory(v);
    }
    if (save)
        recording->release(recording, save);
    return status;
}

static orr_status play_and_compare(verifier *v, orr_tape tape)
{
    const orr_recording *recording = recording_of(v->twin);
    ORR_TRY(recording->play(recording, &tape, ORR_FOREVER));
    ORR_TRY(difference_find(v->live, v->twin, true, &v->found));
    return v->found.count ? ORR_REFUSED : ORR_OK;
}

static orr_status renew_twin(verifier *v)
{
    blob save = {0};
    orr_status status = take_save(v, &save);
    status = status == ORR_OK ? make_twin(v, save) : status;
    free(save.bytes);
    v->twin_life = 2 * v->twin_life < LONGEST_TWIN_LIFE ? 2 * v->twin_life + 1 : LONGEST_TWIN_LIFE;
    return status;
}

/* The first stretch has no save, so that each plugin's `start` is run again too. */
static orr_status begin_stretch(verifier *v, bool is_start)
{
    v->first_frame = orr_kernel_context(v->live)->frame->id;
    v->began_ns = monotonic_ns();
    v->tape.count = 0;
    ORR_TRY(is_start ? ORR_OK : take_save(v, &v->save));
    ORR_TRY(make_twin(v, v->save));
    return play_and_compare(v, (orr_tape){0});
}

static orr_status repeat_stretch(verifier *v)
{
    v->is_late = true;
    ORR_TRY(make_twin(v, v->save));
    ORR_TRY(play_and_compare(v, (orr_tape){v->tape.bytes, v->tape.count}));
    v->is_late = false;
    return ORR_OK;
}

static orr_status follow(verifier *v, const orr_milestone *milestone)
{
    const orr_tape tape = milestone->tape;
    if (milestone->juncture == ORR_NEW_CHAPTER)
        return begin_stretch(v, !v->twin && !orr_kernel_context(v->live)->frame->id);
    if (tape.bytes) {
        char *longer = realloc(v->tape.bytes, v->tape.count + tape.bytes);
        if (!longer)
            return lack_memory(v);
        memcpy(longer + v->tape.count, tape.data, tape.bytes);
        v->tape = (blob){longer, v->tape.count + tape.bytes};
        ORR_TRY(play_and_compare(v, tape));
        v->twin_steps++;
    }
    if (milestone->juncture == ORR_BEFORE_CHANGE || monotonic_ns() - v->began_ns > STRETCH_NS) {
        ORR_TRY(repeat_stretch(v));
        return begin_stretch(v, false);
    }
    return v->twin_steps > v->twin_life ? renew_twin(v) : ORR_OK;
}

static void note_outcome(verifier *v, orr_status status)
{
    if (status == ORR_OK)
        return;
    orr_context *orr = orr_kernel_context(v->live);
    snprintf(v->failure, sizeof v->failure, "%s", v->found.count ? "" : orr_last_error());
    v->is_over = true;
    const orr_clock *clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *clock);
    if (clock)
        clock->stop(clock);
}

void verify_follow(verifier *v, const orr_milestone *milestone)
{
    if (!v->is_over)
        note_outcome(v, follow(v, milestone));
}

bool verify_conclude(verifier *v, bool is_live_sound)
{
    if (!v->is_over && is_live_sound) {
        for (const time_t last_second = time(NULL); time(NULL) == last_second;)
            usleep(GLANCE_US);
        note_outcome(v, repeat_stretch(v));
    }
    if (v->found.count && v->is_late)
        command_complain("frames %" PRIu64 " to %" PRIu64 " come out otherwise when they are run "
                         "later; does a plugin read the wall clock?",
                         v->first_frame, v->found.frame);
    else if (v->found.count)
        command_complain("frame %" PRIu64 " comes out otherwise in a second kernel; does a plugin "
                         "read the wall clock, or keep state outside its blocks?",
                         v->found.frame);
    else if (*v->failure)
        command_complain("the second kernel has failed, where the first has not: %s", v->failure);
    difference_put_text(stderr, &v->found, "in the first", "in the second");
    const bool is_sound = !v->is_over;
    v->is_over = true;
    return is_sound;
}

void verify_free(verifier *v)
{
    orr_kernel_destroy(v->twin);
    free(v->save.bytes);
    free(v->tape.bytes);
    difference_free(&v->found);
    *v = (verifier){.is_over = true};
}
