/* What the simulation has for its clients. It waits for the commit, so that a frame which fails has
 * sent nothing. */
#ifndef NET_STAGING_H
#define NET_STAGING_H

#include "self.h"

/* The listeners to flow's hooks. */
orr_status stage_message(orr_context *orr, void *payload, uint32_t bytes);
orr_status stage_handing_over(orr_context *orr, void *payload, uint32_t bytes);
orr_status stage_handed_over(orr_context *orr, void *payload, uint32_t bytes);
orr_status stage_net_closing(orr_context *orr, void *payload, uint32_t bytes);

void staging_release(net_self *self);

/* For a frame that will not be committed. */
void staging_discard(net_self *self);

#endif
