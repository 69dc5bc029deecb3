/* Seeded crowds among walls, against a model that looks at every pair and every cell. */
#include "physics_rig.h"

#include <orrery/snapshots.h>

#include <math.h>

/* Criterion's assertions cost too much to pass millions of times. */
#define CHECK(condition, ...)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(#condition ": " __VA_ARGS__);                                           \
    } while (0)

enum {
    SIDE = 16,
    COUNT = 60,
    ROUNDS = 12,
};

typedef struct crowd {
    uint64_t seed;
    bool is_wall[SIDE][SIDE];
    orr_entity entities[COUNT];
    orr_circle circles[COUNT];
} crowd;

static orr_fixed between(crowd *all, orr_fixed low, orr_fixed high)
{
    return low + (orr_fixed)rig_random(&all->seed, (uint64_t)(high - low) + 1);
}

/* Half are on a coarse lattice, where exact touches and ties are common. */
static orr_point any_point(crowd *all, orr_fixed low, orr_fixed high)
{
    const orr_fixed grain = between(all, 0, 1) ? CELLS(0.25) : 1;
    const orr_fixed x = between(all, low, high) / grain * grain;
    return (orr_point){x, between(all, low, high) / grain * grain};
}

static orr_point any_velocity(crowd *all)
{
    static const orr_fixed speeds[] = {0, 300, CELLS(2), CELLS(8), CELLS(40), CELLS(1024)};
    const orr_fixed speed = speeds[between(all, 0, 5)];
    return any_point(all, -speed, speed);
}

static orr_circle any_circle(crowd *all)
{
    static const orr_fixed radii[] = {ORR_PHYSICS_MIN_RADIUS, 9000, CELLS(0.25), CELLS(0.5), 70000};
    orr_circle circle = {.size = sizeof circle, .at = any_point(all, 0, CELLS(SIDE) - 1)};
    circle.velocity = any_velocity(all);
    circle.radius = radii[between(all, 0, 4)];
    circle.layers = 2U << between(all, 0, 1);
    circle.mask = between(all, 0, 5) ? EVERY : ORR_WALLS | 2;
    circle.is_trigger = between(all, 0, 7) == 0;
    return circle;
}

/* The diagonal is a wall whose cells share only corners. */
static void gather(crowd *all, uint64_t seed)
{
    *all = (crowd){.seed = seed};
    open_field(SIDE, SIDE, "");
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if ((all->is_wall[y][x] = x == y || between(all, 0, 11) == 0))
                set_terrain(x, y, ORR_TERRAIN_BLOCKED);
    for (int i = 0; i < COUNT; i++) {
        all->circles[i] = any_circle(all);
        all->entities[i] = make(&all->circles[i]);
    }
}

/* Steers some circles, moves one, and puts a new one in the place of another. */
static void stir(crowd *all)
{
    for (int i = between(all, 0, 7); i < COUNT; i += 8)
        ASSERT_OK(the.physics->set_velocity(the.physics, all->entities[i], any_velocity(all)));
    const orr_circle moved = any_circle(all);
    const orr_circle made = any_circle(all);
    ASSERT_OK(the.physics->set(the.physics, all->entities[between(all, 0, COUNT - 1)], &moved));
    orr_entity *replaced = &all->entities[between(all, 0, COUNT - 1)];
    ASSERT_OK(the.world->destroy(the.world, replaced, 1));
    *replaced = make(&made);
}

static void look(crowd *all)
{
    for (int i = 0; i < COUNT; i++) {
        all->circles[i].size = sizeof(orr_circle);
        CHECK(the.physics->get(the.physics, all->entities[i], &all->circles[i]) == ORR_OK, "%d", i);
    }
}

static int64_t any_delta(crowd *all)
{
    static const int64_t deltas_ns[] = {16666667, 16666667, TENTH, ORR_SECOND, 3600 * ORR_SECOND};
    return deltas_ns[between(all, 0, 4)];
}

/* The model. Squares of distances are exact in a double, at this size. */

static double apart(orr_point a, orr_point b)
{
    const double x = a.x - b.x;
    const double y = a.y - b.y;
    return sqrt(x * x + y * y);
}

static bool is_wall(const crowd *all, int x, int y)
{
    return x < 0 || y < 0 || x >= SIDE || y >= SIDE || all->is_wall[y][x];
}

