/* A client, and what its parts share. A part that is sent what it cannot use fails the reader,
 * which closes the client. */
#ifndef CLIENT_SELF_H
#define CLIENT_SELF_H

#include "connection.h"
#include "events.h"
#include "handoff.h"
#include "input.h"
#include "level.h"
#include "prediction.h"
#include "replication.h"
#include "rules.h"
#include "scene.h"
#include "timing.h"
#include "value.h"

#ifdef __GNUC__
#define CLIENT_PRINTF ORR_PRINTF
#else
#define CLIENT_PRINTF(format_at)
#endif

enum {
    CLIENT_MAX_TEXT = 256
};

struct orr_client {
    orr_client_options options; /* whose pointers are no longer good */
    orr_carrier carrier;
    orr_client_state state;
    int64_t now_ns;
    uint64_t soul;
    uint64_t account;
    uint64_t body;
    uint64_t body_entity;
    orr_client_statistics statistics;
    wire_writer message;
    wire_writer packet;

    events events;
    timing timing;
    replication replication;
    scene scene;
    prediction prediction;
    rules rules;
    connection connection;
    handoff handoff;
    level level;
    input input;

    uint32_t reason;
    char name[WIRE_MAX_NAME + 1];
    char room[CLIENT_MAX_TEXT];
    char why[CLIENT_MAX_TEXT];
    char error[CLIENT_MAX_TEXT];
};

void client_enter(orr_client *client, orr_client_state state);

orr_status client_fail(orr_client *client, orr_status status, const char *format, ...)
    CLIENT_PRINTF(3);

/* Copy to and from a struct of the game's that starts with its size, whichever release's it is. */
void client_give(void *theirs, const void *ours, size_t our_bytes);
void client_take(void *ours, size_t our_bytes, const void *theirs);

/* Gives its reason. `why` has CLIENT_MAX_TEXT bytes, and gets text that is safe to print. */
uint32_t client_read_bye(wire_reader *r, char *why);

void dispatch_message(orr_client *client, uint32_t type, wire_reader *r);

#endif
