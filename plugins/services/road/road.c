#include "grid.h"

#include <orrery/api/deform.h>
#include <orrery/api/nav.h>
#include <orrery/api/road.h>
#include <orrery/plugin.h>

#include <string.h>

/* Changes are gathered on the stack, this many at a time. */
#define BATCH 256

typedef struct road_cell {
    orr_grade grade;
} road_cell;

/* Other plugins set paces too. A cell's pace is theirs if it is not the one that was paved. */
typedef struct road_bed {
    orr_pace bare; /* without the road */
    orr_pace paved;
} road_bed;

typedef struct road_census {
    uint64_t roads;
    uint64_t trails;
} road_census;

/* The grades that a cell with some wear may have. A grade is gained at its threshold and lost only
 * below half of that, so a cell on the edge does not flicker. */
typedef struct grade_range {
    orr_grade least;
    orr_grade most;
} grade_range;

/* The settings that the grades and the paces were worked out with. */
typedef struct road_tuning {
    int64_t trail_wear;
    int64_t road_wear;
    orr_fixed trail_speed;
    orr_fixed road_speed;
} road_tuning;

typedef struct road_self {
    int64_t trail_wear;
    int64_t road_wear;
    orr_fixed trail_speed;
    orr_fixed road_speed;

    const orr_level *level;
    const orr_deform *deform;
    const orr_nav *nav;
    road_census *census;
    road_tuning *tuning;
    const orr_block *cells;
    const orr_block *beds;
    orr_channel *changed;
    orr_reader *wear_changes;
    orr_reader *terrain_changes;

    grade_range ranges[ORR_WEAR_MAX + 1];
} road_self;

ORR_TYPE(cell_type, road_cell, ORR_FIELD(road_cell, grade, ORR_U8));
ORR_TYPE(bed_type, road_bed, ORR_FIELD(road_bed, bare, ORR_U8), ORR_FIELD(road_bed, paved, ORR_U8));
ORR_TYPE(terrain_type, orr_cell_change, ORR_FIELD(orr_cell_change, cell, ORR_U16));
ORR_TYPE(census_type, road_census,
         ORR_FIELD(road_census, trails, ORR_U64, .flags = ORR_GAUGE, .help = "Cells of trail."),
         ORR_FIELD(road_census, roads, ORR_U64, .flags = ORR_GAUGE, .help = "Cells of road."));
ORR_TYPE(tuning_type, road_tuning, ORR_FIELD(road_tuning, trail_wear, ORR_I64),
         ORR_FIELD(road_tuning, road_wear, ORR_I64), ORR_FIELD(road_tuning, trail_speed, ORR_FIXED),
         ORR_FIELD(road_tuning, road_speed, ORR_FIXED));
ORR_TYPE(change_type, orr_grade_change, ORR_FIELD(orr_grade_change, cell, ORR_U16),
         ORR_FIELD(orr_grade_change, grade, ORR_U8));
ORR_TYPE(wear_type, orr_wear_change, ORR_FIELD(orr_wear_change, cell, ORR_U16),
         ORR_FIELD(orr_wear_change, before, ORR_U8), ORR_FIELD(orr_wear_change, after, ORR_U8));

typedef struct regrading {
    orr_grid grid;
    uint32_t count;
    orr_grade_change changes[BATCH];
} regrading;

/* Paces are the world's, which Aggregation may not change, so they follow in the next frame. */
static orr_status publish(orr_context *orr, regrading *work)
{
    const road_self *self = orr->self;
    const uint32_t count = work->count;
    if (count == 0)
        return ORR_OK;
    work->count = 0;
    ORR_TRY(orr->emit(orr, self->changed, work->changes, count));
    return orr->defer(orr, orr->callback(orr, "pave"), work->changes,
                      count * (uint32_t)sizeof *work->changes);
}

static orr_pace pace_of(const road_self *self, orr_pace bare, orr_grade grade)
{
    const orr_fixed speeds[] = {ORR_FIXED_ONE, self->trail_speed, self->road_speed};
    const orr_fixed speed = speeds[grade < ORR_GRADE_ROAD ? grade : ORR_GRADE_ROAD];
    const int pace = (bare * ORR_FIXED_ONE + speed / 2) / speed;
    return (orr_pace)(pace > ORR_PACE_FASTEST ? pace : ORR_PACE_FASTEST);
}

