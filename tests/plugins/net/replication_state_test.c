/* What a client is shown, and of what. */
#include "replication_oracle.h"

#include <orrery/snapshots.h>

TestSuite(replication_state, .fini = stop, .timeout = 120);

typedef struct sample {
    int64_t i64;
    uint64_t u64;
    uint64_t handle;
    double f64;
    orr_list string;
    orr_list list;
    orr_list secrets;
    int32_t i32;
    uint32_t u32;
    float f32;
    orr_fixed fixed[2];
    uint32_t unflagged;
    item slots[2];
    int16_t i16;
    uint16_t u16;
    int8_t i8;
    uint8_t u8;
    bool flag;
    char text[9];
} sample;

ORR_TYPE(sample_type, sample, FLAGGED(sample, i64, ORR_I64), FLAGGED(sample, u64, ORR_U64),
         FLAGGED(sample, handle, ORR_HANDLE), FLAGGED(sample, f64, ORR_F64),
         FLAGGED(sample, string, ORR_STRING), FLAGGED(sample, list, ORR_LIST, .type = &item_type),
         FLAGGED(sample, secrets, ORR_LIST, .type = &stats_type), FLAGGED(sample, i32, ORR_I32),
         FLAGGED(sample, u32, ORR_U32), FLAGGED(sample, f32, ORR_F32),
         FLAGGED(sample, fixed, ORR_FIXED), ORR_FIELD(sample, unflagged, ORR_U32),
         FLAGGED(sample, slots, ORR_STRUCT, .type = &item_type), FLAGGED(sample, i16, ORR_I16),
         FLAGGED(sample, u16, ORR_U16), FLAGGED(sample, i8, ORR_I8), FLAGGED(sample, u8, ORR_U8),
         FLAGGED(sample, flag, ORR_BOOL), FLAGGED(sample, text, ORR_CHAR));

/* By their layouts; and then the component's. */
static const char *const homes[] = {"game.rows", "game.columns", "game.single", "sample"};
static const orr_block *blocks[4];

static orr_status attach_samples(orr_context *orr)
{
    const game_self *self = orr->self;
    for (orr_layout i = 0; i <= ORR_LAYOUT_SINGLE; i++) {
        const orr_block_info info = {sizeof info, .name = homes[i] + strlen("game."), i,
                                     &sample_type, .rows = i == ORR_LAYOUT_SINGLE ? 0 : 3};
        ORR_TRY(orr->make_block(orr, &info, &blocks[i]));
    }
    return self->world->declare(self->world, "sample", &sample_type);
}

static void find_samples(void *user, const orr_entity_table *table)
{
    (void)user;
    ORR_EACH_ENTRY (orr_component, component, table->components)
        blocks[3] = strcmp(component->name, "sample") == 0 ? component->block : blocks[3];
}

/* Into the last row. */
static void write_sample(uint32_t home, sample value, const char *string, uint16_t items)
{
    const orr_block *b = blocks[home];
    const item list[] = {{1, -1}, {2, -2}, {3, -3}};
    MUST(game_context->store_list(game_context, string, strlen(string), &value.string));
    MUST(game_context->store_list(game_context, list, items * sizeof *list, &value.list));
    MUST(game_context->store_list(game_context, &(stats){1, 2, 3}, sizeof(stats), &value.secrets));
    ORR_EACH_ENTRY (orr_field, f, sample_type.fields)
        memcpy(home % 2 ? (char *)orr_column(b, f->offset) + (b->count - 1) * f->bytes
                        : (char *)b->rows + (b->count - 1) * sizeof value + f->offset,
               (const char *)&value + f->offset, f->bytes);
}

