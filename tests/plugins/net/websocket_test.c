#include "plugins/common/origin.h"
#include "shell.h"
#include "transports_trial.h"

#include <errno.h>
#include <sys/resource.h>

#define UPGRADE                                                                                    \
    "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"           \
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
#define SUBPROTOCOL "Sec-WebSocket-Protocol: orrery\r\n"

static int dial(const trial *t, const char *request)
{
    const struct sockaddr_in server = loopback(t->port);
    const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(connect(client, (const struct sockaddr *)&server, sizeof server) == 0);
    cr_assert(write(client, request, strlen(request)) >= 0);
    return client;
}

/* What comes next, which is empty if the server hangs up. */
static const char *hear(trial *t, int client)
{
    char text[1024] = "";
    AWAIT(t, recv(client, text, sizeof text - 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN);
    return scratch_text("%s", text);
}

static const char *answer_to(trial *t, const char *request)
{
    const int client = dial(t, request);
    const char *answer = hear(t, client);
    close(client);
    return answer;
}

static const char *answer_to_origin(trial *t, const char *origin)
{
    return answer_to(t, scratch_text(UPGRADE SUBPROTOCOL "Origin: %s\r\n\r\n", origin));
}

static int upgrade(trial *t)
{
    const int client = dial(t, UPGRADE SUBPROTOCOL "\r\n");
    ASSERT_CONTAINS(hear(t, client), " 101 ");
    return client;
}

/* A short frame, whose mask is zero. */
static void send_frame(int client, uint8_t head, const char *text)
{
    uint8_t frame[132] = {head, (uint8_t)(0x80 | strlen(text))};
    snprintf((char *)frame + 6, sizeof frame - 6, "%s", text);
    cr_assert(write(client, frame, 6 + strlen(text)) > 0);
}

static void make_certificate(const char *name)
{
    shell_output(
        scratch_text("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                     "-subj /CN=%s -addext subjectAltName=IP:127.0.0.1 -days 2 "
                     "-keyout %s.key -out %s.pem",
                     name, name, name));
}

static void trust(trial *t, const char *certificate)
{
    websocket_carrier_close(&t->carrier);
    cr_assert(websocket_carrier_open(&t->carrier, scratch_path(certificate)));
}

static void refuse_settings(const char *settings, const char *part)
{
    rig_refuse(scratch_text("[plugins]\nwebsocket = on\n[websocket]\nport = 0\n%s", settings), NULL,
               ORR_INVALID, part);
}

Test(websocket, by_default_only_pages_of_this_machine_are_allowed)
{
    const char *const allowed[] = {"", "http://localhost", "https://LOCALHOST:8443",
                                   "http://127.0.0.1:80", "http://[::1]:3000"};
    const char *const refused[] = {"null",
                                   "localhost",
                                   "http://localhost.example.com",
                                   "http://localhost:80.example.com",
                                   "http://127.0.0.10",
                                   "ftp://localhost",
                                   "https://example.com"};
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        cr_assert(origin_is_allowed("", allowed[i]), "%s", allowed[i]);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        cr_assert_not(origin_is_allowed("", refused[i]), "%s", refused[i]);
        cr_assert(origin_is_allowed("*", refused[i]));
    }
}

Test(websocket, with_no_origins_set_a_strangers_page_is_refused_and_logged_as_plain_text)
{
    trial t = trial_echo("websocket", "");
    ASSERT_CONTAINS(answer_to_origin(&t, "http://localhost:7780"), " 101 ");
    ASSERT_CONTAINS(answer_to_origin(&t, "http://localhost\x1b[2J.example"), " 403 ");
    ASSERT_CONTAINS(t.r->log, "from http://localhost?[2J.example;");
    trial_end(&t);
}

