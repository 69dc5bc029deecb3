#include "ledger.h"

#include "entity_rows.h"
#include "obligation.h"

#include <inttypes.h>

static int64_t balance_of(const dust_self *self, orr_entity party)
{
    if (party == ORR_TREASURY)
        return self->books->treasury;
    if (!entity_rows_has(self->accounts, party))
        return 0;
    const uint32_t index = orr_entity_index(party);
    const orr_entity holder = ledger_holders(self)[index];
    return !holder || holder == party ? ledger_balances(self)[index] : 0;
}

/* It may have to grow the block, so a movement does this before it debits anyone. */
static orr_status credit(orr_context *orr, orr_entity party, int64_t amount)
{
    const dust_self *self = orr->self;
    if (party == ORR_TREASURY) {
        self->books->treasury += amount;
    } else if (amount > 0) {
        ORR_TRY(entity_rows_reach(orr, self->accounts, party));
        const uint32_t index = orr_entity_index(party);
        self->books->accounts += !ledger_holders(self)[index];
        ledger_holders(self)[index] = party;
        ledger_balances(self)[index] += amount;
    }
    return ORR_OK;
}

static void debit(const dust_self *self, orr_entity party, int64_t amount)
{
    if (party == ORR_TREASURY)
        self->books->treasury -= amount;
    else if (amount > 0)
        ledger_balances(self)[orr_entity_index(party)] -= amount;
}

orr_status ledger_check_party(const dust_self *self, orr_entity party)
{
    return party == ORR_TREASURY ? ORR_OK : self->world->check(self->world, party);
}

orr_status ledger_check(orr_context *orr, orr_entity party, int64_t amount)
{
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (amount < 0)
        return orr->fail(orr, ORR_INVALID, "an amount of dust is 0 or more, not %" PRId64, amount);
    ORR_TRY(ledger_sweep(orr));
    return ledger_check_party(orr->self, party);
}

static orr_status check_funds(orr_context *orr, orr_entity party, int64_t amount)
{
    const int64_t balance = balance_of(orr->self, party);
    if (balance >= amount)
        return ORR_OK;
    return orr->fail(orr, ORR_REFUSED, "the %s has %" PRId64 " dust, and needs %" PRId64,
                     party == ORR_TREASURY ? "treasury" : "entity", balance, amount);
}

orr_status ledger_balance(const orr_dust *dust, orr_entity entity, int64_t *balance)
{
    const dust_self *self = dust->slot.provider->self;
    ORR_TRY(ledger_check_party(self, entity));
    *balance = balance_of(self, entity);
    return ORR_OK;
}

orr_status ledger_mint(const orr_dust *dust, orr_entity to, int64_t amount)
{
    orr_context *orr = dust->slot.provider;
    const dust_self *self = orr->self;
    ORR_TRY(ledger_check(orr, to, amount));
    const int64_t unminted = INT64_MAX - self->books->minted;
    if (amount > unminted)
        return orr->fail(orr, ORR_LIMIT,
                         "minting %" PRId64 " dust would overflow the ledger; this World can mint "
                         "%" PRId64 " more",
                         amount, unminted);
    ORR_TRY(credit(orr, to, amount));
    self->books->minted += amount;
    return ORR_OK;
}

orr_status ledger_burn(const orr_dust *dust, orr_entity from, int64_t amount)
{
    orr_context *orr = dust->slot.provider;
    const dust_self *self = orr->self;
    ORR_TRY(ledger_check(orr, from, amount));
    ORR_TRY(check_funds(orr, from, amount));
    debit(self, from, amount);
    self->books->burned += amount;
    return ORR_OK;
}

static orr_status move(orr_context *orr, orr_entity from, orr_entity to, int64_t amount)
{
    /* Crediting first would count the amount twice in one balance, which could overflow. */
    if (from == to)
        return ORR_OK;
    ORR_TRY(credit(orr, to, amount));
    debit(orr->self, from, amount);
    return ORR_OK;
}

orr_status ledger_transfer(const orr_dust *dust, orr_entity from, orr_entity to, int64_t amount)
{
    orr_context *orr = dust->slot.provider;
    ORR_TRY(ledger_check(orr, from, amount));
    ORR_TRY(ledger_check_party(orr->self, to));
    ORR_TRY(check_funds(orr, from, amount));
    return move(orr, from, to, amount);
}

orr_status ledger_collect(orr_context *orr, orr_entity payer, orr_entity payee, int64_t owed,
                          int64_t *paid)
{
    const dust_self *self = orr->self;
    const int64_t balance = balance_of(self, payer);
    *paid = balance < owed ? balance : owed;
    ORR_TRY(move(orr, payer, payee, *paid));
    ledger_count_paid(self->books, *paid);
    return ORR_OK;
}

void ledger_close_account(const dust_self *self, orr_entity entity)
{
    const uint32_t index = orr_entity_index(entity);
    self->books->treasury += ledger_balances(self)[index];
    self->books->accounts -= ledger_holders(self)[index] != 0;
    ledger_balances(self)[index] = 0;
    ledger_holders(self)[index] = 0;
}

static bool has_ended(const dust_self *self, orr_entity entity)
{
    return entity && self->world->check(self->world, entity) == ORR_GONE;
}

orr_status ledger_sweep(orr_context *orr)
{
    dust_self *self = orr->self;
    if (self->is_swept)
        return ORR_OK;
    for (uint32_t index = 0; index < self->accounts->count; index++)
        if (has_ended(self, ledger_holders(self)[index]))
            ledger_close_account(self, ledger_holders(self)[index]);
    for (uint32_t row = 1; row < self->obligations->count; row++)
        if (has_ended(self, obligation_at(self, row)->payer))
            ORR_TRY(obligation_end_owed_by(orr, obligation_at(self, row)->payer));
    self->is_swept = true;
    return ORR_OK;
}

/* The balances are not trusted here, so the sum is unsigned, and may wrap. */
orr_status ledger_audit(orr_context *orr)
{
    const dust_self *self = orr->self;
    const int64_t *balances = ledger_balances(self);
    uint64_t held = (uint64_t)self->books->treasury;
    int64_t signs = self->books->treasury;
    for (uint32_t i = 0; i < self->accounts->count; i++) {
        held += (uint64_t)balances[i];
        signs |= balances[i];
    }
    const uint64_t supply = (uint64_t)self->books->minted - (uint64_t)self->books->burned;
    if (held == supply && signs >= 0)
        return ORR_OK;
    return orr->fail(orr, ORR_FAILED,
                     "the audit of frame %" PRIu64 " finds a difference of %+" PRId64
                     " dust%s: the balances add up to %" PRId64 ", and minted - burned is %" PRId64
                     "; look for a write that goes round " ORR_DUST_ID,
                     orr->frame->id, (int64_t)(held - supply),
                     signs < 0 ? ", and a negative balance" : "", (int64_t)held, (int64_t)supply);
}
