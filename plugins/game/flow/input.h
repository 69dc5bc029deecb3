/* What each Soul holds down. */
#ifndef FLOW_INPUT_H
#define FLOW_INPUT_H

#include "parcel.h"
#include "rules.h"
#include "soul.h"

/* While a mode is being added. */
orr_status input_add(rules *mode);

/* Those of orr_souls. */
orr_status input_set(const orr_souls *souls, orr_soul handle, const void *input, uint32_t bytes);
orr_status input_steer(const orr_souls *souls, orr_soul handle, const void *input, uint32_t bytes,
                       uint32_t lag_frames);

orr_status input_take(const flow_self *self, soul *s, const parcel *p);

/* Puts a Soul's input back to its initial values. */
orr_status input_reset(const flow_self *self, soul *s);

/* Null if the running mode has no input. */
orr_status input_of(const flow_self *self, orr_soul handle, const void **input);

#endif
