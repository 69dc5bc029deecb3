/* Accounts, and the movements of dust between them. */
#ifndef DUST_LEDGER_H
#define DUST_LEDGER_H

#include "self.h"

/* A row of `accounts`, by entity index. The block is in columns. */
typedef struct dust_account {
    int64_t balance;
    orr_entity holder; /* null until the account opens */
    uint32_t first_obligation;
} dust_account;

static inline int64_t *ledger_balances(const dust_self *self)
{
    return orr_column(self->accounts, offsetof(dust_account, balance));
}

static inline orr_entity *ledger_holders(const dust_self *self)
{
    return orr_column(self->accounts, offsetof(dust_account, holder));
}

/* What is owed for several periods. Nobody can pay more than INT64_MAX, so it stops there. */
static inline int64_t ledger_owed(int64_t amount, int64_t periods)
{
    int64_t owed = 0;
    return __builtin_mul_overflow(amount, periods, &owed) ? INT64_MAX : owed;
}

/* The same dust can be paid again and again, so this total stops at INT64_MAX too. */
static inline void ledger_count_paid(dust_books *books, int64_t amount)
{
    if (__builtin_add_overflow(books->paid, amount, &books->paid))
        books->paid = INT64_MAX;
}

/* What every change asks first: the phase, the amount, and that `party` lives. */
orr_status ledger_check(orr_context *orr, orr_entity party, int64_t amount);

/* ORR_OK for the treasury and for a living entity. */
orr_status ledger_check_party(const dust_self *self, orr_entity party);

/* Moves as much of `owed` as a living payer has to a party that passed the check. */
orr_status ledger_collect(orr_context *orr, orr_entity payer, orr_entity payee, int64_t owed,
                          int64_t *paid);

/* Leaves the balance of an entity that has a row to the treasury. */
void ledger_close_account(const dust_self *self, orr_entity entity);

/* Before any change: closes the accounts, and ends the obligations, of entities that ended while
 * the plugin was absent or paused. */
orr_status ledger_sweep(orr_context *orr);

/* Fails unless the balances add up to what was minted and not burned. */
orr_status ledger_audit(orr_context *orr);

orr_status ledger_balance(const orr_dust *dust, orr_entity entity, int64_t *balance);
orr_status ledger_mint(const orr_dust *dust, orr_entity to, int64_t amount);
orr_status ledger_burn(const orr_dust *dust, orr_entity from, int64_t amount);
orr_status ledger_transfer(const orr_dust *dust, orr_entity from, orr_entity to, int64_t amount);

#endif
