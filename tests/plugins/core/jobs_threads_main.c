/* For ThreadSanitizer: jobs of all sizes hand plain memory from the frame thread to workers and
 * back, with workers that spin, that sleep and that wake too late. Two kernels run at once. */
#include <orrery/api/jobs.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    ITEMS = 2000,
    FRAMES = 300,
};

typedef struct summer_self {
    const orr_jobs *jobs;
    uint64_t items[ITEMS];
    uint64_t sums[ITEMS];
} summer_self;

static void sum_piece(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    summer_self *self = data;
    self->sums[piece] = 0;
    for (uint32_t i = begin; i < end; i++)
        self->sums[piece] += self->items[i]++;
}

static orr_status sum_and_check(orr_context *orr)
{
    summer_self *self = orr->self;
    const uint32_t count = (uint32_t)orr->random(orr, ITEMS);
    const uint32_t grain = 1 + (uint32_t)orr->random(orr, 200);
    uint64_t expected = 0;
    for (uint32_t i = 0; i < count; i++)
        expected += ++self->items[i];
    if (orr->random(orr, 16) == 0)
        usleep(300); /* long enough for the workers to fall asleep */

    ORR_TRY(self->jobs->parallel_for(self->jobs, count, grain, sum_piece, self));
    for (uint32_t piece = 0; piece * grain < count; piece++)
        expected -= self->sums[piece];
    return expected == 0 ? ORR_OK : orr->fail(orr, ORR_FAILED, "the pieces do not add up");
}

static const orr_need needs[] = {ORR_NEED(summer_self, jobs, ORR_JOBS_ID), {0}};

static const orr_plugin summer = {
    ORR_PLUGIN_HEAD,
    .name = "summer",
    .tier = 1,
    .self_bytes = sizeof(summer_self),
    .needs = needs,
    .on_frame_init = sum_and_check,
    .on_frame_active = sum_and_check,
    .on_frame_cleanup = sum_and_check,
};

static orr_status run_frames(orr_kernel *kernel, const char *workers)
{
    ORR_TRY(orr_kernel_add_plugin(kernel, &summer));
    ORR_TRY(orr_kernel_set(kernel, workers));
    ORR_TRY(orr_kernel_start(kernel));
    return orr_kernel_run(kernel, FRAMES, ORR_RUN_FAST);
}

static void *run_kernel(void *workers)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    if (orr_kernel_create(&options, &kernel) != ORR_OK || run_frames(kernel, workers) != ORR_OK) {
        fprintf(stderr, "with %s: %s\n", (const char *)workers, orr_last_error());
        exit(1);
    }
    orr_kernel_destroy(kernel);
    return NULL;
}

int main(void)
{
    run_kernel("jobs.workers=2");
    run_kernel("jobs.workers=16");

    pthread_t other;
    if (pthread_create(&other, NULL, run_kernel, "jobs.workers=3") != 0)
        return 1;
    run_kernel("jobs.workers=2");
    return pthread_join(other, NULL) != 0;
}
