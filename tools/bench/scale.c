/* Each job at its usual size, and at ten times that: the CPU time, and the peak of memory. */
#include "bench.h"
#include "peer.h"

#include <orrery/api/constructs.h>
#include <orrery/api/flow.h>
#include <orrery/api/souls.h>
#include <orrery/api/timers.h>
#include <orrery/changes.h>

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GROWTH = 10,
    ROUNDS = 3,
    MOST_PLUGINS = 500,
};

/* A job runs in a folder of its own, from a new kernel that has the plugin `yard` to its end. */
typedef struct trial {
    const bench_paths *paths;
    orr_kernel *kernel;
    orr_context *orr;
    uint32_t size;
} trial;

#define LOOKUP(t, type, id) ((const type *)(t)->orr->lookup((t)->orr, (id), sizeof(type)))
#define START(t, ...) start(t, (const char *const[]){__VA_ARGS__, NULL})

typedef struct post {
    uint32_t height;
} post;

ORR_TYPE(post_type, post, ORR_FIELD(post, height, ORR_U32));

typedef struct yard_self {
    const orr_flow *flow;
    const orr_constructs *constructs;
    const orr_entry *key;
} yard_self;

static orr_status attach_yard(orr_context *orr)
{
    ORR_FLOW_STATE(open, .name = "open", .needs_level = true);
    ORR_CONSTRUCT(fence, .name = "fence", .state = &post_type, .lifetime = ORR_SCOPE_LEVEL);
    const yard_self *self = orr->self;
    if (!self->flow->slot.is_available)
        return ORR_OK;
    ORR_TRY(self->flow->add_state(self->flow, &open));
    return self->constructs->add_type(self->constructs, &fence);
}

static orr_status ring(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)payload;
    (void)bytes;
    return ORR_OK;
}

static const orr_plugin yard = {
    ORR_PLUGIN_HEAD,
    .name = "yard",
    .self_bytes = sizeof(yard_self),
    .settings = ORR_TABLE(orr_setting, ORR_FAMILY(yard_self, key, ORR_SETTING_INT, "Any number.")),
    .needs = ORR_TABLE(orr_need, ORR_NEED(yard_self, flow, ORR_FLOW_ID, .flags = ORR_OPTIONAL),
                       ORR_NEED(yard_self, constructs, ORR_CONSTRUCTS_ID, .flags = ORR_OPTIONAL)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(ring, NULL)),
    .attach = attach_yard};

static orr_status start(const trial *t, const char *const *settings)
{
    for (; *settings; settings++)
        ORR_TRY(orr_kernel_set(t->kernel, *settings));
    return orr_kernel_start(t->kernel);
}

static orr_status start_flow(const trial *t, const char *level)
{
    ORR_TRY(orr_kernel_add_plugin(t->kernel, &yard));
    ORR_TRY(START(t, "plugins.flow=on", "flow.state=open", "flow.max_souls=65535", level));
    return orr_kernel_run(t->kernel, 12, ORR_RUN_FAST);
}

static orr_status expect(const trial *t, const char *plugin, const char *metric, double count)
{
    const double found = bench_metric(t->kernel, plugin, metric);
    return found == count ? ORR_OK
                          : t->orr->fail(t->orr, ORR_FAILED, "%s.%s is %g, not %g", plugin, metric,
                                         found, count);
}

/* Files. */

/* After `head`, it prints its further arguments for each `i` below `count`. */
#define WRITE_LINES(path, head, count, ...)                                                        \
    do {                                                                                           \
        FILE *file = fopen(path, "we");                                                            \
        if (!file)                                                                                 \
            return ORR_FAILED;                                                                     \
        fputs(head, file);                                                                         \
        for (uint32_t i = 0; i < (count); i++)                                                     \
            fprintf(file, __VA_ARGS__);                                                            \
        fclose(file);                                                                              \
    } while (0)

/* 320 cells wide, with a pillar in every eighth cell of every fourth row. */
static orr_status write_map(uint32_t cells)
{
    char head[64];
    char rows[2][321] = {""};
    for (int x = 0; x < 320; x++) {
        rows[0][x] = '.';
        rows[1][x] = x % 8 == 7 ? '@' : '.';
    }
    snprintf(head, sizeof head, "type octile\nwidth 320\nheight %u\nmap\n", cells / 320);
    WRITE_LINES("yard.map", head, cells / 320, "%s\n", rows[i % 4 == 3]);
    return ORR_OK;
}

/* The jobs. */

