/* Two plugins that have some of each sort of state, for the tests and the fuzzer of recording/1. */
#ifndef TESTS_RECORDING_SAMPLE_H
#define TESTS_RECORDING_SAMPLE_H

#include "records_sample.h"

typedef struct tale {
    uint64_t sum; /* of all that has happened, in order */
    uint32_t bells;
} tale;

ORR_TYPE(tale_type, tale, ORR_FIELD(tale, bells, ORR_U32, .initial = 3),
         ORR_FIELD(tale, sum, ORR_U64));

typedef struct bard {
    tale *told;
    const orr_block *heroes;
    const orr_block *columns;
    orr_channel *news;
    orr_reader *readers[2];
    const orr_type *kept;
    const orr_hook *bell;
} bard;

static inline void tell(orr_context *orr, uint64_t number)
{
    tale *told = ((bard *)orr->self)->told;
    told->sum = told->sum * 31 + number;
}

static inline orr_status hear(orr_context *orr, void *payload, uint32_t bytes)
{
    for (const gear *g = payload; g < (const gear *)payload + bytes / sizeof *g; g++)
        tell(orr, g->slot + g->owner);
    return ORR_OK;
}

static inline orr_status ring(orr_context *orr, void *payload, uint32_t bytes)
{
    tell(orr, bytes ? *(const uint8_t *)payload : ++((bard *)orr->self)->told->bells);
    return ORR_OK;
}

static inline orr_status attach_bard(orr_context *orr)
{
    bard *self = orr->self;
    ORR_TRY(orr->keep_type(orr, "gear", &gear_type, &self->kept));
    ORR_TRY(orr->hook(orr, "bell", &self->bell));
    return orr->listen(orr, "bell", orr->callback(orr, "ring"), 5, ORR_ONCE);
}

static inline orr_status start_bard(orr_context *orr)
{
    tell(orr, 1000);
    return ORR_OK;
}

static inline orr_status grow_blocks(orr_context *orr, gear drawn)
{
    const bard *self = orr->self;
    const orr_block *late = NULL;
    const orr_block_info info = {sizeof info, .name = "late", .type = self->kept, .rows = 1};
    ORR_TRY(orr->make_block(orr, &info, &late));
    ORR_TRY(orr->resize(orr, late, late->count + 1));
    ((gear *)late->rows)[late->count - 1] = drawn;
    if (self->columns->is_open) {
        ORR_TRY(orr->resize(orr, self->columns, self->columns->count + 1));
        ((uint8_t *)orr_column(self->columns, 0))[self->columns->count - 1] = drawn.slot;
    }
    ORR_TRY(orr->resize(orr, self->heroes, 2));
    return make_hero(orr, (hero *)self->heroes->rows + drawn.slot % 2, drawn.slot);
}

/* The listener of `attach` is spent in frame 2. Its callback listens again in each fourth. */
static inline orr_status sing(orr_context *orr)
{
    const bard *self = orr->self;
    const gear drawn = {(uint8_t)orr->random(orr, 200), orr->frame->id};
    tell(orr, drawn.slot + (uint64_t)orr->frame->delta_ns);
    ORR_TRY(grow_blocks(orr, drawn));
    ORR_TRY(orr->emit(orr, self->news, &drawn, 1));
    ORR_TRY(orr->defer(orr, orr->callback(orr, "hear"), (gear[]){drawn, {1, 2}}, 2 * sizeof drawn));
    ORR_TRY(orr->defer(orr, orr->callback(orr, "ring"), &drawn.slot, 1));
    if (orr->frame->id % 4 == 0)
        return orr->listen(orr, "bell", orr->callback(orr, "ring"), 0, ORR_ONCE);
    return orr->frame->id % 4 == 2 ? orr->fire(orr, self->bell, NULL, 0) : ORR_OK;
}

static inline orr_status attach_crier(orr_context *orr)
{
    bard *self = orr->self;
    ORR_TRY(orr->subscribe(orr, "bard.news", &gear_type, ORR_OPTIONAL, &self->readers[0]));
    return orr->subscribe(orr, "bard.news", &gear_type, ORR_OPTIONAL, &self->readers[1]);
}

/* Its two readers take turns. */
static inline orr_status cry(orr_context *orr)
{
    orr_events news;
    ORR_TRY(orr->read(orr, ((bard *)orr->self)->readers[orr->frame->id % 2], &news));
    tell(orr, (uint64_t)orr->frame->delta_ns);
    return news.count ? hear(orr, (void *)news.rows, news.count * news.stride) : ORR_OK;
}

static const orr_plugin bard_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "bard",
    .tier = 1,
    .self_bytes = sizeof(bard),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(bard, told, &tale_type),
                        ORR_BLOCK(bard, heroes, &hero_type),
                        ORR_BLOCK(bard, columns, &gear_type, .layout = ORR_LAYOUT_COLUMNS,
                                  .state_class = ORR_CLASS_DERIVED, .scope = ORR_SCOPE_LEVEL)),
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(bard, news, &gear_type)),
    .callbacks =
        ORR_TABLE(orr_callback_info, ORR_CALLBACK(hear, &gear_type), ORR_CALLBACK(ring, NULL)),
    .attach = attach_bard,
    .start = start_bard,
    .on_frame_active = sing};

static const orr_plugin crier_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "crier",
    .tier = 1,
    .every = 3,
    .lifetime = ORR_SCOPE_WORLD,
    .self_bytes = sizeof(bard),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(bard, told, &tale_type)),
    .attach = attach_crier,
    .start = start_bard,
    .on_frame_active = cry};

#endif
