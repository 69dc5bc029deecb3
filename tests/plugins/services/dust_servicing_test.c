/* Upkeep and obligations. */
#include "dust_rig.h"

#define UPKEEP DUST_SERVICED "upkeep = 3\nupkeep_period = 1s\n"
#define WARNING "set [kernel] enable_servicing = on"
#define FRAME_NS (100 * ORR_MILLISECOND)

ORR_TYPE(shortfall_type, orr_shortfall, ORR_FIELD(orr_shortfall, entity, ORR_HANDLE),
         ORR_FIELD(orr_shortfall, obligation, ORR_HANDLE),
         ORR_FIELD(orr_shortfall, unpaid, ORR_I64));

static orr_obligation oblige(rig *r, orr_entity payer, orr_entity payee, int64_t amount,
                             int64_t period_ns)
{
    orr_obligation made = 0;
    ASSERT_OK(dust_of(r)->oblige(dust_of(r), payer, payee, amount, period_ns, &made));
    return made;
}

static void run_frame_of(rig *r, int64_t delta_ns)
{
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, &delta_ns, NULL));
    ASSERT_OK(orr_kernel_end_frame(r->kernel));
}

Test(dust_upkeep, every_account_pays_once_a_period_and_each_frame_takes_an_even_share)
{
    rig *r = rig_start(UPKEEP, NULL);
    orr_entity entities[3000];
    for (size_t i = 0; i < 3000; i++)
        entities[i] = dust_make_holder(r, 100);
    rig_frames(r, 10);
    ASSERT_METRIC(r, "dust", "paid", 0);
    for (int frame = 1; frame <= 20; frame++) {
        rig_frames(r, 1);
        cr_assert_eq(dust_balance(r, ORR_TREASURY), frame * 300 * 3);
    }
    for (size_t i = 0; i < 3000; i++)
        cr_assert_eq(dust_balance(r, entities[i]), 94);
    ASSERT_METRIC(r, "dust", "paid", 18000);
    rig_stop(r);
}

Test(dust_upkeep, an_account_that_is_short_pays_what_it_has_and_no_account_pays_nothing)
{
    rig *r = rig_start(UPKEEP, NULL);
    orr_reader *reader = populace_subscribe(r, "dust.defaulted", &shortfall_type);
    populace_make(r);
    populace_replace(r, dust_make_holder(r, 50));
    dust_make_holder(r, 3);
    const orr_entity poor = dust_make_holder(r, 2);
    rig_frames(r, 20);
    const orr_shortfall *shortfall = populace_read(r, reader, 1);
    cr_assert(shortfall->entity == poor && shortfall->obligation == 0 && shortfall->unpaid == 1);
    cr_assert_eq(dust_balance(r, ORR_TREASURY), 55);
    rig_frames(r, 10);
    ASSERT_METRIC(r, "dust", "defaults", 3);
    rig_stop(r);
}

Test(dust_upkeep, long_and_uneven_frames_charge_the_same)
{
    rig *r = rig_start(UPKEEP, NULL);
    const orr_entity entities[] = {dust_make_holder(r, 100000), dust_make_holder(r, 100000)};
    rig_frames(r, 10);
    const int64_t deltas_ms[] = {0, 700, 1, 2599, 3599000, 700};
    for (size_t i = 0; i < sizeof deltas_ms / sizeof *deltas_ms; i++)
        run_frame_of(r, deltas_ms[i] * ORR_MILLISECOND);
    cr_assert_eq(dust_balance(r, entities[0]), 100000 - 3 * 3603);
    cr_assert_eq(dust_balance(r, entities[1]), 100000 - 3 * 3603);
    rig_stop(r);
}

Test(dust_upkeep, nothing_is_paid_without_servicing_and_the_log_says_so_once)
{
    rig *r = rig_start("[plugins]\ndust = on\n[dust]\nupkeep = 1\nupkeep_period = 1ms\n", NULL);
    const orr_entity entity = dust_make_holder(r, 10);
    oblige(r, entity, ORR_TREASURY, 1, 1);
    rig_frames(r, 5);
    cr_assert_eq(dust_balance(r, entity), 10);
    const char *warning = strstr(r->log, WARNING);
    cr_assert(warning && !strstr(warning + 1, WARNING), "%s", r->log);
    rig_stop(r);
}

Test(dust_obligation, only_one_that_will_never_be_paid_draws_a_warning)
{
    for (int serviced = 0; serviced < 2; serviced++) {
        rig *r = rig_start(serviced ? UPKEEP : "[plugins]\ndust = on\n", NULL);
        cr_assert_null(strstr(r->log, WARNING));
        oblige(r, populace_make(r), ORR_TREASURY, 1, ORR_SECOND);
        cr_assert_eq(strstr(r->log, WARNING) == NULL, serviced);
        rig_stop(r);
    }
}

