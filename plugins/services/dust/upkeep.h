/* The charge that every account pays to the treasury, once in each period. */
#ifndef DUST_UPKEEP_H
#define DUST_UPKEEP_H

#include "self.h"

/* Charges the accounts whose moment in the period has come. */
orr_status upkeep_collect(orr_context *orr);

#endif
