/* Which build a member runs after a change, and what it could go back to. Any thread. */
#ifndef KERNEL_HISTORY_H
#define KERNEL_HISTORY_H

#include "change.h"

/* Gives the member for `name` its live build: the one that it has, a new one, or an earlier one,
 * whose settings come back with it. */
orr_status orr_history_choose(orr_change *change, const char *name, orr_member *member);

/* Gives it its past, once it is known whether its settings are new. */
orr_status orr_history_carry(const orr_change *change, orr_member *member, bool has_new_settings);

#endif
