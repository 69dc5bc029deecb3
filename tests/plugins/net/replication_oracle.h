/* What a client may see, worked out through the interfaces that any game has. */
#ifndef TESTS_REPLICATION_ORACLE_H
#define TESTS_REPLICATION_ORACLE_H

#include "replication_rig.h"

static inline orr_client_value get_in(const player *p, orr_replica it, const char *table,
                                      const char *field)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%s", table, field);
    return get(p, it, path);
}

static inline void check_stats(const player *p, orr_replica it, const char *table, stats expected,
                               bool is_own)
{
    const orr_client_value gold = get_in(p, it, table, "gold");
    CHECK(get_in(p, it, table, "health").integer == expected.health);
    CHECK(is_own ? gold.integer == expected.gold : !gold.kind);
    CHECK(!get_in(p, it, table, "plan").kind);
}

static inline void check_entity(const player *p, orr_entity entity, orr_construct_info of)
{
    const orr_replica it = replica_of(p, entity);
    const orr_replica_info info = info_of(p, it);
    const bool is_own = of.soul == status_of(p).soul;
    CHECK(it && info.is_own == is_own && info.has_place == has(entity, ORR_POSITION));
    if (info.has_place) {
        const orr_point at = place_of(entity);
        const orr_fixed error = is_own ? 0 : ORR_FIXED_ONE / 128;
        CHECK(abs(info.at.x - at.x) <= error && abs(info.at.y - at.y) <= error);
    }
    CHECK(orr_client_has(p->client, it, "stats") == has(entity, "stats"));
    CHECK(orr_client_has(p->client, it, "badge") == has(entity, "badge"));
    if (has(entity, "stats"))
        check_stats(p, it, "stats",
                    (stats){HEALTH(entity), FIELD(entity, "stats.gold", ORR_U32, uint32_t), 0},
                    is_own);
    if (has(entity, "badge")) {
        const orr_list motto = FIELD(entity, "badge.motto", ORR_STRING, orr_list);
        const char *text = motto.bytes ? r->orr->list_items(r->orr, motto) : "";
        CHECK(strcmp(get(p, it, "badge.motto").text, text) == 0);
    }
    CHECK((uint64_t)get(p, it, "construct.soul").integer == of.soul);
}

static inline orr_construct_info construct_of(orr_construct construct)
{
    orr_construct_info info = {.size = sizeof info};
    constructs->get(constructs, construct, &info);
    return info;
}

static inline bool may_see(orr_entity entity, orr_point centre, bool is_own)
{
    if (has(entity, ORR_HIDDEN))
        return false;
    if (!has(entity, ORR_POSITION))
        return has(entity, "stats") || has(entity, "badge");
    const orr_point at = place_of(entity);
    const double dx = ((double)at.x - centre.x) / ORR_FIXED_ONE;
    const double dy = ((double)at.y - centre.y) / ORR_FIXED_ONE;
    return is_own || dx * dx + dy * dy <= RADIUS * RADIUS;
}

/* Gives how many it may see. */
static inline uint32_t check_entities(const player *p, orr_point centre)
{
    orr_query all = 0;
    orr_selection found;
    uint32_t count = 0;
    MUST(world->query(world, NULL, &all));
    MUST(world->select(world, all, &found));
    for (const orr_batch *b = found.batches; b < found.batches + found.count; b++) {
        for (const orr_entity *e = b->entities; e < b->entities + b->count; e++) {
            orr_construct of = 0;
            MUST(constructs->of(constructs, *e, &of));
            if (!may_see(*e, centre, of && of == soul_of(p).body))
                continue;
            check_entity(p, *e, construct_of(of));
            count++;
        }
    }
    return count;
}

/* Checks each row of `game.notes`, and gives how many replicas are of that kind. */
static inline uint32_t check_notes_and_count(const player *p, orr_replica_kind kind)
{
    static orr_replica all[MOST];
    const uint32_t count = orr_client_list(p->client, NULL, all, MOST);
    uint32_t of_kind = 0;
    CHECK(count <= MOST && count_of(p, "game.notes") == notes->count);
    for (uint32_t i = 0; i < count; i++) {
        const orr_replica_info info = info_of(p, all[i]);
        of_kind += info.kind == kind;
        if (!orr_client_has(p->client, all[i], "game.notes"))
            continue;
        CHECK(info.key < notes->count);
        const char *row = (const char *)notes->rows + info.key * stats_build->row_bytes;
        check_stats(p, all[i], "game.notes", *(const stats *)(const void *)row, false);
    }
    return of_kind;
}

static inline void check_terrain(const player *p)
{
    orr_grid grid = {.size = sizeof grid};
    orr_client_level copy = {.size = sizeof copy};
    MUST(level->grid(level, &grid));
    orr_client_get_level(p->client, &copy);
    CHECK(copy.width == grid.width && copy.height == grid.height);
    CHECK(memcmp(copy.terrain, grid.terrain, grid.width * grid.height) == 0);
}

static inline void check_copy_from(const player *p, orr_point centre)
{
    CHECK(check_notes_and_count(p, ORR_REPLICA_ENTITY) == check_entities(p, centre));
    check_terrain(p);
    CHECK(!statistics_of(p).mismatches);
}

/* From its Body, or else from the middle of the yard. */
static inline void check_copy(const player *p)
{
    const orr_entity view = construct_of(soul_of(p).body).view;
    check_copy_from(p, view ? place_of(view) : MIDDLE);
}

#endif
