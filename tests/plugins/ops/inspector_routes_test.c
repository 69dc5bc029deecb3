/* What the inspector's routes tell, of bundled plugins and of one that it has never heard of. */
#include "inspector_rig.h"

#include <orrery/api/souls.h>

#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>

#define ODD_TEXT "<script>\"\\\n\xff"
#define ODD_JSON "\"<script>\\\"\\\\\\n\xef\xbf\xbd\""

INSPECTOR_SUITE(inspector_routes);

static const char meadow[] = SOURCE_DIR "/conf/world.ini";
static const char demo[] = SOURCE_DIR "/conf/demo.ini";

typedef struct tally {
    uint64_t turns, turns_total, count, wait_ms, kb_gauge, seenIt;
    double ratio;
} tally;

typedef struct spot {
    uint8_t flag;
    int16_t heat;
} spot;

typedef struct guest_self {
    tally *tally;
    const orr_block *spots;
} guest_self;

#define METRIC(name, ...) ORR_FIELD(tally, name, ORR_U64, .flags = __VA_ARGS__)
ORR_TYPE(tally_type, tally, METRIC(turns, ORR_COUNTER, .help = ODD_TEXT),
         METRIC(turns_total, ORR_COUNTER), METRIC(count, ORR_GAUGE),
         METRIC(wait_ms, ORR_GAUGE, .initial = 250), METRIC(kb_gauge, ORR_GAUGE),
         METRIC(seenIt, ORR_GAUGE), ORR_FIELD(tally, ratio, ORR_F64, .flags = ORR_GAUGE));
ORR_TYPE(spot_type, spot, ORR_FIELD(spot, flag, ORR_U8),
         ORR_FIELD(spot, heat, ORR_I16, .initial = -300));

static atomic_bool is_to_fail;
static atomic_bool is_to_hang;
static sem_t release;

static orr_status take_turn(orr_context *orr)
{
    tally *t = ((guest_self *)orr->self)->tally;
    t->ratio = NAN;
    if (++t->turns == 2)
        orr->log(orr, ORR_LOG_WARNING, ODD_TEXT);
    if (atomic_exchange(&is_to_hang, false))
        sem_wait(&release);
    return is_to_fail ? orr->fail(orr, ORR_FAILED, "out of luck") : ORR_OK;
}

static const orr_plugin guest = {
    ORR_PLUGIN_HEAD,
    .name = "guest",
    .tier = 1,
    .self_bytes = sizeof(guest_self),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(guest_self, tally, &tally_type),
                        ORR_BLOCK(guest_self, spots, &spot_type, .rows = 96 * 56)),
    .on_frame_active = take_turn};

#define SERVE_GUEST(config, ...) SERVE(config, &guest, "kernel.on_fault=abort", __VA_ARGS__)

Test(inspector_routes, a_kernel_with_no_world_has_empty_answers)
{
    SERVE(NULL, NULL, NULL);
    cr_assert_str_eq(dumped(fetch("/api/world")),
                     "{\"frame\": 1, \"level\": null, \"layers\": [], \"bodies\": []}");
    cr_assert_str_eq(dumped(fetch("/api/flow")),
                     "{\"flow\": null, \"souls\": [], \"connections\": null}");
    ASSERT_JSON(fetch("/api/graphs"), "graphs", "[]");
    cr_assert_eq(ask("GET /api/world/entities", OWN_HOST, NULL), 200);
    cr_assert_str_eq(served.last.body + 4, "{\"frame\": 1, \"tables\": []}  ");
    ctl("enable world");
    json_t *inspector = member(fetch("/api/plugins"), "plugins", "name", "inspector");
    ASSERT_JSON(member(inspector, "needs", "id", "world/1"), "provider", "\"world\"");
    ASSERT_JSON(member(inspector, "needs", "id", "net/1"), "provider", "null");
    ASSERT_JSON(member(inspector, "settings", "key", "port"), "needs_restart", "true");
    const char *off = dumped(json_at(served.parsed, "off"));
    cr_assert(strstr(off, "\"hob\"") && !strstr(off, "\"world\""), "%s", off);
}

