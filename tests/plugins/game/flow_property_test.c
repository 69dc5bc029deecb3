/* Seeded runs of every request, under a game that creates, destroys and claims in every callback.
 */
#include "flow_rig.h"

#include <stdlib.h>

enum {
    STEPS = 1500,
    ACCOUNTS = 5
};

TestSuite(flow_property, .fini = stop, .timeout = 600);

/* Calls that come in pairs, and how many of each are open. */
enum {
    STATE,
    MODE,
    MIXIN,
    OPENED,
    JOINED,
    BODY,
    CONSTRUCT,
    SCOPE,
    PAIRS
};
static const char *const pairs[PAIRS][2] = {
    {"enter", "exit"},  {"begin", "end"},      {"a.begin", "a.end"},  {"opened", "closing"},
    {"joined", "left"}, {"confirmed", "lost"}, {"create", "destroy"}, {"open", "close"}};
static int open_count[PAIRS];
static bool has_joined[ACCOUNTS + 1];

static orr_construct any_construct(uint64_t roll)
{
    const orr_construct_list all = list_of(NULL);
    return all.count ? all.constructs[roll % all.count] : 0;
}

/* Any of these may be turned down, but only for a reason of the rules. */
static void stir(uint64_t roll)
{
    const orr_soul soul = soul_of(1 + roll / 8 % ACCOUNTS);
    const orr_construct construct = any_construct(roll / 64);
    const orr_status got = roll % 8 < 3
                               ? constructs->create(constructs, things[roll / 8 % 4], NOWHERE, NULL)
                           : roll % 8 < 5  ? constructs->destroy(constructs, construct)
                           : roll % 8 == 5 ? souls->release_body(souls, soul)
                                           : souls->claim_body(souls, soul, construct);
    cr_assert(got == ORR_OK || got == ORR_CLOSED || got == ORR_GONE || got == ORR_REFUSED, "%s",
              orr_last_error());
}

static orr_status count_and_stir(orr_context *orr, const char *call, uint64_t subject)
{
    for (int i = 0; i < PAIRS; i++)
        open_count[i] += is(call, pairs[i][0]) - is(call, pairs[i][1]);
    if (is(call, "joined") || is(call, "left")) {
        cr_assert_neq(has_joined[orr_owner_id(subject)], is(call, "joined"));
        has_joined[orr_owner_id(subject)] = is(call, "joined");
    }
    if (orr->random(orr, strstr(call, "tick") ? 16 : 4) == 0)
        stir(orr->random(orr, 1 << 20));
    return ORR_OK;
}

static void check_scopes(const orr_flow_status *now)
{
    const orr_scopes *scopes = RIG_LOOKUP(r, orr_scopes, ORR_SCOPES_ID);
    unsigned long needs = 0;
    bool pauses = false;
    for (uint32_t at = now->depth; at-- > 0;) {
        pauses |= is(now->states[at], "pause");
        needs |= strtoul(now->states[at] + 1, NULL, 10);
        if (now->states[at][0] == 's')
            break;
    }
    orr_scope innermost = 0;
    ASSERT_OK(scopes->innermost(scopes, &innermost));
    cr_assert_eq(innermost, needs & LEVEL   ? ORR_SCOPE_LEVEL
                            : needs & WORLD ? ORR_SCOPE_WORLD
                                            : ORR_SCOPE_SESSION);
    cr_assert(now->has_net == !!(needs & NET) && now->is_paused == (pauses && now->has_world));
    cr_assert_eq(open_count[SCOPE], (int)innermost + 1 + now->has_net);
    cr_assert(open_count[STATE] == (int)now->depth && open_count[MODE] == now->has_world);
    cr_assert(open_count[MIXIN] == is(now->mode, "party") && open_count[OPENED] == !!now->level);
    for (orr_scope scope = innermost + 1; scope <= ORR_SCOPE_LEVEL; scope++)
        cr_assert_eq(list_of(things[scope]).count, 0, "a %s is left", things[scope]);
}

