/* The client's one struct, and its parts. */
#ifndef DUNGEON_GAME_H
#define DUNGEON_GAME_H

#include "../protocol.h"

#include <orrery/client.h>

enum {
    CHAT_LINES = 3,
    MAX_SEEN = 256, /* of heroes, and of monsters */
};

typedef struct game {
    orr_client *client;
    orr_client_status status;
    orr_client_level floor;

    controls held;
    int64_t release_ns; /* a terminal tells of no key going up, so buttons come up by themselves */
    bool is_piloted;
    bool is_typing;
    chat_line draft;
    chat_line heard[CHAT_LINES];
} game;

/* A field of this player's hero; 0 while there is none. */
static inline long game_own(const game *g, const char *path)
{
    const orr_replica hero = orr_client_find(g->client, ORR_REPLICA_ENTITY, g->status.body_entity);
    return orr_client_get(g->client, hero, path, 0).integer;
}

static inline orr_cell game_stairs(const game *g)
{
    return g->floor.landmarks[g->floor.landmark_count - 1].cell;
}

/* keys.c */
void keys_set_raw(bool is_raw);
void keys_read(game *g, int64_t now_ns);

/* pilot.c */
controls pilot_choose(const game *g);

/* screen.c */
void screen_draw(const game *g);

#endif
