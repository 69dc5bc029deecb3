/* Ten times the circles, on ten times the ground, should cost about ten times as much. */
#include "bench.h"

#include <orrery/api/level.h>
#include <orrery/api/physics.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW = 1000,
    MANY = 10000,
    CELLS_EACH = 10,
    WALL_ODDS = 10, /* one cell in this many */
    SPEED = 4,      /* cells a second */
    RATE = 60,      /* frames a second */
    ROUNDS = 101,
    FRAMES = 12, /* in each round */
};

typedef struct crowd {
    orr_kernel *kernel;
    const orr_physics *physics;
    uint32_t count;
    uint32_t frames;
    orr_entity entities[MANY];
    orr_point places[MANY];
    double frames_ns[ROUNDS];
} crowd;

typedef struct ground_self {
    int64_t side;
    const orr_level *level;
} ground_self;

static orr_status lay_ground(orr_context *orr)
{
    const ground_self *self = orr->self;
    const uint32_t side = (uint32_t)self->side;
    orr_terrain *terrain = orr->scratch(orr, (size_t)side * side);
    if (!terrain)
        return ORR_NO_MEMORY;
    for (uint32_t i = 0; i < side * side; i++)
        terrain[i] = orr->random(orr, WALL_ODDS) ? ORR_TERRAIN_GROUND : ORR_TERRAIN_BLOCKED;
    const orr_grid grid = {.size = sizeof grid, .width = side, .height = side, .terrain = terrain};
    return self->level->build(self->level, &grid);
}

static const orr_plugin ground_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "ground",
    .self_bytes = sizeof(ground_self),
    .settings =
        ORR_TABLE(orr_setting, ORR_SETTING(ground_self, side, ORR_SETTING_INT, "1", "Cells.")),
    .needs = ORR_TABLE(orr_need, ORR_NEED(ground_self, level, ORR_LEVEL_ID)),
    .start = lay_ground,
};

static orr_point any_velocity(orr_context *orr)
{
    const double angle = (double)orr->random(orr, 3600) * M_PI / 1800;
    return (orr_point){(orr_fixed)(cos(angle) * SPEED * ORR_FIXED_ONE),
                       (orr_fixed)(sin(angle) * SPEED * ORR_FIXED_ONE)};
}

/* At random, so that neighbours on the ground are not neighbours in memory. */
static orr_status scatter(crowd *all, uint32_t side)
{
    orr_context *orr = orr_kernel_context(all->kernel);
    for (uint32_t made = 0; made < all->count;) {
        orr_point at;
        at.x = (orr_fixed)orr->random(orr, side) * ORR_FIXED_ONE + ORR_FIXED_ONE / 2;
        at.y = (orr_fixed)orr->random(orr, side) * ORR_FIXED_ONE + ORR_FIXED_ONE / 2;
        orr_ray_hit taken = {.size = sizeof taken};
        ORR_TRY(all->physics->cast(all->physics,
                                   ORR_RAY(.from = at, .to = at, .mask = ORR_WALLS | 2), &taken));
        if (!taken.is_hit)
            ORR_TRY(all->physics->create(all->physics,
                                         ORR_CIRCLE(.at = at, .velocity = any_velocity(orr),
                                                    .radius = ORR_FIXED_ONE * 2 / 5, .layers = 2,
                                                    .mask = ORR_WALLS | 2),
                                         &all->entities[made++]));
    }
    return ORR_OK;
}

static orr_status start(const bench_paths *paths, crowd *all, uint32_t count)
{
    const uint32_t side = (uint32_t)sqrt(count * CELLS_EACH);
    char setting[32];
    snprintf(setting, sizeof setting, "ground.side=%u", side);
    ORR_TRY(bench_create_kernel(paths, (orr_kernel_options){0}, &all->kernel));
    ORR_TRY(orr_kernel_add_plugin(all->kernel, &ground_plugin));
    ORR_TRY(orr_kernel_set(all->kernel, setting));
    ORR_TRY(orr_kernel_set(all->kernel, "kernel.rate=60hz"));
    ORR_TRY(orr_kernel_set(all->kernel, "plugins.physics=on"));
    ORR_TRY(orr_kernel_start(all->kernel));
    orr_context *orr = orr_kernel_context(all->kernel);
    all->count = count;
    all->physics = orr->lookup(orr, ORR_PHYSICS_ID, sizeof *all->physics);
    return all->physics ? scatter(all, side) : ORR_NO_MEMORY;
}

/* Each circle takes a new heading once a second, which is not timed. */
static orr_status play_round(crowd *all, double *frame_ns)
{
    orr_context *orr = orr_kernel_context(all->kernel);
    int64_t total_ns = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (uint32_t i = all->frames++ % RATE; i < all->count; i += RATE)
            ORR_TRY(all->physics->set_velocity(all->physics, all->entities[i], any_velocity(orr)));
        const int64_t start_ns = bench_now_ns();
        ORR_TRY(bench_run_frame(all->kernel));
        total_ns += bench_now_ns() - start_ns;
    }
    *frame_ns = (double)total_ns / FRAMES;
    return ORR_OK;
}

/* Notes where each circle is, and adds up how far they all are from the last such note. */
static orr_status note_places(crowd *all, double *cells)
{
    *cells = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        orr_circle circle = {.size = sizeof circle};
        ORR_TRY(all->physics->get(all->physics, all->entities[i], &circle));
        *cells += hypot(circle.at.x - all->places[i].x, circle.at.y - all->places[i].y);
        all->places[i] = circle.at;
    }
    *cells /= ORR_FIXED_ONE;
    return ORR_OK;
}

/* A crowd that had jammed, or that met nothing, would be cheap. */
static orr_status show_motion(crowd *all)
{
    orr_context *orr = orr_kernel_context(all->kernel);
    const double hits = bench_metric(all->kernel, "physics", "hits");
    double cells = 0;
    ORR_TRY(note_places(all, &cells));
    ORR_TRY(bench_run_frame(all->kernel));
    ORR_TRY(note_places(all, &cells));
    const double speed = cells * RATE / all->count;
    const double hits_each = hits / all->frames / all->count;
    table_note("%u circles: %.1f of %d cells a second, and %.2f hits each in a frame", all->count,
               speed, SPEED, hits_each);
    if (speed < SPEED / 2.0 || hits_each < 0.1)
        return orr->fail(orr, ORR_FAILED, "the circles must both move and collide");
    return ORR_OK;
}

static orr_status measure(const bench_paths *paths, crowd *few, crowd *many)
{
    ORR_TRY(start(paths, few, FEW));
    ORR_TRY(start(paths, many, MANY));
    for (int round = 0; round < ROUNDS; round++) {
        ORR_TRY(play_round(few, &few->frames_ns[round]));
        ORR_TRY(play_round(many, &many->frames_ns[round]));
    }
    table_compare("Physics, a frame with 10k moving circles",
                  bench_percentile(many->frames_ns, ROUNDS, 50), "with 1k",
                  bench_percentile(few->frames_ns, ROUNDS, 50), 12);
    ORR_TRY(show_motion(few));
    return show_motion(many);
}

orr_status bench_physics(const bench_paths *paths)
{
    crowd *crowds = calloc(2, sizeof *crowds);
    if (!crowds)
        return ORR_NO_MEMORY;
    const orr_status status = measure(paths, &crowds[0], &crowds[1]);
    orr_kernel_destroy(crowds[0].kernel);
    orr_kernel_destroy(crowds[1].kernel);
    free(crowds);
    return status;
}