Test(websocket, a_client_that_comes_when_no_file_can_be_opened_waits_and_is_then_served)
{
    trial t = trial_echo("websocket", "");
    const struct sockaddr_in server = loopback(t.port);
    const int client = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const int next = dup(client);
    struct rlimit usual;
    cr_assert(close(next) == 0 && getrlimit(RLIMIT_NOFILE, &usual) == 0 &&
              setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)next, usual.rlim_max}) == 0);
    cr_assert(connect(client, (const struct sockaddr *)&server, sizeof server) == 0 &&
              dprintf(client, UPGRADE SUBPROTOCOL "\r\n") > 0);
    AWAIT(&t, strstr(t.r->log, "raise `ulimit -n`"));
    setrlimit(RLIMIT_NOFILE, &usual);
    ASSERT_CONTAINS(hear(&t, client), " 101 ");
    close(client);
    trial_end(&t);
}

Test(websocket, a_refused_origin_is_logged_once_with_what_to_set)
{
    trial t = trial_echo("websocket", "origins = https://a.example, https://b.example:8443\n");
    cr_assert_str_eq(t.address, scratch_text("ws://127.0.0.1:%u", t.port));
    ASSERT_CONTAINS(answer_to_origin(&t, "https://b.example:8443"), " 101 ");
    ASSERT_CONTAINS(answer_to_origin(&t, "https://b.example"), " 403 ");
    ASSERT_CONTAINS(answer_to_origin(&t, "http://localhost"), " 403 ");
    ASSERT_CONTAINS(answer_to_origin(&t, scratch_text("https://a.example%0400d", 0)), " 403 ");
    ASSERT_CONTAINS(t.r->log,
                    "from https://b.example; if that is yours, add it to [websocket] origins");
    cr_assert_null(strstr(t.r->log, "localhost"));
    cr_assert_eq(trial_metric(&t, "refused"), 3);
    trial_end(&t);
}

Test(websocket, an_origin_that_no_browser_would_send_stops_the_start)
{
    refuse_settings("origins = example.com\n", "\"example.com\" is no origin");
    refuse_settings("origins = * https://example.com/\n", "\"https://example.com/\" is no origin");
    refuse_settings("origins = https://*.example.com\n", "is no origin");
    refuse_settings("origins = http://[::1] http://a:443 https://a:443\n",
                    "\"https://a:443\" is no");
    refuse_settings("origins = http://[::1]:81 http://a:port\n", "\"http://a:port\" is no origin");
}

