/* All that `net` does in a frame, it does as that is committed. */
#ifndef NET_COMMIT_H
#define NET_COMMIT_H

#include "self.h"

/* The two listeners; see ORR_NET_RECEIVES. */
orr_status commit_receive(orr_context *orr, void *payload, uint32_t bytes);
orr_status commit_send(orr_context *orr, void *payload, uint32_t bytes);

#endif
