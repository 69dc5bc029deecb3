/* Plays by itself. It stands and fights until it has gained a rank, and then makes for the stairs,
 * through whatever is in the way. */
#include "game.h"

controls pilot_choose(const game *g)
{
    orr_point at;
    const bool is_ready = game_own(g, "dungeon.hero.rank") > 1;
    if (!is_ready || !orr_client_predicted(g->client, &at))
        return (controls){.swing = true};
    const orr_cell here = orr_cell_at(at), stairs = game_stairs(g);
    return (controls){.x = (int8_t)sign(stairs.x - here.x),
                      .y = (int8_t)sign(stairs.y - here.y),
                      .dash = true,
                      .swing = true};
}