static void check_sample(const player *p, uint32_t home, sample s, const char *string,
                         uint16_t items)
{
    orr_replica all[3] = {0};
    const uint32_t count = orr_client_list(p->client, homes[home], all, 3);
    CHECK(count == blocks[home]->count);
#define AT(name, index)                                                                            \
    orr_client_get(p->client, all[count - 1], scratch_text("%s." name, homes[home]), index)
#define SAME(name) (AT(#name, 0).integer == (int64_t)s.name)
    CHECK(SAME(i8) && SAME(i16) && SAME(i32) && SAME(i64) && SAME(flag) && SAME(handle));
    CHECK(SAME(u8) && SAME(u16) && SAME(u32) && SAME(u64));
    CHECK(AT("f32", 0).number == (double)s.f32 && AT("f64", 0).number == s.f64);
    CHECK(AT("fixed", 0).integer == s.fixed[0] && AT("fixed", 1).integer == s.fixed[1]);
    CHECK(AT("slots.1.count", 0).integer == s.slots[1].count);
    CHECK(AT("text", 0).count == strnlen(s.text, sizeof s.text));
    CHECK(strncmp(AT("text", 0).text, s.text, sizeof s.text) == 0);
    CHECK(strcmp(AT("string", 0).text, string) == 0);
    CHECK(AT("list", 0).count == items && AT("list.2.count", 0).integer == (items == 3 ? -3 : 0));
    CHECK(!AT("unflagged", 0).kind && !AT("secrets", 0).kind);
}

Test(replication_state, a_flagged_field_of_each_kind_is_shown_from_a_component_and_each_layout)
{
    const sample samples[] = {{INT64_MIN,
                               UINT64_MAX,
                               UINT64_C(1) << 63,
                               -1e300,
                               .i32 = INT32_MIN,
                               UINT32_MAX,
                               -0.1F,
                               {INT32_MIN, INT32_MAX},
                               7,
                               {{1, 2}, {3, -4}},
                               INT16_MIN,
                               UINT16_MAX,
                               INT8_MIN,
                               UINT8_MAX,
                               true,
                               "nine long"},
                              {INT64_MAX,
                               1,
                               2,
                               1e-300,
                               .i32 = INT32_MAX,
                               3,
                               1e30F,
                               {-1, 1},
                               8,
                               {{0, 0}, {0, 9}},
                               INT16_MAX,
                               4,
                               INT8_MAX,
                               5,
                               false,
                               "a\0hidden"},
                              {0}};
    const char *const strings[] = {"héllo", "hello, again", ""};
    attach_more = attach_samples;
    start("");
    give(spawn(MIDDLE), "sample");
    MUST(world->tables(world, find_samples, NULL));
    for (uint16_t i = 0; i < 3; i++) {
        for (uint32_t home = 0; home < 4; home++)
            write_sample(home, samples[i], strings[i], 3 - i);
        join(CLEAR);
        tick(25);
        EACH_PLAYER (p)
            for (uint32_t home = 0; home < 4; home++)
                check_sample(p, home, samples[i], strings[i], 3 - i);
    }
    cr_assert(statistics_of(players).digests >= 4 && !statistics_of(players).mismatches);
}

Test(replication_state, input_and_loadouts_are_not_shown_though_their_type_has_a_flag)
{
    start("");
    const player *p = join(CLEAR);
    orr_client_layout layout = {.size = sizeof layout};
    uint32_t tables = 0;
    for (uint32_t i = 0; orr_client_get_layout(p->client, i, &layout);
         i++, tables += layout.is_table)
        cr_assert(!strstr(layout.name, "joust"), "%s is shown", layout.name);
    cr_assert_gt(tables, 5);
}

static stats *record_of(const player *p)
{
    const game_self *self = game_context->self;
    stats *record = NULL;
    MUST(self->souls->record(self->souls, status_of(p).soul, &record));
    return record;
}

static uint32_t *gold_of(orr_construct construct)
{
    uint32_t *gold = NULL;
    MUST(constructs->field(constructs, construct, "gold", ORR_U32, &gold));
    return gold;
}

