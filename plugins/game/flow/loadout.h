/* A Soul's side has loaded the level, and says what it brings. */
#ifndef FLOW_LOADOUT_H
#define FLOW_LOADOUT_H

#include "parcel.h"
#include "rules.h"
#include "soul.h"

/* While a mode is being added. */
orr_status loadout_add(rules *mode);

/* orr_souls.level_ready */
orr_status loadout_send(const orr_souls *souls, orr_soul handle, uint64_t stage,
                        const void *loadout, uint32_t bytes);

orr_status loadout_take(const flow_self *self, soul *s, const parcel *p);

#endif
