/* What passes between the rules and their players: messages, both ways. */
#ifndef FLOW_MESSAGE_H
#define FLOW_MESSAGE_H

#include "rules.h"

/* While rules are being added. */
orr_status message_add(const orr_slot *interface, const rules *owner, shelf where,
                       const orr_message_info *given);

/* Those of orr_souls. */
orr_status message_say(const orr_souls *souls, orr_soul handle, const char *name,
                       const void *payload, uint32_t bytes);
orr_status message_send(const orr_souls *souls, orr_audience audience, const char *name,
                        const void *payload, uint32_t bytes);
orr_status message_send_near(const orr_souls *souls, orr_point at, const char *name,
                             const void *payload, uint32_t bytes);

/* The callback that takes what is said from outside the simulation. */
orr_status admit_message(orr_context *orr, void *payload, uint32_t bytes);

/* orr_flow.protocol */
orr_status message_protocol(const orr_flow *flow, orr_protocol *protocol);

#endif
