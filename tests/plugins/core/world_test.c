/* Entities and their components, from the host. */
#include "world_rig.h"

#include <stdio.h>

static world_rig w;
static const orr_world *world;
static orr_query placed;  /* position.x */
static orr_query healthy; /* health.points */
static orr_query both;

static void start(void)
{
    w = world_start(NULL);
    world = w.world;
    ASSERT_OK(world->declare(world, "health", &health_type));
    ASSERT_OK(world->declare(world, "asleep", NULL));
    placed = query_of(world, TERMS(POSITION_X(ORR_WRITE)));
    healthy = query_of(world, TERMS(HEALTH_POINTS(ORR_WRITE)));
    both = query_of(world, TERMS(POSITION_X(ORR_WRITE), HEALTH_POINTS(ORR_WRITE)));
}

static void stop(void)
{
    rig_stop(w.r);
}

TestSuite(world, .init = start, .fini = stop);

/* Entities whose position.x is their place in `entities`. */
static orr_batch create_numbered(uint32_t count, orr_entity *entities)
{
    orr_batch made = {0};
    ASSERT_OK(world->create(world, placed, count, &made));
    for (uint32_t i = 0; i < count; i++) {
        ((orr_fixed *)made.columns[0])[i] = (orr_fixed)i;
        entities[i] = made.entities[i];
    }
    return made;
}

static orr_fixed x_of(orr_entity entity)
{
    return *(orr_fixed *)field_of(world, entity, placed);
}

Test(world, create_gives_just_the_new_entities_zeroed_even_in_used_rows)
{
    orr_entity old[5];
    create_numbered(5, old);
    ASSERT_OK(world->destroy(world, old + 2, 3));
    orr_batch made = {0};
    ASSERT_OK(world->create(world, placed, 3, &made));
    cr_assert_eq(made.count, 3);
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(((orr_fixed *)made.columns[0])[i], 0);
        cr_assert_eq(field_of(world, made.entities[i], placed), (orr_fixed *)made.columns[0] + i);
    }
    cr_assert_eq(x_of(old[1]), 1);
    cr_assert_eq(rig_metric(w.r, "world", "entities"), 5);
    cr_assert_eq(rig_metric(w.r, "world", "tables"), 1);
}

Test(world, select_gives_aligned_columns_for_each_matching_table_that_is_not_empty)
{
    const orr_query sleeper =
        query_of(world, TERMS(POSITION_X(ORR_READ), ORR_TERM("asleep", ORR_WITH)));
    const orr_query awake =
        query_of(world, TERMS(POSITION_X(ORR_READ), ORR_TERM("asleep", ORR_WITHOUT)));
    ASSERT_OK(world->create(world, placed, 3, NULL));
    ASSERT_OK(world->create(world, healthy, 4, NULL));
    ASSERT_OK(world->create(world, both, 5, NULL));
    const orr_entity last = create_one(world, sleeper);

    orr_selection selection = {0};
    ASSERT_OK(world->select(world, awake, &selection));
    cr_assert_eq(selection.count, 2);
    cr_assert_eq(selection.batches[0].count, 3);
    cr_assert_eq(selection.batches[1].count, 5);
    cr_assert_eq((uintptr_t)selection.batches[1].columns[0] % 64, 0);
    cr_assert_null(selection.batches[1].columns[1]);

    cr_assert_eq(count_matching(world, sleeper), 1);
    ASSERT_OK(world->destroy(world, &last, 1));
    ASSERT_OK(world->select(world, sleeper, &selection));
    cr_assert_eq(selection.count, 0);
}

Test(world, a_query_without_terms_makes_bare_entities_and_matches_all)
{
    const orr_query anything = query_of(world, NULL);
    const orr_entity bare = create_one(world, anything);
    create_one(world, both);
    cr_assert_eq(count_matching(world, anything), 2);
    ASSERT_OK(world->get(world, bare, anything, NULL));
    void *field = &field;
    ASSERT_FAILS(world->get(world, bare, placed, &field), ORR_NOT_FOUND, "does not match");
    cr_assert_eq(field, &field);
}

Test(world, creating_and_destroying_nothing_changes_nothing)
{
    const uint64_t hash = rig_hash(w.r);
    orr_batch made = {.count = 9};
    ASSERT_OK(world->create(world, both, 0, &made));
    ASSERT_OK(world->destroy(world, NULL, 0));
    cr_assert_eq(made.count, 0);
    cr_assert_eq(rig_hash(w.r), hash);
}

