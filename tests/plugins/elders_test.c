/* The tutorial's plugins, as binaries that were built for ABI 1.0. It asks only what stays true
 * however the bundled plugins come to behave. */
#include "rig.h"

#include <orrery/api/souls.h>

#ifdef __x86_64__
#define IS_X86_64 true
#else
#define IS_X86_64 false
#endif

static const char config[] = "[kernel]\nrate = 30hz\n"
                             "plugin_dirs = " SOURCE_DIR "/tests/plugins/fixtures/abi-1.0\n"
                             "[flow]\nstate = playing\nmode = delve\n"
                             "[horde]\nperiod = 1s\n"
                             "[chat]\npause = 1h\n";

/* The hero stands and swings, and the horde comes to it. */
static void await_kills(rig *r, int kills)
{
    for (int second = 0; second < 300 && rig_metric(r, "scoreboard", "kills") < kills; second++)
        rig_frames(r, 30);
    cr_assert_geq(rig_metric(r, "scoreboard", "kills"), kills, "%s", r->log);
}

Test(elders, binaries_of_the_first_release_play_and_are_swapped, .disabled = !IS_X86_64)
{
    rig *r = rig_start(config, NULL);
    const orr_souls *souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    const int8_t swing[4] = {0, 0, false, true};
    const char line[96] = {[32] = 'o'};
    orr_soul ada = 0;
    rig_frames(r, 30);
    ASSERT_OK(souls->join(souls, ORR_LOCAL_PLAYER(1, "Ada")));
    rig_frames(r, 3);
    ASSERT_OK(souls->find(souls, 1, &ada));
    ASSERT_OK(souls->set_input(souls, ada, swing, sizeof swing));
    await_kills(r, 2);

    /* The second line comes too soon. */
    ASSERT_OK(souls->say(souls, ada, "chat", line, sizeof line));
    ASSERT_OK(souls->say(souls, ada, "chat", line, sizeof line));
    rig_frames(r, 1);
    cr_assert_eq(rig_metric(r, "flow", "bad_messages"), 1);

    const uint64_t hash = rig_hash(r);
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "dungeon"),
                        ORR_EDIT(ORR_EDIT_SWAP, .name = "horde"),
                        ORR_EDIT(ORR_EDIT_SWAP, .name = "adaptive")));
    cr_assert_eq(rig_hash(r), hash);
    await_kills(r, (int)rig_metric(r, "scoreboard", "kills") + 2);
    cr_assert(!strstr(r->log, "warning") && !strstr(r->log, "error"), "%s", r->log);
    rig_stop(r);
}
