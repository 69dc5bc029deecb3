/* The tutorial, built outside the checkout against an installed copy, and played over sockets. Ada
 * is a client within the test. Bo is the tutorial's own, with a pipe for a keyboard. */
#include "../plugins/net/match_rig.h"
#include "shell.h"
#include "tools/tutorial/protocol.h"

#include <fcntl.h>
#include <sys/stat.h>

MATCH_SUITE(tutorial);

#define IN_DUNGEON                                                                                 \
    "export PATH=$PWD/tree/bin:$PATH PKG_CONFIG_PATH=$PWD/tree/lib/pkgconfig; cd dungeon\n"

typedef struct motion {
    orr_point at;
    int64_t dash_ns;
} motion;

typedef struct terminal {
    server process;
    int keyboard;
} terminal;

static host dungeon;
static player *ada;

static server launch(const char *command)
{
    const size_t number = control_child_count++;
    server s = {.log = scratch_write(scratch_text("%zu.log", number), ""),
                .out = scratch_write(scratch_text("%zu.out", number), "")};
    s.process = shell_begin(scratch_text(IN_DUNGEON "exec %s >'%s' 2>'%s'", command, s.out, s.log));
    control_children[number] = s.process;
    return s;
}

static void run_to_end(const char *script)
{
    const outcome run =
        await_end(launch(scratch_text("sh -e '%s'", scratch_write("step.sh", script))));
    cr_assert(run.status == 0 && !run.err[0], "%s%s", run.out, run.err);
}

/* Its monsters stand still. */
static void open_dungeon(void)
{
    dungeon.process =
        launch("orrery run dungeon.ini --dev --json $(printf ' --set %s' enet.port=0 "
               "horde.period=1s horde.pace=0 chat.pause=1h respawn.delay=100ms net.timeout=90s "
               "net.handshake_timeout=90s)");
    dungeon.socket = logged_address(dungeon.process, " control@");
    dungeon.udp = logged_address(dungeon.process, " enet@");
}

static terminal visit(const char *name)
{
    const char *pipe = scratch_path(scratch_text("%zu.keys", control_child_count));
    cr_assert(mkfifo(pipe, 0600) == 0);
    const int keyboard = open(pipe, O_RDWR | O_CLOEXEC);
    return (terminal){launch(scratch_text("./delve %s %s <'%s'", dungeon.udp, name, pipe)),
                      keyboard};
}

static void press(terminal t, const char *keys)
{
    cr_assert(write(t.keyboard, keys, strlen(keys)) > 0);
}

/* Whether it is on one of the latest screens. */
static bool shows(terminal t, const char *text)
{
    char latest[4096] = "";
    const int screens = open(t.process.out, O_RDONLY);
    lseek(screens, 1 - (off_t)sizeof latest, SEEK_END);
    cr_assert(read(screens, latest, sizeof latest - 1) >= 0);
    close(screens);
    return strstr(latest, text);
}

static void leave(terminal t)
{
    close(t.keyboard);
    ASSERT_CONTAINS(said(await_end(t.process)), "the client has quit");
}

static orr_client_level seen_level(void)
{
    orr_client_level level = {.size = sizeof level};
    orr_client_get_level(ada->client, &level);
    return level;
}

static orr_replica hero(void)
{
    return orr_client_find(ada->client, ORR_REPLICA_ENTITY, ada->status.body_entity);
}

static int64_t own(const char *path)
{
    return orr_client_get(ada->client, hero(), path, 0).integer;
}

static int64_t on_board(const char *path)
{
    return orr_client_get(ada->client, orr_client_first(ada->client, "scoreboard.frame"), path, 0)
        .integer;
}

static orr_point served_place(void)
{
    orr_replica_info it = {.size = sizeof it};
    orr_client_get_replica(ada->client, hero(), &it);
    return it.at;
}

static motion predicted(void)
{
    const motion *m = orr_client_predicted(ada->client, NULL);
    return m ? *m : (motion){0};
}

static void step(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    motion *m = state;
    move_hero(&m->at, &m->dash_ns, input, seen_level().terrain, delta_ns);
}

