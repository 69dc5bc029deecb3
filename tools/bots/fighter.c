#include "fighter.h"

#include "../../plugins/game/arena/protocol.h"
#include "dice.h"

#include <orrery/api/lobby.h>
#include <orrery/api/physics.h>

#include <stdlib.h>
#include <string.h>

#define FORESIGHT_NS (300 * ORR_MILLISECOND) /* by which it predicts its spawn */

enum {
    MAX_BODIES = 256, /* that it looks at */
    THOUGHTS_PER_PLAN = 4,
    SIGHT = 7 * ORR_FIXED_ONE,
    CLOSE = 3 * ORR_FIXED_ONE,
    RADIUS = ORR_FIXED_ONE / 3,
    AIM_ERROR = 6, /* of ARENA_STICK */
};

typedef struct motion {
    orr_point at;
    orr_fixed speed;
} motion;

ORR_TYPE(input_type, arena_input, ORR_FIELD(arena_input, move, ORR_I8),
         ORR_FIELD(arena_input, aim, ORR_I8), ORR_FIELD(arena_input, is_firing, ORR_BOOL));
ORR_TYPE(outfit_type, arena_outfit, ORR_FIELD(arena_outfit, colour, ORR_U32));

static void step(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    motion *m = state;
    const orr_point velocity = arena_velocity(input, m->speed);
    m->at.x += orr_physics_distance(velocity.x, delta_ns);
    m->at.y += orr_physics_distance(velocity.y, delta_ns);
}

static void load(void *user, void *state, const orr_client *client, orr_replica body)
{
    (void)user;
    const int64_t speed = orr_client_get(client, body, "arena.body.speed", 0).integer;
    const int64_t most = ORR_PHYSICS_MAX_SPEED;
    ((motion *)state)->speed = (orr_fixed)(speed < 0 ? 0 : speed < most ? speed : most);
}

void fighter_enlist(orr_client *client, bool is_arena)
{
    static const motion usual = {.speed = 5 * ORR_FIXED_ONE};
    static const orr_client_predictor predictor = {sizeof predictor, sizeof usual, &usual,
                                                   .step = step, .load = load};
    orr_client_describe(client, ORR_CLIENT_INPUT, is_arena ? &input_type : NULL);
    orr_client_describe(client, "outfit", is_arena ? &outfit_type : NULL);
    orr_client_predict(client, is_arena ? &predictor : NULL);
}

bool fighter_hear(fighter *f, orr_client *client, const orr_client_event *event, uint64_t *dice,
                  int64_t now_ns)
{
    if (event->kind == ORR_CLIENT_BODY_LOST)
        f->died_ns = now_ns;
    if (event->kind == ORR_CLIENT_BODY_CONFIRMED) {
        f->respawn_ns = f->died_ns ? now_ns - f->died_ns : f->respawn_ns;
        f->thoughts = 0;
    }
    if (event->kind == ORR_CLIENT_TRAVEL)
        f->died_ns = 0;
    if (event->kind != ORR_CLIENT_MESSAGE)
        return false;
    if (strcmp(event->name, "manifest") == 0) {
        const arena_outfit outfit = {(uint32_t)dice_roll(dice, 0, ARENA_COLOURS - 1)};
        orr_client_send(client, "outfit", &outfit, sizeof outfit);
    }
    return strcmp(event->name, "result") == 0;
}

static int64_t read_integer(const orr_client *client, orr_replica replica, const char *path)
{
    return orr_client_get(client, replica, path, 0).integer;
}

/* One of that team's, or of another's; or failing that, any cell. */
static orr_point pick_spot(const orr_client_level *level, int64_t team, bool is_own, uint64_t *dice)
{
    const uint32_t count = level->spawn_point_count;
    const uint32_t first = (uint32_t)dice_roll(dice, 0, count);
    for (uint32_t i = 0; i < count; i++) {
        const orr_client_spot *spot = &level->spawn_points[(first + i) % count];
        if ((spot->team == team) == is_own)
            return route_middle(spot->cell.x, spot->cell.y);
    }
    return route_middle((uint32_t)dice_roll(dice, 0, level->width - 1),
                        (uint32_t)dice_roll(dice, 0, level->height - 1));
}

static bool expects_body(const fighter *f, const orr_client *client, orr_replica soul,
                         int64_t now_ns)
{
    if (!soul || read_integer(client, soul, "spectator.souls.is_spectator"))
        return false;
    if (f->died_ns)
        return f->respawn_ns && now_ns - f->died_ns > f->respawn_ns - FORESIGHT_NS;
    const orr_replica lobby = orr_client_first(client, "lobby.state");
    const int64_t phase = read_integer(client, lobby, "lobby.state.phase");
    return phase == ORR_LOBBY_STARTED ||
           (phase == ORR_LOBBY_COUNTING &&
            read_integer(client, lobby, "lobby.state.left_ns") < FORESIGHT_NS);
}

