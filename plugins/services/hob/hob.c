/* The plugin: its state, its settings, and its life with the Level. */
#include "crowd.h"
#include "order.h"
#include "scenario.h"
#include "turn.h"

#include <math.h>
#include <stdio.h>

typedef struct queued_hob {
    orr_entity entity;
} queued_hob;

typedef struct route_step {
    orr_direction direction;
} route_step;

ORR_TYPE(row_type, hob_row, ORR_FIELD(hob_row, cell, ORR_U16), ORR_FIELD(hob_row, wait, ORR_I32),
         ORR_FIELD(hob_row, velocity, ORR_I16),
         ORR_FIELD(hob_row, errand, ORR_U16, .flags = ORR_REPLICATED));
ORR_TYPE(event_type, orr_hob_event, ORR_FIELD(orr_hob_event, entity, ORR_HANDLE),
         ORR_FIELD(orr_hob_event, cell, ORR_U16));
ORR_TYPE(cell_type, orr_cell, ORR_FIELD(orr_cell, x, ORR_U16), ORR_FIELD(orr_cell, y, ORR_U16));
ORR_TYPE(queued_type, queued_hob, ORR_FIELD(queued_hob, entity, ORR_HANDLE));
ORR_TYPE(queue_type, hob_queue, ORR_FIELD(hob_queue, head, ORR_U32));
ORR_TYPE(step_type, route_step, ORR_FIELD(route_step, direction, ORR_U8));
ORR_TYPE(route_type, hob_route, ORR_FIELD(hob_route, steps, ORR_LIST, .type = &step_type),
         ORR_FIELD(hob_route, taken, ORR_U32), ORR_FIELD(hob_route, goal, ORR_U16));

ORR_TYPE(census_type, hob_census,
         ORR_FIELD(hob_census, count, ORR_U64, .flags = ORR_GAUGE, .help = "Hobs in the level."),
         ORR_FIELD(hob_census, distance, ORR_F64, .flags = ORR_COUNTER,
                   .help = "Cells walked, in finished steps."),
         ORR_FIELD(hob_census, moving, ORR_U64, .flags = ORR_GAUGE,
                   .help = "Hobs in the middle of a step."),
         ORR_FIELD(hob_census, backlog, ORR_U64, .flags = ORR_GAUGE,
                   .help = "Moves that wait for budget."));
