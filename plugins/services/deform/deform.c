#include "grid.h"
#include "sift.h"

#include <orrery/api/deform.h>
#include <orrery/plugin.h>

#include <string.h>

/* Changes are gathered on the stack, this many at a time. */
#define BATCH 1024

/* Each stamp's cell misses the cache, so it is asked for this many stamps ahead. */
#define LOOKAHEAD 32

typedef struct deform_cell {
    orr_wear wear;
} deform_cell;

/* Healing goes round the level like a hand round a clock, once in each period. */
typedef struct deform_healing {
    int64_t turn_ns; /* how far into the period the hand is */
    uint64_t worn;
} deform_healing;

typedef struct deform_totals {
    uint64_t stamps;
} deform_totals;

/* What it reads of "hob.step". */
typedef struct deform_stamp {
    orr_cell cell;
} deform_stamp;

typedef struct deform_self {
    int64_t wear_per_stamp;
    int64_t heal_period;
    const orr_level *level;
    const orr_jobs *jobs;
    deform_healing *healing;
    deform_totals *totals;
    const orr_block *cells;
    orr_channel *changed;
    orr_reader *steps;
} deform_self;

ORR_TYPE(cell_type, deform_cell, ORR_FIELD(deform_cell, wear, ORR_U8));
ORR_TYPE(healing_type, deform_healing, ORR_FIELD(deform_healing, turn_ns, ORR_I64),
         ORR_FIELD(deform_healing, worn, ORR_U64, .flags = ORR_GAUGE,
                   .help = "Cells with any wear."));
ORR_TYPE(totals_type, deform_totals,
         ORR_FIELD(deform_totals, stamps, ORR_U64, .flags = ORR_COUNTER, .help = "Stamps taken."));
ORR_TYPE(change_type, orr_wear_change, ORR_FIELD(orr_wear_change, cell, ORR_U16),
         ORR_FIELD(orr_wear_change, before, ORR_U8), ORR_FIELD(orr_wear_change, after, ORR_U8));
ORR_TYPE(stamp_type, deform_stamp, ORR_FIELD(deform_stamp, cell, ORR_U16));

static orr_cell cell_of(orr_events stamps, size_t row)
{
    return *(const orr_cell *)(const void *)((const char *)stamps.rows + row * stamps.stride);
}

typedef struct stamping {
    orr_grid grid;
    orr_events stamps;
    orr_wear *wear;
} stamping;

/* Most steps are on roads, which are worn as far as they can be. */
static uint32_t find_wearing(const void *data, uint32_t begin, uint32_t end, uint32_t *kept)
{
    const stamping work = *(const stamping *)data;
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        const orr_cell cell = cell_of(work.stamps, i);
        if (i + LOOKAHEAD < end)
            __builtin_prefetch(work.wear +
                               orr_grid_index(&work.grid, cell_of(work.stamps, i + LOOKAHEAD)));
        kept[count] = i;
        if (orr_grid_contains(&work.grid, cell))
            count += work.wear[orr_grid_index(&work.grid, cell)] < ORR_WEAR_MAX;
    }
    return count;
}

/* Whether a stamp still changes anything is too random to branch on, so each writes a change, and
 * only a real one is kept. */
static orr_status apply_stamps(orr_context *orr, const orr_grid grid, const orr_events stamps)
{
    const deform_self *self = orr->self;
    orr_wear *wear = self->cells->rows;
    const uint32_t added = (uint32_t)self->wear_per_stamp;
    sift_result wearing;
    ORR_TRY(
        sift(self->jobs, stamps.count, find_wearing, &(stamping){grid, stamps, wear}, &wearing));
    for (uint32_t first = 0; first < wearing.count; first += BATCH) {
        const uint32_t end = wearing.count - first < BATCH ? wearing.count : first + BATCH;
        orr_wear_change changes[BATCH];
        uint32_t count = 0;
        uint32_t newly_worn = 0;
        for (uint32_t i = first; i < end; i++) {
            const orr_cell cell = cell_of(stamps, wearing.rows[i]);
            const orr_wear before = wear[orr_grid_index(&grid, cell)];
            const orr_wear after =
                (orr_wear)(before + added < ORR_WEAR_MAX ? before + added : ORR_WEAR_MAX);
            wear[orr_grid_index(&grid, cell)] = after;
            changes[count] = (orr_wear_change){cell, before, after};
            count += after != before;
            newly_worn += before == 0;
        }
        self->healing->worn += newly_worn;
        ORR_TRY(orr->emit(orr, self->changed, changes, count));
    }
    self->totals->stamps += stamps.count;
    return ORR_OK;
}

/* Heals the cells of one row, up to column `end`. Most are unworn, and go by eight at a time. */
static orr_status heal_row(orr_context *orr, orr_wear *row, orr_cell from, uint32_t end,
                           uint32_t amount)
{
    const deform_self *self = orr->self;
    orr_wear_change changes[GRID_MAX_SIDE];
    uint32_t count = 0;
    uint32_t healed = 0;
    for (uint32_t x = from.x; x < end;) {
        uint64_t eight = 1;
        const uint32_t stop = x + sizeof eight < end ? x + (uint32_t)sizeof eight : end;
        if (stop - x == sizeof eight)
            memcpy(&eight, row + x, sizeof eight);
        for (; eight && x < stop; x++) {
            const orr_wear before = row[x];
            const orr_wear after = (orr_wear)(before > amount ? before - amount : 0);
            row[x] = after;
            changes[count] = (orr_wear_change){{(uint16_t)x, from.y}, before, after};
            count += before != 0;
            healed += (before != 0) & (after == 0);
        }
        x = stop;
    }
    self->healing->worn -= healed;
    return orr->emit(orr, self->changed, changes, count);
}