/* One cell at a time, as a cell may be among the changes twice. */
static orr_status pave(orr_context *orr, void *payload, uint32_t bytes)
{
    const road_self *self = orr->self;
    const orr_grade_change *changes = payload;
    orr_grid grid = {.size = sizeof grid};
    const orr_pace *paces = NULL;
    ORR_TRY(self->level->grid(self->level, &grid));
    ORR_TRY(self->nav->paces(self->nav, &paces));
    for (uint32_t i = 0; i < bytes / sizeof *changes; i++) {
        if (!orr_grid_contains(&grid, changes[i].cell))
            continue;
        const uint32_t index = orr_grid_index(&grid, changes[i].cell);
        road_bed *bed = (road_bed *)self->beds->rows + index;
        if (paces[index] != bed->paved)
            bed->bare = paces[index];
        bed->paved = pace_of(self, bed->bare, changes[i].grade);
        ORR_TRY(
            self->nav->set_paces(self->nav, &(orr_pace_change){changes[i].cell, bed->paved}, 1));
    }
    return ORR_OK;
}

static orr_status note_grade(orr_context *orr, regrading *work, orr_cell cell, orr_grade grade)
{
    work->changes[work->count++] = (orr_grade_change){cell, grade};
    return work->count == BATCH ? publish(orr, work) : ORR_OK;
}

static orr_status regrade(orr_context *orr, regrading *work, orr_cell cell, orr_wear wear)
{
    const road_self *self = orr->self;
    if (!orr_grid_contains(&work->grid, cell))
        return ORR_OK;
    orr_grade *grade = (orr_grade *)self->cells->rows + orr_grid_index(&work->grid, cell);
    const bool is_land = grid_medium(&work->grid, cell) == ORR_TERRAIN_GROUND;
    const grade_range range = self->ranges[is_land ? wear : 0];
    const bool rises = *grade < range.least;
    if (!rises && *grade <= range.most)
        return ORR_OK;

    const orr_grade fresh = rises ? range.least : range.most;
    self->census->trails += (uint64_t)((fresh == ORR_GRADE_TRAIL) - (*grade == ORR_GRADE_TRAIL));
    self->census->roads += (uint64_t)((fresh == ORR_GRADE_ROAD) - (*grade == ORR_GRADE_ROAD));
    *grade = fresh;
    return note_grade(orr, work, cell, fresh);
}

static orr_status follow_terrain(orr_context *orr, regrading *work)
{
    const road_self *self = orr->self;
    const orr_wear *wear = NULL;
    orr_events events;
    ORR_TRY(self->deform->wear(self->deform, &wear));
    ORR_TRY(orr->read(orr, self->terrain_changes, &events));
    const orr_cell_change *changes = events.rows;
    for (uint32_t i = 0; i < events.count; i++)
        ORR_TRY(regrade(orr, work, changes[i].cell,
                        wear[orr_grid_index(&work->grid, changes[i].cell)]));
    return ORR_OK;
}

/* Brings every cell into line with settings that are new. A grade that stays is told again, so that
 * it is paved at its new speed. */
static orr_status follow_settings(orr_context *orr, regrading *work)
{
    const road_self *self = orr->self;
    const road_tuning tuning = {self->trail_wear, self->road_wear, self->trail_speed,
                                self->road_speed};
    const orr_wear *wear = NULL;
    if (memcmp(self->tuning, &tuning, sizeof tuning) == 0)
        return ORR_OK;
    *self->tuning = tuning;
    ORR_TRY(self->deform->wear(self->deform, &wear));
    const orr_grade *grades = self->cells->rows;
    for (uint32_t index = 0; index < self->cells->count; index++) {
        const orr_grade before = grades[index];
        if (before == ORR_GRADE_WILD && wear[index] < self->trail_wear)
            continue;
        const orr_cell cell = grid_cell_at(&work->grid, index);
        ORR_TRY(regrade(orr, work, cell, wear[index]));
        if (before != ORR_GRADE_WILD && grades[index] == before)
            ORR_TRY(note_grade(orr, work, cell, before));
    }
    return ORR_OK;
}

/* Nearly every change of wear crosses no threshold, and that shows without a look at the cell. */
static orr_status take_turn(orr_context *orr)
{
    const road_self *self = orr->self;
    regrading work = {.grid.size = sizeof work.grid};
    orr_events events;
    ORR_TRY(self->level->grid(self->level, &work.grid));
    ORR_TRY(orr->read(orr, self->wear_changes, &events));
    const orr_wear_change *changes = events.rows;
    for (uint32_t i = 0; i < events.count; i++) {
        const grade_range before = self->ranges[changes[i].before];
        const grade_range after = self->ranges[changes[i].after];
        if ((after.least > before.least) | (after.most < before.most))
            ORR_TRY(regrade(orr, &work, changes[i].cell, changes[i].after));
    }
    ORR_TRY(follow_terrain(orr, &work));
    ORR_TRY(follow_settings(orr, &work));
    return publish(orr, &work);
}

