/* For ThreadSanitizer: prefetches are taken, given up and left running across frames, openings,
 * restores, swaps and the end of the run. With them or without, the hash is the same. */
#include <orrery/api/level.h>
#include <orrery/changes.h>
#include <orrery/host.h>
#include <orrery/scopes.h>
#include <orrery/snapshots.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STEPS = 1000,
    SIDE = 128,
};

#define FOLDER BUILD_DIR "/tests"
#define LOOKUP(type, id) ((const type *)orr->lookup(orr, (id), sizeof(type)))

static bool write_file(const char *path, const char *text, int rows)
{
    char row[SIDE + 1] = {0};
    memset(row, '.', SIDE);
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fputs(text, file);
    for (int y = 0; y < rows; y++)
        fprintf(file, "%s\n", row);
    return fclose(file) == 0;
}

static bool write_files(void)
{
    return chdir(FOLDER) == 0 &&
           write_file("level_threads.map", "type octile\nheight 128\nwidth 128\nmap\n", SIDE) &&
           write_file("level_threads_yard.ini",
                      "[level]\nmap = level_threads.map\n[spawn.a]\nat = 1, 2\nteam = 1\n"
                      "[construct.a]\ntype = door\nat = 3, 4\n",
                      0) &&
           write_file("level_threads.ini",
                      "[plugins]\nlevel = on\n[level]\nmap = level_threads.map\nlandmark.a = 5, 6\n"
                      "file.yard = level_threads_yard.ini\nfile.lost = level_threads_lost.ini\n",
                      0);
}

static orr_status travel(orr_context *orr, const char *name)
{
    const orr_level *level = LOOKUP(orr_level, ORR_LEVEL_ID);
    const orr_scopes *scopes = LOOKUP(orr_scopes, ORR_SCOPES_ID);
    const orr_placement *placements = NULL;
    const orr_status status = level->inspect(level, name, &placements);
    if (strcmp(name, "lost") == 0)
        return status == ORR_INVALID && strstr(orr->error(orr), "lost.ini: cannot open it")
                   ? ORR_OK
                   : orr->fail(orr, ORR_FAILED, "a missing level was not reported");
    ORR_TRY(status);
    ORR_TRY(level->choose(level, name, &placements));
    ORR_TRY(scopes->close(scopes, ORR_SCOPE_LEVEL));
    ORR_TRY(scopes->open(scopes, ORR_SCOPE_LEVEL));
    if (strcmp(placements->size ? placements->type : "", *name ? "door" : "") != 0)
        return orr->fail(orr, ORR_FAILED, "the placements are not those of \"%s\"", name);
    return ORR_OK;
}

static orr_status restore(orr_context *orr)
{
    const orr_snapshots *snapshots = LOOKUP(orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_snapshot *snapshot = NULL;
    ORR_TRY(snapshots->take(snapshots, &snapshot));
    ORR_TRY(snapshots->restore(snapshots, snapshot));
    return snapshots->release(snapshots, snapshot);
}

static orr_status swap(orr_context *orr)
{
    const orr_changes *changes = LOOKUP(orr_changes, ORR_CHANGES_ID);
    const orr_edit edits[] = {ORR_EDIT(ORR_EDIT_SWAP, .name = "level"), {0}};
    return changes->apply(changes, edits, 0, NULL, 0);
}

/* `*hashes` is the sum of those after each step. */
static orr_status wander(orr_kernel *kernel, bool prefetches, uint64_t *hashes)
{
    static const char *const names[] = {"", "yard", "lost"};
    ORR_TRY(orr_kernel_read_config(kernel, "level_threads.ini"));
    ORR_TRY(orr_kernel_start(kernel));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_level *level = LOOKUP(orr_level, ORR_LEVEL_ID);
    const orr_reflect *reflect = LOOKUP(orr_reflect, ORR_REFLECT_ID);
    unsigned seed = 1;
    for (int step = 0; step < STEPS; step++) {
        const char *name = names[rand_r(&seed) % 3];
        const int action = rand_r(&seed) % 40;
        if (action < 20)
            ORR_TRY(prefetches ? level->prefetch(level, name) : ORR_OK);
        else if (action < 30)
            ORR_TRY(travel(orr, name));
        else if (action < 37)
            ORR_TRY(orr_kernel_run(kernel, 1, ORR_RUN_FAST));
        else
            ORR_TRY(action < 39 ? restore(orr) : swap(orr));
        uint64_t hash = 0;
        ORR_TRY(reflect->hash(reflect, &hash));
        *hashes += hash;
    }
    return level->prefetch(level, "yard");
}

static void log_trouble(void *user, orr_log_level level, const char *line)
{
    (void)user;
    if (level >= ORR_LOG_WARNING)
        fprintf(stderr, "%s\n", line);
}

static uint64_t run_kernel(bool prefetches)
{
    const orr_kernel_options options = {
        .size = sizeof options, .bundled_dir = BUILD_DIR "/plugins", .on_log = log_trouble};
    orr_kernel *kernel = NULL;
    uint64_t hashes = 0;
    if (orr_kernel_create(&options, &kernel) != ORR_OK ||
        wander(kernel, prefetches, &hashes) != ORR_OK) {
        fprintf(stderr, "%s\n", orr_last_error());
        exit(1);
    }
    orr_kernel_destroy(kernel);
    return hashes;
}

int main(void)
{
    if (!write_files()) {
        perror(FOLDER);
        return 1;
    }
    if (run_kernel(true) == run_kernel(false))
        return 0;
    fprintf(stderr, "prefetching changed a hash\n");
    return 1;
}
