/* What a player can send. */
#ifndef FLOW_PAYLOAD_H
#define FLOW_PAYLOAD_H

#include "self.h"

/* Fails for what a mode could not safely read: a bool that is neither, a float that is not finite,
 * or text with no end. A null `type` has no fields. */
orr_status payload_check(const flow_self *self, const orr_type *type, const void *row);

bool payload_has_lists(const orr_type *type);

#endif