Test(dust_obligation, it_is_paid_each_period_without_drift_until_cancelled)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity landlord = populace_make(r);
    const orr_obligation rent =
        oblige(r, dust_make_holder(r, 1000), landlord, 7, 250 * ORR_MILLISECOND);
    rig_frames(r, 2);
    cr_assert_eq(dust_balance(r, landlord), 0);
    rig_frames(r, 98);
    cr_assert_eq(dust_balance(r, landlord), 40 * 7);
    ASSERT_OK(dust->cancel(dust, rent));
    rig_frames(r, 10);
    ASSERT_METRIC(r, "dust", "paid", 40 * 7);
    oblige(r, landlord, ORR_TREASURY, 1, ORR_SECOND);
    ASSERT_FAILS(dust->cancel(dust, rent), ORR_GONE, "has ended");
    ASSERT_METRIC(r, "dust", "obligations", 1);
    rig_stop(r);
}

Test(dust_obligation, the_older_is_paid_first_and_the_other_defaults)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    orr_reader *reader = populace_subscribe(r, "dust.defaulted", &shortfall_type);
    const orr_entity payer = dust_make_holder(r, 8);
    const orr_entity payee = populace_make(r);
    oblige(r, payer, ORR_TREASURY, 5, FRAME_NS);
    const orr_obligation younger = oblige(r, payer, payee, 5, FRAME_NS);
    rig_frames(r, 1);
    const orr_shortfall *shortfall = populace_read(r, reader, 1);
    cr_assert(shortfall->entity == payer && shortfall->obligation == younger);
    cr_assert_eq(shortfall->unpaid, 2);
    cr_assert_eq(dust_balance(r, payee), 3);
    rig_stop(r);
}

Test(dust_obligation, extreme_terms_neither_overflow_nor_hang)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_entity first = dust_make_holder(r, INT64_MAX);
    const orr_entity second = populace_make(r);
    rig_frames(r, 1);
    oblige(r, first, second, INT64_MAX, 1);
    oblige(r, second, first, INT64_MAX, 1);
    oblige(r, first, ORR_TREASURY, 1, INT64_MAX);
    rig_frames(r, 3);
    cr_assert_eq(dust_balance(r, first), INT64_MAX);
    ASSERT_METRIC(r, "dust", "paid", INT64_MAX);
    rig_stop(r);
}

Test(dust_obligation, bad_terms_and_handles_are_refused)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity payer = populace_make(r);
    const uint64_t hash = rig_hash(r);
    ASSERT_FAILS(dust->oblige(dust, payer, ORR_TREASURY, 1, 0, NULL), ORR_INVALID, "period");
    ASSERT_FAILS(dust->oblige(dust, payer, ORR_TREASURY, -1, 1, NULL), ORR_INVALID, "0 or more");
    ASSERT_FAILS(dust->oblige(dust, ORR_TREASURY, payer, 1, 1, NULL), ORR_INVALID, "treasury");
    cr_assert_eq(dust->oblige(dust, payer, 0, 1, 1, NULL), ORR_GONE);
    cr_assert_eq(dust->cancel(dust, 0), ORR_GONE);
    cr_assert_eq(dust->cancel(dust, UINT64_MAX), ORR_GONE);
    cr_assert_eq(rig_hash(r), hash);
    rig_stop(r);
}

Test(dust_obligation, a_handle_from_an_earlier_world_is_refused)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_obligation old = oblige(r, populace_make(r), ORR_TREASURY, 1, ORR_SECOND);
    rig_reopen(r, ORR_SCOPE_WORLD);
    oblige(r, populace_make(r), ORR_TREASURY, 1, ORR_SECOND);
    cr_assert_eq(dust_of(r)->cancel(dust_of(r), old), ORR_GONE);
    ASSERT_METRIC(r, "dust", "obligations", 1);
    rig_stop(r);
}

static orr_status levy(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)bytes;
    const orr_dust *dust = orr->lookup(orr, ORR_DUST_ID, sizeof *dust);
    return dust->oblige(dust, *(orr_entity *)payload, ORR_TREASURY, 10, FRAME_NS, NULL);
}

