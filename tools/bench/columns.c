/* What `world` costs: a whole frame in which a plugin selects its columns and runs the bare loop on
 * them, beside that loop on plain arrays. */
#include "bare.h"
#include "bench.h"

#include <orrery/api/world.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    ROUNDS = 51,
    FRAMES = 21, /* in each round */
};

typedef struct velocity {
    orr_fixed x;
    orr_fixed y;
} velocity;

typedef struct mover_self {
    int64_t count;
    const orr_world *world;
    orr_query moving;
} mover_self;

ORR_TYPE(velocity_type, velocity, ORR_FIELD(velocity, x, ORR_FIXED),
         ORR_FIELD(velocity, y, ORR_FIXED));

static orr_status start(orr_context *orr)
{
    static const orr_term terms[BARE_COLUMNS + 1] = {
        [BARE_X] = ORR_TERM("position.x", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_Y] = ORR_TERM("position.y", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_VELOCITY_X] = ORR_TERM("velocity.x", ORR_WRITE, .kind = ORR_FIXED),
        [BARE_VELOCITY_Y] = ORR_TERM("velocity.y", ORR_WRITE, .kind = ORR_FIXED),
    };
    mover_self *self = orr->self;
    orr_batch made;
    ORR_TRY(self->world->declare(self->world, "velocity", &velocity_type));
    ORR_TRY(self->world->query(self->world, terms, &self->moving));
    ORR_TRY(self->world->create(self->world, self->moving, (uint32_t)self->count, &made));
    for (size_t column = 0; column < BARE_COLUMNS; column++)
        for (uint32_t row = 0; row < made.count; row++)
            ((orr_fixed *)made.columns[column])[row] = (orr_fixed)(row % 7);
    return ORR_OK;
}

static orr_status move(orr_context *orr)
{
    const mover_self *self = orr->self;
    orr_selection selection;
    ORR_TRY(self->world->select(self->world, self->moving, &selection));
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
    .settings = ORR_TABLE(orr_setting, ORR_SETTING(mover_self, count, ORR_SETTING_INT, "0", "")),
    .needs = ORR_TABLE(orr_need, ORR_NEED(mover_self, world, ORR_WORLD_ID)),
    .start = start,
    .on_frame_active = move,
};

static orr_status measure(orr_kernel *kernel, const bare_arrays *arrays, const char *work)
{
    char count[32];
    snprintf(count, sizeof count, "mover.count=%u", arrays->count);
    ORR_TRY(orr_kernel_add_plugin(kernel, &mover));
    ORR_TRY(orr_kernel_set(kernel, count));
    ORR_TRY(orr_kernel_start(kernel));

    double world_ns[ROUNDS];
    double bare_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double frames_ns[FRAMES];
        for (int frame = 0; frame < FRAMES; frame++) {
            const int64_t start_ns = bench_now_ns();
            ORR_TRY(bench_run_frame(kernel));
            frames_ns[frame] = (double)(bench_now_ns() - start_ns);
        }
        world_ns[round] = bench_percentile(frames_ns, FRAMES, 50);
        bare_ns[round] = bare_time_ns(arrays);
    }
    bench_print_row(work, bench_percentile(world_ns, ROUNDS, 50),
                    bench_percentile(bare_ns, ROUNDS, 50), 1.1);
    return ORR_OK;
}

static orr_status compare(const bench_paths *paths, uint32_t count, const char *work)
{
    const bare_arrays arrays = bare_create(count);
    orr_kernel *kernel = NULL;
    orr_status status = bench_create_kernel(paths, (orr_kernel_options){0}, &kernel);
    if (status == ORR_OK)
        status = measure(kernel, &arrays, work);
    orr_kernel_destroy(kernel);
    free(arrays.memory);
    return status;
}

orr_status bench_columns(const bench_paths *paths)
{
    ORR_TRY(compare(paths, 100000, "position += velocity through world, 100k"));
    return compare(paths, 1000000, "position += velocity through world, 1M");
}
