/* The mixin `teams` puts each Soul that joins in the smallest team, or in the one that it prefers
 * where that keeps the balance. Teams count from 1, and a Soul's is in its orr_soul_info. */
#ifndef ORRERY_API_TEAMS_H
#define ORRERY_API_TEAMS_H

#include "flow.h"

#define ORR_TEAMS_ID "teams/1"

/* The message "prefer_team", from a player; 0 is no preference. It lasts with the Soul, and is
 * granted at once if the Soul has no Body and the balance allows. */
typedef struct orr_team_wish {
    uint32_t team;
} orr_team_wish;

/* Also the message "team_assigned", to the Soul, as its team changes and as it resumes. */
typedef struct orr_team_choice {
    orr_soul soul;
    uint32_t team;
} orr_team_choice;

enum {
    ORR_ROSTER_PAGE = 32
};

/* The message "team_roster", as many times as it takes: to a Soul that joins or resumes, with all
 * who have a team; and to everyone, in each tick, with those whose team has changed. */
typedef struct orr_team_roster {
    uint32_t count;
    orr_team_choice members[ORR_ROSTER_PAGE];
} orr_team_roster;

typedef struct orr_teams_options {
    uint32_t size;
    uint32_t count; /* at most 64; 0 is [teams] count */

    /* As a Soul is placed, and before a wish is granted. It may change the team. */
    orr_status (*choose)(orr_context *orr, orr_team_choice *choice);

    /* After each change, also to team 0. */
    orr_status (*on_assigned)(orr_context *orr, const orr_team_choice *choice);
} orr_teams_options;

/* For a mode's `mixins`: ORR_WITH_TEAMS(.count = 2) */
#define ORR_WITH_TEAMS(...) ORR_MIXIN_WITH_OPTIONS(teams, __VA_ARGS__)

/* ORR_CLOSED unless the running mode lists the mixin. Each needs a phase that may mutate. */
typedef struct orr_teams orr_teams;
struct orr_teams {
    orr_slot slot;

    /* Whatever the balance. Team 0 takes it out of the teams, as for a spectator. */
    orr_status (*assign)(const orr_teams *teams, orr_soul soul, uint32_t team);

    /* Chooses a team for a Soul that has none and is no spectator, as when it joined. */
    orr_status (*place)(const orr_teams *teams, orr_soul soul);

    /* Moves as few Souls as it takes to restore the balance, as between two matches. */
    orr_status (*balance)(const orr_teams *teams);
};

#endif
