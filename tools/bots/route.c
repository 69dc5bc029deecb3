#include "route.h"

#include <stdlib.h>

enum {
    SIDE = 64, /* of the square that is searched, so that a large level costs no more */
    CENTRE = SIDE / 2 * SIDE + SIDE / 2,
    WATER = 2,
    STRIDE = ORR_FIXED_ONE / 3,
};

static bool is_open(const orr_client_level *level, int64_t x, int64_t y)
{
    return x >= 0 && y >= 0 && x < level->width && y < level->height &&
           level->terrain[y * level->width + x] < WATER;
}

orr_point route_middle(uint32_t x, uint32_t y)
{
    return (orr_point){(orr_fixed)(x * ORR_FIXED_ONE + ORR_FIXED_ONE / 2),
                       (orr_fixed)(y * ORR_FIXED_ONE + ORR_FIXED_ONE / 2)};
}

/* Breadth first. `came_from` has each cell's forerunner, or 0; the edge is never entered. */
static int search(const orr_client_level *level, int left, int top, orr_point goal,
                  uint16_t *came_from)
{
    static const int ways[] = {1, -1, SIDE, -SIDE};
    uint16_t queue[SIDE * SIDE];
    int count = 0;
    int best = CENTRE;
    int least = INT32_MAX;
    queue[count++] = came_from[CENTRE] = CENTRE;
    for (int taken = 0; taken < count && least; taken++) {
        const int cell = queue[taken];
        const int distance = abs(left + cell % SIDE - goal.x / ORR_FIXED_ONE) +
                             abs(top + cell / SIDE - goal.y / ORR_FIXED_ONE);
        if (distance < least) {
            least = distance;
            best = cell;
        }
        for (int way = 0; way < 4; way++) {
            const int next = cell + ways[way];
            const int x = next % SIDE;
            const int y = next / SIDE;
            if (x % (SIDE - 1) && y % (SIDE - 1) && !came_from[next] &&
                is_open(level, left + x, top + y)) {
                came_from[next] = (uint16_t)cell;
                queue[count++] = (uint16_t)next;
            }
        }
    }
    return best;
}

route route_find(const orr_client_level *level, orr_point from, orr_point goal)
{
    uint16_t came_from[SIDE * SIDE] = {0};
    const int left = from.x / ORR_FIXED_ONE - SIDE / 2;
    const int top = from.y / ORR_FIXED_ONE - SIDE / 2;
    const int end = search(level, left, top, goal, came_from);
    uint32_t length = 1;
    for (int cell = end; cell != CENTRE; cell = came_from[cell])
        length++;

    route found = {.count = length < ROUTE_STEPS ? length : ROUTE_STEPS};
    for (int cell = end; length--; cell = came_from[cell])
        if (length < ROUTE_STEPS)
            found.steps[length] =
                route_middle((uint32_t)(left + cell % SIDE), (uint32_t)(top + cell / SIDE));
    return found;
}

bool route_is_clear(const orr_client_level *level, orr_point from, orr_point to, orr_fixed radius)
{
    const int64_t dx = (int64_t)to.x - from.x;
    const int64_t dy = (int64_t)to.y - from.y;
    const int64_t strides = (llabs(dx) > llabs(dy) ? llabs(dx) : llabs(dy)) / STRIDE + 1;
    for (int64_t i = 1; i <= strides; i++) {
        const int64_t x = from.x + dx * i / strides;
        const int64_t y = from.y + dy * i / strides;
        for (int corner = 0; corner < (radius ? 4 : 1); corner++)
            if (!is_open(level, (x + (corner & 1 ? radius : -radius)) / ORR_FIXED_ONE,
                         (y + (corner & 2 ? radius : -radius)) / ORR_FIXED_ONE))
                return false;
    }
    return true;
}
