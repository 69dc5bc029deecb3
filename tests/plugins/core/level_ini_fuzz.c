/* A level INI, up to the constructs that `flow` makes of it, with fields of every kind. */
#include "fuzz.h"

#include <orrery/api/constructs.h>
#include <orrery/api/flow.h>
#include <orrery/api/level.h>

#include <stdlib.h>
#include <string.h>

typedef struct fitting {
    orr_fixed reach;
    uint8_t damage;
    int64_t reload_ns;
    int16_t aim[2];
    uint64_t serial;
    float lean;
    double mass;
    bool is_open;
    char label[6];
    orr_entity target;
} fitting;

ORR_TYPE(fitting_type, fitting, ORR_FIELD(fitting, reach, ORR_FIXED),
         ORR_FIELD(fitting, damage, ORR_U8), ORR_FIELD(fitting, reload_ns, ORR_I64),
         ORR_FIELD(fitting, aim, ORR_I16), ORR_FIELD(fitting, serial, ORR_U64),
         ORR_FIELD(fitting, lean, ORR_F32), ORR_FIELD(fitting, mass, ORR_F64),
         ORR_FIELD(fitting, is_open, ORR_BOOL), ORR_FIELD(fitting, label, ORR_CHAR),
         ORR_FIELD(fitting, target, ORR_HANDLE));

typedef struct joiner_self {
    const orr_flow *flow;
    const orr_constructs *constructs;
} joiner_self;

static orr_status attach(orr_context *orr)
{
    ORR_CONSTRUCT(door, .name = "door", .state = &fitting_type, .lifetime = ORR_SCOPE_LEVEL);
    ORR_CONSTRUCT(turret, .name = "turret", .state = &fitting_type, .lifetime = ORR_SCOPE_WORLD);
    ORR_FLOW_STATE(play, .name = "play", .needs_world = true, .needs_level = true);
    const joiner_self *self = orr->self;
    ORR_TRY(self->constructs->add_type(self->constructs, &door));
    ORR_TRY(self->constructs->add_type(self->constructs, &turret));
    return self->flow->add_state(self->flow, &play);
}

static const orr_plugin joiner = {
    ORR_PLUGIN_HEAD, .name = "joiner", .self_bytes = sizeof(joiner_self), .attach = attach,
    .needs = ORR_TABLE(orr_need, ORR_NEED(joiner_self, flow, ORR_FLOW_ID),
                       ORR_NEED(joiner_self, constructs, ORR_CONSTRUCTS_ID))};

static const char every_kind[] =
    "[construct.gate]\ntype = heavy_turret\nat = 0, 0\nreach = 2.5\ndamage = 200\nreload_ns = 3ms\n"
    "aim = -4 9\nserial = 77\nlean = 0.25\nmass = -1.5\nis_open = on\nlabel = \"a;b\"\n"
    "[level]\nmap = pit.map\nlandmark.well = 2, 2\n[spawn.red]\nat = 3, 2\nteam = 1\n";

static void check_level(orr_context *orr)
{
    const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof *level);
    orr_grid grid = {.size = sizeof grid};
    orr_level_info info = {.size = sizeof info};
    INSIST(level->grid(level, &grid) == ORR_OK && level->info(level, &info) == ORR_OK);
    INSIST(strlen(info.uuid) == 36);
    for (uint32_t i = 0; i < grid.spawn_point_count + grid.landmark_count; i++) {
        const orr_cell cell = i < grid.landmark_count
                                  ? grid.landmarks[i]
                                  : grid.spawn_points[i - grid.landmark_count].cell;
        INSIST(orr_grid_contains(&grid, cell));
        INSIST(grid.terrain[orr_grid_index(&grid, cell)] != ORR_TERRAIN_BLOCKED);
    }
}

static bool run(const void *data, size_t size)
{
    const fuzz_bytes text = fuzz_confine(data, size);
    fuzz_write("yard.ini", text.bytes, text.count);
    free(text.bytes);
    orr_kernel *kernel =
        fuzz_kernel(TEXTS("world", "level", "flow"),
                    TEXTS("level.map=yard.ini", "flow.state=play", "flow.load_frames=1",
                          "flow.prefab.heavy_turret=turret, damage = 25"));
    INSIST(orr_kernel_add_plugin(kernel, &joiner) == ORR_OK);
    const bool has_started = fuzz_start(kernel, "yard.ini:");
    if (has_started) {
        INSIST(orr_kernel_run(kernel, 3, ORR_RUN_FAST) == ORR_OK);
        check_level(orr_kernel_context(kernel));
    }
    orr_kernel_destroy(kernel);
    return has_started;
}

void fuzz_set_up(void)
{
    fuzz_bring(SOURCE_DIR "/conf/levels/*.map", "");
    fuzz_bring(SOURCE_DIR "/tests/support/pit.map", "");
    fuzz_seed_texts(SOURCE_DIR "/conf/levels/*.ini");
    fuzz_seed_text(every_kind);
    INSIST(run(every_kind, strlen(every_kind)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run(data, size);
    return 0;
}