static void load(void *user, void *state, const orr_client *client, orr_replica body)
{
    (void)user;
    ((motion *)state)->dash_ns = orr_client_get(client, body, "dungeon.hero.dash_ns", 0).integer;
}

static void hold(controls held)
{
    cr_assert_eq(orr_client_set_input(ada->client, &held, sizeof held), ORR_OK);
}

static void begin_in_the_first_room(void)
{
    const orr_client_predictor predictor = {sizeof predictor, sizeof(motion), .step = step,
                                            .load = load};
    ada = JOIN(dungeon.udp, .name = "Ada");
    cr_assert_eq(orr_client_describe(ada->client, ORR_CLIENT_INPUT, &controls_type), ORR_OK);
    cr_assert_eq(orr_client_predict(ada->client, &predictor), ORR_OK);
    UNTIL(has_body(ada) && predicted().at.x);
    cr_assert(seen_level().width == WIDTH && seen_level().landmark_count == 5);
    cr_assert(orr_cell_equals(orr_cell_at(served_place()), seen_level().landmarks[0].cell));
}

/* Only an input that comes too late for its frame can make a prediction wrong. */
static void dash(void)
{
    const orr_point from = served_place();
    hold((controls){.x = -1, .dash = true});
    UNTIL(predicted().dash_ns);
    cr_assert(!own("dungeon.hero.dash_ns") && predicted().at.x < from.x);
    cr_assert_eq(served_place().x, from.x);
    UNTIL(own("dungeon.hero.dash_ns"));
    hold((controls){0});
    UNTIL(own("dungeon.hero.dash_ns") <= 0 && predicted().at.x == served_place().x);
    cr_assert(ada->statistics.corrections == 0 || number_at(dungeon, "net.late_inputs") > 0);
}

static void break_walls(void)
{
    const uint32_t row = orr_cell_at(served_place()).y * WIDTH;
    cr_assert_eq(seen_level().terrain[row + 1], ORR_TERRAIN_BLOCKED);
    hold((controls){.x = -1, .swing = true});
    UNTIL(orr_cell_at(served_place()).x == 1 &&
          seen_level().terrain[row + 1] == ORR_TERRAIN_GROUND);
    cr_assert_eq(seen_level().terrain[row], ORR_TERRAIN_BLOCKED);
    UNTIL(predicted().at.x == served_place().x); /* against the outer wall */
    hold((controls){0});
}

static void say(const char *text)
{
    chat_line line = {.name = "Mallory"};
    snprintf(line.text, sizeof line.text, "%s", text);
    cr_assert_eq(orr_client_send(ada->client, "chat", &line, sizeof line), ORR_OK);
}

static void talk(terminal bo)
{
    press(bo, "twait for mee\177\n");
    UNTIL(shows(bo, "Bo: wait for me\033") && shows(bo, "&") && shows(bo, "@"));
    say("\033[2J");
    say("this way");
    say("too soon");
    UNTIL(shows(bo, "Ada: this way") && number_at(dungeon, "flow.bad_messages") == 2);
    cr_assert(!shows(bo, "too soon") && !shows(bo, "\033[2J"));
}

/* The tutorial's own commands. */
static void swap(void)
{
    const char *start =
        strstr(scratch_read(SOURCE_DIR "/tools/tutorial/README.md", NULL), "sed -i");
    const uint64_t body = ada->status.body;
    const orr_point at = served_place();
    said(ASK(dungeon, "set", "dungeon.hero[0].health", "77"));
    run_to_end(scratch_text("%.*s", (int)(strstr(start, "```") - start), start));
    UNTIL(strstr(server_log(dungeon.process), "dungeon.hero.armour is added"));
    cr_assert_eq(number_at(dungeon, "dungeon.hero[0].armour"), 1);
    cr_assert_eq(number_at(dungeon, "dungeon.hero[0].health"), 77);
    assert_true_copies();
    cr_assert(ada->status.body == body && own("dungeon.hero.health") == 77 &&
              served_place().x == at.x);
}

static void fall_and_rise(void)
{
    const uint64_t body = ada->status.body;
    said(ASK(dungeon, "set", "dungeon.hero[0].health", "0"));
    UNTIL(has_body(ada) && ada->status.body != body && own("dungeon.hero.health") == 100);
}

