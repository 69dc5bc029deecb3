/* One player, in whatever mode the server runs. */
#ifndef BOTS_BOT_H
#define BOTS_BOT_H

#include "fighter.h"

typedef struct bot {
    orr_client *client;
    orr_client_state state;
    uint64_t dice;
    int64_t thinks_ns; /* next */
    bool is_in_arena;
    bool has_level; /* on this connection */
    fighter fighter;

    uint32_t departures; /* from a connection, for whatever reason */
    uint32_t travels;
    uint32_t matches;
    uint32_t schemas;
} bot;

void bot_poll(bot *b, int64_t now_ns);

#endif