static double to_nearest_cell(const crowd *all, orr_point at, bool wall)
{
    double nearest = HUGE_VAL;
    for (int y = -1; y <= SIDE; y++) {
        for (int x = -1; x <= SIDE; x++) {
            const orr_point edge = {at.x < CELLS(x)       ? CELLS(x)
                                    : at.x > CELLS(x + 1) ? CELLS(x + 1)
                                                          : at.x,
                                    at.y < CELLS(y)       ? CELLS(y)
                                    : at.y > CELLS(y + 1) ? CELLS(y + 1)
                                                          : at.y};
            if (is_wall(all, x, y) == wall)
                nearest = fmin(nearest, apart(at, edge));
        }
    }
    return nearest;
}

static double depth_in_walls(const crowd *all, const orr_circle *circle)
{
    return fmax(0, circle->radius - to_nearest_cell(all, circle->at, true)) +
           to_nearest_cell(all, circle->at, false);
}

/* The least distance between two points that go straight, in the same time. */
static double closest(orr_point a, orr_point a_end, orr_point b, orr_point b_end)
{
    const double x = a.x - b.x;
    const double y = a.y - b.y;
    const double dx = a_end.x - b_end.x - x;
    const double dy = a_end.y - b_end.y - y;
    const double time = fmin(1, fmax(0, -(x * dx + y * dy) / fmax(1, dx * dx + dy * dy)));
    return hypot(x + dx * time, y + dy * time);
}

static bool was_hit(orr_entity entity)
{
    for (uint32_t i = 0; i < the.hit.count; i++)
        if (the.hit.rows[i].entity == entity)
            return true;
    return false;
}

/* Returns whether it went straight. */
static bool check_circle(const crowd *before, const crowd *after, int i, int64_t delta_ns)
{
    const orr_circle *was = &before->circles[i];
    const orr_point at = after->circles[i].at;
    const orr_point wish = {was->at.x + orr_physics_distance(was->velocity.x, delta_ns),
                            was->at.y + orr_physics_distance(was->velocity.y, delta_ns)};
    CHECK(depth_in_walls(after, &after->circles[i]) <= depth_in_walls(before, was), "%d", i);
    CHECK(apart(at, was->at) <= apart(wish, was->at) * 1.001 + 8, "%d", i);
    CHECK(apart(wish, was->at) > 0 || apart(at, was->at) == 0, "%d was pushed", i);
    CHECK(is_wall(before, was->at.x / ORR_FIXED_ONE, was->at.y / ORR_FIXED_ONE) ||
              (at.x > at.y) == (was->at.x > was->at.y),
          "%d crossed the diagonal", i);
    const bool is_straight = !was_hit(before->entities[i]);
    CHECK(!is_straight || apart(at, wish) == 0, "%d met nothing", i);
    return is_straight;
}

/* `holds` is what the events have said so far. */
static void check_pair(const crowd *before, const crowd *after, int i, int j, bool are_straight,
                       bool *holds)
{
    const orr_circle *a = &before->circles[i];
    const orr_circle *b = &before->circles[j];
    const bool meet = i != j && (a->layers & b->mask) && (b->layers & a->mask);
    const double reach = a->radius + b->radius;
    const double end = apart(after->circles[i].at, after->circles[j].at);
    const double nearest = closest(a->at, after->circles[i].at, b->at, after->circles[j].at);
    if (meet && !a->is_trigger && !b->is_trigger) {
        const double allowed = fmin(reach, apart(a->at, b->at));
        CHECK(end >= allowed, "%d is deeper in %d", i, j);
        CHECK(!are_straight || nearest >= allowed - 2, "%d went through %d", i, j);
    }
    const bool entered = has_contact(the.entered, before->entities[i], before->entities[j]);
    const bool left = has_contact(the.left, before->entities[i], before->entities[j]);
    const bool watches = meet && a->is_trigger;
    CHECK(!(entered && *holds) && (!left || entered || *holds), "%d and %d", i, j);
    if (are_straight && !*holds && fabs(nearest - reach) > 0.01)
        CHECK(entered == (watches && nearest < reach), "%d and %d", i, j);
    *holds = (*holds || entered) && !left;
    CHECK(*holds == (watches && end < reach), "%d and %d", i, j);
}