Test(websocket, other_requests_are_refused)
{
    trial t = trial_echo("websocket", "");
    ASSERT_CONTAINS(answer_to(&t, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"), " 400 ");
    ASSERT_CONTAINS(answer_to(&t, UPGRADE "\r\n"), " 400 ");
    const char *const others[] = {
        UPGRADE "Sec-WebSocket-Protocol: chat\r\n\r\n",
        "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: h2c\r\n" SUBPROTOCOL "\r\n",
        "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: other\r\n\r\n",
        "CONNECT localhost HTTP/1.1\r\n\r\n", "\x16\x03\x01 not HTTP\r\n\r\n"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        cr_assert_null(strstr(answer_to(&t, others[i]), " 101 "), "%s", others[i]);
    AWAIT(&t, trial_metric(&t, "sockets") == 0);
    cr_assert_eq(echo.link, 0);
    trial_end(&t);
}

Test(websocket, fragments_are_put_together_and_text_ends_the_link)
{
    trial t = trial_echo("websocket", "");
    const int client = upgrade(&t);
    send_frame(client, 0x02, "in ");
    send_frame(client, 0x00, "");
    send_frame(client, 0x8a, "a pong between");
    send_frame(client, 0x80, "parts");
    cr_assert_str_eq(hear(&t, client), "\x82\x08in parts");
    send_frame(client, 0x81, "text");
    ASSERT_CONTAINS(hear(&t, client), "send binary messages");
    cr_assert(echo.received == 1 && echo.hung_up == 1);
    close(client);
    trial_end(&t);
}

Test(websocket, sockets_that_never_upgrade_make_way_for_one_that_does)
{
    enum {
        IDLERS = 260
    };
    trial t = trial_echo("websocket", "");
    int idlers[IDLERS];
    for (size_t i = 0; i < IDLERS; i++)
        idlers[i] = dial(&t, "GET");
    close(upgrade(&t));
    cr_assert_str_empty(hear(&t, idlers[0]));
    cr_assert_geq(trial_metric(&t, "abandoned"), IDLERS - 255);
    for (size_t i = 0; i < IDLERS; i++)
        close(idlers[i]);
    trial_end(&t);
}

Test(websocket, tls_serves_those_who_trust_its_certificate)
{
    make_certificate("ours");
    make_certificate("other");
    trial t = trial_echo("websocket", "certificate = ours.pem\nprivate_key = ours.key\n");
    cr_assert_str_eq(t.address, scratch_text("wss://127.0.0.1:%u", t.port));
    t.carrier.close(trial_dial(&t, t.address, ORR_LINE_UNTRUSTED));
    trust(&t, "other.pem");
    t.carrier.close(trial_dial(&t, t.address, ORR_LINE_UNTRUSTED));
    trust(&t, "ours.pem");
    t.carrier.close(trial_dial(&t, scratch_text("wss://localhost:%u", t.port), ORR_LINE_UNTRUSTED));
    t.carrier.close(trial_dial(&t, scratch_text("ws://127.0.0.1:%u", t.port), ORR_LINE_LOST));

    orr_line *line = trial_connect(&t);
    trial_round_trip(&t, line, scratch_text("%16384s", "over TLS"));
    const char *large = scratch_text("%1000000s", "over TLS");
    echo_send(large, strlen(large), ORR_PARCEL_RELIABLE | ORR_PARCEL_LAST);
    trial_expect(&t, line, large, strlen(large));
    AWAIT(&t, trial_poll(&t, line) == ORR_LINE_LOST);
    t.carrier.close(line);
    trial_end(&t);
}

Test(websocket, unusable_tls_files_stop_the_start)
{
    make_certificate("ours");
    make_certificate("other");
    shell_output("openssl pkey -in ours.key -aes128 -passout pass:word -out locked.key");
    refuse_settings("certificate = ours.pem\n", "TLS needs private_key too");
    refuse_settings("certificate = none.pem\nprivate_key = ours.key\n", "none.pem: No such file");
    refuse_settings("certificate = ours.key\nprivate_key = ours.key\n", "not a usable PEM");
    refuse_settings("certificate = ours.pem\nprivate_key = other.key\n", "is not the PEM key of");
    refuse_settings("certificate = ours.pem\nprivate_key = locked.key\n", "has a passphrase");
}

Test(websocket, the_carrier_tells_of_bad_addresses_and_of_absent_servers)
{
    trial t = {0};
    cr_assert_not(websocket_carrier_open(&t.carrier, scratch_path("none.pem")));
    cr_assert(websocket_carrier_open(&t.carrier, NULL));
    const char *const addresses[] = {"127.0.0.1:1", "http://127.0.0.1:1", "ws://", "ws://:1",
                                     "ws://127.0.0.1:65536"};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        const char *why = "";
        cr_assert_null(t.carrier.open(t.carrier.user, addresses[i], &why), "%s", addresses[i]);
        ASSERT_CONTAINS(why, "ws://HOST:PORT");
    }
    const int deaf = loopback_bind(SOCK_STREAM, &t.port);
    const char *url = scratch_text("ws://127.0.0.1:%u", t.port);
    t.carrier.close(trial_dial(&t, url, ORR_LINE_LOST));
    cr_assert(listen(deaf, 1) == 0);
    t.carrier.close(t.carrier.open(t.carrier.user, url, &(const char *){NULL}));
    close(deaf);
    trial_end(&t);
}
