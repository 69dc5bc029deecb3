#include "mover.h"

#include "bare.h"

#include <orrery/api/world.h>

#include <stdio.h>

typedef struct velocity {
    orr_fixed x;
    orr_fixed y;
} velocity;

typedef struct mover_self {
    int64_t count;
    bool churns;
    const orr_world *world;
    orr_query moving;
} mover_self;

ORR_TYPE(velocity_type, velocity, ORR_FIELD(velocity, x, ORR_FIXED),
         ORR_FIELD(velocity, y, ORR_FIXED));

/* Eight at a time, which gcc vectorises at -O2. */
static void fill(orr_fixed *column, uint32_t count, orr_fixed value)
{
    uint32_t row = 0;
    for (; row + 8 <= count; row += 8)
        for (size_t lane = 0; lane < 8; lane++)
            (column + row)[lane] = value;
    for (; row < count; row++)
        column[row] = value;
}

static orr_status populate(const mover_self *self)
{
    orr_batch made;
    ORR_TRY(self->world->create(self->world, self->moving, (uint32_t)self->count, &made));
    for (orr_fixed column = 0; column < BARE_COLUMNS; column++)
        fill(made.columns[column], made.count, column + 1);
    return ORR_OK;
}

static orr_status start(orr_context *orr)
{
    static const orr_term terms[BARE_COLUMNS + 1] = {
        [BARE_X] = ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_Y] = ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_VELOCITY_X] = ORR_TERM("velocity.x", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_VELOCITY_Y] = ORR_TERM("velocity.y", ORR_WRITE, .kind = ORR_FIXED),
    };
    mover_self *self = orr->self;
    ORR_TRY(self->world->declare(self->world, "velocity", &velocity_type));
    ORR_TRY(self->world->query(self->world, terms, &self->moving));
    return populate(self);
}

static orr_status take_turn(orr_context *orr)
{
    const mover_self *self = orr->self;
    orr_selection selection;
    ORR_TRY(self->world->select(self->world, self->moving, &selection));
    if (self->churns) {
        const orr_batch *all = selection.batches;
        ORR_TRY(self->world->destroy(self->world, all->entities, all->count));
        return populate(self);
    }
    for (uint32_t i = 0; i < selection.count; i++)
        bare_move(selection.batches[i].columns, selection.batches[i].count);
    return ORR_OK;
}

static const orr_plugin mover = {
    ORR_PLUGIN_HEAD,
    .name = "mover",
    .tier = 1,
    .lifetime = ORR_SCOPE_WORLD,
    .self_bytes = sizeof(mover_self),
    .settings = ORR_TABLE(orr_setting, ORR_SETTING(mover_self, count, ORR_SETTING_INT, "0", ""),
                          ORR_SETTING(mover_self, churns, ORR_SETTING_BOOL, "off", "")),
    .needs = ORR_TABLE(orr_need, ORR_NEED(mover_self, world, ORR_WORLD_ID)),
    .start = start,
    .on_frame_active = take_turn,
};

orr_status mover_start(const bench_paths *paths, uint32_t count, bool churns, orr_kernel **kernel)
{
    char setting[32];
    snprintf(setting, sizeof setting, "mover.count=%u", count);
    ORR_TRY(bench_create_kernel(paths, (orr_kernel_options){0}, kernel));
    ORR_TRY(orr_kernel_add_plugin(*kernel, &mover));
    ORR_TRY(orr_kernel_set(*kernel, setting));
    ORR_TRY(orr_kernel_set(*kernel, churns ? "mover.churns=on" : "mover.churns=off"));
    return orr_kernel_start(*kernel);
}

orr_status mover_time_ns(orr_kernel *kernel, double *frame_ns)
{
    double samples[21];
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        ORR_TRY(bench_time_frame(kernel, &samples[i]));
    *frame_ns = bench_percentile(samples, sizeof samples / sizeof *samples, 50);
    return ORR_OK;
}