Test(world, a_reused_index_has_a_new_handle_and_the_old_one_is_refused)
{
    const orr_entity old = create_one(world, placed);
    ASSERT_OK(world->destroy(world, &old, 1));
    const orr_entity next_generation = old + (UINT64_C(1) << 32);
    ASSERT_FAILS(world->check(world, next_generation), ORR_GONE, "destroyed");
    const orr_entity fresh = create_one(world, placed);
    cr_assert_eq(orr_entity_index(fresh), orr_entity_index(old));

    const orr_entity refused[] = {0, old, fresh + 1, UINT64_MAX};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        void *field = NULL;
        ASSERT_FAILS(world->destroy(world, &refused[i], 1), ORR_GONE, "stale");
        ASSERT_FAILS(world->check(world, refused[i]), ORR_GONE, "destroyed");
        ASSERT_FAILS(world->get(world, refused[i], placed, &field), ORR_GONE, "destroyed");
        ASSERT_FAILS(world->add(world, refused[i], healthy), ORR_GONE, "destroyed");
        ASSERT_FAILS(world->remove(world, refused[i], placed), ORR_GONE, "destroyed");
    }
    ASSERT_OK(world->check(world, fresh));
}

Test(world, an_index_that_has_used_its_last_generation_is_retired)
{
    const orr_entity first = create_one(world, placed);
    ASSERT_OK(world->destroy(world, &first, 1));
    const orr_block *slots = world_blocks(&w, "slots").found;
    *(uint32_t *)slots->rows = UINT32_MAX - 1; /* as if after four billion more */

    const orr_entity last = create_one(world, placed);
    cr_assert_eq(last, (uint64_t)UINT32_MAX << 32);
    ASSERT_OK(world->destroy(world, &last, 1));
    cr_assert_eq(orr_entity_index(create_one(world, placed)), 1);
    rig_reopen(w.r, ORR_SCOPE_WORLD);
    cr_assert_eq(orr_entity_index(create_one(world, placed)), 1);
}

Test(world, destroy_takes_all_or_none)
{
    orr_entity entities[4];
    create_numbered(4, entities);
    ASSERT_OK(world->destroy(world, &entities[3], 1));
    const uint64_t hash = rig_hash(w.r);
    const orr_entity twice[] = {entities[0], entities[1], entities[0]};
    ASSERT_FAILS(world->destroy(world, entities, 4), ORR_GONE, "entities[3]");
    ASSERT_FAILS(world->destroy(world, twice, 3), ORR_INVALID, "named twice");
    ASSERT_FAILS(world->destroy(world, NULL, 1), ORR_INVALID, "null");
    cr_assert_eq(rig_hash(w.r), hash);
    ASSERT_OK(world->destroy(world, entities, 3));
}

Test(world, destroy_takes_any_stretch_of_a_tables_own_column)
{
    for (uint32_t first = 0; first < 8; first++) {
        for (uint32_t end = first + 1; end <= 8; end++) {
            orr_entity entities[8];
            const orr_batch made = create_numbered(8, entities);
            ASSERT_OK(world->destroy(world, made.entities + first, end - first));
            for (uint32_t i = 0; i < 8; i++)
                if (i >= first && i < end)
                    cr_assert_eq(world->check(world, entities[i]), ORR_GONE);
                else
                    cr_assert_eq(x_of(entities[i]), (orr_fixed)i);
            rig_reopen(w.r, ORR_SCOPE_WORLD);
        }
    }
}

Test(world, add_and_remove_keep_the_other_components_and_the_neighbours)
{
    orr_entity entities[3];
    create_numbered(3, entities);
    ASSERT_OK(world->add(world, entities[1], both));
    *(int64_t *)field_of(world, entities[1], healthy) = 70;
    ASSERT_OK(world->add(world, entities[1], healthy));
    cr_assert_eq(*(int64_t *)field_of(world, entities[1], healthy), 70);

    ASSERT_OK(world->remove(world, entities[0], healthy));
    ASSERT_OK(world->remove(world, entities[1], healthy));
    cr_assert_eq(count_matching(world, healthy), 0);
    ASSERT_OK(world->add(world, entities[1], healthy));
    cr_assert_eq(*(int64_t *)field_of(world, entities[1], healthy), 0);
    for (orr_fixed i = 0; i < 3; i++)
        cr_assert_eq(x_of(entities[i]), i);
}

