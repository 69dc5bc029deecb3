/* A steady crowd, with triggers, queries and circles that come and go, allocates nothing. */
#include "allocations.h"

#include <orrery/api/physics.h>
#include <orrery/host.h>

enum {
    CIRCLES = 300,
    FRAMES = 1000,
};

static orr_status replace(orr_context *orr, const orr_physics *physics, orr_entity *entity)
{
    const orr_world *world = orr->lookup(orr, ORR_WORLD_ID, sizeof *world);
    orr_circle circle = *ORR_CIRCLE(.radius = ORR_FIXED_ONE / 3, .layers = 2, .mask = UINT32_MAX);
    circle.at.x = (orr_fixed)orr->random(orr, 30 * ORR_FIXED_ONE);
    circle.at.y = (orr_fixed)orr->random(orr, 30 * ORR_FIXED_ONE);
    circle.velocity =
        (orr_point){15 * ORR_FIXED_ONE - circle.at.y, circle.at.x - 15 * ORR_FIXED_ONE};
    circle.is_trigger = orr->random(orr, 4) == 0;
    if (*entity)
        ORR_TRY(world->destroy(world, entity, 1));
    return physics->create(physics, &circle, entity);
}

static orr_status play(orr_kernel *kernel, orr_entity *entities)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_physics *physics = orr->lookup(orr, ORR_PHYSICS_ID, sizeof *physics);
    const orr_point middle = {15 * ORR_FIXED_ONE, 15 * ORR_FIXED_ONE};
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = frame % 30; i < CIRCLES; i += 30)
            ORR_TRY(replace(orr, physics, &entities[i]));
        ORR_TRY(physics->cast(physics, ORR_RAY(.to = middle, .mask = 2),
                              &(orr_ray_hit){.size = sizeof(orr_ray_hit)}));
        ORR_TRY(physics->overlap(physics, middle, 20 * ORR_FIXED_ONE, 2, &(orr_nearby){0}));
        ORR_TRY(orr_kernel_run(kernel, 1, ORR_RUN_FAST));
    }
    return ORR_OK;
}

static orr_status count(orr_kernel *kernel, unsigned long *warming_up, unsigned long *steady)
{
    orr_entity entities[CIRCLES] = {0};
    ORR_TRY(orr_kernel_set(kernel, "level.map=" SOURCE_DIR "/conf/levels/meadow.map"));
    ORR_TRY(orr_kernel_set(kernel, "plugins.physics=on"));
    ORR_TRY(orr_kernel_start(kernel));
    allocations = 0;
    ORR_TRY(play(kernel, entities));
    *warming_up = atomic_exchange(&allocations, 0);
    ORR_TRY(play(kernel, entities));
    *steady = allocations;
    return ORR_OK;
}

int main(void)
{
    return allocations_judge(count);
}
