/* What passes between the rules and their players: messages both ways, and input. */
#ifndef FLOW_MESSAGE_H
#define FLOW_MESSAGE_H

#include "rules.h"

/* While rules are being added. */
orr_status message_add(const orr_slot *interface, const rules *owner, shelf where,
                       const orr_message_info *given);
orr_status message_add_input(rules *mode);

/* Those of orr_souls. */
orr_status message_say(const orr_souls *souls, orr_soul handle, const char *name,
                       const void *payload, uint32_t bytes);
orr_status message_send(const orr_souls *souls, orr_audience audience, const char *name,
                        const void *payload, uint32_t bytes);
orr_status message_set_input(const orr_souls *souls, orr_soul handle, const void *input,
                             uint32_t bytes);

/* The callback that takes the first and the last of those from outside the simulation, and the one
 * to which it defers an input. */
orr_status admit_message(orr_context *orr, void *payload, uint32_t bytes);
orr_status take_input(orr_context *orr, void *payload, uint32_t bytes);

/* Puts a Soul's input back to its initial values. */
orr_status message_reset_input(const flow_self *self, orr_soul handle);

/* Null if the running mode has no input. */
orr_status message_input_of(const flow_self *self, orr_soul handle, const void **input);

#endif
