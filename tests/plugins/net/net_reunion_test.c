/* Players and their Souls, once a journal has resumed the world or taken it back. */
#include "net_rig.h"

#include <orrery/api/saves.h>

#include <sys/stat.h>

#define JOURNAL "\n[plugins]\njournal = on\n[journal]\npath = run.journal\n"

TestSuite(net_reunion, .fini = stop);

static void keep_line(void *user, orr_log_level level, const char *line)
{
    APPEND(((rig *)user)->log, "%s%s\n", level >= ORR_LOG_WARNING ? "TROUBLE " : "", line);
}

/* As under --dev, in place of the server that is running. It runs no frame. */
static void boot(const char *more)
{
    if (rigs[0])
        rig_stop(rigs[0]);
    for (peer *p = peers; p < peers + peer_count; p++)
        p->is_closed = true;
    rig *r = rigs[0] = calloc(1, sizeof *r);
    const orr_kernel_options options = {sizeof options, .bundled_dir = BUILD_DIR "/plugins",
                                        .user = r, .on_log = keep_line, .is_dev = true};
    here = venues;
    net_rig_time_ns += ORR_SECOND;
    assert_done(orr_kernel_create(&options, &r->kernel), __LINE__);
    r->orr = orr_kernel_context(r->kernel);
    r->reflect = RIG_LOOKUP(r, orr_reflect, ORR_REFLECT_ID);
    assert_done(orr_kernel_add_plugin(r->kernel, &game), __LINE__);
    assert_done(orr_kernel_add_plugin(r->kernel, &memory), __LINE__);
    const char *off = "[plugins]\nwatch = off\ncontrol = off\n[recover]\nwatchdog = 0s";
    assert_done(rig_try_start(r, config_with(scratch_text("%s" JOURNAL "%s", more, off))),
                __LINE__);
    venue_look_up(here, r->orr);
}

static void restart(const char *more)
{
    boot(more);
    here->calls[0] = '\0';
    frames(2);
}

/* One more frame runs first. */
static void rewind_to(uint64_t frame)
{
    const orr_saves *saves = RIG_LOOKUP(rigs[0], orr_saves, ORR_SAVES_ID);
    DO(saves->rewind(saves, (int64_t)(frame_id() + 1 - frame) * FRAME_NS,
                     &(orr_wish){.size = sizeof(orr_wish)}));
    cr_assert(frame_id() == frame && !strstr(rigs[0]->log, "TROUBLE"), "%s", rigs[0]->log);
    here->calls[0] = '\0';
}

static peer *resume(const peer *old)
{
    return greet(WIRE_RESUME, reading(&old->token));
}

static peer *come_back(const peer *old, const char *welcome)
{
    peer *p = resume(old);
    frames(2);
    ASSERT_HEARD(p, scratch_text("%s rules ", welcome));
    assert_unharmed(bring(p, ORR_CONNECTION_PLAYING));
    cr_assert(p->account == old->account && !strcmp(soul_info(p).name, "Ada"));
    return p;
}

static peer *join_as(uint64_t account)
{
    static uint64_t expires_s;
    expires_s = expires_s ? expires_s : (uint64_t)time(NULL) + 3600;
    return greet(WIRE_JOIN, signed_token(SECRET, (token){account, .expires_s = expires_s}));
}

Test(net_reunion,
     a_restart_drops_each_network_soul_and_its_token_leads_back_within_the_grace_period)
{
    restart("");
    peer *p = player();
    const peer *loading = player_in(ORR_CONNECTION_LEVEL_LOADING);
    const peer *absent = player_in(ORR_CONNECTION_SYNCHRONIZING);
    DO(here->souls->join(here->souls, ORR_LOCAL_PLAYER(5, "Bot")));
    restart("");
    ASSERT_CALLS("dropped:1 ");
    cr_assert(soul_info(p).is_dropped && soul_info(loading).is_dropped && soul_count() == 4);
    restart("");
    cr_assert(come_back(loading, "welcome-back")->soul == loading->soul);
    cr_assert(come_back(p, "welcome-back")->soul == p->soul && metric("joins") == 0);
    seconds(61);
    cr_assert_eq(soul_count(), 3);
    ASSERT_BYE(resume(absent), WIRE_EXPIRED);
}