static void check_invariants(void)
{
    const orr_flow_status now = status();
    const orr_construct_list all = list_of(NULL);
    int joined = 0, bodies = 0, driven = 0;
    uint32_t views = 0;
    check_scopes(&now);
    for (uint64_t account = 1; account <= ACCOUNTS; account++) {
        const orr_soul soul = soul_of(account);
        const orr_soul_info info = soul ? soul_info(soul) : (orr_soul_info){0};
        joined += info.has_joined;
        bodies += info.body != 0;
        cr_assert(!info.body ||
                  (construct_info(info.body).soul == soul && info.has_joined && !info.is_dropped));
    }
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_construct_info it = construct_info(all.constructs[i]);
        driven += it.soul != 0;
        views += it.view_count;
    }
    cr_assert(open_count[JOINED] == joined && open_count[BODY] == bodies && driven == bodies);
    cr_assert_eq(open_count[CONSTRUCT], (int)all.count);
    cr_assert_eq(views, now.has_world ? entity_count() : 0);
}

static orr_status request_something(uint64_t *seed)
{
    static const char *const levels[] = {NULL, NULL, "yard", "cave"};
    static const char *const mode_names[] = {NULL, NULL, NULL, "duel", "party"};
    const char *level = levels[rig_random(seed, 4)];
    const char *mode = mode_names[rig_random(seed, 5)];
    const unsigned set = (unsigned)rig_random(seed, rig_random(seed, 4) ? FORBIDS : SETS);
    const uint32_t roll = (uint32_t)rig_random(seed, 30);
    switch (rig_random(seed, 10)) {
    case 0:
        return flow->transition(flow, ORR_TO(set_name(false, set), level, mode, roll < 6));
    case 1:
        return flow->push(flow, ORR_TO(set_name(false, set), level, mode));
    case 2:
        return flow->push(flow, ORR_TO(roll < 10 ? "pause" : set_name(true, set)));
    case 3:
    case 4:
    case 5:
        return flow->pop(flow);
    default:
        return flow->travel(flow, ORR_TRAVEL(level, mode, roll % 3, roll % 5, roll % 2));
    }
}

static void act(uint64_t *seed)
{
    const uint64_t account = 1 + rig_random(seed, ACCOUNTS);
    const orr_soul soul = soul_of(account);
    const uint64_t roll = rig_random(seed, 12);
    if (roll < 3)
        ASSERT_OK(request_something(seed));
    else if (roll < 6)
        stir(rig_random(seed, 1 << 20));
    else if (roll < 9 || !soul)
        ASSERT_OK(souls->join(souls, ORR_LOCAL_PLAYER(account, NULL)));
    else if (roll < 11)
        ASSERT_OK(roll == 9 ? souls->drop(souls, soul)
                            : souls->leave(souls, soul, ORR_FAREWELL_QUIT));
    else if (is(status().mode, "duel"))
        ASSERT_OK(souls->say(souls, soul, "taunt", &(tally){1}, sizeof(tally)));
}

/* Gives the sum of the hashes along the way. */
static uint64_t wander(uint64_t seed, bool swaps)
{
    static const char *const swapped[] = {"flow", "game", "world", "level"};
    uint64_t hashes = 0;
    memset(open_count, 0, sizeof open_count);
    ASSERT_OK(
        try_start(scratch_text("state = s2\nload_frames = %u\ngrace = 60ms\n[kernel]\nseed = %u\n",
                               (unsigned)seed % 3, (unsigned)seed),
                  PLUGINS(&game)));
    open_count[SCOPE] = 1;
    meddle = count_and_stir;
    rig_frames(r, 1);
    for (unsigned step = 0; step < STEPS; step++) {
        const char *name = swapped[rig_random(&seed, 4)];
        act(&seed);
        if (rig_random(&seed, 25) == 0 && swaps)
            ASSERT_OK(RIG_APPLY(r, SWAP(name, .plugin = is(name, "game") ? &game : NULL)));
        for (uint64_t frames = rig_random(&seed, 3) / 2; frames > 0; frames--)
            rig_frames(r, 1);
        check_invariants();
        hashes += rig_hash(r);
    }
    cr_assert(rig_metric(r, "flow", "travels") > 20 && (rig_totals(r).swaps > 20) == swaps);
    rig_stop(r);
    r = NULL;
    meddle = NULL;
    for (int i = 0; i < PAIRS; i++)
        cr_assert_eq(open_count[i], 0, "%s is left open", pairs[i][0]);
    return hashes;
}

Test(flow_property, random_runs_keep_the_invariants_and_swaps_change_no_hash)
{
    for (uint64_t seed = 1; seed <= 6; seed++)
        cr_assert_eq(wander(seed, false), wander(seed, true), "seed %u", (unsigned)seed);
}