static orr_status read_keys(trial *t)
{
    WRITE_LINES("game.ini", "[yard]\n", t->size, "key.k%u = 1\n", i * 7919 % 10007);
    ORR_TRY(orr_kernel_add_plugin(t->kernel, &yard));
    ORR_TRY(orr_kernel_read_config(t->kernel, "game.ini"));
    return orr_kernel_start(t->kernel);
}

static orr_status take_turn(orr_context *orr)
{
    (*(post **)orr->self)->height++;
    return ORR_OK;
}

typedef struct link_self {
    post *post;
    const orr_slot *before;
} link_self;

/* Each needs the one before it. */
static orr_status run_plugins(trial *t)
{
    static const orr_slot nothing;
    static const orr_block_info blocks[] = {ORR_STATE(link_self, post, &post_type), {0}};
    static struct {
        char name[16];
        char id[16];
        orr_provide provides[2];
        orr_need needs[2];
        orr_plugin plugin;
    } links[MOST_PLUGINS];
    for (uint32_t i = 0; i < t->size; i++) {
        snprintf(links[i].name, sizeof links->name, "p%u", i * 7919 % 10007);
        snprintf(links[i].id, sizeof links->id, "p%u/1", i * 7919 % 10007);
        links[i].provides[0] = (orr_provide)ORR_PROVIDE(nothing, links[i].id);
        if (i)
            links[i].needs[0] = (orr_need)ORR_NEED(link_self, before, links[i - 1].id);
        links[i].plugin = (orr_plugin){ORR_PLUGIN_HEAD,
                                       .name = links[i].name,
                                       .tier = 1,
                                       .self_bytes = sizeof(link_self),
                                       .blocks = blocks,
                                       .provides = links[i].provides,
                                       .needs = links[i].needs,
                                       .on_frame_active = take_turn};
        ORR_TRY(orr_kernel_add_plugin(t->kernel, &links[i].plugin));
    }
    ORR_TRY(orr_kernel_start(t->kernel));
    return orr_kernel_run(t->kernel, 100, ORR_RUN_FAST);
}

static uint32_t wanted_blocks;

static orr_status add_blocks(orr_context *orr)
{
    for (uint32_t i = 0; i < wanted_blocks; i++) {
        char name[16];
        snprintf(name, sizeof name, "b%u", i * 7919 % 100003);
        const orr_block_info info = {sizeof info, .name = name, .type = &post_type, .rows = 1};
        ORR_TRY(orr->make_block(orr, &info, &(const orr_block *){NULL}));
    }
    return ORR_OK;
}

static orr_status make_blocks(trial *t)
{
    static const orr_plugin mason = {ORR_PLUGIN_HEAD, .name = "mason", .attach = add_blocks};
    wanted_blocks = t->size;
    ORR_TRY(orr_kernel_add_plugin(t->kernel, &mason));
    ORR_TRY(orr_kernel_start(t->kernel));
    return orr_kernel_run(t->kernel, 100, ORR_RUN_FAST);
}

static orr_status walk_map(trial *t)
{
    ORR_TRY(write_map(t->size));
    ORR_TRY(START(t, "plugins.hob=on", "plugins.road=on", "level.map=yard.map", "hob.count=1000"));
    return orr_kernel_run(t->kernel, 20, ORR_RUN_FAST);
}

static orr_status walk_crowd(trial *t)
{
    char count[32];
    snprintf(count, sizeof count, "hob.count=%u", t->size);
    ORR_TRY(write_map(32000));
    ORR_TRY(START(t, "plugins.hob=on", "plugins.road=on", "level.map=yard.map", count));
    ORR_TRY(orr_kernel_run(t->kernel, 50, ORR_RUN_FAST));
    return expect(t, "hob", "count", t->size);
}

static orr_status walk_routes(trial *t)
{
    ORR_TRY(write_map(32000));
    WRITE_LINES("yard.scen", "version 1\n", t->size, "0 yard.map 320 100 %u %u %u %u 0\n", i % 300,
                i / 300 % 24 * 4, i % 300 + 20, i / 300 % 24 * 4 + 2);
    ORR_TRY(START(t, "plugins.hob=on", "level.map=yard.map", "hob.scenario=yard.scen"));
    ORR_TRY(orr_kernel_run(t->kernel, 100, ORR_RUN_FAST));
    return expect(t, "hob", "arrived", t->size);
}

static orr_status place_constructs(trial *t)
{
    ORR_TRY(write_map(3200));
    WRITE_LINES("yard.ini", "[level]\nmap = yard.map\n", t->size,
                "[construct.c%u]\ntype = fence\nat = %u, 0\n", i, i % 320);
    ORR_TRY(start_flow(t, "level.map=yard.ini"));
    return expect(t, "flow", "constructs", t->size);
}

