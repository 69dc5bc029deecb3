#include "upkeep.h"

#include "ledger.h"

enum {
    BATCH_ROWS = 256 /* so that their shortfalls fit on the stack, and are emitted in one call */
};

/* Rich and poor are mixed at random, so the loop does not branch on which an account is. */
static orr_status charge_batch(orr_context *orr, uint32_t first, uint32_t end, int64_t owed)
{
    const dust_self *self = orr->self;
    int64_t *balances = ledger_balances(self);
    const orr_entity *holders = ledger_holders(self);
    orr_shortfall shortfalls[BATCH_ROWS];
    uint32_t short_count = 0;
    int64_t collected = 0;
    for (uint32_t i = first; i < end; i++) {
        const orr_entity holder = holders[i];
        const int64_t paid = balances[i] < owed ? balances[i] : owed;
        balances[i] -= paid;
        collected += paid;
        shortfalls[short_count] = (orr_shortfall){.entity = holder, .unpaid = owed - paid};
        short_count += (holder != 0) & (paid < owed);
    }
    self->books->treasury += collected;
    self->books->defaults += short_count;
    ledger_count_paid(self->books, collected);
    return orr->emit(orr, self->defaulted, shortfalls, short_count);
}

static orr_status charge(orr_context *orr, uint32_t first, uint32_t end, int64_t owed)
{
    for (; first < end; first += BATCH_ROWS)
        ORR_TRY(
            charge_batch(orr, first, end - first > BATCH_ROWS ? first + BATCH_ROWS : end, owed));
    return ORR_OK;
}

/* Finishes the round under way. Whole rounds that one long frame has passed over take one sweep. */
static orr_status begin_round(orr_context *orr, int64_t number)
{
    const dust_self *self = orr->self;
    const upkeep_round old = *self->round;
    *self->round =
        (upkeep_round){.period_ns = old.period_ns, .number = number, .rows = self->accounts->count};
    ORR_TRY(charge(orr, old.charged, old.rows, self->upkeep));
    const int64_t passed = number - old.number - 1;
    return passed > 0 ? charge(orr, 0, self->accounts->count, ledger_owed(self->upkeep, passed))
                      : ORR_OK;
}

/* A round covers the rows that there were when it began, so a burst of new accounts makes no burst
 * of charges. */
orr_status upkeep_collect(orr_context *orr)
{
    const dust_self *self = orr->self;
    upkeep_round *round = self->round;
    const int64_t now_ns = orr->scope_time_ns(orr, ORR_SCOPE_WORLD);
    const int64_t period_ns = self->upkeep > 0 ? self->upkeep_period : 0;
    /* New settings charge nothing for the past: the first round under them is the next. */
    if (round->period_ns != period_ns)
        *round =
            (upkeep_round){.period_ns = period_ns,
                           .number = period_ns ? (now_ns - orr->frame->delta_ns) / period_ns : 0};
    if (period_ns == 0)
        return ORR_OK;
    if (now_ns / period_ns != round->number)
        ORR_TRY(begin_round(orr, now_ns / period_ns));

    const uint32_t first = round->charged;
    round->charged =
        (uint32_t)(__extension__(__int128) round->rows * (now_ns % period_ns) / period_ns);
    return charge(orr, first, round->charged, self->upkeep);
}
