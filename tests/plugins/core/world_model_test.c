/* Seeded runs of random changes, against a plain array of what each entity should be. */
#include "world_rig.h"

enum {
    KINDS = 4, /* components; the last is a tag */
    SETS = 1 << KINDS,
    MOST = 200,
    STEPS = 1500,
};

static const char *const names[KINDS] = {"ash", "birch", "cedar", "dormant"};

typedef struct expected {
    orr_entity entity;
    uint32_t set;
    int64_t points[KINDS];
} expected;

typedef struct model {
    world_rig w;
    uint64_t seed;
    orr_query sets[SETS];
    orr_query points[KINDS - 1];
    expected living[MOST];
    uint32_t count;
    uint32_t peak;
    orr_entity last_destroyed;
} model;

/* `turn` rotates the order in which components are declared, and queries and their terms made. */
static void declare_all(model *m, uint32_t turn)
{
    const orr_world *world = m->w.world;
    for (uint32_t i = 0; i < turn; i++)
        ASSERT_OK(world->declare(world, scratch_text("unused%u", i), &health_type));
    for (uint32_t i = 0; i < KINDS; i++) {
        const uint32_t kind = (i + turn) % KINDS;
        ASSERT_OK(world->declare(world, names[kind], kind < KINDS - 1 ? &health_type : NULL));
    }
    for (uint32_t i = 0; i < SETS; i++) {
        const uint32_t set = (i + turn) % SETS;
        orr_term terms[KINDS + 1] = {0};
        for (uint32_t k = 0; k < KINDS; k++)
            terms[(k + turn) % KINDS] =
                (orr_term)ORR_TERM(names[k], set >> k & 1 ? ORR_WITH : ORR_WITHOUT);
        m->sets[set] = query_of(world, terms);
    }
    for (uint32_t kind = 0; kind < KINDS - 1; kind++) {
        const char *name = scratch_text("%s.points", names[kind]);
        m->points[kind] = query_of(world, TERMS(ORR_TERM(name, ORR_WRITE, .kind = ORR_I64)));
    }
}

static uint32_t draw(model *m, uint32_t bound)
{
    return (uint32_t)rig_random(&m->seed, bound);
}

static void create_some(model *m)
{
    const uint32_t set = draw(m, SETS);
    const uint32_t count = draw(m, MOST - m->count + 1) / 4;
    orr_batch made = {0};
    ASSERT_OK(m->w.world->create(m->w.world, m->sets[set], count, &made));
    if (m->count + count > m->peak)
        m->peak = m->count + count;
    for (uint32_t i = 0; i < count; i++) {
        cr_assert_lt(orr_entity_index(made.entities[i]), m->peak);
        m->living[m->count++] = (expected){.entity = made.entities[i], .set = set};
    }
}

static void destroy_some(model *m)
{
    orr_entity doomed[MOST];
    const uint32_t count = draw(m, m->count + 1) / (1 + draw(m, 8));
    for (uint32_t i = 0; i < count; i++) {
        expected *picked = &m->living[draw(m, m->count)];
        m->last_destroyed = doomed[i] = picked->entity;
        *picked = m->living[--m->count];
    }
    ASSERT_OK(m->w.world->destroy(m->w.world, doomed, count));
}

static void change_one(model *m, expected *one)
{
    const orr_world *world = m->w.world;
    const uint32_t set = draw(m, SETS);
    const bool adds = draw(m, 2);
    ASSERT_OK((adds ? world->add : world->remove)(world, one->entity, m->sets[set]));
    one->set = adds ? one->set | set : one->set & ~set;
    for (uint32_t kind = 0; kind < KINDS - 1; kind++) {
        if (!(one->set >> kind & 1))
            one->points[kind] = 0;
        else if (draw(m, 2))
            *(int64_t *)field_of(world, one->entity, m->points[kind]) = one->points[kind] =
                draw(m, 1000000);
    }
}

static bool agrees(const model *m, const expected *one)
{
    const orr_world *world = m->w.world;
    void *fields[KINDS];
    for (uint32_t kind = 0; kind < KINDS - 1; kind++) {
        const bool has = world->get(world, one->entity, m->points[kind], fields) == ORR_OK;
        if (has != (one->set >> kind & 1) || (has && *(int64_t *)fields[0] != one->points[kind]))
            return false;
    }
    return world->get(world, one->entity, m->sets[one->set], fields) == ORR_OK;
}

static void compare(const model *m)
{
    uint32_t counts[SETS] = {0};
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < m->count; i++) {
        wrong += !agrees(m, &m->living[i]);
        counts[m->living[i].set]++;
    }
    cr_assert_eq(wrong, 0);
    for (uint32_t set = 0; set < SETS; set++)
        cr_assert_eq(count_matching(m->w.world, m->sets[set]), counts[set]);
    cr_assert_eq(m->w.world->check(m->w.world, m->last_destroyed), ORR_GONE);
}

static uint64_t digest_of_order(const model *m)
{
    orr_selection selection = {0};
    ASSERT_OK(m->w.world->select(m->w.world, query_of(m->w.world, NULL), &selection));
    uint64_t digest = 0;
    for (const orr_batch *batch = selection.batches; selection.count--; batch++)
        for (uint32_t row = 0; row < batch->count; row++)
            digest = digest * 31 + batch->entities[row];
    return digest;
}

/* Returns a digest of the state hash and of the order of every entity. */
static uint64_t run(uint64_t seed, uint32_t turn, bool compares)
{
    model m = {.w = world_start(NULL), .seed = seed};
    declare_all(&m, turn);
    for (uint32_t step = 1; step <= STEPS; step++) {
        const uint32_t choice = draw(&m, 10);
        if (choice == 0 || m.count == 0)
            create_some(&m);
        else if (choice == 1)
            destroy_some(&m);
        else
            change_one(&m, &m.living[draw(&m, m.count)]);
        if (compares && step % 10 == 0)
            compare(&m);
        if (step == STEPS / 2) {
            rig_reopen(m.w.r, ORR_SCOPE_WORLD);
            m.count = m.peak = 0;
        }
    }
    const uint64_t digest = rig_hash(m.w.r) ^ digest_of_order(&m);
    rig_stop(m.w.r);
    return digest;
}

Test(world_model, random_changes_agree_with_the_model)
{
    for (uint64_t seed = 1; seed <= 4; seed++)
        run(seed, 0, true);
}

Test(world_model, hash_and_order_do_not_depend_on_declarations_or_on_looking)
{
    const uint64_t digest = run(7, 0, false);
    for (uint32_t turn = 1; turn < KINDS; turn++)
        cr_assert_eq(run(7, turn, turn == 1), digest);
    cr_assert_neq(run(8, 0, false), digest);
}