Test(net_reunion, tokens_that_are_used_up_or_whose_souls_have_left_stay_so_over_restarts)
{
    restart("join_secret_file = secret");
    peer *first = bring(join_as(1), ORR_CONNECTION_PLAYING);
    peer *kicked = bring(join_as(2), ORR_CONNECTION_PLAYING);
    DO(here->souls->leave(here->souls, kicked->soul, ORR_FAREWELL_KICKED));
    peer *p = come_back(first, "welcome-back");
    for (uint64_t account = 3; account < 5; account++) {
        restart("join_secret_file = secret");
        ASSERT_BYE(resume(first), WIRE_USED);
        ASSERT_BYE(resume(kicked), WIRE_EXPIRED);
        bring(join_as(account), ORR_CONNECTION_PLAYING);
        for (uint64_t used = 1; used <= account; used++)
            ASSERT_BYE(join_as(used), WIRE_USED);
        p = come_back(first = p, "welcome-back");
        ASSERT_BYE(resume(first), WIRE_USED);
    }
}

Test(net_reunion, a_player_whose_join_a_kill_has_lost_joins_anew_but_not_in_a_new_journal)
{
    const char *path = scratch_path("run.journal");
    size_t bytes = 0;
    restart("");
    rig_stop(rigs[0]);
    rigs[0] = NULL;
    const char *earlier = scratch_read(path, &bytes);
    restart("");
    const peer *p = player();
    for (int is_new = 0; is_new < 2; is_new++) {
        rig_stop(rigs[0]);
        rigs[0] = NULL;
        cr_assert(unlink(path) == 0);
        if (!is_new)
            scratch_write_bytes("run.journal", earlier, bytes);
        restart("");
        if (is_new)
            ASSERT_BYE(resume(p), WIRE_EXPIRED);
        else
            p = come_back(p, "welcome");
    }
}

Test(net_reunion, files_are_private_and_are_made_only_by_a_server_that_runs)
{
    static const char *const names[] = {"run.journal.tokens", "own.key", "run.journal.key"};
    struct stat facts;
    for (int i = 1; i < 3; i++) {
        boot(i == 1 ? "key_file = own.key" : "");
        cr_assert(stat(scratch_path(names[i]), &facts) != 0);
        cr_assert(i == 2 || stat(scratch_path(names[0]), &facts) != 0);
        frames(1);
    }
    for (int i = 0; i < 3; i++)
        cr_assert(stat(scratch_path(names[i]), &facts) == 0 && (facts.st_mode & 0777) == 0600);
}

Test(net_reunion, a_damaged_key_or_token_file_is_no_reason_to_stop_serving)
{
    scratch_write("run.journal.key", "short");
    scratch_write("run.journal.tokens", "this is none of the server's");
    restart("");
    ASSERT_CONTAINS(rigs[0]->log, "This run has a key of its own");
    come_back(player(), "welcome-back");
    cr_assert_str_eq(scratch_read(scratch_path("run.journal.key"), NULL), "short");
}

Test(net_reunion, the_token_file_has_the_layout_of_version_1_and_a_later_one_is_left_alone)
{
    static const char later[] = "ortoken2, and whatever that has";
    const char *path = scratch_path("run.journal.tokens");
    size_t bytes = 0;
    uint64_t seat[2];
    restart("join_secret_file = secret");
    const peer *p = bring(join_as(7), ORR_CONNECTION_PLAYING);
    const char *file = scratch_read(path, &bytes);
    cr_assert(bytes == 16 + 65536 * 24 + 16 && !memcmp(file, "ortoken1", 8));
    memcpy(seat, file + 16 + 24, sizeof seat);
    cr_assert(seat[0] == p->soul && seat[1] == 7);

    scratch_write("run.journal.tokens", later);
    restart("join_secret_file = secret");
    ASSERT_CONTAINS(rigs[0]->log, "run.journal.tokens is of a later release");
    come_back(p, "welcome-back");
    cr_assert(!strcmp(scratch_read(path, &bytes), later) && bytes == strlen(later));
}