Test(inspector_routes, a_strange_plugin_shows_with_no_code_and_its_words_stay_text)
{
    SERVE_GUEST(meadow, "hob.count=5");
    ctl("step 2");
    json_t *shown = member(fetch("/api/plugins"), "plugins", "name", "guest");
    cr_assert_str_eq(dumped(member(shown, "metrics", "name", "turns")),
                     "{\"name\": \"turns\", \"value\": 3, \"counter\": true, \"help\": " ODD_JSON
                     "}");
    ASSERT_JSON(member(shown, "metrics", "name", "ratio"), "value", "null");
    ASSERT_JSON(member(member(shown, "blocks", "name", "spots"), "fields", "name", "heat"), "kind",
                "\"i16\"");
    ASSERT_JSON(member(fetch("/api/log"), "lines", "plugin", "guest"), "message", ODD_JSON);
    ASSERT_JSON(member(fetch("/api/world"), "layers", "name", "guest.spots.heat"), "kind",
                "\"i16\"");
    ASSERT_JSON(served.parsed, "level.name", "\"meadow\"");

    ctl("set guest.spots[1].heat 258");
    cr_assert_eq(ask("GET /api/world/layer?x=1&name=guest.spots.heat", OWN_HOST, NULL), 200);
    cr_assert_eq(served.last.bytes, 16 + 96 * 56 * 2);
    cr_assert_arr_eq(served.last.body, "\x60\0\0\0\x38\0\0\0\2\0\0\0\0\0\0\0\xd4\xfe\2\1", 20);
}

Test(inspector_routes, metrics_have_names_that_promtool_takes)
{
    SERVE_GUEST(demo, "enet.port=0", "websocket.port=0");
    cr_assert_eq(ask("GET /metrics", OWN_HOST, NULL), 200);
    static const char *const lines[] = {
        "# HELP orrery_guest_turns_total <script>\"\\\\ \xef\xbf\xbd\n",
        "\norrery_guest_turns_total 1\n",
        "\norrery_guest_turns_2_total 0\n",
        "\norrery_guest_wait_seconds 0.25\n",
        "\norrery_guest_count_now 0\n",
        "\norrery_guest_ratio NaN\n",
        "\norrery_tick_seconds_bucket{le=\"+Inf\"} 1\n",
        "\norrery_plugin_seconds_total{plugin=\"guest\"} 0.",
    };
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        ASSERT_CONTAINS(served.last.body, lines[i]);
    const char *const check[] = {"/bin/sh", "-c", "promtool check metrics <\"$0\"",
                                 scratch_write("metrics", served.last.body), NULL};
    const outcome run = command_finish(command_begin(check, -1));
    if (run.status == 127)
        cr_skip_test("promtool is not installed");
    cr_assert(run.status == 0, "%s%s", run.out, run.err);
}

Test(inspector_routes, entities_are_where_ctl_says_and_looking_changes_no_hash)
{
    SERVE(meadow, NULL, "hob.count=7");
    ctl("step 20");
    cr_assert_eq(ask("GET /api/world/entities", OWN_HOST, NULL), 200);
    uint32_t json_bytes;
    int32_t columns[3][7];
    memcpy(&json_bytes, served.last.body, 4);
    cr_assert(json_bytes % 4 == 0 && served.last.bytes == 4 + json_bytes + sizeof columns);
    ASSERT_CONTAINS(served.last.body + 4, "\"position\"], \"count\": 7}]}");
    memcpy(columns, served.last.body + 4 + json_bytes, sizeof columns);
    for (int axis = 0; axis < 2; axis++) {
        ctl(scratch_text("get world.entity[%d].position.%c", columns[0][6], "xy"[axis]));
        cr_assert_eq(lround(json_number_value(json_at(served.parsed, "value")) * ORR_FIXED_ONE),
                     columns[1 + axis][6]);
    }
    fetch("/api/plugins");
    fetch("/api/graphs");
    ctl("speed 0.5");
    ctl("step 20");
    json_t *plain =
        command_json(ORRERY("run", meadow, "--set=hob.count=7", "--frames=41", "--fast", "--json"));
    ASSERT_JSON(fetch("/api/status"), "hash", dumped(json_at(plain, "hash")));
    json_decref(plain);
}

Test(inspector_routes, the_latest_frames_add_up_by_phase)
{
    SERVE_GUEST(NULL, "kernel.interval=10ms");
    ctl("speed 4");
    ctl("step 700");
    cr_assert_eq(json_array_size(json_at(fetch("/api/frames"), "frames")), 600);
    json_t *frames = json_at(fetch("/api/frames?after=700"), "frames");
    ASSERT_JSON(served.parsed, "tick_ns", "2500000");
    ASSERT_JSON(served.parsed, "plugins", "[\"guest\"]");
    json_t *last = json_array_get(frames, 0);
    cr_assert(json_array_size(frames) == 1 && number_at(last, "frame") == 701);
    long long phases[6];
    long long own = 0;
    cr_assert_eq(json_unpack(last, "{s[IIIIII!]s[I!]}", "phases", phases, phases + 1, phases + 2,
                             phases + 3, phases + 4, phases + 5, "plugins", &own),
                 0);
    cr_assert(own > 0 && own <= phases[ORR_PHASE_ACTIVE] && phases[ORR_PHASE_SERVICING] == 0);
    cr_assert_eq(phases[0] + phases[1] + phases[3] + phases[4] + phases[5], number_at(last, "ns"));
}

