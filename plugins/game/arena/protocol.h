/* What an arena's players send and are sent, and how they move. A client can include it too. */
#ifndef ARENA_PROTOCOL_H
#define ARENA_PROTOCOL_H

#include <orrery/api/souls.h>

enum {
    ARENA_TEAMS = 2,
    ARENA_COLOURS = 16,
    ARENA_STICK = 127, /* a stick that is pushed all the way */
};

/* Every value of it is a fair one. */
typedef struct arena_input {
    int8_t move[2];
    int8_t aim[2];
    bool is_firing;
} arena_input;

/* "manifest", to a Soul that joins or resumes, which answers with "outfit". */
typedef struct arena_manifest {
    int64_t winning_score;
} arena_manifest;

typedef struct arena_outfit {
    uint32_t colour;
} arena_outfit;

/* What a player who loads levels brings to each. */
typedef struct arena_loadout {
    uint32_t colour; /* ARENA_COLOURS, as it is initially, keeps the one that the Soul has */
} arena_loadout;

/* "shot", to those who see where it began, unreliably. */
typedef struct arena_shot {
    orr_point from;
    orr_point to;
    orr_soul shooter; /* null for a turret */
    orr_soul victim;  /* null for a miss */
} arena_shot;

/* "kill", to everyone. The killer is null for a turret. */
typedef struct arena_kill {
    orr_soul killer;
    orr_soul victim;
} arena_kill;

/* "result", to everyone. It is also the scoreboard. */
typedef struct arena_result {
    int64_t scores[ARENA_TEAMS];
    orr_soul best;
    uint32_t winner; /* 0 while there is none */
} arena_result;

/* Rounded up. */
static inline int64_t arena_length(int64_t x, int64_t y)
{
    const int64_t square = x * x + y * y;
    int64_t root = 0;
    for (int64_t bit = INT64_C(1) << 30; bit; bit >>= 1)
        root += (root + bit) * (root + bit) < square ? bit : 0;
    return root + (square > 0);
}

/* The same direction, at that length; or nothing, for none. */
static inline orr_point arena_scale(int64_t x, int64_t y, orr_fixed length)
{
    const int64_t now = arena_length(x, y);
    const orr_point scaled = {now ? (orr_fixed)(x * length / now) : 0,
                              now ? (orr_fixed)(y * length / now) : 0};
    return scaled;
}

/* A pure function, so that a client can predict with it. */
static inline orr_point arena_velocity(const arena_input *input, orr_fixed speed)
{
    const int64_t push = arena_length(input->move[0], input->move[1]);
    return arena_scale(input->move[0], input->move[1],
                       push < ARENA_STICK ? (orr_fixed)(speed * push / ARENA_STICK) : speed);
}

#endif