static void check_frame(crowd *all, bool holds[COUNT][COUNT])
{
    const crowd earlier = *all;
    stir(all);
    look(all);
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < COUNT && all->entities[i] != earlier.entities[i]; j++)
            holds[i][j] = holds[j][i] = false;
    const crowd before = *all;
    const int64_t delta_ns = any_delta(all);
    run_frame(delta_ns);
    look(all);
    bool is_straight[COUNT];
    for (int i = 0; i < COUNT; i++)
        is_straight[i] = check_circle(&before, all, i, delta_ns);
    for (int i = 0; i < COUNT; i++)
        for (int j = 0; j < COUNT; j++)
            check_pair(&before, all, i, j, is_straight[i] && is_straight[j], &holds[i][j]);
}

/* In seed 110, a centre that lies on the level's edge has to be nudged. */
Test(physics_property, nothing_tunnels_or_gets_deeper_and_triggers_agree)
{
    for (uint64_t seed = 110; seed < 110 + ROUNDS; seed++) {
        crowd all;
        bool holds[COUNT][COUNT] = {0};
        gather(&all, seed);
        for (int frame = 0; frame < 60; frame++)
            check_frame(&all, holds);
        cr_assert_gt(rig_metric(the.rig, "physics", "hits"), 1000);
        cr_assert_gt(rig_metric(the.rig, "physics", "entries"), 20);
        close_yard();
    }
}

Test(physics_property, circles_in_a_corridor_keep_their_order)
{
    crowd all = {.seed = 7};
    open_field(2 * COUNT, 1, "");
    for (int i = 0; i < COUNT; i++)
        all.entities[i] = make(ORR_CIRCLE(.at = AT(2 * i + 0.5, 0.5), .radius = CELLS(0.4),
                                          .layers = 2, .mask = EVERY));
    for (int frame = 0; frame < 400; frame++) {
        for (int i = frame % 3; i < COUNT; i += 3)
            ASSERT_OK(the.physics->set_velocity(the.physics, all.entities[i], any_velocity(&all)));
        run_frame(any_delta(&all));
        look(&all);
        for (int i = 1; i < COUNT; i++)
            CHECK(all.circles[i].at.x > all.circles[i - 1].at.x &&
                      apart(all.circles[i].at, all.circles[i - 1].at) >= 2 * CELLS(0.4),
                  "%d in frame %d", i, frame);
    }
    cr_assert_gt(rig_metric(the.rig, "physics", "hits"), 10000);
    close_yard();
}

static bool is_found(const orr_circle *circle, uint32_t mask)
{
    return !circle->is_trigger && (circle->layers & mask);
}

static void check_overlap(crowd *all)
{
    const orr_point at = any_point(all, CELLS(-2), CELLS(SIDE + 2));
    const orr_fixed radius = CELLS(0.25) * between(all, 0, 40);
    const uint32_t mask = (uint32_t)between(all, 0, 7);
    const orr_nearby found = overlap(at, radius, mask);
    uint32_t count = 0;
    for (int i = 0; i < COUNT; i++) {
        const double distance = apart(at, all->circles[i].at);
        if (!is_found(&all->circles[i], mask) || distance >= radius + all->circles[i].radius)
            continue;
        uint32_t rank = 0;
        for (int j = 0; j < COUNT; j++) {
            const double other = apart(at, all->circles[j].at);
            rank +=
                is_found(&all->circles[j], mask) && other < radius + all->circles[j].radius &&
                (other < distance || (other == distance && all->entities[j] < all->entities[i]));
        }
        CHECK(rank < found.count && found.entities[rank] == all->entities[i], "%d", i);
        count++;
    }
    CHECK(found.count == count, "%u, not %u", found.count, count);
}

/* Whether the way from `from` to `to` goes more than `margin` into a cell. */
static bool pierces(orr_point from, orr_point to, int x, int y, double margin)
{
    const double starts[] = {from.x - CELLS(x), from.y - CELLS(y)};
    const double steps[] = {to.x - from.x + 1e-9, to.y - from.y + 1e-9};
    double enters = 0;
    double leaves = 1;
    for (int axis = 0; axis < 2; axis++) {
        const double low = (margin - starts[axis]) / steps[axis];
        const double high = (ORR_FIXED_ONE - margin - starts[axis]) / steps[axis];
        enters = fmax(enters, fmin(low, high));
        leaves = fmin(leaves, fmax(low, high));
    }
    return enters <= leaves;
}