static bool locate(const orr_client *client, orr_replica replica, orr_point *at)
{
    orr_replica_info info = {.size = sizeof info};
    if (!orr_client_get_replica(client, replica, &info) || !info.has_place)
        return false;
    *at = info.at;
    return true;
}

static int64_t distance(orr_point a, orr_point b)
{
    return arena_length(((int64_t)a.x - b.x) / 4, ((int64_t)a.y - b.y) / 4) * 4;
}

static bool can_hit(const orr_client_level *level, orr_point from, orr_point to)
{
    return distance(from, to) < SIGHT && route_is_clear(level, from, to, 0);
}

/* It goes for the nearest enemy, and one that it can hit comes before any other. */
static void plan(fighter *f, const orr_client *client, const orr_client_level *level,
                 orr_point here, int64_t team, uint64_t *dice)
{
    orr_replica bodies[MAX_BODIES];
    const uint32_t count = orr_client_list(client, "arena.body", bodies, MAX_BODIES);
    orr_point goal = pick_spot(level, team, false, dice);
    int64_t least = INT64_MAX;
    f->enemy = 0;
    for (uint32_t i = 0; i < count && i < MAX_BODIES; i++) {
        orr_point at;
        if (read_integer(client, bodies[i], "arena.body.team") == team ||
            !locate(client, bodies[i], &at) || distance(here, at) >= least)
            continue;
        const int64_t cost = distance(here, at) + (can_hit(level, here, at) ? 0 : SIGHT);
        if (cost < least) {
            least = cost;
            goal = at;
            f->enemy = bodies[i];
        }
    }
    f->route = route_find(level, here, goal);
    f->thoughts = THOUGHTS_PER_PLAN;
}

static void push(int8_t *stick, orr_point from, orr_point to, orr_fixed length)
{
    const orr_point way =
        arena_scale(((int64_t)to.x - from.x) / 4, ((int64_t)to.y - from.y) / 4, length);
    stick[0] = (int8_t)way.x;
    stick[1] = (int8_t)way.y;
}

static arena_input decide(const fighter *f, const orr_client *client, const orr_client_level *level,
                          orr_point here, uint64_t *dice)
{
    arena_input input = {0};
    orr_point enemy = here;
    input.is_firing = locate(client, f->enemy, &enemy) && can_hit(level, here, enemy);
    if (input.is_firing) {
        push(input.aim, here, enemy, ARENA_STICK - AIM_ERROR);
        for (int axis = 0; axis < 2; axis++)
            input.aim[axis] = (int8_t)(input.aim[axis] + dice_roll(dice, -AIM_ERROR, AIM_ERROR));
        if (distance(here, enemy) < CLOSE)
            return input;
    }
    uint32_t farthest = f->route.count - 1;
    while (farthest && !route_is_clear(level, here, f->route.steps[farthest], RADIUS))
        farthest--;

    /* It never heads quite straight, and so slides off whatever is in its way. */
    orr_point heading = f->route.steps[farthest];
    heading.x += (orr_fixed)dice_roll(dice, -RADIUS / 2, RADIUS / 2);
    heading.y += (orr_fixed)dice_roll(dice, -RADIUS / 2, RADIUS / 2);
    push(input.move, here, heading,
         distance(here, heading) < ORR_FIXED_ONE ? ARENA_STICK / 2 : ARENA_STICK);
    return input;
}

void fighter_think(fighter *f, orr_client *client, uint64_t *dice, int64_t now_ns)
{
    orr_client_status status = {.size = sizeof status};
    orr_client_level level = {.size = sizeof level};
    orr_client_get_status(client, &status);
    orr_client_get_level(client, &level);
    const orr_replica soul = orr_client_find(client, ORR_REPLICA_SOUL, status.soul);
    const int64_t team = read_integer(client, soul, "flow.roster.team");
    if (!level.terrain || (!status.body && !expects_body(f, client, soul, now_ns))) {
        orr_client_set_input(client, &(arena_input){0}, sizeof(arena_input));
        return;
    }
    if (!orr_client_predicted(client, NULL)) {
        const orr_point guess = pick_spot(&level, team, true, dice);
        orr_client_predict_spawn(client, guess);
        f->thoughts = 0;
    }
    const motion *own = orr_client_predicted(client, NULL);
    if (!own)
        return;
    if (!f->thoughts || (f->enemy && !orr_client_has(client, f->enemy, "arena.body")))
        plan(f, client, &level, own->at, team, dice);
    f->thoughts--;
    const arena_input input = decide(f, client, &level, own->at, dice);
    orr_client_set_input(client, &input, sizeof input);
}