Test(inspector_routes, it_outlasts_swaps_a_rewind_and_a_fault_and_reports_them)
{
    SERVE(meadow, &guest, "hob.count=5", "plugins.recover=on", "plugins.journal=on");
    ctl("step 30");
    ctl("swap world level adaptive");
    json_t *change = member(fetch("/api/log"), "reports", "topic", "change");
    ASSERT_CONTAINS(dumped(change), "swapped level");
    ASSERT_CONTAINS(dumped(change), "swapped adaptive");
    const long long serial = number_at(served.parsed, "serial");
    ctl("step 30");
    const long long frame = number_at(ctl("rewind 0.5"), "frame");
    cr_assert(frame < 61 && number_at(fetch("/api/world"), "frame") == frame);
    cr_assert_gt(json_array_size(json_at(fetch("/api/frames?after=60"), "frames")), 0);

    is_to_fail = true;
    ctl("step");
    json_t *log = fetch(scratch_text("/api/log?after=%lld", serial));
    ASSERT_CONTAINS(dumped(member(log, "reports", "topic", "fault")), "out of luck");
    cr_assert_null(strstr(served.last.body, "swapped"));
    ASSERT_JSON(member(fetch("/api/plugins"), "plugins", "name", "guest"), "state", "\"paused\"");
    ASSERT_JSON(member(fetch("/api/graphs"), "graphs", "plugin", "leaderboard"), "node_count",
                "14");
}

Test(inspector_routes, it_refuses_to_be_swapped_and_goes_on_serving)
{
    SERVE(NULL, NULL, NULL);
    cr_assert_geq(ask("POST /api/ctl", OWN_HOST, "swap inspector"), 400);
    ASSERT_CONTAINS(served.last.body, "\\\"inspector\\\" cannot be swapped");
    ASSERT_JSON(fetch("/api/status"), "swaps", "0");
}

Test(inspector_routes, a_run_that_was_watched_and_steered_replays_with_no_port)
{
    SERVE(meadow, NULL, "hob.count=5", "plugins.journal=on",
          scratch_text("journal.path=%s", scratch_path("run.journal")));
    ctl("step 10");
    fetch("/api/world");
    ctl("set hob.speed 9");
    ctl("step 10");
    const char *hash = dumped(json_at(fetch("/api/status"), "hash"));
    inspector_stop();
    const outcome run = ORRERY("replay", "run.journal", "--json");
    cr_assert_null(strstr(run.err, "http://"), "%s", run.err);
    json_t *replayed = command_json(run);
    ASSERT_JSON(replayed, "hash", hash);
    json_decref(replayed);
}

Test(inspector_routes, a_graph_says_what_has_run_and_changed_since_the_last_look)
{
    SERVE(meadow, NULL, "hob.count=5");
    for (int steps = 0; steps <= 2; steps += 2) {
        json_t *graph = member(fetch("/api/graphs"), "graphs", "plugin", "leaderboard");
        json_t *time = member(graph, "nodes", "name", "time");
        cr_assert_eq(number_at(time, "runs"), 1 + steps);
        ASSERT_JSON(time, "changed", steps ? "true" : "false");
        json_t *places = member(graph, "nodes", "name", "places");
        ASSERT_JSON(places, "form", "\"top\"");
        ASSERT_JSON(
            places, "sources",
            scratch_text("[%lld]", number_at(member(graph, "nodes", "name", "scores"), "id")));
        cr_assert_geq(number_at(places, "runs"), 1);
        ctl("step 2");
    }
}

/* Whether it has each key of the example, with the same sort of value. In an array, one member
 * must.
 */
static bool is_shaped_as(json_t *example, json_t *got)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *part = NULL;
    json_object_foreach (example, key, part) {
        if (!is_shaped_as(part, json_object_get(got, key)))
            return false;
    }
    if (json_array_size(example)) {
        json_array_foreach (got, index, part) {
            if (is_shaped_as(json_array_get(example, 0), part))
                return true;
        }
        return false;
    }
    return got && (json_typeof(example) == json_typeof(got) || json_is_null(got) ||
                   (json_is_number(example) && json_is_number(got)) ||
                   (json_is_boolean(example) && json_is_boolean(got)));
}

static void assert_shape(const char *asked, json_t *got, const char *example_text)
{
    json_t *example = json_loads(example_text, JSON_DISABLE_EOF_CHECK, NULL);
    cr_assert(example && is_shaped_as(example, got), "%s gives %.4000s", asked, dumped(got));
    json_decref(example);
}