Test(replication_state, what_is_owner_only_or_unflagged_costs_others_not_a_bit)
{
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR);
    const orr_entity view = embody(ada, MIDDLE);
    const orr_construct body = soul_of(ada).body;
    resize_notes(1);
    tick(10);
    const double records = rig_metric(r, "replication", "records");
    FIELD(view, "stats.plan", ORR_U32, uint32_t) = record_of(ada)->plan = 5;
    *resize_notes(1) = (stats){100, 6, 7};
    tick(10);
    cr_assert_eq(rig_metric(r, "replication", "records"), records);

    FIELD(view, "stats.gold", ORR_U32, uint32_t) = 11;
    *gold_of(body) = 12;
    record_of(ada)->gold = 13;
    tick(10);
    cr_assert_eq(rig_metric(r, "replication", "records"), records + 2, "both are Ada's");
    EACH_PLAYER (p) {
        const orr_replica soul = orr_client_find(p->client, ORR_REPLICA_SOUL, status_of(ada).soul);
        check_copy(p);
        check_stats(p, replica_of(p, view), "game.knight", (stats){100, 12, 0}, p == ada);
        check_stats(p, soul, "game.souls", (stats){100, 13, 0}, p == ada);
        cr_assert_str_eq(get(p, soul, "flow.roster.name").text, "Ada");
    }

    MUST(souls->release_body(souls, status_of(ada).soul));
    MUST(souls->claim_body(souls, status_of(bob).soul, body));
    tick(5);
    EACH_PLAYER (p) {
        check_copy(p);
        check_stats(p, replica_of(p, view), "game.knight", (stats){100, 12, 0}, p == bob);
        ASSERT_STORY(p, "+%u ", orr_entity_index(view));
    }
}

Test(replication_state, a_construct_with_no_view_and_a_soul_are_shown_until_they_go)
{
    orr_construct knights[2];
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR);
    MUST(constructs->create(constructs, "knight", CELLS(1, 1), &knights[0]));
    MUST(constructs->create(constructs, "knight", CELLS(1, 1), &knights[1]));
    tick(2);
    cr_assert(count_of(ada, "game.knight") == 2 && count_of(ada, "game.souls") == 2);
    bob->may_close = true;
    orr_client_quit(bob->client);
    for (uint32_t i = 0; i < 2; i++) {
        cr_assert(orr_client_find(ada->client, ORR_REPLICA_CONSTRUCT, knights[i]));
        MUST(constructs->destroy(constructs, knights[i]));
        tick(4);
        cr_assert(count_of(ada, "game.knight") == 1 - i && count_of(ada, "game.souls") == 1);
    }
}

static void paint(uint16_t x, uint16_t y, orr_terrain terrain)
{
    MUST(level->change(level, &(orr_cell_change){{x, y}, terrain}, 1));
    tick(2);
}

Test(replication_state, changed_cells_are_shown_also_those_from_while_the_room_was_empty)
{
    start("");
    tick(1);
    paint(0, 0, ORR_TERRAIN_WATER);
    player *ada = join(CLEAR);
    check_copy(ada);
    paint(SIDE - 1, SIDE - 1, ORR_TERRAIN_BLOCKED);
    check_copy(ada);
    paint(0, 0, ORR_TERRAIN_GROUND);
    check_copy(ada);
    cr_assert_eq(ada->events[ORR_CLIENT_CELLS], 3);

    const orr_entity stays = spawn(MIDDLE), goes = spawn(MIDDLE);
    resize_notes(3);
    tick(2);
    ada->may_close = true;
    orr_client_quit(ada->client);
    TICK_UNTIL(rig_metric(r, "net", "connections") == 0);
    paint(7, 7, ORR_TERRAIN_SWAMP);
    HEALTH(stays) = resize_notes(2)[1].health = 3;
    destroy(goes);
    tick(2);
    check_copy(join(CLEAR));
}

Test(replication_state, a_slot_that_is_reused_within_a_frame_is_a_despawn_and_then_a_spawn)
{
    start("");
    player *p = join(CLEAR);
    const orr_entity old = spawn(MIDDLE);
    const uint32_t slot = orr_entity_index(old);
    tick(3);
    const orr_replica replica = replica_of(p, old);
    destroy(old);
    cr_assert_eq(orr_entity_index(spawn(MIDDLE)), slot);
    tick(3);
    ASSERT_STORY(p, "+%u -%u +%u ", slot, slot, slot);
    cr_assert(replica && !info_of(p, replica).key && !replica_of(p, old));
    check_copy(p);
}