/* The ground may have been worn before this plugin started. */
static orr_status start(orr_context *orr)
{
    const road_self *self = orr->self;
    regrading work = {.grid.size = sizeof work.grid};
    ORR_TRY(self->level->grid(self->level, &work.grid));
    ORR_TRY(orr->resize(orr, self->cells, grid_cell_count(&work.grid)));
    ORR_TRY(orr->resize(orr, self->beds, grid_cell_count(&work.grid)));
    ORR_TRY(follow_settings(orr, &work));
    return publish(orr, &work);
}

/* The Level may go on without this plugin, and then its roads are to speed nobody. */
static orr_status stop(orr_context *orr)
{
    const road_self *self = orr->self;
    const road_bed *beds = self->beds->rows;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    for (uint32_t index = 0; index < self->beds->count; index++) {
        orr_grade_change wild = {grid_cell_at(&grid, index), ORR_GRADE_WILD};
        if (beds[index].paved != beds[index].bare)
            ORR_TRY(pave(orr, &wild, sizeof wild));
    }
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    road_self *self = orr->self;
    if (self->road_wear <= self->trail_wear)
        return orr->reject(orr, "road_wear", "it is %d, and must be above trail_wear, which is %d",
                           (int)self->road_wear, (int)self->trail_wear);
    for (int wear = 0; wear <= ORR_WEAR_MAX; wear++)
        self->ranges[wear] = (grade_range){
            .least = (orr_grade)((wear >= self->trail_wear) + (wear >= self->road_wear)),
            .most = (orr_grade)((2 * wear >= self->trail_wear) + (2 * wear >= self->road_wear)),
        };
    ORR_TRY(orr->subscribe(orr, "level.changed", &terrain_type, 0, &self->terrain_changes));
    return orr->subscribe(orr, "deform.changed", &wear_type, 0, &self->wear_changes);
}

static orr_status get_grades(const orr_road *road, const orr_grade **grades)
{
    const road_self *self = road->slot.provider->self;
    *grades = self->cells->rows;
    return ORR_OK;
}

static const orr_road functions = {.grades = get_grades};

static const orr_setting settings[] = {
    ORR_SETTING(road_self, trail_wear, ORR_SETTING_INT, "40",
                "The wear that makes a trail. It fades below half of this.", .min = "1",
                .max = "254"),
    ORR_SETTING(road_self, road_wear, ORR_SETTING_INT, "160",
                "The wear that makes a road. It is a trail again below half of this.", .min = "2",
                .max = "255"),
    ORR_SETTING(road_self, trail_speed, ORR_SETTING_FIXED, "1.25",
                "How many times faster a trail is than bare ground.", .min = "1", .max = "4"),
    ORR_SETTING(road_self, road_speed, ORR_SETTING_FIXED, "1.6",
                "How many times faster a road is than bare ground.", .min = "1", .max = "4"),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(road_self, census, &census_type, .state_class = ORR_CLASS_DERIVED),
    ORR_STATE(road_self, tuning, &tuning_type, .state_class = ORR_CLASS_DERIVED),
    ORR_BLOCK(road_self, cells, &cell_type, .state_class = ORR_CLASS_DERIVED),
    ORR_BLOCK(road_self, beds, &bed_type),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(road_self, level, ORR_LEVEL_ID),
    ORR_NEED(road_self, deform, ORR_DEFORM_ID),
    ORR_NEED(road_self, nav, ORR_NAV_ID),
    {0},
};

ORR_PLUGIN(.name = "road", .version = "1.0",
           .help = "Worn ground becomes trails, then roads, which are faster.", .tier = 2,
           .lifetime = ORR_SCOPE_LEVEL, .self_bytes = sizeof(road_self), .settings = settings,
           .blocks = blocks, .needs = needs,
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_ROAD_ID)),
           .events = ORR_TABLE(orr_event_info, ORR_EVENT(road_self, changed, &change_type)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(pave, &change_type)),
           .attach = attach, .start = start, .stop = stop, .on_frame_aggregation = take_turn);
