/* For ThreadSanitizer: the journal's threads pack, write and trim while the arena travels, and so
 * reads levels on another. The host saves, rewinds and reads the metrics. Then it is resumed. */
#include <orrery/api/saves.h>
#include <orrery/host.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    TRAVELS = 3,
    DEADLINE_SECONDS = 120,
};

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, orr_last_error());
    exit(1);
}

static orr_kernel *start(void)
{
    static const char *const settings[] = {
        "kernel.log_level=error", "plugins.journal=on",           "journal.path=j.db",
        "journal.flush=1ms",      "journal.snapshot_every=100ms", "journal.max_megabytes=1",
        "arena.winning_score=1",  "arena.intermission=100ms"};
    const orr_kernel_options options = {
        .size = sizeof options, .is_dev = true, .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    require(orr_kernel_create(&options, &kernel) == ORR_OK &&
                orr_kernel_read_config(kernel, SOURCE_DIR "/conf/arena.ini") == ORR_OK,
            "no kernel");
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        require(orr_kernel_set(kernel, settings[i]) == ORR_OK, settings[i]);
    require(orr_kernel_start(kernel) == ORR_OK, "cannot start");
    return kernel;
}

static const orr_reflect *reflect_of(orr_kernel *kernel)
{
    orr_context *orr = orr_kernel_context(kernel);
    return orr->lookup(orr, ORR_REFLECT_ID, sizeof(orr_reflect));
}

typedef struct search {
    const char *name;
    int64_t value;
} search;

static void match(void *user, const orr_metric *metric)
{
    search *s = user;
    s->value = strcmp(metric->field->name, s->name) == 0 ? metric->integer : s->value;
}

static int64_t metric_of(orr_kernel *kernel, const char *plugin, const char *name)
{
    const orr_reflect *reflect = reflect_of(kernel);
    search s = {name, -1};
    require(reflect->metrics(reflect, plugin, match, &s) == ORR_OK, "no metrics");
    return s.value;
}

static uint64_t hash_and_stop(orr_kernel *kernel)
{
    const orr_reflect *reflect = reflect_of(kernel);
    uint64_t hash = 0;
    require(reflect->hash(reflect, &hash) == ORR_OK, "no hash");
    orr_kernel_destroy(kernel);
    return hash;
}

static void play(orr_kernel *kernel)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_saves *saves = orr->lookup(orr, ORR_SAVES_ID, sizeof *saves);
    const time_t deadline = time(NULL) + DEADLINE_SECONDS;
    orr_wish save = {.size = sizeof save};
    for (int granted = 0; granted < TRAVELS || metric_of(kernel, "flow", "travels") < TRAVELS;) {
        orr_wish rewind = {.size = sizeof rewind};
        require(time(NULL) < deadline, "it does not get on");
        require(orr_kernel_run(kernel, 25, ORR_RUN_FAST) == ORR_OK, "a frame");
        require(saves->save(saves, &save) == ORR_OK, "a save");
        granted += save.is_granted;
        save = save.is_granted ? (orr_wish){.size = sizeof save} : save;
        require(saves->rewind(saves, ORR_SECOND / 4, &rewind) == ORR_OK &&
                    orr_kernel_run(kernel, 1, ORR_RUN_FAST) == ORR_OK &&
                    saves->rewind(saves, ORR_SECOND / 4, &rewind) == ORR_OK && rewind.is_granted,
                "a rewind");
        require(metric_of(kernel, "journal", "failures") == 0, "a write has failed");
    }
}

static int remove_file(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = BUILD_DIR "/tests/journal_threads_XXXXXX";
    require(mkdtemp(folder) && chdir(folder) == 0, "cannot make a folder");
    orr_kernel *kernel = start();
    play(kernel);
    const uint64_t hash = hash_and_stop(kernel);
    require(hash_and_stop(start()) == hash, "it resumes to another state");
    return nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS) != 0;
}
