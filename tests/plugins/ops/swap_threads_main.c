/* For ThreadSanitizer: while frames run, one thread swaps a plugin's file, another changes its
 * settings, and `watch` applies the config. The kernel is then destroyed with changes in flight. */
#include <orrery/api/jobs.h>
#include <orrery/changes.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    CHANGES = 40, /* from each of the two threads */
    BY_WATCH = 3,
    DEADLINE_SECONDS = 120,
};

static char folder[] = BUILD_DIR "/tests/swap_threads_XXXXXX";
static char config[sizeof folder + 16];

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, orr_last_error());
    exit(1);
}

/* The plugin that is swapped is `jobs`, which has threads of its own. This one calls through it. */

typedef struct changer {
    const orr_changes *changes;
    bool swaps;
    pthread_t thread;
} changer;

typedef struct meddler_self {
    const orr_changes *changes;
    const orr_jobs *jobs;
    changer changers[2];
} meddler_self;

static atomic_uint committed[2];
static atomic_uint items_done;

static void *keep_changing(void *data)
{
    const changer *own = data;
    for (unsigned round = 0;; round++) {
        char setting[32];
        char report[256];
        snprintf(setting, sizeof setting, "jobs.workers=%u", 1 + round % 3);
        const orr_edit edits[] = {
            ORR_EDIT(own->swaps ? ORR_EDIT_SWAP : ORR_EDIT_SET, .name = "jobs",
                     .text = own->swaps ? NULL : setting),
            {0},
        };
        const uint32_t flags = round % 5 == 4 ? ORR_DRY_RUN : 0;
        const orr_status status =
            own->changes->apply(own->changes, edits, flags, report, sizeof report);
        if (status == ORR_CLOSED)
            return NULL;
        require(status == ORR_OK, "a change was refused");
        committed[own->swaps] += !flags;
        usleep(round % 4 * 500);
    }
}

static orr_status attach(orr_context *orr)
{
    meddler_self *self = orr->self;
    for (int i = 0; i < 2; i++) {
        changer *own = &self->changers[i];
        *own = (changer){.changes = self->changes, .swaps = i};
        require(pthread_create(&own->thread, NULL, keep_changing, own) == 0, "no thread");
    }
    return ORR_OK;
}

static orr_status detach(orr_context *orr)
{
    const meddler_self *self = orr->self;
    for (int i = 0; i < 2; i++)
        pthread_join(self->changers[i].thread, NULL);
    return ORR_OK;
}

static void count_items(void *data, uint32_t piece, uint32_t begin, uint32_t end)
{
    (void)data;
    (void)piece;
    items_done += end - begin;
}

static orr_status share_work(orr_context *orr)
{
    const meddler_self *self = orr->self;
    return self->jobs->parallel_for(self->jobs, 100, 10, count_items, NULL);
}

static const orr_need needs[] = {ORR_NEED(meddler_self, changes, ORR_CHANGES_ID),
                                 ORR_NEED(meddler_self, jobs, ORR_JOBS_ID),
                                 {0}};

static const orr_plugin meddler = {
    ORR_PLUGIN_HEAD, .name = "meddler", .tier = 1,        .self_bytes = sizeof(meddler_self),
    .needs = needs,  .attach = attach,  .detach = detach, .on_frame_active = share_work,
};

static void save_config(const char *on_fault, unsigned interval_us)
{
    FILE *file = fopen(config, "w");
    require(file, "cannot write the config");
    fprintf(file,
            "[kernel]\non_fault = %s\ninterval = %uus\nlog_level = error\n"
            "[plugins]\nwatch = on\n[watch]\nquiet = 10ms\nmax_wait = 10ms\n",
            on_fault, interval_us);
    fclose(file);
}

static void read_taken(void *taken, const orr_metric *metric)
{
    if (strcmp(metric->field->name, "taken") == 0)
        *(int64_t *)taken = metric->integer;
}

static void run_kernel(const char *on_fault)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    committed[0] = committed[1] = items_done = 0;
    save_config(on_fault, 500);
    require(orr_kernel_create(&options, &kernel) == ORR_OK &&
                orr_kernel_read_config(kernel, config) == ORR_OK &&
                orr_kernel_add_plugin(kernel, &meddler) == ORR_OK &&
                orr_kernel_start(kernel) == ORR_OK,
            "cannot start");
    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);

    const time_t deadline = time(NULL) + DEADLINE_SECONDS;
    unsigned frames = 0;
    for (int64_t taken = 0; committed[0] < CHANGES || committed[1] < CHANGES || taken < BY_WATCH;) {
        require(time(NULL) < deadline, "the changes do not get through");
        require(orr_kernel_run(kernel, 50, frames % 100 ? ORR_RUN_FAST : 0) == ORR_OK, "a frame");
        frames += 50;
        require(reflect->metrics(reflect, "watch", read_taken, &taken) == ORR_OK, "no metrics");
        if (frames % 200 == 0)
            save_config(on_fault, 500 + frames % 7);
    }
    require(items_done == frames * 100, "work was lost");

    /* With no frames to commit them, every thread's next change is left waiting. */
    save_config(on_fault, 499);
    usleep(50 * 1000);
    orr_kernel_destroy(kernel);
}

int main(void)
{
    require(mkdtemp(folder), "cannot make a folder");
    snprintf(config, sizeof config, "%s/game.ini", folder);
    run_kernel("abort");
    run_kernel("recover");
    return unlink(config) != 0 || rmdir(folder) != 0;
}