/* Scripts rely on these keys, so none may go or change. */
static void assert_keys_are_the_manuals(void)
{
    static const char *const commands[][2] = {
        {"status", "{'frames':1, 'frame':1, 'hash':'', 'time_ns':1, 'paused':true, 'interval_ns':1,"
                   "'speed':1, 'dropped_ticks':1, 'swaps':1, 'faults':1, 'plugins':{'hob':{}},"
                   "'builds':{'hob':{'build':'', 'state':'', 'went_back':true, 'path':''}}}"},
        {"step", "{'frame':1, 'paused':true}"},
        {"speed 2", "{'speed':1}"},
        {"get hob.totals.steps", "{'path':'', 'value':1}"},
        {"get world.slots", "{'values':{'world.slots':{'rows':1}}}"},
        {"set hob.totals.steps 1", "{'path':'', 'value':1, 'was':1}"},
        {"swap road", "{'dry_run':true, 'report':['']}"},
    };
    static const char *const routes[] = {"plugins", "frames", "log", "world", "flow", "graphs"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        char example[512];
        snprintf(example, sizeof example, "%s", commands[i][1]);
        for (char *quote = example; (quote = strchr(quote, '\''));)
            *quote = '"';
        assert_shape(commands[i][0], ctl(commands[i][0]), example);
    }
    const char *manual = scratch_read(SOURCE_DIR "/plugins/ops/inspector/api.md", NULL);
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        const char *path = scratch_text("/api/%s", routes[i]);
        const char *section = strstr(manual, scratch_text("## `%s", path));
        assert_shape(path, fetch(path), strchr(strstr(section, "```json"), '{'));
    }
}

Test(inspector_routes, the_demo_has_players_a_port_to_join_at_and_every_key_of_the_manual)
{
    SERVE(demo, NULL, "enet.port=0", "websocket.port=0", "lobby.countdown=0s");
    ASSERT_OK(served.souls->join(served.souls, ORR_LOCAL_PLAYER(UINT64_C(1) << 60, "<script>")));
    ctl("set lobby.patience 10ms");
    ctl("step 600");
    json_t *soul = member(fetch("/api/flow"), "souls", "name", "<script>");
    ASSERT_JSON(soul, "account", "\"1152921504606846976\"");
    ASSERT_JSON(served.parsed, "flow.states", "[\"match\"]");
    ASSERT_JSON(served.parsed, "connections", "[]");
    const char *entity = dumped(json_at(member(served.parsed, "souls", "name", "bot 1"), "entity"));
    ASSERT_JSON(member(fetch("/api/world"), "bodies", "name", "bot 1"), "entity", entity);
    cr_assert_gt(number_at(fetch("/api/status"), "plugins.road.trails"), 0);
    const long long port = number_at(served.parsed, "plugins.websocket.port");
    cr_assert_str_eq(dumped(fetch("/api/game")),
                     scratch_text("{\"port\": %lld, \"tls\": false}", port));

    const int guest_socket =
        http_send((uint16_t)port,
                  "GET / HTTP/1.1\r\n" OWN_HOST "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
                  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: orrery\r\n\r\n");
    for (int steps = 0; !json_array_size(json_at(fetch("/api/flow"), "connections")); steps++)
        cr_assert(steps < 10000 && ctl("step"));
    ASSERT_JSON(member(served.parsed, "connections", "transport", "websocket"), "state",
                "\"PendingHandshake\"");
    assert_keys_are_the_manuals();
    close(guest_socket);
}

Test(inspector_routes, health_fails_while_the_frame_thread_hangs_and_not_while_it_is_paused)
{
    SERVE_GUEST(NULL, "inspector.unhealthy_after=1ns");
    sem_init(&release, 0, 0);
    while (ask("GET /healthz", OWN_HOST, NULL) != 200)
        ASSERT_CONTAINS(served.last.body, "does not answer"); /* on a very busy machine */
    cr_assert_str_eq(served.last.body, "ok\n");
    is_to_hang = true;
    const int stepping = begin("POST /api/ctl", OWN_HOST, "step");
    while (is_to_hang)
        usleep(1000);
    const int status = ask("GET /healthz", OWN_HOST, NULL);
    const int log_status = ask("GET /api/log", OWN_HOST, NULL);
    sem_post(&release);
    cr_assert(status == 503 && log_status == 200);
    ASSERT_JSON(parse(await(stepping), 200), "frame", "2");
}

Test(inspector_routes, it_can_disable_itself_without_waiting_for_its_own_command)
{
    SERVE(NULL, NULL, NULL);
    cr_assert_neq(ask("POST /api/ctl", OWN_HOST, "disable inspector"), 409);
    cr_assert_eq(http_send(served.port, ""), -1);
}