static orr_status churn_constructs(trial *t)
{
    ORR_TRY(write_map(3200));
    ORR_TRY(start_flow(t, "level.map=yard.map"));
    const orr_constructs *constructs = LOOKUP(t, orr_constructs, ORR_CONSTRUCTS_ID);
    orr_construct *made = t->orr->scratch(t->orr, t->size * sizeof *made);
    for (uint32_t i = 0; made && i < t->size; i++)
        ORR_TRY(constructs->create(constructs, "fence", (orr_point){0, 0}, &made[i]));
    for (uint32_t i = 0; made && i < t->size; i += 2)
        ORR_TRY(constructs->destroy(constructs, made[i]));
    ORR_TRY(orr_kernel_run(t->kernel, 10, ORR_RUN_FAST));
    return expect(t, "flow", "constructs", t->size / 2.0);
}

static orr_status churn_souls(trial *t)
{
    ORR_TRY(write_map(3200));
    ORR_TRY(start_flow(t, "level.map=yard.map"));
    const orr_souls *souls = LOOKUP(t, orr_souls, ORR_SOULS_ID);
    for (uint32_t i = 1; i <= t->size; i++)
        ORR_TRY(souls->join(souls, ORR_LOCAL_PLAYER(i, "Ada")));
    ORR_TRY(orr_kernel_run(t->kernel, 10, ORR_RUN_FAST));
    for (uint32_t i = 1; i <= t->size; i += 2) {
        orr_soul soul = 0;
        ORR_TRY(souls->find(souls, i, &soul));
        ORR_TRY(souls->leave(souls, soul, ORR_FAREWELL_QUIT));
    }
    ORR_TRY(orr_kernel_run(t->kernel, 10, ORR_RUN_FAST));
    return expect(t, "flow", "souls", t->size / 2.0);
}

static orr_status churn_entities(trial *t)
{
    ORR_TRY(START(t, "plugins.world=on"));
    const orr_world *world = LOOKUP(t, orr_world, ORR_WORLD_ID);
    orr_entity *made = t->orr->scratch(t->orr, t->size * sizeof *made);
    orr_query placed = 0;
    ORR_TRY(world->query(world, ORR_TABLE(orr_term, ORR_TERM(ORR_POSITION, ORR_WITH)), &placed));
    for (uint32_t i = 0; made && i < t->size; i++) {
        orr_batch one;
        ORR_TRY(world->create(world, placed, 1, &one));
        made[i] = one.entities[0];
    }
    for (uint32_t i = 0; made && i < t->size; i += 2)
        ORR_TRY(world->destroy(world, &made[i], 1));
    return expect(t, "world", "entities", t->size / 2.0);
}

static orr_status fire_timers(trial *t)
{
    ORR_TRY(orr_kernel_add_plugin(t->kernel, &yard));
    ORR_TRY(START(t, "plugins.timers=on"));
    const orr_timers *timers = LOOKUP(t, orr_timers, ORR_TIMERS_ID);
    const orr_callback callback = t->orr->callback(t->orr, "yard.ring");
    for (uint32_t i = 0; i < t->size; i++)
        ORR_TRY(timers->after(timers, ORR_SCOPE_WORLD, i * 7919 % 9973 * ORR_MILLISECOND, callback,
                              0, NULL));
    ORR_TRY(orr_kernel_run(t->kernel, 101, ORR_RUN_FAST));
    return expect(t, "timers", "fired", t->size);
}

/* The replay is a process of its own: its time counts, and its memory does not. */
static orr_status record_and_replay(trial *t, uint32_t chapters, uint32_t frames)
{
    const orr_changes *changes = LOOKUP(t, orr_changes, ORR_CHANGES_ID);
    char orrery[PATH_MAX];
    char answer[1024] = "";
    peer replay = {0};
    unlink("yard.journal");
    ORR_TRY(write_map(3200));
    ORR_TRY(START(t, "plugins.hob=on", "level.map=yard.map", "hob.count=100", "plugins.journal=on",
                  "journal.path=yard.journal"));
    for (uint32_t i = 0; i < chapters; i++) {
        const orr_edit edits[] = {
            ORR_EDIT(ORR_EDIT_SET, .text = i % 2 ? "hob.speed=4" : "hob.speed=5"), {0}};
        ORR_TRY(changes->apply(changes, edits, 0, NULL, 0));
        ORR_TRY(orr_kernel_run(t->kernel, frames, ORR_RUN_FAST));
    }
    orr_kernel_destroy(t->kernel);
    t->kernel = NULL;
    snprintf(orrery, sizeof orrery, "%s/../orrery", t->paths->plugins);
    if (peer_start(&replay,
                   (const char *const[]){orrery, "replay", "yard.journal", "--json", NULL}))
        answer[fread(answer, 1, sizeof answer - 1, replay.answers)] = '\0';
    peer_stop(&replay);
    return strstr(answer, "\"matches\": true") ? ORR_OK : ORR_FAILED;
}

