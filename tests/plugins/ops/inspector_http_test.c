/* The inspector as a web server: its files, its gate and its limits. */
#include "inspector_rig.h"

#include <poll.h>

#define TOKEN "0123456789abcdef"
#define BEARER "Authorization: Bearer "

INSPECTOR_SUITE(inspector_http);

typedef struct trial {
    int status;
    const char *line;
    const char *headers;
    const char *body;
} trial;

static void try_all(const trial *trials)
{
    for (const trial *t = trials; t->line; t++) {
        const int status = ask(t->line, t->headers, t->body);
        cr_assert(status == t->status, "%s\n%s gave %d", t->line, t->headers, status);
        cr_assert_null(strcasestr(served.last.head, "Access-Control"));
        if (status >= 400)
            cr_assert(json_is_string(json_at(parse(status, status), "error")));
    }
}

Test(inspector_http, files_are_served_whole_with_their_types_and_a_strict_policy)
{
    static const char *const files[][3] = {
        {"/", "plugins/ops/inspector/page/index.html", "text/html"},
        {"/main.js?v=1", "plugins/ops/inspector/page/main.js", "text/javascript"},
        {"/world/view.js", "plugins/ops/inspector/page/world/view.js", "text/javascript"},
        {"/inspector.css", "plugins/ops/inspector/page/inspector.css", "text/css"},
        {"/tools/client/js/client.js", "tools/client/js/client.js", "text/javascript"},
        {"/client/orrery.js", "tools/client/js/orrery.js", "text/javascript"},
        {"/play", "plugins/ops/inspector/page/play.html", "text/html"},
    };
    SERVE(NULL, NULL, NULL);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        cr_assert_eq(ask(scratch_text("GET %s", files[i][0]), OWN_HOST, NULL), 200);
        cr_assert_str_eq(served.last.body,
                         scratch_read(scratch_text(SOURCE_DIR "/%s", files[i][1]), NULL));
        ASSERT_CONTAINS(served.last.head, files[i][2]);
        ASSERT_CONTAINS(served.last.head, "default-src 'none'; script-src 'self';");
        ASSERT_CONTAINS(served.last.head, "nosniff");
        cr_assert_eq(strstr(served.last.head, "ws://localhost:*") != NULL,
                     strcmp(files[i][0], "/play") == 0);
    }
    cr_assert(ask("HEAD /", OWN_HOST, NULL) == 200 && served.last.bytes == 0);
}

Test(inspector_http, another_origin_or_a_wrong_host_reads_and_changes_nothing)
{
    SERVE(NULL, NULL, NULL);
    try_all((const trial[]){
        {200, "GET /api/log", "Host: [::1]:9\r\nSec-Fetch-Site: same-origin\r\n", NULL},
        {200, "POST /api/ctl", "Host: 127.0.0.1:9\r\nOrigin: http://127.0.0.1:9\r\n", "status"},
        {200, "GET /", OWN_HOST "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\n", NULL},
        {403, "GET /", "Host: localhost.example\r\n", NULL},
        {403, "GET /healthz", "Host: 192.0.2.1\r\n", NULL},
        {403, "GET /play", "Host: localhost:1; script-src *\r\n", NULL},
        {403, "GET /api/log", "", NULL},
        {403, "GET /api/log", OWN_HOST "Host: other.example\r\n", NULL},
        {403, "GET /main.js", OWN_HOST "Sec-Fetch-Site: same-site\r\n", NULL},
        {403, "GET /metrics", OWN_HOST "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Mode: navigate\r\n",
         NULL},
        {403, "POST /api/ctl", OWN_HOST "Origin: http://localhost:81\r\n", "step"},
        {403, "POST /api/ctl", OWN_HOST "Origin: null\r\n", "step"},
        {403, "POST /api/ctl", scratch_text(OWN_HOST "Origin: %0900d\r\n", 0), "step"},
        {403, "POST /api/ctl", "Host: a.example\r\nOrigin: http://a.example\r\n", "step"},
        {403, "OPTIONS /api/ctl", OWN_HOST "Origin: http://a.example\r\n", NULL},
        {405, "GET /api/ctl?step", OWN_HOST, NULL},
        {0},
    });
    ASSERT_JSON(fetch("/api/status"), "frame", "1");
    ASSERT_JSON(served.parsed, "plugins.inspector.refused", "12");
    cr_assert_eq(number_at(served.parsed, "plugins.inspector.port"), served.port);
}

Test(inspector_http, with_a_token_players_get_the_page_and_no_controls)
{
    SERVE(NULL, NULL, "inspector.names=game.example",
          scratch_text("inspector.token_file=%s",
                       scratch_write("token", "\ufeff" TOKEN " \r\n\r\n")));
    try_all((const trial[]){
        {200, "GET /", "Host: game.example:80\r\n", NULL},
        {200, "GET /healthz", "Host: 192.0.2.1\r\n", NULL},
        {404, "GET /api/game", OWN_HOST, NULL},
        {200, "GET /metrics", OWN_HOST BEARER TOKEN "\r\n", NULL},
        {401, "GET /metrics", OWN_HOST, NULL},
        {401, "GET /api/world/entities", OWN_HOST, NULL},
        {401, "POST /api/ctl", OWN_HOST BEARER "0123456789abcde\r\n", "step"},
        {401, "POST /api/ctl", OWN_HOST BEARER TOKEN "0\r\n", "step"},
        {403, "POST /api/ctl", "Host: a.example\r\n" BEARER TOKEN "\r\n", "step"},
        {200, "POST /api/ctl", OWN_HOST BEARER TOKEN "\r\n", "step"},
        {0},
    });
    ASSERT_JSON(parse(served.last.status, 200), "frame", "2");
}

