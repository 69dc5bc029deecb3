#include "obligation.h"

#include "agenda.h"
#include "entity_rows.h"
#include "ledger.h"

#include <inttypes.h>

static uint32_t *first_of(const dust_self *self, orr_entity payer)
{
    uint32_t *firsts = orr_column(self->accounts, offsetof(dust_account, first_obligation));
    return &firsts[orr_entity_index(payer)];
}

static void seat(const void *self, uint64_t handle, uint32_t place)
{
    obligation_at(self, obligation_row(handle))->place = place;
}

static agenda schedule_of(const dust_self *self)
{
    return (agenda){self->schedule, seat, self};
}

void obligation_warn_if_unserviced(orr_context *orr)
{
    dust_self *self = orr->self;
    if (self->owes_warning)
        orr->log(orr, ORR_LOG_WARNING,
                 "upkeep and obligations are paid in Servicing, which is off, so they never will "
                 "be; set [kernel] enable_servicing = on");
    self->owes_warning = false;
}

static orr_status ensure_free_row(orr_context *orr)
{
    const dust_self *self = orr->self;
    const uint32_t row = self->obligations->count;
    if (obligation_at(self, 0)->next)
        return ORR_OK;
    if (row > OBLIGATION_MAX)
        return orr->fail(orr, ORR_LIMIT, "there are %d obligations already; cancel some",
                         OBLIGATION_MAX);
    ORR_TRY(orr->resize(orr, self->obligations, row + 1));
    obligation_at(self, 0)->next = row;
    return ORR_OK;
}

/* Gives the terms a handle, the first free row, and a place in their payer's list and in the
 * schedule. */
static orr_status add(orr_context *orr, dust_obligation *terms)
{
    const dust_self *self = orr->self;
    ORR_TRY(entity_rows_reach(orr, self->accounts, terms->payer));
    ORR_TRY(ensure_free_row(orr));
    ORR_TRY(orr->resize(orr, self->schedule, self->schedule->count + 1));

    const uint32_t row = obligation_at(self, 0)->next;
    uint32_t *first = first_of(self, terms->payer);
    obligation_at(self, 0)->next = obligation_at(self, row)->next;
    terms->handle = ++self->serial->last << OBLIGATION_ROW_BITS | row;
    terms->next = *first;
    *obligation_at(self, row) = *terms;
    if (*first)
        obligation_at(self, *first)->previous = row;
    *first = row;

    const int64_t due_ns = agenda_later(orr->scope_time_ns(orr, ORR_SCOPE_WORLD), terms->period_ns);
    agenda_put(schedule_of(self), self->schedule->count - 1, (agenda_entry){due_ns, terms->handle});
    return ORR_OK;
}

static orr_status end(orr_context *orr, uint32_t row)
{
    const dust_self *self = orr->self;
    dust_obligation *ended = obligation_at(self, row);
    ORR_TRY(agenda_remove(orr, schedule_of(self), ended->place));
    if (ended->next)
        obligation_at(self, ended->next)->previous = ended->previous;
    if (ended->previous)
        obligation_at(self, ended->previous)->next = ended->next;
    else
        *first_of(self, ended->payer) = ended->next;
    *ended = (dust_obligation){.next = obligation_at(self, 0)->next};
    obligation_at(self, 0)->next = row;
    return ORR_OK;
}

orr_status obligation_make(const orr_dust *dust, orr_entity payer, orr_entity payee, int64_t amount,
                           int64_t period_ns, orr_obligation *obligation)
{
    orr_context *orr = dust->slot.provider;
    ORR_TRY(ledger_check(orr, payer, amount));
    ORR_TRY(ledger_check_party(orr->self, payee));
    if (payer == ORR_TREASURY)
        return orr->fail(orr, ORR_INVALID,
                         "the treasury takes on no obligation; transfer from it on a timer");
    if (period_ns <= 0)
        return orr->fail(orr, ORR_INVALID,
                         "the period of an obligation is 1ns or more, not %" PRId64 "ns",
                         period_ns);
    dust_obligation terms = {.payer = payer,
                             .payee = payee,
                             .maker = dust->slot.caller->id,
                             .amount = amount,
                             .period_ns = period_ns};
    ORR_TRY(add(orr, &terms));
    obligation_warn_if_unserviced(orr);
    if (obligation)
        *obligation = terms.handle;
    return ORR_OK;
}

orr_status obligation_cancel(const orr_dust *dust, orr_obligation obligation)
{
    orr_context *orr = dust->slot.provider;
    const dust_self *self = orr->self;
    const uint32_t row = obligation_row(obligation);
    ORR_TRY(orr->may_write(orr, ORR_CLASS_WORLD));
    if (!row || row >= self->obligations->count || obligation_at(self, row)->handle != obligation)
        return orr->fail(orr, ORR_GONE, "obligation %016" PRIx64 " is null, or has ended",
                         obligation);
    return end(orr, row);
}

orr_status obligation_end_owed_by(orr_context *orr, orr_entity payer)
{
    const uint32_t *first = first_of(orr->self, payer);
    while (*first)
        ORR_TRY(end(orr, *first));
    return ORR_OK;
}

orr_status obligation_end_made_by(orr_context *orr, orr_context *maker)
{
    const dust_self *self = orr->self;
    for (uint32_t row = 1; row < self->obligations->count; row++)
        if (obligation_at(self, row)->maker == maker->id)
            ORR_TRY(end(orr, row));
    return ORR_OK;
}

/* A payee's end is noticed here, which saves listing obligations by payee as well. */
static orr_status pay(orr_context *orr, dust_obligation *terms, int64_t periods)
{
    const dust_self *self = orr->self;
    if (ledger_check_party(self, terms->payee) != ORR_OK)
        terms->payee = ORR_TREASURY;
    const int64_t owed = ledger_owed(terms->amount, periods);
    int64_t paid = 0;
    ORR_TRY(ledger_collect(orr, terms->payer, terms->payee, owed, &paid));
    if (paid == owed)
        return ORR_OK;
    self->books->defaults++;
    const orr_shortfall shortfall = {terms->payer, terms->handle, owed - paid};
    return orr->emit(orr, self->defaulted, &shortfall, 1);
}

/* All the periods that have passed are paid at once, so a frame visits an obligation once at most.
 */
orr_status obligation_collect(orr_context *orr)
{
    const dust_self *self = orr->self;
    const int64_t now_ns = orr->scope_time_ns(orr, ORR_SCOPE_WORLD);
    const agenda_entry *soonest = self->schedule->rows;
    while (self->schedule->count > 0 && soonest->due_ns < INT64_MAX && soonest->due_ns <= now_ns) {
        dust_obligation *terms = obligation_at(self, obligation_row(soonest->handle));
        const int64_t late_ns = now_ns - soonest->due_ns;
        ORR_TRY(pay(orr, terms, 1 + late_ns / terms->period_ns));
        const int64_t due_ns = agenda_later(now_ns - late_ns % terms->period_ns, terms->period_ns);
        agenda_put(schedule_of(self), 0, (agenda_entry){due_ns, terms->handle});
    }
    return ORR_OK;
}