Test(dust_obligation, it_ends_with_the_plugin_that_made_it)
{
    const orr_plugin toll = {ORR_PLUGIN_HEAD, .name = "toll", .lifetime = ORR_SCOPE_LEVEL,
                             .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(levy, NULL))};
    rig *r = rig_start(DUST_SERVICED, PLUGINS(&toll));
    orr_entity payer = dust_make_holder(r, 100);
    oblige(r, payer, ORR_TREASURY, 1, FRAME_NS);
    ASSERT_OK(r->orr->call(r->orr, r->orr->callback(r->orr, "toll.levy"), &payer, sizeof payer));
    rig_frames(r, 1);
    rig_reopen(r, ORR_SCOPE_LEVEL);
    rig_frames(r, 1);
    cr_assert_eq(dust_balance(r, ORR_TREASURY), 12);
    rig_stop(r);
}

/* The model: a party is a place in `entities`, and the last place is the treasury. */

enum {
    TREASURY = 8,
    STEPS = 3000
};

typedef struct model_obligation {
    orr_obligation handle;
    bool has_ended;
    size_t payer;
    size_t payee;
    int64_t amount;
    int64_t period_ns;
    int64_t due_ns;
} model_obligation;

typedef struct model {
    rig *r;
    uint64_t seed;
    int64_t now_ns;
    orr_entity entities[TREASURY + 1];
    int64_t balances[TREASURY + 1];
    model_obligation obligations[STEPS];
    size_t count;
} model;

static model_obligation *soonest_due(model *m)
{
    model_obligation *soonest = NULL;
    for (model_obligation *o = m->obligations; o < m->obligations + m->count; o++)
        if (!o->has_ended && o->due_ns <= m->now_ns && (!soonest || o->due_ns < soonest->due_ns))
            soonest = o;
    return soonest;
}

static void model_frame(model *m)
{
    rig_frames(m->r, 1);
    m->now_ns += FRAME_NS;
    for (model_obligation *o = NULL; (o = soonest_due(m));) {
        for (; o->due_ns <= m->now_ns; o->due_ns += o->period_ns) {
            const int64_t has = m->balances[o->payer];
            const int64_t paid = has < o->amount ? has : o->amount;
            m->balances[o->payer] -= paid;
            m->balances[o->payee] += paid;
        }
    }
}

static void model_destroy(model *m, size_t party)
{
    m->entities[party] = populace_replace(m->r, m->entities[party]);
    m->balances[TREASURY] += m->balances[party];
    m->balances[party] = 0;
    for (model_obligation *o = m->obligations; o < m->obligations + m->count; o++) {
        o->has_ended |= o->payer == party;
        o->payee = o->payee == party ? TREASURY : o->payee;
    }
}

static void model_step(model *m)
{
    const orr_dust *dust = dust_of(m->r);
    const size_t from = rig_random(&m->seed, TREASURY);
    const size_t to = rig_random(&m->seed, TREASURY + 1);
    const int64_t amount = (int64_t)rig_random(&m->seed, 20);
    const uint64_t choice = rig_random(&m->seed, 20);
    if (choice < 5) {
        ASSERT_OK(dust->mint(dust, m->entities[to], 10 * amount));
        m->balances[to] += 10 * amount;
    } else if (choice < 7) {
        const bool can = m->balances[to] >= amount;
        cr_assert_eq(dust->transfer(dust, m->entities[to], m->entities[from], amount),
                     can ? ORR_OK : ORR_REFUSED);
        m->balances[to] -= can * amount;
        m->balances[from] += can * amount;
    } else if (choice < 12) {
        const int64_t period_ns = (int64_t)(1 + rig_random(&m->seed, 40)) * 30 * ORR_MILLISECOND;
        const orr_obligation made =
            oblige(m->r, m->entities[from], m->entities[to], amount, period_ns);
        m->obligations[m->count++] =
            (model_obligation){made, false, from, to, amount, period_ns, m->now_ns + period_ns};
    } else if (choice < 15 && m->count >= 30) {
        model_obligation *o = &m->obligations[m->count - 1 - rig_random(&m->seed, 30)];
        cr_assert_eq(dust->cancel(dust, o->handle), o->has_ended ? ORR_GONE : ORR_OK);
        o->has_ended = true;
    } else if (choice == 15) {
        model_destroy(m, from);
    } else {
        model_frame(m);
    }
}

Test(dust_obligation, random_dealings_agree_with_a_model)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        model m = {.r = rig_start(DUST_SERVICED, NULL), .seed = seed};
        for (size_t party = 0; party <= TREASURY; party++)
            m.entities[party] = party == TREASURY ? ORR_TREASURY : populace_make(m.r);
        for (int step = 0; step < STEPS; step++) {
            model_step(&m);
            for (size_t party = 0; party <= TREASURY; party++)
                cr_assert_eq(dust_balance(m.r, m.entities[party]), m.balances[party], "step %d",
                             step);
        }
        cr_assert_gt(rig_metric(m.r, "dust", "defaults"), 0);
        rig_stop(m.r);
    }
}
