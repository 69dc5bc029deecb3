/* "inventory/1": the checks that stand between a caller and the moves in carrier.h. */
#ifndef INVENTORY_INTERFACE_H
#define INVENTORY_INTERFACE_H

#include "self.h"

extern const orr_inventory inventory_functions;

#endif
