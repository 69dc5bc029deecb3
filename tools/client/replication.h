/* Schemas, snapshots and updates, and the receipts that answer them. */
#ifndef CLIENT_REPLICATION_H
#define CLIENT_REPLICATION_H

#include "orrery/client.h"
#include "wire.h"

typedef struct replication {
    bool owes_receipt;
    uint32_t wanted_digests; /* a bit for each stream */
    int64_t asked_ns;
} replication;

void replication_hear_schema(orr_client *client, wire_reader *r);
void replication_hear_snapshot(orr_client *client, wire_reader *r);
void replication_hear_update(orr_client *client, wire_reader *r);

/* Adds a receipt to the packet, and says so, if one is owed. */
bool replication_add_receipt(orr_client *client);

#endif