Test(world, strings_follow_their_entity_through_moves_and_collections)
{
    typedef struct label {
        orr_list text;
    } label;
    ORR_TYPE(label_type, label, ORR_FIELD(label, text, ORR_STRING));
    ASSERT_OK(world->declare(world, "label", &label_type));
    const orr_query text =
        query_of(world, TERMS(ORR_TERM("label.text", ORR_WRITE, .kind = ORR_STRING)));
    const orr_entity entity = create_one(world, text);
    orr_context *orr = w.r->orr;
    static const char garbage[2 << 20];
    ASSERT_OK(orr->store_list(orr, garbage, sizeof garbage, field_of(world, entity, text)));
    ASSERT_OK(orr->store_list(orr, "Bramble", 7, field_of(world, entity, text)));
    ASSERT_OK(world->add(world, entity, both));
    rig_frames(w.r, 1);
    cr_assert_str_eq(orr->list_items(orr, *(orr_list *)field_of(world, entity, text)), "Bramble");
}

Test(world, every_field_is_in_the_hash)
{
    const orr_entity entity = create_one(world, both);
    const orr_query wounds =
        query_of(world, TERMS(ORR_TERM("health.wounds", ORR_WRITE, .kind = ORR_U8, .count = 3)));
    const uint64_t hash = rig_hash(w.r);
    ((uint8_t *)field_of(world, entity, wounds))[2] = 1;
    cr_assert_neq(rig_hash(w.r), hash);
}

Test(world, a_closed_world_takes_only_declarations_and_queries)
{
    const orr_entity entity = create_one(world, placed);
    ASSERT_OK(w.scopes->close(w.scopes, ORR_SCOPE_WORLD));
    orr_selection selection = {0};
    void *field = NULL;
    ASSERT_FAILS(world->create(world, placed, 1, NULL), ORR_CLOSED, "World scope is closed");
    ASSERT_FAILS(world->destroy(world, &entity, 1), ORR_CLOSED, "World");
    ASSERT_FAILS(world->add(world, entity, healthy), ORR_CLOSED, "World");
    ASSERT_FAILS(world->remove(world, entity, placed), ORR_CLOSED, "World");
    ASSERT_FAILS(world->check(world, entity), ORR_CLOSED, "World");
    ASSERT_FAILS(world->select(world, placed, &selection), ORR_CLOSED, "World");
    ASSERT_FAILS(world->get(world, entity, placed, &field), ORR_CLOSED, "World");
    ASSERT_OK(world->declare(world, "late", NULL));
    cr_assert_neq(query_of(world, TERMS(ORR_TERM("late", ORR_WITH))), 0);
}

Test(world, a_new_world_is_empty_counts_from_index_0_and_refuses_old_handles)
{
    orr_entity old[3];
    create_numbered(3, old);
    ASSERT_OK(world->destroy(world, &old[1], 1));
    const uint32_t block_count = world_blocks(&w, "").count;
    rig_reopen(w.r, ORR_SCOPE_WORLD);
    cr_assert_eq(rig_metric(w.r, "world", "entities"), 0);
    for (uint32_t i = 0; i < 3; i++) {
        cr_assert_eq(orr_entity_index(create_one(world, placed)), i);
        cr_assert_eq(world->check(world, old[i]), ORR_GONE);
    }
    cr_assert_eq(world_blocks(&w, "").count, block_count);
}

Test(world, entities_outlive_the_level)
{
    const orr_entity entity = create_one(world, placed);
    rig_reopen(w.r, ORR_SCOPE_LEVEL);
    ASSERT_OK(world->check(world, entity));
}

Test(world, the_cache_of_tables_is_rebuilt_from_hashed_state)
{
    orr_entity entities[3];
    create_numbered(3, entities);
    ASSERT_OK(world->add(world, entities[0], healthy));
    const uint64_t hash = rig_hash(w.r);
    orr_context *provider = world->slot.provider;
    ASSERT_OK(provider->resize(provider, world_blocks(&w, "tables").found, 0));
    cr_assert_eq(x_of(entities[2]), 2);
    cr_assert_eq(count_matching(world, both), 1);
    cr_assert_eq(rig_hash(w.r), hash);
}

