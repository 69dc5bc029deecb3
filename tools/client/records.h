/* The bits of a snapshot or an update. */
#ifndef CLIENT_RECORDS_H
#define CLIENT_RECORDS_H

#include "session.h"

void records_apply(orr_client *client, session *s, stream_kind kind, uint32_t usual_age,
                   wire_reader *r);

#endif