/* Monsters begin in other rooms. Bo is nearer to them than Ada, and is made to last. */
static void be_hunted(void)
{
    UNTIL(number_at(dungeon, "horde.waves") >= 3 && count_of(ada, "monster") >= 6);
    said(ASK(dungeon, "set", "dungeon.hero[1].health", "1000000"));
    said(ASK(dungeon, "set", "horde.pace", "15"));
    UNTIL(number_at(dungeon, "dungeon.hero[1].health") < 1000000);
}

/* To the room before the stairs, to spare the test the walk. */
static void carry_bo(void)
{
    orr_replica heroes[2];
    orr_replica_info it = {.size = sizeof it, .is_own = true};
    UNTIL(orr_client_list(ada->client, "dungeon.hero", heroes, 2) == 2);
    for (int i = 0; i < 2 && it.is_own; i++)
        orr_client_get_replica(ada->client, heroes[i], &it);
    const orr_cell room = seen_level().landmarks[3].cell;
    said(ASK(dungeon, "pause"));
    for (const char *axis = "xy"; *axis; axis++)
        said(ASK(dungeon, "set",
                 scratch_text("world.entity[%" PRIu64 "].position.%c", it.key, *axis),
                 scratch_text("%d.5", *axis == 'x' ? room.x : room.y)));
    said(ASK(dungeon, "resume"));
}

static void fight_and_descend(terminal bo)
{
    const uint64_t first_floor = seen_level().checksum;
    press(bo, "p");
    UNTIL(on_board("scoreboard.frame.best.0.score") >= 3);
    const uint64_t best = (uint64_t)on_board("scoreboard.frame.best.0.key");
    UNTIL(shows(bo, "best:  Bo ") && of_soul(ada, best, "flow.roster.name").text);
    cr_assert_str_eq(of_soul(ada, best, "flow.roster.name").text, "Bo");
    said(ASK(dungeon, "set", "horde.pace", "0"));
    carry_bo();
    UNTIL(number_at(dungeon, "dungeon.floor") >= 2);
    leave(bo);
    UNTIL(has_body(ada) && seen_level().checksum != first_floor &&
          !on_board("scoreboard.frame.kills"));
}

static void come_back(int64_t kills, int64_t floor)
{
    const int rank = kills < 60 ? 1 + (int)kills / 3 : 20;
    const terminal bo = visit("Bo"), cy = visit("Cy");
    UNTIL(shows(bo, scratch_text("rank %d\033", rank)) &&
          shows(bo, scratch_text("floor %d,", (int)floor)));
    UNTIL(shows(cy, "rank 1\033"));
    leave(bo);
    leave(cy);
}

Test(tutorial, the_dungeon_builds_and_plays_and_is_swapped_resumed_and_replayed, .timeout = 600)
{
    shell_install("tree");
    shell_output("cp -r \"$CHECKOUT/tools/tutorial\" dungeon");
    run_to_end("PKG_CONFIG_PATH= PKG_CONFIG_LIBDIR=. make 2>&1 | grep 'set PKG_CONFIG_PATH'");
    run_to_end("make");
    open_dungeon();
    begin_in_the_first_room();
    dash();
    fall_and_rise();
    break_walls();
    swap();
    const terminal bo = visit("Bo");
    talk(bo);
    be_hunted();
    fight_and_descend(bo);
    const int64_t kills = number_at(dungeon, "legends.characters[0].kills");
    const int64_t floor = number_at(dungeon, "dungeon.floor");
    cr_assert_geq(kills, 3);
    orr_client_quit(ada->client);
    UNTIL(ada->status.state == ORR_CLIENT_CLOSED);
    json_decref(host_stop(dungeon));

    open_dungeon();
    come_back(kills, floor);
    json_t *last = host_stop(dungeon);
    json_t *replay = command_json(await_end(launch("orrery replay dungeon.journal --json")));
    cr_assert(json_is_true(json_at(replay, "matches")) && figure(replay, "chapters") >= 3);
    cr_assert(json_equal(json_at(replay, "hash"), json_at(last, "hash")));
    json_decref(last);
    json_decref(replay);
}