static orr_status record_frames(trial *t)
{
    return record_and_replay(t, 1, t->size);
}

static orr_status record_chapters(trial *t)
{
    return record_and_replay(t, t->size, 1);
}

typedef struct job {
    const char *things;
    uint32_t usual;
    orr_status (*run)(trial *t);
} job;

static const job jobs[] = {
    {"config keys", 400, read_keys},
    {"plugins", MOST_PLUGINS / GROWTH, run_plugins},
    {"blocks", 1000, make_blocks},
    {"map cells", 102400, walk_map},
    {"hobs", 20000, walk_crowd},
    {"scenario routes", 1000, walk_routes},
    {"placed constructs", 130, place_constructs},
    {"constructs", 10000, churn_constructs},
    {"Souls", 1000, churn_souls},
    {"entities", 100000, churn_entities},
    {"timers", 20000, fire_timers},
    {"frames in a journal", 10000, record_frames},
    {"chapters in a journal", 30, record_chapters},
};

/* Measuring. */

static double cpu_ns(int whose)
{
    struct rusage used;
    getrusage(whose, &used);
    return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e9 +
           (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * 1e3;
}

static void forget_peak(void)
{
    malloc_trim(0);
    FILE *file = fopen("/proc/self/clear_refs", "we");
    if (file) {
        fputs("5", file);
        fclose(file);
    }
}

static double peak_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/status", "re");
    while (file && strncmp(line, "VmHWM:", 6) != 0 && fgets(line, sizeof line, file))
        ;
    if (file)
        fclose(file);
    return strtod(line + 6, NULL) * 1024;
}

static orr_status measure(const bench_paths *paths, const job *j, uint32_t size, double *time_ns,
                          double *bytes)
{
    trial t = {paths, .size = size};
    forget_peak();
    *bytes = -bench_resident_bytes();
    *time_ns = -cpu_ns(RUSAGE_SELF) - cpu_ns(RUSAGE_CHILDREN);
    orr_status status = bench_create_kernel(paths, (orr_kernel_options){0}, &t.kernel);
    if (status == ORR_OK) {
        t.orr = orr_kernel_context(t.kernel);
        status = j->run(&t);
    }
    orr_kernel_destroy(t.kernel);
    *time_ns += cpu_ns(RUSAGE_SELF) + cpu_ns(RUSAGE_CHILDREN);
    *bytes += peak_bytes();
    return status;
}

static orr_status compare(const bench_paths *paths, const job *j)
{
    double times_ns[2][ROUNDS];
    double bytes[2][ROUNDS];
    char work[80];
    char beside[16];
    for (int round = 0; round < ROUNDS; round++)
        for (int large = 0; large < 2; large++)
            ORR_TRY(measure(paths, j, j->usual * (large ? GROWTH : 1), &times_ns[large][round],
                            &bytes[large][round]));
    snprintf(beside, sizeof beside, "%u", j->usual);
    snprintf(work, sizeof work, "CPU time for %u %s", j->usual * GROWTH, j->things);
    table_compare(work, bench_percentile(times_ns[1], ROUNDS, 50), beside,
                  bench_percentile(times_ns[0], ROUNDS, 50), GROWTH);
    snprintf(work, sizeof work, "Peak memory for %u %s", j->usual * GROWTH, j->things);
    table_add((table_row){work, "MB", bench_percentile(bytes[1], ROUNDS, 50) / 1e6, beside,
                          bench_percentile(bytes[0], ROUNDS, 50) / 1e6, GROWTH});
    return ORR_OK;
}

orr_status bench_scale(const bench_paths *paths)
{
    char plugins[PATH_MAX];
    char home[PATH_MAX];
    if (!realpath(paths->plugins, plugins) || !getcwd(home, sizeof home) || chdir(plugins) != 0)
        return ORR_FAILED;
    mkdir("../scale", 0777);
    orr_status status = chdir("../scale") == 0 ? ORR_OK : ORR_FAILED;
    for (size_t i = 0; status == ORR_OK && i < sizeof jobs / sizeof *jobs; i++)
        status = compare(&(bench_paths){.plugins = plugins}, &jobs[i]);
    return chdir(home) == 0 ? status : ORR_FAILED;
}