ORR_TYPE(totals_type, hob_totals,
         ORR_FIELD(hob_totals, arrived, ORR_U64, .flags = ORR_COUNTER, .help = "Goals reached."),
         ORR_FIELD(hob_totals, unreachable, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Goals given up, for want of a route."),
         ORR_FIELD(hob_totals, steps, ORR_U64, .flags = ORR_COUNTER, .help = "Steps finished."),
         ORR_FIELD(hob_totals, diagonal_steps, ORR_U64));

static const orr_term walker_terms[HOB_WALKER_TERMS + 1] = {
    ORR_TERM(ORR_HOB ".cell", ORR_WRITE, .kind = ORR_U16, .count = 2),
    ORR_TERM(ORR_HOB ".wait", ORR_WRITE, .kind = ORR_I32),
    ORR_TERM(ORR_HOB ".velocity", ORR_WRITE, .kind = ORR_I16, .count = 2),
    ORR_TERM(ORR_HOB ".errand", ORR_WRITE, .kind = ORR_U16),
    ORR_TERM(ORR_POSITION ".x", ORR_WRITE, .kind = ORR_FIXED),
    ORR_TERM(ORR_POSITION ".y", ORR_WRITE, .kind = ORR_FIXED),
};

static const orr_term watched_terms[] = {
    ORR_TERM(ORR_HOB ".wait", ORR_READ, .kind = ORR_I32),
    ORR_TERM(ORR_HOB ".velocity", ORR_READ, .kind = ORR_I16, .count = 2),
    {0},
};

static orr_status attach(orr_context *orr)
{
    hob_self *self = orr->self;
    self->sweeps = hob_sweeps_choose(self->simd);
    hob_gaits_init(&self->gaits, self->speed);
    ORR_TRY(self->world->declare(self->world, ORR_HOB, &row_type));
    ORR_TRY(self->world->query(self->world, walker_terms, &self->walkers));
    ORR_TRY(self->world->query(
        self->world, ORR_TABLE(orr_term, ORR_TERM(ORR_HOB ".wait", ORR_WRITE, .kind = ORR_I32)),
        &self->waits));
    return self->world->query(self->world, watched_terms, &self->watched);
}

static orr_status destroy_hobs(orr_context *orr)
{
    const hob_self *self = orr->self;
    for (;;) {
        orr_selection tables;
        ORR_TRY(self->world->select(self->world, self->watched, &tables));
        if (tables.count == 0)
            return ORR_OK;
        ORR_TRY(self->world->destroy(self->world, tables.batches->entities, tables.batches->count));
    }
}

/* The World outlives a Level that fails to open or to close, and no hob of that one may walk
 * another. */
static orr_status create_hobs(orr_context *orr)
{
    const hob_self *self = orr->self;
    ORR_TRY(destroy_hobs(orr));
    orr_status status = ORR_OK;
    if (self->scenario[0])
        status = hob_scenario_create(orr);
    else if (self->count > 0)
        status = hob_crowd_create(orr);
    if (status == ORR_OK)
        return ORR_OK;

    char reason[1024];
    snprintf(reason, sizeof reason, "%s", orr->error(orr));
    ORR_TRY(destroy_hobs(orr));
    return orr->fail(orr, status, "%s", reason);
}

static orr_status measure(orr_context *orr)
{
    const hob_self *self = orr->self;
    const hob_totals *totals = self->totals;
    orr_selection tables;
    ORR_TRY(self->world->select(self->world, self->watched, &tables));
    hob_census census = {
        .distance = (double)(totals->steps - totals->diagonal_steps) +
                    (double)totals->diagonal_steps * M_SQRT2,
        .backlog = self->backlog->count - self->queue->head,
    };
    for (const orr_batch *table = tables.batches; table < tables.batches + tables.count; table++) {
        const int32_t *wait = table->columns[0];
        const hob_velocity *velocity = table->columns[1];
        census.count += table->count;
        for (uint32_t row = 0; row < table->count; row++)
            census.moving += wait[row] < WAIT_QUEUED && hob_is_stepping(velocity[row]);
    }
    *self->census = census;
    return ORR_OK;
}

/* Nothing is measured while the Level is closed, so the metrics are left as they will stay. */
static orr_status leave_level(orr_context *orr)
{
    const hob_self *self = orr->self;
    self->queue->head = self->backlog->count;
    ORR_TRY(destroy_hobs(orr));
    return measure(orr);
}

static const orr_setting settings[] = {
    ORR_SETTING(hob_self, count, ORR_SETTING_INT, "0",
                "How many hobs travel between the landmarks.", .min = "0", .max = "10000000",
                .needs_restart = true),
    ORR_SETTING(hob_self, landmarks, ORR_SETTING_INT, "16",
                "How many landmarks are drawn from the seed, for a level with fewer than two.",
                .min = "2", .max = "256", .needs_restart = true),
    ORR_SETTING(hob_self, scenario, ORR_SETTING_PATH, NULL,
                "A .scen file: one hob for each of its routes, in place of the crowd.",
                .needs_restart = true),
    ORR_SETTING(hob_self, speed, ORR_SETTING_FIXED, "4", "Cells a second, on bare ground.",
                .min = "0.25", .max = "30"),
    ORR_SETTING(hob_self, prefer_roads, ORR_SETTING_BOOL, "on",
                "Whether hobs take the quickest route, rather than the shortest."),
    ORR_SETTING(hob_self, simd, ORR_SETTING_BOOL, "on",
                "Whether to use AVX2 where the CPU has it. It changes no result."),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(hob_self, census, &census_type, .state_class = ORR_CLASS_LOCAL),
    ORR_STATE(hob_self, totals, &totals_type),
    ORR_STATE(hob_self, queue, &queue_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(hob_self, backlog, &queued_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(hob_self, goals, &cell_type, .scope = ORR_SCOPE_LEVEL),
    ORR_BLOCK(hob_self, routes, &route_type, .scope = ORR_SCOPE_LEVEL),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(hob_self, world, ORR_WORLD_ID),   ORR_NEED(hob_self, level, ORR_LEVEL_ID),
    ORR_NEED(hob_self, nav, ORR_NAV_ID),       ORR_NEED(hob_self, jobs, ORR_JOBS_ID),
    ORR_NEED(hob_self, assets, ORR_ASSETS_ID), {0},
};

static const orr_event_info events[] = {
    ORR_EVENT(hob_self, step, &event_type),
    ORR_EVENT(hob_self, arrived, &event_type),
    ORR_EVENT(hob_self, unreachable, &event_type),
    {0},
};

ORR_PLUGIN(.name = "hob", .version = "1.0", .help = "Agents that walk the level and stamp it.",
           .tier = 1, .scope = ORR_SCOPE_LEVEL, .priority = 100, .self_bytes = sizeof(hob_self),
           .settings = settings, .blocks = blocks, .needs = needs, .events = events,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(hob_interface, ORR_HOB_ID)),
           .attach = attach, .on_scope_opened = create_hobs, .on_scope_closing = leave_level,
           .on_frame_active = hob_take_turn, .measure = measure);
