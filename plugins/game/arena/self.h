/* What the files of `arena` share. They use only the installed headers, so a copy builds anywhere.
 */
#ifndef ARENA_SELF_H
#define ARENA_SELF_H

#include "protocol.h"

#include <orrery/api/adaptive.h>
#include <orrery/api/deform.h>
#include <orrery/api/dust.h>
#include <orrery/api/inventory.h>
#include <orrery/api/lobby.h>
#include <orrery/api/nav.h>
#include <orrery/api/physics.h>
#include <orrery/api/respawn.h>
#include <orrery/api/spectator.h>
#include <orrery/api/teams.h>

/* Layers. Team mates pass through each other, and so do their shots. */
#define FIXTURES UINT32_C(2)
#define TEAM_LAYER(team) ((team) == 2 ? UINT32_C(8) : UINT32_C(4))
#define BODIES (TEAM_LAYER(1) | TEAM_LAYER(2))

typedef struct match {
    bool is_on; /* not while the Level is another mode's, with its own input, messages and Bodies */
    uint32_t winner;
    uint32_t next_level;
    int64_t intermission_ns; /* what is left of it */
    uint32_t surveyed;       /* the cell at which the search for piles goes on */
} match;

/* Where the constructs of records.c were last found, so that a shot need not look through all. */
typedef struct archive {
    orr_construct statistics;
    orr_construct campaign;
} archive;

/* The items on one cell, for players to see. */
typedef struct pile {
    orr_cell cell;
    uint32_t count;
} pile;

/* What a bot is up to. */
typedef struct mind {
    int64_t thinking_ns; /* until it next does */
    int64_t patience_ns; /* with its goal */
    orr_cell goal;
    orr_cell from;
    orr_point heading;
} mind;

/* The metrics. */
typedef struct summary {
    int64_t matches;
    int64_t red_wins;
    int64_t blue_wins;
    int64_t dust;
    int64_t shots;
    int64_t red_kills;
    int64_t blue_kills;
    int64_t red_pick_ups;
    int64_t blue_pick_ups;
} summary;

typedef struct arena {
    int64_t winning_score;
    int64_t intermission;
    int64_t bounty;
    int64_t prize;
    int64_t bots;
    const char *next_server;

    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_spawn *spawn;
    const orr_teams *teams;
    const orr_lobby *lobby;
    const orr_world *world;
    const orr_level *level;
    const orr_physics *physics;
    const orr_nav *nav;
    const orr_deform *deform;
    const orr_inventory *inventory;
    const orr_dust *dust;
    const orr_adaptive *adaptive;

    orr_runner *scoreboard;
    match *match;
    archive *archive;
    const orr_block *minds;
    const orr_block *piles;
    summary *summary;
} arena;

static inline uint32_t arena_count(orr_items items)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < items.count; i++)
        count += items.stacks[i].count;
    return count;
}

/* A level file, a prefab or `orrery ctl` can put any number in a construct's field. */
static inline int32_t arena_within(int64_t value, int32_t most)
{
    return value < 0 ? 0 : value > most ? most : (int32_t)value;
}

/* From anywhere in the largest level, this ends within what `physics` allows. */
static inline orr_fixed arena_reach(orr_fixed reach)
{
    return arena_within(reach, ORR_PHYSICS_MAX_PLACE / 2);
}

/* Counts a wait down by this frame's time. True once it is over. */
static inline bool arena_wait(const orr_context *orr, int64_t *left_ns)
{
    *left_ns = *left_ns > orr->frame->delta_ns ? *left_ns - orr->frame->delta_ns : 0;
    return *left_ns == 0;
}

/* mode.c */
orr_status mode_attach(orr_context *orr);
orr_status mode_note_kill(orr_context *orr, arena_kill kill);

/* states.c */
orr_status states_attach(orr_context *orr);

/* body.c */

typedef struct weapon {
    int32_t damage;
    orr_fixed reach;
    uint32_t targets; /* layers */
    orr_soul owner;
} weapon;

orr_status body_attach(orr_context *orr);
orr_status body_join_team(orr_context *orr, orr_soul soul, orr_construct handle);

/* Fires from the middle of a circle. */
orr_status body_shoot(orr_context *orr, orr_entity shooter, orr_point direction, weapon w);

/* Finds the nearest target that a circle could hit. `offset` leads there; it is zero for none. */
orr_status body_sight(const arena *self, orr_entity shooter, weapon w, orr_point *offset);

/* fixtures.c */
orr_status fixtures_attach(orr_context *orr);

/* piles.c */
orr_status piles_survey(orr_context *orr);

/* scoreboard.c */
orr_status scoreboard_attach(orr_context *orr);
orr_status scoreboard_clear(const arena *self);
orr_status scoreboard_credit(const arena *self, orr_soul soul, uint32_t team);
orr_status scoreboard_read(const arena *self, arena_result *result);

/* records.c */

/* A construct of the Session. */
typedef struct statistics {
    int64_t shots;
    int64_t pick_ups[ARENA_TEAMS];
    int64_t kills[ARENA_TEAMS];
} statistics;

/* A Persistent one. */
typedef struct campaign {
    int64_t wins[ARENA_TEAMS];
    int64_t dust;
} campaign;

orr_status records_attach(orr_context *orr);

/* Each makes its construct, if there is none. */
orr_status records_statistics(const arena *self, statistics **found);
orr_status records_campaign(const arena *self, campaign **found);

orr_status records_measure(orr_context *orr);

/* bots.c */
orr_status bots_attach(orr_context *orr);
orr_status bots_join(orr_context *orr);
orr_status bots_play(orr_context *orr);
orr_status bots_hear(orr_context *orr, void *message, uint32_t bytes);

#endif
