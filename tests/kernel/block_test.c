#include "probe.h"

typedef struct crate {
    uint8_t colour;
    uint64_t weight;
    uint16_t size[3];
} crate;

ORR_TYPE(crate_type, crate, ORR_FIELD(crate, colour, ORR_U8), ORR_FIELD(crate, weight, ORR_U64),
         ORR_FIELD(crate, size, ORR_U16));
ORR_OPAQUE_TYPE(opaque_type, crate);

typedef struct depot_self {
    const orr_block *rows;
    const orr_block *columns;
    const orr_block *index;
    crate *single;
    crate *lasting;
} depot_self;

static orr_status attach_depot(orr_context *orr)
{
    depot_self *self = orr->self;
    self->lasting->weight = 5;
    note("%s", self->single || self->rows->is_open ? "open" : "closed");
    return ORR_OK;
}

static orr_status detach_depot(orr_context *orr)
{
    note("lasting=%d", (int)((depot_self *)orr->self)->lasting->weight);
    return ORR_OK;
}

static const orr_plugin depot = {
    ORR_PLUGIN_HEAD,
    .name = "depot",
    .lifetime = ORR_SCOPE_WORLD,
    .self_bytes = sizeof(depot_self),
    .blocks =
        ORR_TABLE(orr_block_info,
                  ORR_BLOCK(depot_self, rows, &crate_type, .rows = 3, .scope = ORR_SCOPE_LEVEL),
                  ORR_BLOCK(depot_self, columns, &crate_type, .layout = ORR_LAYOUT_COLUMNS),
                  ORR_BLOCK(depot_self, index, &opaque_type, .state_class = ORR_CLASS_CACHE),
                  ORR_STATE(depot_self, single, &crate_type),
                  ORR_STATE(depot_self, lasting, &crate_type, .state_class = ORR_CLASS_LOCAL)),
    .attach = attach_depot,
    .detach = detach_depot,
};

static rig *r;
static orr_context *orr;
static depot_self *self;

static void start_depot(void)
{
    r = rig_start("", PLUGINS(&depot));
    orr = context_of(r, "depot");
    self = orr->self;
}

static uint64_t *weight_at(const orr_block *block, size_t row)
{
    if (block == self->columns)
        return (uint64_t *)orr_column(block, offsetof(crate, weight)) + row;
    return &((crate *)block->rows)[row].weight;
}

static void resize_at_random(const orr_block *block)
{
    static uint64_t model[4000];
    uint64_t seed = 1;
    uint32_t count = 0;
    ASSERT_OK(orr->resize(orr, block, 0));
    for (uint64_t step = 1; step <= 200; step++) {
        const uint32_t wanted = (uint32_t)rig_random(&seed, step * COUNT_OF(model) / 200);
        for (; count < wanted; count++)
            model[count] = 0;
        count = wanted;
        ASSERT_OK(orr->resize(orr, block, count));
        cr_assert(block->count == count && block->capacity >= count);
        cr_assert((uintptr_t)block->rows % 64 == 0);
        size_t wrong = 0;
        for (size_t row = 0; row < count; row++) {
            wrong += *weight_at(block, row) != model[row];
            *weight_at(block, row) = model[row] = step << 32 | row;
        }
        cr_assert(wrong == 0);
    }
}

Test(kernel_block, a_resize_keeps_live_rows_and_zeroes_new_ones_in_both_layouts)
{
    start_depot();
    resize_at_random(self->rows);
    resize_at_random(self->columns);
    cr_assert((uintptr_t)orr_column(self->columns, offsetof(crate, size)) % 64 == 0);
    rig_stop(r);
}

Test(kernel_block, shrinking_keeps_the_memory_of_a_million_rows)
{
    start_depot();
    ASSERT_OK(orr->resize(orr, self->columns, 1000000));
    *weight_at(self->columns, 999999) = 1;
    const void *rows = self->columns->rows;
    ASSERT_OK(orr->resize(orr, self->columns, 0));
    ASSERT_OK(orr->resize(orr, self->columns, 1000000));
    cr_assert(self->columns->rows == rows && *weight_at(self->columns, 999999) == 0);
    rig_stop(r);
}