/* It ends on the ray, at what it names, and there is nothing on the way there. */
static bool check_cast(crowd *all)
{
    orr_ray ray = {.size = sizeof ray, .from = any_point(all, 0, CELLS(SIDE) - 1)};
    ray.to = any_point(all, CELLS(-8), CELLS(SIDE + 8));
    ray.mask = (uint32_t)between(all, 0, 7);
    ray.ignored = all->entities[between(all, 0, COUNT - 1)];
    const orr_ray_hit hit = cast(&ray);
    const bool has_gone = apart(ray.from, hit.at) > 0;
    CHECK(closest(ray.from, ray.to, hit.at, hit.at) < 1, "off the ray");
    CHECK(hit.is_hit || (apart(hit.at, ray.to) == 0 && !hit.entity), "a miss");
    if (hit.is_hit && !hit.entity)
        CHECK((ray.mask & ORR_WALLS) && to_nearest_cell(all, hit.at, true) < 2, "no wall");
    for (int i = 0; i < COUNT; i++) {
        const orr_circle *circle = &all->circles[i];
        const bool counts = is_found(circle, ray.mask) && all->entities[i] != ray.ignored;
        if (all->entities[i] == hit.entity)
            CHECK(counts && apart(hit.at, circle->at) < circle->radius + 2, "%d", i);
        if (counts && has_gone)
            CHECK(closest(ray.from, hit.at, circle->at, circle->at) > circle->radius - 2, "%d", i);
    }
    for (int y = -1; y <= SIDE && has_gone && (ray.mask & ORR_WALLS); y++)
        for (int x = -1; x <= SIDE; x++)
            CHECK(!is_wall(all, x, y) || !pierces(ray.from, hit.at, x, y, 2), "(%d, %d)", x, y);
    return hit.entity != 0;
}

Test(physics_property, queries_agree_with_a_search_of_everything)
{
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        crowd all;
        int circles_hit = 0;
        gather(&all, seed);
        for (int i = 0; i < 200; i++) {
            if (i % 10 == 9)
                run_frame(any_delta(&all));
            else
                stir(&all);
            look(&all);
            check_overlap(&all);
            circles_hit += check_cast(&all);
        }
        cr_assert_gt(circles_hit, 20);
        close_yard();
    }
}

/* A digest of every hash and every answer in a stretch of play. */
static uint64_t play(crowd all, void (*interrupt)(void))
{
    uint64_t digest = 0;
    for (int frame = 0; frame < 20; frame++) {
        const orr_point at = any_point(&all, 0, CELLS(SIDE));
        write_position(all.entities[frame], at);
        interrupt();
        stir(&all);
        const orr_nearby found = overlap(at, CELLS(5), EVERY);
        for (uint32_t i = 0; i < found.count; i++)
            digest = digest * 31 + found.entities[i];
        digest = digest * 31 + cast(ORR_RAY(.from = at, .to = AT(8, 8), .mask = 6)).entity;
        run_frame(any_delta(&all));
        digest = digest * 31 + rig_hash(the.rig);
    }
    return digest;
}

static void carry_on(void)
{
}

static void swap(void)
{
    ASSERT_OK(RIG_APPLY(the.rig, ORR_EDIT(ORR_EDIT_SWAP, .name = "physics")));
}

/* Wanders off, and comes back with its caches empty. */
static void rewind_time(void)
{
    const orr_snapshots *snapshots = RIG_LOOKUP(the.rig, orr_snapshots, ORR_SNAPSHOTS_ID);
    orr_snapshot *snapshot = NULL;
    ASSERT_OK(snapshots->take(snapshots, &snapshot));
    make(BALL(.at = AT(3, 9)));
    run_frame(ORR_SECOND);
    ASSERT_OK(snapshots->restore(snapshots, snapshot));
    ASSERT_OK(snapshots->release(snapshots, snapshot));
}

Test(physics_property, swaps_and_rewinds_change_no_hash_and_no_answer)
{
    void (*const interrupts[])(void) = {carry_on, swap, rewind_time};
    uint64_t digests[3];
    for (int i = 0; i < 3; i++) {
        crowd all;
        gather(&all, 5);
        digests[i] = play(all, interrupts[i]);
        close_yard();
    }
    cr_assert_eq(digests[1], digests[0]);
    cr_assert_eq(digests[2], digests[0]);
}
