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

/* Also the message "team_assigned", to everyone; and to a Soul that joins or resumes, for each. */
typedef struct orr_team_choice {
    orr_soul soul;
    uint32_t team;
} orr_team_choice;

typedef struct orr_teams_options {
    uint32_t size;
    uint32_t count; /* 0 is [teams] count */

    orr_status (*choose)(orr_context *orr, orr_team_choice *choice); /* may change the team */
    orr_status (*on_assigned)(orr_context *orr, const orr_team_choice *choice);
} orr_teams_options;

/* For a mode's `mixins`: ORR_WITH_TEAMS(.count = 2) */
#define ORR_WITH_TEAMS(...) ORR_MIXIN_WITH_OPTIONS(teams, __VA_ARGS__)

typedef struct orr_teams orr_teams;
struct orr_teams {
    orr_slot slot;

    /* Whatever the balance. Team 0 takes it out of the teams, as for a spectator. */
    orr_status (*assign)(const orr_teams *teams, orr_soul soul, uint32_t team);

    /* Chooses a team for a Soul that has none, as when it joined. */
    orr_status (*place)(const orr_teams *teams, orr_soul soul);

    /* Moves as few Souls as it takes to restore the balance, as between two matches. */
    orr_status (*balance)(const orr_teams *teams);
};

#endif