Test(replication_state, one_that_leaves_the_view_and_returns_is_there_once_whatever_is_lost)
{
    start("");
    player *p = join((weather){.delay = 2});
    const orr_entity e = spawn(MIDDLE);
    for (int losses = 0; losses < 64; losses++) {
        for (int step = 0; step < 6; step++) {
            p->weather.loss = losses >> step & 1 ? 100 : 0;
            move(e, step % 3 == 1 ? CELLS(0, 0) : CELLS(50, 45 + step));
            HEALTH(e)++;
            tick(1);
            CHECK(count_of(p, "stats") <= 1);
        }
        p->weather.loss = 0;
        tick(3);
        check_copy(p);
    }
    cr_assert_gt(p->events[ORR_CLIENT_DESPAWN], 32);
}

Test(replication_state, an_entity_that_gains_or_loses_its_place_is_never_doubled)
{
    start("");
    player *p = join((weather){2, 3, 20, 0});
    const orr_entity e = spawn(MIDDLE);
    for (int round = 0; round < 40; round++) {
        MUST((round % 2 ? world->add : world->remove)(world, e, with(ORR_POSITION)));
        if (round % 2)
            move(e, MIDDLE);
        for (int left = round % 5 ? 1 + roll(3) : 20; left--; tick(1))
            CHECK(count_of(p, "stats") <= 1 && !replica_of(p, e) == !count_of(p, "stats"));
        if (round % 5 == 0)
            check_copy(p);
    }
    cr_assert(!strstr(p->story, scratch_text("+%u +", orr_entity_index(e))), "%s", p->story);
}

Test(replication_state, entities_are_alive_until_all_have_come_and_then_active)
{
    start("max_bytes = 200");
    const orr_entity first = spawn(MIDDLE);
    for (int i = 0; i < 99; i++)
        spawn(CELLS(45 + i % 10, 45 + i / 10));
    resize_notes(500);
    const player *p = dial((weather){.delay = 1}, false);
    TICK_UNTIL(replica_of(p, first));
    cr_assert(status_of(p).state == ORR_CLIENT_LOADED && count_of(p, "stats") < 100);
    cr_assert(!info_of(p, replica_of(p, first)).is_active && !soul_of(p).has_joined);
    TICK_UNTIL(status_of(p).state == ORR_CLIENT_PLAYING);
    cr_assert(info_of(p, replica_of(p, first)).is_active);
    check_copy(p);
}

static void travel(const char *to)
{
    const orr_flow *flow = RIG_LOOKUP(r, orr_flow, ORR_FLOW_ID);
    MUST(flow->travel(flow, ORR_TRAVEL(to, .kind = ORR_RESET_WORLD)));
    tick(20);
}

static void load(const player *p)
{
    MUST(orr_client_provide_level(p->client, NULL, 0));
    TICK_UNTIL(orr_client_level_ready(p->client, NULL, 0) == ORR_OK);
}

Test(replication_state, a_client_gets_entities_only_for_the_level_that_it_has_acknowledged)
{
    start("");
    spawn(MIDDLE);
    player *p = dial((weather){3, 3, 0, 50}, true);
    TICK_UNTIL(p->events[ORR_CLIENT_TRAVEL]);
    load(p);
    travel("cave"); /* which crosses its level-ready */
    spawn(CELLS(1, 1));
    tick(20);
    cr_assert(!p->bytes[WIRE_SCHEMA] && !p->bytes[WIRE_SNAPSHOT] && !p->bytes[WIRE_UPDATE]);
    load(p);
    await_play(p);
    paint(3, 1, ORR_TERRAIN_WATER);
    tick(8);
    cr_assert_eq(count_of(p, "stats"), 1);
    check_copy_from(p, CELLS(2, 1));

    travel("yard");
    spawn(MIDDLE);
    spawn(MIDDLE);
    tick(20);
    cr_assert_eq(count_of(p, NULL), 0);
    load(p);
    await_play(p);
    check_copy(p);
}