Test(world, a_million_entities_fit_and_a_create_past_a_limit_changes_nothing)
{
    ASSERT_OK(world->create(world, placed, 1000000, NULL));
    cr_assert_eq(count_matching(world, placed), 1000000);
    typedef struct huge {
        uint64_t words[1 << 20];
    } huge;
    ORR_TYPE(huge_type, huge, ORR_FIELD(huge, words, ORR_U64));
    ASSERT_OK(world->declare(world, "huge", &huge_type));
    const orr_query too_big =
        query_of(world, TERMS(POSITION_X(ORR_READ), ORR_TERM("huge", ORR_WITH)));

    const uint64_t hash = rig_hash(w.r);
    ASSERT_FAILS(world->create(world, both, UINT32_MAX, NULL), ORR_LIMIT, "limit of 67108864");
    ASSERT_FAILS(world->create(world, too_big, 5000, NULL), ORR_LIMIT, "world.huge");
    cr_assert_eq(rig_hash(w.r), hash);
    cr_assert_eq(rig_metric(w.r, "world", "tables"), 1);
}

static orr_query declare_tag(uint32_t number)
{
    const char *name = scratch_text("tag%u", number);
    ASSERT_OK(world->declare(world, name, NULL));
    return query_of(world, TERMS(ORR_TERM(name, ORR_WITH)));
}

Test(world, an_entity_has_at_most_64_components)
{
    const orr_entity entity = create_one(world, placed);
    for (uint32_t i = 1; i < 64; i++)
        ASSERT_OK(world->add(world, entity, declare_tag(i)));
    ASSERT_FAILS(world->add(world, entity, healthy), ORR_LIMIT, "at most 64 components");
    ASSERT_OK(world->add(world, entity, placed));
}

Test(world, a_world_has_at_most_4096_tables)
{
    orr_query tags[12];
    for (uint32_t i = 0; i < 12; i++)
        tags[i] = declare_tag(i);
    const orr_entity entity = create_one(world, query_of(world, NULL));
    for (uint32_t step = 1; step < 4096; step++) { /* a Gray code visits every set */
        const int bit = __builtin_ctz(step);
        const bool is_set = (step ^ step >> 1) >> bit & 1;
        ASSERT_OK((is_set ? world->add : world->remove)(world, entity, tags[bit]));
    }
    ASSERT_FAILS(world->add(world, entity, placed), ORR_LIMIT, "at most 4096");
    cr_assert_eq(count_matching(world, tags[11]), 1);
}

Test(world, declaring_again_is_fine_only_with_the_same_layout)
{
    ORR_TYPE(other_type, health, ORR_FIELD(health, wounds, ORR_I8),
             ORR_FIELD(health, points, ORR_I64));
    ASSERT_OK(world->declare(world, "health", &health_type));
    ASSERT_OK(world->declare(world, "asleep", NULL));
    ASSERT_FAILS(world->declare(world, "health", &other_type), ORR_INVALID, "another layout");
    ASSERT_FAILS(world->declare(world, "health", NULL), ORR_INVALID, "with fields");
    ASSERT_FAILS(world->declare(world, "asleep", &health_type), ORR_INVALID, "without fields");
}

Test(world, a_bad_declaration_says_what_is_wrong)
{
    ORR_TYPE(partial_type, health, ORR_FIELD(health, points, ORR_I64));
    ASSERT_FAILS(world->declare(world, ORR_POSITION, NULL), ORR_INVALID, "plugin \"world\"");
    ASSERT_FAILS(world->declare(world, "part", &partial_type), ORR_INVALID, "component \"part\"");
    const char *const names[] = {NULL, "", "a.b", "Door", scratch_text("%064d", 0)};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        ASSERT_FAILS(world->declare(world, names[i], NULL), ORR_INVALID, "cannot name");
    for (uint32_t i = 4; i < 512; i++)
        declare_tag(i);
    ASSERT_FAILS(world->declare(world, "more", NULL), ORR_LIMIT, "limit of 512");
}