Test(kernel_block, a_block_is_empty_while_its_scope_is_closed_and_fresh_when_it_opens)
{
    start_depot();
    const orr_block *rows = self->rows;
    cr_assert(rows->is_open && rows->count == 3);
    ASSERT_OK(orr->resize(orr, rows, 9));
    *weight_at(rows, 0) = 1;
    self->single->weight = 2;

    close_scope(r, ORR_SCOPE_LEVEL);
    cr_assert(!rows->is_open && rows->count == 0 && self->single->weight == 2);
    ASSERT_FAILS(orr->resize(orr, rows, 1), ORR_CLOSED, "\"depot.rows\" needs the Level scope");
    close_scope(r, ORR_SCOPE_WORLD);
    cr_assert(!self->single && !self->index->is_open, "no block outlives its plugin's instance");
    open_scope(r, ORR_SCOPE_LEVEL);
    cr_assert(self->rows == rows && rows->count == 3 && *weight_at(rows, 0) == 0);
    cr_assert(self->single && self->single->weight == 0);
    rig_stop(r);
}

Test(kernel_block, a_persistent_local_block_lasts_from_attach_to_detach)
{
    start_depot();
    rig_reopen(r, ORR_SCOPE_SESSION);
    rig_stop(r);
    assert_journal("closed lasting=5");
}

Test(kernel_block, a_resize_that_is_refused_changes_nothing)
{
    start_depot();
    ASSERT_FAILS(orr->resize(orr, self->rows, UINT32_MAX), ORR_LIMIT,
                 "block \"depot.rows\": 4294967295 rows are more than the limit");
    ASSERT_FAILS(r->orr->resize(r->orr, self->rows, 1), ORR_INVALID, "its own blocks only");
    ASSERT_FAILS(orr->resize(orr, NULL, 1), ORR_INVALID, "its own blocks only");
    cr_assert(self->rows->count == 3);
    rig_stop(r);
}

Test(kernel_block, a_block_made_at_run_time_is_found_again_only_as_it_was_made)
{
    start_depot();
    orr_block_info info = {.size = sizeof info, .name = "guests", .rows = 2};
    const orr_block *made = NULL;
    const orr_block *found = NULL;
    ASSERT_OK(r->orr->keep_type(r->orr, "crate", &crate_type, &info.type));
    ASSERT_OK(orr->make_block(orr, &info, &made));
    ASSERT_OK(orr->make_block(orr, &info, &found));
    cr_assert(found == made && made->count == 2);

    orr_block_info others[] = {info, info, info, info};
    others[0].scope = ORR_SCOPE_LEVEL;
    others[1].state_class = ORR_CLASS_CACHE;
    others[2].layout = ORR_LAYOUT_COLUMNS;
    others[3].type =
        &(orr_type){sizeof(orr_type), 8, "other",
                    ORR_TABLE(orr_field, {sizeof(orr_field), "id", .bytes = 8, .kind = ORR_U64})};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ASSERT_FAILS(orr->make_block(orr, &others[i], &found), ORR_INVALID,
                     "\"guests\": it exists, with another");

    info = (orr_block_info){
        .size = sizeof info, .name = "one", .layout = ORR_LAYOUT_SINGLE, .type = &crate_type};
    ASSERT_OK(orr->make_block(orr, &info, &made));
    ASSERT_FAILS(orr->resize(orr, made, 2), ORR_INVALID, "has one row");
    rig_stop(r);
}

#define BLOCKS(...)                                                                                \
    .self_bytes = sizeof(depot_self), .blocks = ORR_TABLE(orr_block_info, __VA_ARGS__)

static void assert_refused(const orr_plugin *plugin, const char *reason)
{
    rig_refuse("", PLUGINS(plugin), ORR_INVALID, reason);
}

Test(kernel_block, bad_declarations_are_refused)
{
    assert_refused(PLUGIN("odd", BLOCKS(ORR_BLOCK(depot_self, rows, &opaque_type))),
                   "plugin \"odd\": block \"rows\": type opaque: bytes 0 to 23 are in no field");
    assert_refused(PLUGIN("odd", BLOCKS(ORR_BLOCK(depot_self, rows, &opaque_type,
                                                  .state_class = ORR_CLASS_CACHE,
                                                  .layout = ORR_LAYOUT_COLUMNS))),
                   "in no field");
    assert_refused(PLUGIN("odd", BLOCKS(ORR_BLOCK(depot_self, rows, &crate_type, .scope = 4))),
                   "no such class, scope or layout");
    assert_refused(PLUGIN("odd", BLOCKS(ORR_BLOCK(depot_self, rows, &crate_type),
                                        ORR_BLOCK(depot_self, rows, &crate_type))),
                   "declared twice");
    assert_refused(PLUGIN("odd", .flags = ORR_PLUGIN_OBSERVER,
                          BLOCKS(ORR_BLOCK(depot_self, rows, &crate_type))),
                   "an observer's blocks are cache or local");
    assert_refused(PLUGIN("odd", .blocks = depot.blocks), "not within its self");
}
