/* A Soul's records, on their way to another server. Luggage is a version byte, and then for each
 * plugin, in the order of their names: the name and its NUL, a u16 of length with its low byte
 * first, and that much of what records/1 encodes. */
#ifndef FLOW_LUGGAGE_H
#define FLOW_LUGGAGE_H

#include "soul.h"

/* orr_souls.hand_over */
orr_status luggage_hand_over(const orr_souls *souls, orr_soul handle, const char *server);

/* The same for each Soul that loads levels. One that has too much stays, with a warning. */
orr_status luggage_hand_over_all(const flow_self *self, const char *server);

/* As the Soul leaves: fires ORR_HOOK_HANDED_OVER. */
orr_status luggage_send(const flow_self *self, const soul *s);

/* What cannot be unpacked is only warned of. */
void luggage_unpack(const flow_self *self, const soul *s, const void *luggage, uint32_t bytes);

#endif
