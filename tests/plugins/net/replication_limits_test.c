/* What happens at each limit of replication. */
#include "replication_oracle.h"

TestSuite(replication_limits, .fini = stop, .timeout = 120);

static const orr_block *blocks[4];

typedef struct bulk {
    uint8_t most[4096];
    uint8_t more;
} bulk;

typedef struct crowd {
    item most[128];
    item more;
} crowd;

ORR_TYPE(full_type, bulk, FLAGGED(bulk, most, ORR_U8), ORR_FIELD(bulk, more, ORR_U8));
ORR_TYPE(heavy_type, bulk, FLAGGED(bulk, most, ORR_U8), FLAGGED(bulk, more, ORR_U8));
ORR_TYPE(many_type, crowd, FLAGGED(crowd, most, ORR_STRUCT, .type = &item_type),
         ORR_FIELD(crowd, more, ORR_STRUCT, .type = &item_type));
ORR_TYPE(excess_type, crowd, FLAGGED(crowd, most, ORR_STRUCT, .type = &item_type),
         FLAGGED(crowd, more, ORR_STRUCT, .type = &item_type));

static orr_status attach_bulk(orr_context *orr)
{
    const char *const names[] = {"full", "heavy", "many", "excess"};
    const orr_type *const types[] = {&full_type, &heavy_type, &many_type, &excess_type};
    for (int i = 0; i < 4; i++) {
        const orr_block_info info = {sizeof info, .name = names[i], .type = types[i], .rows = 1};
        ORR_TRY(orr->make_block(orr, &info, &blocks[i]));
    }
    return ORR_OK;
}

Test(replication_limits, a_table_past_a_limit_is_left_out_and_a_long_string_is_cut_with_a_warning)
{
    attach_more = attach_bulk;
    start("");
    const orr_entity e = spawn(MIDDLE);
    set_motto(e, 'x', 4097);
    const player *p = join(CLEAR);
    cr_assert(count_of(p, "game.full") && count_of(p, "game.many"));
    cr_assert(!count_of(p, "game.heavy") && !count_of(p, "game.excess"));
    cr_assert_eq(get(p, replica_of(p, e), "badge.motto").count, 4096);
    ASSERT_CONTAINS(r->log, "\"game.heavy\" is not replicated");
    ASSERT_CONTAINS(r->log, "\"game.excess\" is not replicated");
    ASSERT_CONTAINS(r->log, "has more than 4096 bytes");
}

static orr_status attach_tables(orr_context *orr)
{
    for (int i = 0; i < 1024; i++) {
        const orr_block_info info = {sizeof info, .name = scratch_text("t%04d", i),
                                     .type = &stats_type, .rows = 1};
        ORR_TRY(orr->make_block(orr, &info, &blocks[0]));
    }
    return ORR_OK;
}

Test(replication_limits, tables_after_the_1024th_are_left_out_with_a_warning)
{
    uint32_t shown = 0;
    attach_more = attach_tables;
    start("");
    const player *p = join(CLEAR);
    while (count_of(p, scratch_text("game.t%04u", shown)))
        shown++;
    cr_assert(shown > 1000 && shown < 1024, "%u are shown", shown);
    ASSERT_CONTAINS(r->log, scratch_text("\"game.t%04u\" is not replicated", shown));
}

typedef struct shelf {
    badge books[256];
} shelf;

ORR_TYPE(shelf_type, shelf, FLAGGED(shelf, books, ORR_STRUCT, .type = &badge_type));

static orr_status attach_shelf(orr_context *orr)
{
    const orr_block_info info = {sizeof info, .name = "shelf", .type = &shelf_type, .rows = 1};
    return orr->make_block(orr, &info, &blocks[0]);
}

Test(replication_limits, an_object_of_over_1_mib_has_sessions_begin_again_until_it_is_smaller)
{
    static char text[4096];
    attach_more = attach_shelf;
    start("");
    const player *p = join(CLEAR);
    badge *books = blocks[0]->rows;
    for (int i = 0; i < 256; i++)
        MUST(game_context->store_list(game_context, memset(text, 'x', sizeof text), sizeof text,
                                      &books[i].motto));
    TICK_UNTIL(strstr(r->log, "all sessions begin again"));
    memset(books + 1, 0, 255 * sizeof *books);
    spawn(MIDDLE);
    TICK_UNTIL(count_of(p, "game.shelf") == 1 && count_of(p, "stats") == 1);
    check_copy(p);
}

Test(replication_limits, objects_with_no_place_stop_at_their_limit_with_a_warning)
{
    start("");
    join(CLEAR);
    resize_notes((1 << 18) + 1);
    tick(1);
    cr_assert_eq(rig_metric(r, "replication", "unplaced"), 1 << 18);
    ASSERT_CONTAINS(r->log, "more than 262144 rows");
    resize_notes(2);
    tick(2);
    cr_assert_lt(rig_metric(r, "replication", "unplaced"), 10);
    TICK_UNTIL(count_of(players, "game.notes") == 2);
    check_copy(players);
}

Test(replication_limits, among_more_than_max_visible_the_nearest_are_seen)
{
    orr_entity row[RADIUS];
    start("max_visible = 8");
    const player *p = join(CLEAR);
    for (int i = RADIUS; i--;)
        row[i] = spawn(CELLS(50 + i, 50));
    tick(2);
    const uint32_t count = count_of(p, "stats");
    cr_assert(count >= 4 && count <= 8, "it sees %u", count);
    for (uint32_t i = 0; i < count; i++)
        CHECK(replica_of(p, row[i]));
}
