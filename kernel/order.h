/* The order of plugins: dependencies first, then the lower priority, then the name. */
#ifndef KERNEL_ORDER_H
#define KERNEL_ORDER_H

#include "roster.h"

/* Works out what depends on what, refuses a cycle, and puts the members and their turns in order.
 */
orr_status orr_order_members(orr_roster *roster);

#endif
