/* What a player can send. */
#ifndef FLOW_PAYLOAD_H
#define FLOW_PAYLOAD_H

#include "self.h"

/* Fails for what a mode could not safely read: a bool that is neither, a float that is not finite,
 * or text with no end. A null `type` has no fields. */
orr_status payload_check(const flow_self *self, const orr_type *type, const void *row);

/* Copies the fields of a row that has no string or list, and no text beyond its NUL. */
void payload_copy(const orr_type *type, void *to, const void *from);

/* Whether a mode's answer blames the player, and so is no failure of the frame. */
static inline bool payload_is_rejected(orr_status status)
{
    return status == ORR_INVALID || status == ORR_REFUSED || status == ORR_GONE;
}

bool payload_has_lists(const orr_type *type);

#endif
