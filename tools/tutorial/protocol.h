/* What the server and the client agree on: the input, a line of chat, and how a hero moves. */
#ifndef DUNGEON_PROTOCOL_H
#define DUNGEON_PROTOCOL_H

#include <orrery/api/level.h>
#include <orrery/api/physics.h>

enum {
    WIDTH = 60, /* of every floor, in cells */
    HEIGHT = 16,
    PLACES = 3, /* on the scoreboard */
};

#define WALK_SPEED ORR_TO_FIXED(5)  /* cells a second */
#define DASH_SPEED ORR_TO_FIXED(20) /* under a cell a frame, or it would pass through walls */
#define DASH_NS (200 * ORR_MILLISECOND)
#define REST_NS ORR_SECOND /* from the end of one dash to the next */

/* What a player holds down. They can send any values, so only the signs of `x` and `y` count. */
typedef struct controls {
    int8_t x;
    int8_t y;
    bool dash;
    bool swing;
} controls;

ORR_TYPE(controls_type, controls, ORR_FIELD(controls, x, ORR_I8), ORR_FIELD(controls, y, ORR_I8),
         ORR_FIELD(controls, dash, ORR_BOOL), ORR_FIELD(controls, swing, ORR_BOOL));

/* The message "chat", both ways. The server fills in the name. */
typedef struct chat_line {
    char name[32];
    char text[64];
} chat_line;

ORR_TYPE(chat_line_type, chat_line, ORR_FIELD(chat_line, name, ORR_CHAR),
         ORR_FIELD(chat_line, text, ORR_CHAR));

static inline int sign(int number)
{
    return (number > 0) - (number < 0);
}

/* The outer wall cannot be broken, or passed. */
static inline bool is_inside(orr_cell cell)
{
    return cell.x > 0 && cell.x < WIDTH - 1 && cell.y > 0 && cell.y < HEIGHT - 1;
}

static inline void step_if_open(orr_point *at, orr_point to, const orr_terrain *terrain)
{
    const orr_cell cell = orr_cell_at(to);
    if (is_inside(cell) && terrain[cell.y * WIDTH + cell.x] != ORR_TERRAIN_BLOCKED)
        *at = to;
}

/* One frame of a hero's motion. The server runs it, and the client runs it sooner. `dash_ns` counts
 * down through a dash, and the rest that follows. */
static inline void move_hero(orr_point *at, int64_t *dash_ns, const controls *held,
                             const orr_terrain *terrain, int64_t delta_ns)
{
    if (*dash_ns > 0)
        *dash_ns -= delta_ns;
    else if (held->dash)
        *dash_ns = DASH_NS + REST_NS;

    const orr_fixed speed = *dash_ns > REST_NS ? DASH_SPEED : WALK_SPEED;
    const orr_fixed stride = orr_physics_distance(speed, delta_ns);
    step_if_open(at, (orr_point){at->x + sign(held->x) * stride, at->y}, terrain);
    step_if_open(at, (orr_point){at->x, at->y + sign(held->y) * stride}, terrain);
}

#endif
