/* Payments that recur. */
#ifndef DUST_OBLIGATION_H
#define DUST_OBLIGATION_H

#include "self.h"

/* A row of `obligations`. Row 0 is never used, so 0 ends a list; its `next` is the first free row.
 */
typedef struct dust_obligation {
    orr_obligation handle; /* null in a free row */
    orr_entity payer;
    orr_entity payee;
    uint64_t maker; /* the id of the plugin that made it */
    int64_t amount;
    int64_t period_ns;
    uint32_t previous; /* among the payer's obligations */
    uint32_t next;
    uint32_t place; /* in `schedule` */
} dust_obligation;

/* A handle is a serial number above a row, so handles sort in the order in which they were made. */
enum {
    OBLIGATION_ROW_BITS = 24,
    OBLIGATION_MAX = (1 << OBLIGATION_ROW_BITS) - 1,
};

static inline uint32_t obligation_row(orr_obligation handle)
{
    return handle & OBLIGATION_MAX;
}

static inline dust_obligation *obligation_at(const dust_self *self, uint32_t row)
{
    return (dust_obligation *)self->obligations->rows + row;
}

/* Warns, the first time only, if Servicing is off. */
void obligation_warn_if_unserviced(orr_context *orr);

/* Pays those that are due, by due time and then in the order in which they were made. */
orr_status obligation_collect(orr_context *orr);

/* Ends those of an entity that has a row in `accounts`. */
orr_status obligation_end_owed_by(orr_context *orr, orr_entity payer);

orr_status obligation_end_made_by(orr_context *orr, orr_context *maker);

orr_status obligation_make(const orr_dust *dust, orr_entity payer, orr_entity payee, int64_t amount,
                           int64_t period_ns, orr_obligation *obligation);
orr_status obligation_cancel(const orr_dust *dust, orr_obligation obligation);

#endif
