/* Numbers of each kind, as they lie in a payload: the lowest byte first. */
#ifndef CLIENT_VALUE_H
#define CLIENT_VALUE_H

#include "orrery/client.h"

/* The bytes of one. Zero for what is no number, and no character. */
uint32_t value_width(orr_kind kind);

bool value_is_signed(orr_kind kind);
bool value_is_float(orr_kind kind);

orr_client_value value_load(orr_kind kind, const uint8_t *at);

/* The nearest to `value` that the kind has. */
void value_store(orr_kind kind, uint8_t *at, orr_client_value value);

void value_store_bits(orr_kind kind, uint8_t *at, uint64_t bits);

#endif