Test(world, a_bad_query_says_which_term_is_wrong_and_why)
{
    const struct {
        orr_term term;
        orr_status status;
        const char *part;
    } cases[] = {
        {ORR_TERM("helth", ORR_WITH), ORR_NOT_FOUND, "There are: position, hidden, health, asleep"},
        {ORR_TERM("health.ponts", ORR_READ), ORR_NOT_FOUND, "did you mean \"points\""},
        {ORR_TERM("health.points", ORR_READ, .kind = ORR_I32), ORR_INVALID, "not 1 of i32"},
        {ORR_TERM("health.wounds", ORR_READ, .kind = ORR_U8), ORR_INVALID, "holds 3 of u8"},
        {ORR_TERM("health", ORR_READ), ORR_INVALID, "as in \"health.wounds\""},
        {ORR_TERM("health.points", ORR_WITH), ORR_INVALID, "take no field"},
        {ORR_TERM("asleep.depth", ORR_READ), ORR_INVALID, "is a tag"},
        {ORR_TERM("position", ORR_WITHOUT), ORR_INVALID, "both required and forbidden"},
        {ORR_TERM("health", 9), ORR_INVALID, "kinds of access"},
        {ORR_TERM(NULL, ORR_WITH), ORR_INVALID, "needs a name"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const orr_term terms[] = {POSITION_X(ORR_READ), cases[i].term, {0}};
        orr_query query = 0;
        ASSERT_FAILS(world->query(world, terms, &query), cases[i].status, cases[i].part);
        ASSERT_CONTAINS(orr_last_error(), cases[i].term.name ? cases[i].term.name : "query term");
    }
}

Test(world, a_query_has_at_most_64_terms)
{
    orr_term terms[66] = {0};
    for (size_t i = 0; i < 64; i++)
        terms[i] = (orr_term)POSITION_X(ORR_READ);
    orr_query query = query_of(world, terms);
    terms[64] = terms[0];
    ASSERT_FAILS(world->query(world, terms, &query), ORR_LIMIT, "at most 64 terms");
}

Test(world, equal_queries_share_a_handle_and_an_unknown_handle_is_refused)
{
    cr_assert_eq(query_of(world, TERMS(POSITION_X(ORR_WRITE))), placed);
    cr_assert_neq(query_of(world, TERMS(POSITION_X(ORR_READ))), placed);
    cr_assert_neq(query_of(world, TERMS(HEALTH_POINTS(ORR_WRITE), POSITION_X(ORR_WRITE))), both);
    orr_selection selection = {0};
    ASSERT_FAILS(world->select(world, 0, &selection), ORR_GONE, "query is null");
    ASSERT_FAILS(world->create(world, 999, 1, NULL), ORR_GONE, "query is null");
}

static char seen[256];

static void see_component(void *user, const orr_component *component)
{
    (void)user;
    const size_t used = strlen(seen);
    snprintf(seen + used, sizeof seen - used, "%s%s ", component->name,
             component->block  ? "[]"
             : component->type ? "{}"
                               : "");
}

static void see_table(void *points, const orr_entity_table *table)
{
    ORR_EACH_ENTRY (orr_component, component, table->components) {
        see_component(NULL, component);
        if (strcmp(component->name, "health") == 0)
            *(int64_t *)points = *(int64_t *)orr_column(component->block, offsetof(health, points));
    }
    cr_assert(table->count == 1 && world->check(world, table->entities[0]) == ORR_OK);
}

Test(world, it_declares_position_and_the_tag_hidden_and_lists_components_with_no_world_open)
{
    ASSERT_OK(w.scopes->close(w.scopes, ORR_SCOPE_WORLD));
    ASSERT_OK(world->components(world, see_component, NULL));
    cr_assert_str_eq(seen, "position{} hidden health{} asleep ");
}

Test(world, it_shows_the_columns_of_each_table_that_is_not_empty)
{
    int64_t points = 0;
    const orr_entity entity = create_one(world, healthy);
    *(int64_t *)field_of(world, entity, healthy) = 12;
    ASSERT_OK(world->add(world, entity, query_of(world, TERMS(ORR_TERM(ORR_HIDDEN, ORR_WITH)))));
    ASSERT_OK(world->tables(world, see_table, &points));
    cr_assert(strlen(seen) == strlen("hidden health[] ") && strstr(seen, "hidden ") && points == 12,
              "%s", seen);
}

/* One that has x or y for each of the bits. */
static orr_status spell_query(uint32_t bits, orr_query *query)
{
    orr_term terms[16] = {0};
    for (int i = 0; i < 15; i++)
        terms[i] = (orr_term)ORR_TERM(bits >> i & 1 ? "position.x" : "position.y", ORR_READ,
                                      .kind = ORR_FIXED);
    return world->query(world, terms, query);
}

Test(world, there_are_at_most_16384_different_queries, .disabled = IS_SANITIZED)
{
    static orr_query made[16385];
    uint32_t count = 0;
    while (count < 16384 && spell_query(count, &made[count]) == ORR_OK)
        count++;
    ASSERT_FAILS(spell_query(count, &made[count]), ORR_LIMIT, "more than 16384 different queries");
    cr_assert_eq(made[count - 1], 16384);
    for (uint32_t bits = 0; bits < count; bits += 61) {
        orr_query again = 0;
        ASSERT_OK(spell_query(bits, &again));
        cr_assert_eq(again, made[bits]);
    }
    cr_assert_eq(query_of(world, TERMS(POSITION_X(ORR_WRITE))), placed);
}