Test(inspector_http, a_config_that_would_give_the_controls_away_is_refused)
{
    static const char *const cases[][2] = {
        {"host = 0.0.0.0", "set [inspector] token_file too"},
        {"names = game.example", "set [inspector] token_file too"},
        {"token_file = short", "16 to 256 letters"},
        {"token_file = wide", "save it as ASCII or UTF-8"},
        {"token_file = absent", "cannot read"},
    };
    scratch_write("short", "secret\n");
    scratch_write_bytes("wide", u"" TOKEN, 2 * strlen(TOKEN));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        rig_refuse(scratch_text("[plugins]\ninspector = on\n[inspector]\n%s\n", cases[i][0]), NULL,
                   ORR_INVALID, cases[i][1]);
}

Test(inspector_http, a_taken_port_ends_a_run_and_is_nothing_to_a_check)
{
    SERVE(NULL, NULL, NULL);
    scratch_write("second.ini",
                  scratch_text("[plugins]\ninspector = on\n[inspector]\nport = %u\n", served.port));
    cr_assert_eq(ORRERY("check", "second.ini").status, 0);
    const outcome run = ORRERY("run", "second.ini");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, "already in use; set [inspector] port to another");
}

Test(inspector_http, a_bad_request_is_told_why_and_the_next_is_served)
{
    SERVE(NULL, NULL, NULL);
    try_all((const trial[]){
        {404, "GET /world/../../api.md", OWN_HOST, NULL},
        {404, "GET /api/world/layer?name=x", OWN_HOST, NULL},
        {400, "GET /api/frames?after=-1", OWN_HOST, NULL},
        {414, scratch_text("GET /api/log?after=%0300d", 0), OWN_HOST, NULL},
        {405, "POST /api/status", OWN_HOST, "step"},
        {400, "POST /api/ctl", OWN_HOST, ""},
        {400, "POST /api/ctl", OWN_HOST "Transfer-Encoding: chunked\r\n", NULL},
        {400, "POST /api/ctl", OWN_HOST, "step\nstep"},
        {400, "POST /api/ctl", OWN_HOST, "\xff<b>"},
        {409, "POST /api/ctl", OWN_HOST, "save"},
        {413, "POST /api/ctl", OWN_HOST "Content-Length: 16001\r\n", NULL},
        {0, "GET /", OWN_HOST "Upgrade: websocket\r\nConnection: upgrade\r\n", NULL},
        {0, "CONNECT localhost:1", OWN_HOST, "x"},
        {200, "POST /api/ctl", OWN_HOST, scratch_text("%-15999s\n", "step")},
        {0},
    });
    cr_assert_neq(ask("GET /", scratch_text(OWN_HOST "Cookie: %020000d\r\n", 0), NULL), 200);
    ASSERT_JSON(fetch("/api/status"), "frame", "2");
}

Test(inspector_http, those_who_dawdle_make_way)
{
    SERVE(NULL, NULL, NULL);
    int idle[140];
    for (size_t i = 0; i < 140; i++)
        idle[i] = http_send(served.port, "GET / HT");
    cr_assert_leq(number_at(fetch("/api/status"), "plugins.inspector.connections"), 128);
    for (size_t i = 0; i < 140; i++)
        close(idle[i]);
}

Test(inspector_http, stalled_readers_share_their_answers_and_hold_up_nothing)
{
    char *rows = calloc(2048, 2050);
    for (size_t i = 0; i < (size_t)2048 * 2049; i++)
        rows[i] = i % 2049 == 2048 ? '\n' : '.';
    SERVE(NULL, NULL, "plugins.level=on",
          scratch_text("level.map=%s", scratch_write_map("wide.map", rows)));
    free(rows);
    struct pollfd stalled[24];
    for (size_t i = 0; i < 24; i++)
        stalled[i] = (struct pollfd){
            begin("GET /api/world/layer?name=level.terrain.terrain", OWN_HOST, NULL), POLLIN, 0};
    for (size_t i = 0; i < 24; i++)
        cr_assert_eq(poll(&stalled[i], 1, -1), 1);
    ASSERT_JSON(ctl("step 100"), "frame", "101");
    cr_assert_lt(number_at(fetch("/api/status"), "plugins.inspector.inquiries"), 24);
    cr_assert(await(stalled[0].fd) == 200 && served.last.bytes == 16 + 2048 * 2048);
    for (size_t i = 1; i < 24; i++)
        close(stalled[i].fd);
}
