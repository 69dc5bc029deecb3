/* A server on one transport, and a client's carrier for it, both driven by the test's thread. */
#ifndef TESTS_TRANSPORTS_TRIAL_H
#define TESTS_TRANSPORTS_TRIAL_H

#include "plugins/common/monotonic.h"
#include "rig.h"
#include "tools/bots/websocket.h"
#include "tools/client/udp.h"
#include "transports_echo.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

typedef struct trial {
    rig *r;
    const char *transport;
    uint16_t port;
    char address[128]; /* as it was logged */
    orr_carrier carrier;
    void (*on_turn)(void);
} trial;

/* Turns the trial until the condition holds. The limit is only there to end a test that fails. */
#define AWAIT(t, condition)                                                                        \
    for (const int64_t give_up_ns = monotonic_ns() + 20 * ORR_SECOND; !(condition); trial_turn(t)) \
    cr_assert(monotonic_ns() < give_up_ns, "waited in vain for %s", #condition)

static inline void trial_turn(trial *t)
{
    if (t->r)
        rig_frames(t->r, 1);
    if (t->on_turn)
        t->on_turn();
    echo_wake();
    usleep(1000);
}

static inline trial trial_of(rig *r, const char *transport)
{
    trial t = {.r = r, .transport = transport, .carrier = udp_carrier};
    rig_frames(r, 1);
    t.port = (uint16_t)rig_metric(r, transport, "port");
    ASSERT_CONTAINS(r->log, "listening at ");
    cr_assert(sscanf(strstr(r->log, "listening at "), "listening at %127s", t.address) == 1);
    if (strcmp(transport, "websocket") == 0)
        cr_assert(websocket_carrier_open(&t.carrier, NULL));
    return t;
}

/* With the stand-in for `net`. `settings` are more lines of the transport's section. */
static inline trial trial_echo(const char *transport, const char *settings)
{
    const char *config =
        scratch_text("[plugins]\n%s = on\n[%s]\nport = 0\n%s", transport, transport, settings);
    return trial_of(rig_start(config, PLUGINS(&echo_plugin)), transport);
}

/* With the real `net`, and the arena. */
static inline trial trial_arena(const char *transport)
{
    rig *r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, SOURCE_DIR "/conf/server.ini"));
    const char *const changes[] = {
        "plugins.net=on", "plugins.replication=off", "enet.port=0", "websocket.port=0",
        strcmp(transport, "enet") == 0 ? "plugins.websocket=off" : "plugins.enet=off"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        ASSERT_OK(orr_kernel_set(r->kernel, changes[i]));
    ASSERT_OK(orr_kernel_start(r->kernel));
    return trial_of(r, transport);
}

static inline void trial_stop_server(trial *t)
{
    if (t->r)
        rig_stop(t->r);
    t->r = NULL;
}

static inline void trial_end(trial *t)
{
    if (t->carrier.user)
        websocket_carrier_close(&t->carrier);
    trial_stop_server(t);
    wire_free(&echo.outbox);
}

static inline uint64_t trial_metric(const trial *t, const char *name)
{
    return (uint64_t)rig_metric(t->r, t->transport, name);
}

static inline orr_line_news trial_poll(const trial *t, orr_line *line)
{
    return t->carrier.receive(line, &(const void *){NULL}, &(uint32_t){0});
}

/* Opens a line, and asserts what comes of it. */
static inline orr_line *trial_dial(trial *t, const char *address, orr_line_news expected)
{
    const char *why = "";
    orr_line *line = t->carrier.open(t->carrier.user, address, &why);
    cr_assert(line, "%s: %s", address, why);
    orr_line_news news;
    AWAIT(t, (news = trial_poll(t, line)) != ORR_LINE_OPENING);
    cr_assert(news == expected, "%s gave %u: %s", address, news, t->carrier.why(line));
    return line;
}

static inline orr_line *trial_connect(trial *t)
{
    return trial_dial(t, t->address, ORR_LINE_QUIET);
}

static inline wire_reader trial_packet(trial *t, orr_line *line)
{
    const void *bytes = NULL;
    uint32_t count = 0;
    orr_line_news news;
    AWAIT(t, (news = t->carrier.receive(line, &bytes, &count)) != ORR_LINE_QUIET);
    cr_assert(news == ORR_LINE_PACKET, "no packet came: %s", t->carrier.why(line));
    return wire_read(bytes, count);
}

static inline void trial_expect(trial *t, orr_line *line, const void *bytes, size_t count)
{
    const wire_reader packet = trial_packet(t, line);
    cr_assert(packet.count == count, "%zu bytes came, not %zu", packet.count, count);
    cr_assert(memcmp(packet.bytes, bytes, count) == 0);
}

static inline void trial_round_trip(trial *t, orr_line *line, const char *text)
{
    t->carrier.send(line, text, (uint32_t)strlen(text), *text != 'u');
    trial_expect(t, line, text, strlen(text));
}

static inline struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

/* A socket at a free port. */
static inline int loopback_bind(int type, uint16_t *port)
{
    struct sockaddr_in address = loopback(0);
    const int bound = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    cr_assert(bind(bound, (struct sockaddr *)&address, sizeof address) == 0);
    cr_assert(getsockname(bound, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    *port = ntohs(address.sin_port);
    return bound;
}

#endif
