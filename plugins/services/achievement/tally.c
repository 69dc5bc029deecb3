#include "tally.h"

#include "entity_rows.h"

/* Nearly every event only adds one to a count, and its cost is the cache line that it touches. So
 * a count is split. A short fuse, in a column of its own, takes the events that can unlock nothing.
 * The one after those takes the slow path, which checks the entity and lights the next fuse. */
typedef struct tally_fuse {
    uint8_t length;     /* in events */
    uint8_t generation; /* of the entity that it was lit for */
} tally_fuse;

/* By entity index, in columns. */
typedef struct tally {
    uint32_t count_at_end; /* of the fuse */
    tally_fuse fuse;
} tally;

ORR_TYPE(fuse_type, tally_fuse, ORR_FIELD(tally_fuse, length, ORR_U8),
         ORR_FIELD(tally_fuse, generation, ORR_U8));
ORR_TYPE(tally_type, tally, ORR_FIELD(tally, count_at_end, ORR_U32),
         ORR_FIELD(tally, fuse, ORR_STRUCT, .type = &fuse_type));

static uint32_t *counts_at_end(const watched_event *event)
{
    return orr_column(event->tallies, offsetof(tally, count_at_end));
}

static tally_fuse *fuses(const watched_event *event)
{
    return orr_column(event->tallies, offsetof(tally, fuse));
}

orr_status tally_make_block(orr_context *orr, watched_event *event)
{
    const orr_block_info info = {.size = sizeof info,
                                 .name = event->name,
                                 .layout = ORR_LAYOUT_COLUMNS,
                                 .type = &tally_type,
                                 .state_class = ORR_CLASS_DERIVED,
                                 .scope = ORR_SCOPE_WORLD};
    return orr->make_block(orr, &info, &event->tallies);
}

uint32_t tally_count(const watched_event *event, orr_entity entity)
{
    const uint32_t index = orr_entity_index(entity);
    const bool is_own = entity_rows_has(event->tallies, entity) &&
                        fuses(event)[index].generation == (uint8_t)entity_rows_generation(entity);
    return is_own ? counts_at_end(event)[index] - fuses(event)[index].length : 0;
}

void tally_clear(const watched_event *event, orr_entity entity)
{
    if (entity_rows_has(event->tallies, entity)) {
        counts_at_end(event)[orr_entity_index(entity)] = 0;
        fuses(event)[orr_entity_index(entity)] = (tally_fuse){0};
    }
}

static orr_status unlock(orr_context *orr, orr_entity entity, orr_achievement_rule rule)
{
    const achievement_self *self = orr->self;
    const int64_t reward = self->rules[rule].reward;
    if (reward > 0) {
        const uint32_t row = self->owed->count;
        ORR_TRY(orr->resize(orr, self->owed, row + 1));
        ((owed_reward *)self->owed->rows)[row] = (owed_reward){entity, reward};
    }
    self->totals->unlocked++;
    return orr->emit(orr, self->unlocked, &(orr_unlock){entity, rule}, 1);
}

static orr_status count_slowly(orr_context *orr, const watched_event *event, orr_entity entity)
{
    const achievement_self *self = orr->self;
    if (self->world->check(self->world, entity) != ORR_OK)
        return ORR_OK;
    ORR_TRY(entity_rows_reach(orr, event->tallies, entity));

    /* Past every goal, a count has only to stay there, and must not wrap. */
    const uint32_t before = tally_count(event, entity);
    const uint32_t count = before < INT32_MAX ? before + 1 : INT32_MAX;

    /* A fuse must tell its entity from every earlier one, so a generation that it cannot hold gets
     * none, and takes this path each time. */
    uint32_t length = entity_rows_generation(entity) <= UINT8_MAX ? UINT8_MAX : 0;
    for (uint64_t rules = event->rules; rules; rules &= rules - 1) {
        const orr_achievement_rule rule = (orr_achievement_rule)__builtin_ctzll(rules);
        const uint32_t goal = self->rules[rule].goal;
        if (goal == count)
            ORR_TRY(unlock(orr, entity, rule));
        else if (goal > count && goal - count - 1 < length)
            length = goal - count - 1;
    }
    const uint32_t index = orr_entity_index(entity);
    counts_at_end(event)[index] = count + length;
    fuses(event)[index] = (tally_fuse){(uint8_t)length, (uint8_t)entity_rows_generation(entity)};
    return ORR_OK;
}

static orr_entity entity_in(orr_events events, size_t at)
{
    return *(const orr_entity *)(const void *)((const char *)events.rows + at * events.stride);
}

/* Burns fuses for the entities from row `at` on. Returns where the first is that has none. */
static size_t count_quickly(const watched_event *event, orr_events events, size_t at)
{
    tally_fuse *lit = fuses(event);
    const uint32_t lit_count = event->tallies->count;
    for (; at < events.count; at++) {
        const orr_entity entity = entity_in(events, at);
        const uint32_t index = orr_entity_index(entity);
        if (index >= lit_count || lit[index].length == 0 ||
            lit[index].generation != entity_rows_generation(entity))
            break;
        lit[index].length--;
    }
    return at;
}

orr_status tally_drain(orr_context *orr, const watched_event *event)
{
    orr_events waiting;
    ORR_TRY(orr->read(orr, event->reader, &waiting));
    for (size_t at = 0; (at = count_quickly(event, waiting, at)) < waiting.count; at++)
        ORR_TRY(count_slowly(orr, event, entity_in(waiting, at)));
    return ORR_OK;
}