static orr_status heal_cells(orr_context *orr, const orr_grid *grid, uint32_t begin, uint32_t end,
                             uint32_t amount)
{
    const deform_self *self = orr->self;
    while (begin < end) {
        const orr_cell from = grid_cell_at(grid, begin);
        const uint32_t row_start = begin - from.x;
        const uint32_t width = end - row_start < grid->width ? end - row_start : grid->width;
        ORR_TRY(heal_row(orr, (orr_wear *)self->cells->rows + row_start, from, width, amount));
        begin = row_start + width;
    }
    return ORR_OK;
}

/* The cell that the hand points at. Milliseconds keep the product within 64 bits. */
static uint32_t hand_at(const deform_self *self, int64_t turn_ns)
{
    const int64_t period_ms = (self->heal_period - 1) / ORR_MILLISECOND + 1;
    return (uint32_t)(turn_ns / ORR_MILLISECOND * self->cells->count / period_ms);
}

static orr_status heal(orr_context *orr, const orr_grid *grid)
{
    const deform_self *self = orr->self;
    const int64_t before_ns = self->healing->turn_ns % self->heal_period;
    const int64_t after_ns = before_ns + orr->frame->delta_ns % self->heal_period;
    const int64_t laps = orr->frame->delta_ns / self->heal_period;
    const uint32_t cells = self->cells->count;
    self->healing->turn_ns = after_ns % self->heal_period;

    if (laps > 0)
        ORR_TRY(
            heal_cells(orr, grid, 0, cells, laps < ORR_WEAR_MAX ? (uint32_t)laps : ORR_WEAR_MAX));
    const uint32_t begin = hand_at(self, before_ns);
    const uint32_t end = hand_at(self, self->healing->turn_ns);
    if (after_ns < self->heal_period)
        return heal_cells(orr, grid, begin, end, 1);
    ORR_TRY(heal_cells(orr, grid, begin, cells, 1));
    return heal_cells(orr, grid, 0, end, 1);
}

static orr_status take_turn(orr_context *orr)
{
    const deform_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    orr_events steps;
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(heal(orr, &grid));
    ORR_TRY(orr->read(orr, self->steps, &steps));
    return apply_stamps(orr, grid, steps);
}

static orr_status stamp(const orr_deform *deform, const orr_cell *cells, uint32_t count)
{
    orr_context *orr = deform->slot.provider;
    const deform_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    ORR_TRY(self->level->grid(self->level, &grid));
    for (uint32_t i = 0; i < count; i++)
        if (!orr_grid_contains(&grid, cells[i]))
            return orr->fail(orr, ORR_INVALID, "cannot stamp (%u, %u): the level is %u by %u",
                             cells[i].x, cells[i].y, grid.width, grid.height);
    return apply_stamps(orr, grid, (orr_events){cells, count, sizeof *cells});
}

static orr_status get_wear(const orr_deform *deform, const orr_wear **wear)
{
    const deform_self *self = deform->slot.provider->self;
    *wear = self->cells->rows;
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    deform_self *self = orr->self;
    return orr->subscribe(orr, "hob.step", &stamp_type, ORR_OPTIONAL | ORR_STRIDED, &self->steps);
}

static orr_status cover_level(orr_context *orr)
{
    const deform_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    return orr->resize(orr, self->cells, grid_cell_count(&grid));
}

static const orr_deform functions = {.stamp = stamp, .wear = get_wear};

static const orr_setting settings[] = {
    ORR_SETTING(deform_self, wear_per_stamp, ORR_SETTING_INT, "4",
                "The wear that one step adds to a cell, which holds up to 255.", .min = "1",
                .max = "255"),
    ORR_SETTING(deform_self, heal_period, ORR_SETTING_DURATION, "2s",
                "The time in which each cell loses 1 of its wear.", .min = "10ms", .max = "1000h"),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(deform_self, healing, &healing_type, .scope = ORR_SCOPE_LEVEL),
    ORR_STATE(deform_self, totals, &totals_type),
    ORR_BLOCK(deform_self, cells, &cell_type, .scope = ORR_SCOPE_LEVEL),
    {0},
};

/* Its priority puts it after `hob`, without needing it: a frame's steps wear that frame's ground.
 */
ORR_PLUGIN(.name = "deform", .version = "1.0", .help = "Steps wear the ground, and time heals it.",
           .tier = 1, .scope = ORR_SCOPE_LEVEL, .priority = 200, .self_bytes = sizeof(deform_self),
           .settings = settings, .blocks = blocks,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_DEFORM_ID)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(deform_self, level, ORR_LEVEL_ID),
                              ORR_NEED(deform_self, jobs, ORR_JOBS_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(deform_self, changed, &change_type)),
           .attach = attach, .on_scope_opened = cover_level, .on_frame_active = take_turn);
