/* What hobs do by themselves: they pick up what they step on, and leave it where they arrive. */
#ifndef INVENTORY_FORAGE_H
#define INVENTORY_FORAGE_H

#include "self.h"

orr_status forage_subscribe(orr_context *orr);

/* The Aggregation turn. */
orr_status forage_drain(orr_context *orr);

#endif
