/* What the parts of `teams` share. */
#ifndef TEAMS_SELF_H
#define TEAMS_SELF_H

#include <orrery/api/spectator.h>
#include <orrery/api/teams.h>

enum {
    MAX_TEAMS = 64
};

typedef struct teams_record {
    uint32_t team;      /* the one in whose size it is counted */
    uint32_t announced; /* the one that everyone was last told of */
    uint32_t wish;
} teams_record;

/* By team; 0 is not used. */
typedef struct team_sizes {
    uint32_t of[MAX_TEAMS + 1];
} team_sizes;

typedef struct teams_state {
    team_sizes sizes;
    uint64_t assigned;
    uint64_t rebalanced;
    uint64_t wishes_granted;
} teams_state;

typedef struct teams_self {
    int64_t count;
    int64_t tolerance;

    const orr_flow *flow;
    const orr_souls *souls;
    const orr_spectator *spectator;

    teams_state *state;
} teams_self;

#endif