Test(replication_state, a_copy_follows_a_state_that_is_put_back_and_then_goes_another_way)
{
    orr_snapshot *saved = NULL;
    start("");
    const orr_snapshots *snapshots = RIG_LOOKUP(r, orr_snapshots, ORR_SNAPSHOTS_ID);
    const player *p = join(CLEAR);
    const orr_entity e = spawn(MIDDLE);
    MUST(snapshots->take(snapshots, &saved));
    for (uint16_t way = 0; way < 2; way++) {
        MUST(snapshots->restore(snapshots, saved));
        HEALTH(spawn(CELLS(50, 40 + way))) = way;
        if (!way)
            destroy(e);
        paint(0, 50 * way, ORR_TERRAIN_WATER);
        TICK_UNTIL(statistics_of(p).resumes == way); /* only the second goes back in time */
        await_play(p);
        check_copy(p);
    }
    MUST(snapshots->release(snapshots, saved));
}

/* Swaps. */

typedef struct grown {
    int32_t health;
    int32_t mana;
    uint32_t gold;
    uint32_t plan;
} grown;

ORR_TYPE(grown_type, grown, FLAGGED(grown, health, ORR_I32, .initial = 100),
         FLAGGED(grown, mana, ORR_I32, .initial = 7), SECRET(grown, gold, ORR_U32),
         ORR_FIELD(grown, plan, ORR_U32));
ORR_TYPE(padded_type, grown, FLAGGED(grown, health, ORR_I32, .initial = 100),
         ORR_FIELD(grown, mana, ORR_I32, .initial = 7), SECRET(grown, gold, ORR_U32),
         ORR_FIELD(grown, plan, ORR_U32));

/* The client gets that many schemas, and nothing spawns or despawns. */
static void swap(player *p, const char *name, const orr_type *type, uint32_t schemas)
{
    const orr_entity view = status_of(p).body_entity;
    const orr_replica replica = replica_of(p, view);
    memset(p->events, 0, sizeof p->events);
    stats_build = type ? type : stats_build;
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = name, .plugin = type ? &game : NULL)));
    FIELD(view, "stats.gold", ORR_U32, uint32_t)++;
    tick(80);
    check_copy(p);
    cr_assert(p->events[ORR_CLIENT_SCHEMA] == schemas && replica_of(p, view) == replica);
    cr_assert(!p->events[ORR_CLIENT_SPAWN] && !p->events[ORR_CLIENT_DESPAWN]);
    cr_assert(!p->events[ORR_CLIENT_STATE] && !p->events[ORR_CLIENT_CELLS]);
}

static player *fill_the_yard(void)
{
    start("max_bytes = 300");
    player *p = join((weather){2, 2, 10, 10});
    embody(p, CELLS(20, 20));
    for (int i = 0; i < 40; i++)
        set_motto(i % 4 ? spawn(CELLS(i, 20)) : create("stats"), 'm', (size_t)i);
    resize_notes(5)[4].health = 4;
    paint(3, 3, ORR_TERRAIN_WATER);
    tick(80);
    return p;
}

Test(replication_state, a_swap_brings_a_schema_only_if_it_changes_the_flagged_fields)
{
    player *p = fill_the_yard();
    const orr_replica body = replica_of(p, status_of(p).body_entity);
    swap(p, "game", &stats_type, 0);
    swap(p, "game", &padded_type, 0);
    cr_assert(!get(p, body, "stats.mana").kind);
    swap(p, "game", &grown_type, 1);
    cr_assert(get(p, body, "stats.mana").integer == 7 && get(p, body, "game.knight.mana").integer);
    swap(p, "game", &stats_type, 1);
    cr_assert(!get(p, body, "stats.mana").kind);
}

Test(replication_state, a_swap_of_replication_itself_goes_unseen)
{
    player *p = fill_the_yard();
    swap(p, "replication", NULL, 1);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "replication")));
    tick(3); /* so that the next comes before this session is whole */
    swap(p, "replication", NULL, 1);
}