Test(net_reunion, with_131072_spent_tokens_that_are_still_good_a_new_one_is_turned_away)
{
    static uint64_t spent[131072][2]; /* a fingerprint and an expiry */
    for (uint64_t i = 0; i < 131072; i++) {
        spent[i][0] = i;
        spent[i][1] = i == 5 ? 1 : (uint64_t)time(NULL) + 3600;
    }
    restart("join_secret_file = secret");
    FILE *file = fopen(scratch_path("run.journal.tokens"), "r+");
    cr_assert(file && fseek(file, 16 + 65536 * 24, SEEK_SET) == 0 &&
              fwrite(spent, sizeof spent, 1, file) == 1 && fclose(file) == 0);
    restart("join_secret_file = secret");
    peer *p = bring(join_as(7), ORR_CONNECTION_PLAYING); /* in the place of the one that expired */
    ASSERT_BYE(join_as(8), WIRE_FULL);
    assert_unharmed(p);
}

Test(net_reunion, a_token_file_that_cannot_be_made_is_told_of_and_players_still_come_back)
{
    scratch_path("run.journal.tokens/");
    restart("");
    come_back(player(), "welcome-back");
    ASSERT_CONTAINS(rigs[0]->log, "cannot keep the .tokens file beside the journal: Is a dir");
}

Test(net_reunion, a_rewind_brings_each_client_back_and_nothing_that_is_played_again_leaks_out)
{
    restart("");
    peer *old = player();
    peer *quitter = player();
    peer *loading = player_in(ORR_CONNECTION_LEVEL_LOADING);
    say_taunt(old, 5);
    const uint64_t then = frame_id() + 2;
    frames(3);
    SAY(quitter, WIRE_BYE, "nn", WIRE_QUIT, 0);
    frames(2);
    peer *late = player(); /* which has the quitter's owner id */
    peer *stranger = connect_to(here);
    peer *joining = greet(WIRE_JOIN, text_of(""));
    rewind_to(then);
    tell(ORR_EVERYONE, "taunt", 6);
    frames(2);
    ASSERT_CALLS("dropped:1 dropped:2 ");
    ASSERT_HEARD(old, "bye:11 ");
    ASSERT_HEARD(late, "bye:11 ");
    ASSERT_HEARD(loading, "bye:11 ");
    ASSERT_HEARD(stranger, "");
    cr_assert(soul_info(quitter).is_dropped);

    assert_unharmed(bring(joining, ORR_CONNECTION_PLAYING));
    cr_assert(come_back(old, "welcome-back")->soul == old->soul);
    cr_assert(come_back(loading, "welcome-back")->soul == loading->soul);
    const peer *anew = come_back(late, "welcome");
    cr_assert(anew->soul != quitter->soul && soul_count() == 5);
    ASSERT_BYE(resume(late), WIRE_EXPIRED);
}

Test(net_reunion, rewinds_in_a_row_to_frame_0_lose_nobody_and_a_stage_may_come_with_another_level)
{
    restart("join_secret_file = secret");
    peer *first = bring(join_as(1), ORR_CONNECTION_PLAYING);
    peer *second = bring(join_as(2), ORR_CONNECTION_PLAYING);
    peer *kicked = bring(join_as(3), ORR_CONNECTION_PLAYING);
    const uint64_t yard = first->checksum;
    rewind_to(frame_id() - 1);
    frames(1);
    DO(here->souls->leave(here->souls, kicked->soul, ORR_FAREWELL_KICKED));
    rewind_to(0);
    frames(1);
    ASSERT_BYE(resume(kicked), WIRE_EXPIRED);
    const peer *p = come_back(second, "welcome");
    cr_assert(p->soul == first->soul && come_back(first, "welcome")->soul == second->soul);

    const uint64_t then = frame_id();
    DO(here->flow->travel(here->flow, &(orr_travel){sizeof(orr_travel), .level = "cave"}));
    frames(1);
    const uint64_t stage = p->stage;
    cr_assert_neq(p->checksum, yard);
    rewind_to(then);
    DO(here->flow->travel(here->flow, &(orr_travel){sizeof(orr_travel), .level = "yard"}));
    p = come_back(p, "welcome-back");
    cr_assert(p->stage == stage && p->checksum == yard);
}
