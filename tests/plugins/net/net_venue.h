/* What the tests and the fuzzer put around the real net.so: a small game, a transport that lives in
 * memory, and clients that write down what they hear. Nothing here needs Criterion. */
#ifndef TESTS_NET_VENUE_H
#define TESTS_NET_VENUE_H

#include "plugins/common/token.h"

#include <orrery/api/flow.h>
#include <orrery/api/net.h>
#include <orrery/host.h>

#define SECRET "0123456789abcdef0123456789abcdef"

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

/* Parts as the protocol has them. In `format`, n is a number, and a digit is so many bytes. */
#define PUT(writer, format, ...) put_parts(writer, format, (const uint64_t[]){__VA_ARGS__})
#define SAY(p, type, ...) say(p, type, PUT(draft(), __VA_ARGS__))

enum {
    TAUNT = 128, /* a client's; it sets the Soul's record */
    SCORE = 129, /* unreliable */
    NEWS = 130,
};

/* The game's input, loadout, record and the payload of most messages. */
typedef struct tally {
    int32_t value;
} tally;

typedef struct news {
    char text[4096];
} news;

ORR_TYPE(tally_type, tally, ORR_FIELD(tally, value, ORR_I32, .initial = 7));
ORR_TYPE(news_type, news, ORR_FIELD(news, text, ORR_CHAR));

typedef struct venue {
    const orr_transports *transports; /* the transport's own */
    orr_port *port;
    const orr_flow *flow; /* the host's */
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_net *net;
    char calls[1024]; /* that the game has had, with a blank after each */
    int32_t input;    /* that a Body was last handed */
    bool holds_arrivals;
    bool replicates;
    int failures_due; /* so many of the mode's ticks fail */
} venue;

static venue *here; /* whose kernel is running */

typedef struct peer {
    venue *at;
    orr_link link;
    char heard[1024]; /* all but pongs, the level and news, with a blank after each */
    bool is_closed;
    bool is_silent;
    bool is_stalled; /* its transport lets go of nothing */
    bool is_taped;
    wire_writer tape; /* its packets, end to end */
    uint32_t held_bytes;
    uint32_t pongs;
    uint32_t news;
    orr_soul soul;
    uint64_t account;
    uint64_t stage;
    uint64_t checksum;
    uint64_t level_bytes;
    uint16_t input_stamp;
    uint16_t tally_stamp; /* the loadout's */
    orr_construct body;
    wire_writer token;
    wire_writer pass;
    wire_writer level;
    wire_writer last[WIRE_HANDOFF + 1]; /* the latest body of each type */
} peer;

/* The game. */

typedef struct game_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
} game_self;

static const orr_souls *souls_of(const orr_context *orr)
{
    return ((const game_self *)orr->self)->souls;
}

#define NOTING(call)                                                                               \
    static orr_status note_##call(orr_context *orr, orr_soul soul)                                 \
    {                                                                                              \
        (void)orr;                                                                                 \
        APPEND(here->calls, #call ":%u ", orr_owner_id(soul));                                     \
        return ORR_OK;                                                                             \
    }
NOTING(joined)
NOTING(dropped)
NOTING(resumed)
NOTING(left)

static orr_status equip(orr_context *orr, orr_soul soul, const void *loadout)
{
    (void)soul;
    const int32_t value = ((const tally *)loadout)->value;
    APPEND(here->calls, "loadout=%d ", value);
    return value < 0 ? orr->fail(orr, ORR_INVALID, "on purpose") : ORR_OK;
}

static orr_status arrive(orr_context *orr, orr_soul soul)
{
    const orr_souls *souls = souls_of(orr);
    tally *record = NULL;
    ORR_TRY(souls->record(souls, soul, &record));
    APPEND(here->calls, "arriving=%d ", record->value);
    return here->holds_arrivals ? souls->hold(souls, soul) : ORR_OK;
}

static orr_status hear_taunt(orr_context *orr, orr_soul soul, const void *payload)
{
    tally *record = NULL;
    ORR_TRY(souls_of(orr)->record(souls_of(orr), soul, &record));
    *record = *(const tally *)payload;
    APPEND(here->calls, "taunt=%d ", record->value);
    return ORR_OK;
}

static orr_status tick(orr_context *orr)
{
    if (!here->failures_due)
        return ORR_OK;
    here->failures_due--;
    ORR_TRY(souls_of(orr)->send(souls_of(orr), ORR_EVERYONE, "taunt", &(tally){13}, sizeof(tally)));
    return orr->fail(orr, ORR_FAILED, "on purpose");
}

static orr_status steer(orr_context *orr, const orr_construct_info *it, const void *input)
{
    (void)orr, (void)it;
    here->input = ((const tally *)input)->value;
    return ORR_OK;
}

/* A mode has to outlast the call, and a swap holds two at once. */
#define DUEL(variable, input_type)                                                                 \
    static const orr_rules variable = {                                                            \
        sizeof(orr_rules),                                                                         \
        "duel",                                                                                    \
        ORR_TABLE(orr_message_info,                                                                \
                  ORR_MESSAGE("taunt", TAUNT, &tally_type, .receive = hear_taunt),                 \
                  ORR_MESSAGE("score", SCORE, &tally_type, .is_unreliable = true),                 \
                  ORR_MESSAGE("news", NEWS, &news_type)),                                          \
        .input = (input_type),                                                                     \
        .loadout = &tally_type,                                                                    \
        .on_level_ready = equip,                                                                   \
        .on_tick = tick,                                                                           \
        .on_arriving = arrive,                                                                     \
        .on_joined = note_joined,                                                                  \
        .on_dropped = note_dropped,                                                                \
        .on_resumed = note_resumed,                                                                \
        .on_left = note_left}

static orr_status add_game(orr_context *orr, const orr_rules *mode)
{
    const game_self *self = orr->self;
    ORR_FLOW_STATE(play, .name = "play", .needs_level = true, .needs_net = true);
    ORR_FLOW_STATE(lobby, .name = "lobby", .needs_net = true);
    ORR_FLOW_STATE(shut, .name = "shut", .needs_net = true, .forbids_souls = true);
    ORR_FLOW_STATE(offline, .name = "offline");
    ORR_CONSTRUCT(body, .name = "body", .lifetime = ORR_SCOPE_WORLD, .on_input = steer);
    ORR_TRY(self->flow->add_state(self->flow, &play));
    ORR_TRY(self->flow->add_state(self->flow, &lobby));
    ORR_TRY(self->flow->add_state(self->flow, &shut));
    ORR_TRY(self->flow->add_state(self->flow, &offline));
    ORR_TRY(self->constructs->add_type(self->constructs, &body));
    ORR_TRY(self->souls->declare_record(self->souls, &tally_type));
    return self->flow->add_mode(self->flow, mode);
}

DUEL(duel, &tally_type);

static orr_status attach_game(orr_context *orr)
{
    return add_game(orr, &duel);
}

static const orr_need game_needs[] = {ORR_NEED(game_self, flow, ORR_FLOW_ID),
                                      ORR_NEED(game_self, souls, ORR_SOULS_ID),
                                      ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID),
                                      {0}};

#define GAME_HEAD                                                                                  \
    ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game_self), .needs = game_needs

static const orr_plugin game = {GAME_HEAD, .attach = attach_game};

/* The transport, which also stands in for `replication`. */

typedef struct memory_self {
    const orr_transports *transports;
    const orr_net *net;
} memory_self;

static void stay_asleep(void *user)
{
    (void)user;
}

static orr_status attach_memory(orr_context *orr)
{
    const memory_self *self = orr->self;
    const orr_transport transport = {sizeof transport, .wake = stay_asleep};
    here->transports = self->transports;
    ORR_TRY(here->replicates ? self->net->replicate(self->net) : ORR_OK);
    return self->transports->add(self->transports, &transport, &here->port);
}

static const orr_plugin memory = {
    ORR_PLUGIN_HEAD,
    .name = "memory",
    .flags = ORR_PLUGIN_OBSERVER,
    .self_bytes = sizeof(memory_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(memory_self, transports, ORR_TRANSPORTS_ID),
                       ORR_NEED(memory_self, net, ORR_NET_ID)),
    .attach = attach_memory};

static inline void venue_look_up(venue *v, orr_context *host)
{
    v->flow = host->lookup(host, ORR_FLOW_ID, sizeof *v->flow);
    v->souls = host->lookup(host, ORR_SOULS_ID, sizeof *v->souls);
    v->constructs = host->lookup(host, ORR_CONSTRUCTS_ID, sizeof *v->constructs);
    v->net = host->lookup(host, ORR_NET_ID, sizeof *v->net);
}

/* A client's ears. */

static inline void keep(wire_writer *copy, wire_reader bytes)
{
    wire_clear(copy);
    wire_put_raw(copy, bytes.bytes, bytes.count);
}

static inline wire_reader reading(const wire_writer *w)
{
    return wire_read(w->bytes, w->count);
}

static inline uint64_t get_n(wire_reader *r)
{
    return wire_get_n(r, UINT64_MAX);
}

/* Gives its stamp. */
static uint16_t get_layout(wire_reader *r)
{
    const uint16_t stamp = (uint16_t)wire_get_int(r, 2);
    get_n(r);
    for (uint64_t fields = get_n(r); fields; fields--) {
        wire_get_bytes(r);
        wire_get_int(r, 1);
        get_n(r);
        get_n(r);
    }
    return stamp;
}

static void hear_welcome(peer *p, wire_reader *r)
{
    get_n(r);
    wire_get_bytes(r);
    p->soul = wire_get_int(r, 8);
    p->account = wire_get_int(r, 8);
    get_n(r);
    get_n(r);
    APPEND(p->heard, "%s ", wire_get_int(r, 1) ? "welcome-back" : "welcome");
    keep(&p->token, wire_get_bytes(r));
}

static void hear_event(peer *p, wire_reader *r)
{
    char mode[32];
    char level[32];
    const uint64_t event = wire_get_int(r, 1);
    if (event == WIRE_TRAVEL) {
        p->stage = get_n(r);
        wire_get_text(r, mode, sizeof mode);
        wire_get_text(r, level, sizeof level);
        wire_get_bytes(r);
        p->checksum = wire_get_int(r, 8);
        p->level_bytes = get_n(r);
        p->level.count = p->body = 0;
        APPEND(p->heard, "travel:%s:%s ", mode, level);
    } else if (event == WIRE_BEGIN_CONFIRM) {
        p->body = wire_get_int(r, 8);
        APPEND(p->heard, "confirm ");
    } else if (event == WIRE_BEGIN_REJECT) {
        APPEND(p->heard, "reject:%" PRIu64 " ", get_n(r));
    } else {
        APPEND(p->heard, "%s ", event == WIRE_SERVER_READY ? "ready" : "lost");
    }
}

static void hear_level(peer *p, wire_reader *r)
{
    const uint64_t stage = get_n(r);
    if (get_n(r) != p->level.count || stage != p->stage)
        wire_fail(r);
    const wire_reader part = wire_get_bytes(r);
    wire_put_raw(&p->level, part.bytes, part.count);
}

static void hear_handoff(peer *p, wire_reader *r)
{
    const uint64_t step = wire_get_int(r, 1);
    APPEND(p->heard, "%s ", !step ? "offer" : step == WIRE_TICKET ? "ticket" : "acceptance");
    if (step != WIRE_OFFER)
        return;
    wire_get_bytes(r);
    for (uint64_t addresses = get_n(r); addresses; addresses--)
        wire_get_bytes(r);
    keep(&p->pass, wire_get_bytes(r));
}

static void hear(peer *p, uint32_t type, wire_reader *r)
{
    if (type <= WIRE_HANDOFF)
        keep(&p->last[type], *r);
    if (type == WIRE_WELCOME) {
        hear_welcome(p, r);
    } else if (type == WIRE_FLOW_EVENT) {
        hear_event(p, r);
    } else if (type == WIRE_LEVEL) {
        hear_level(p, r);
    } else if (type == WIRE_RULES) {
        p->input_stamp = get_layout(r);
        p->tally_stamp = get_layout(r);
        APPEND(p->heard, "rules ");
    } else if (type == WIRE_BYE) {
        APPEND(p->heard, "bye:%" PRIu64 " ", get_n(r));
    } else if (type == WIRE_REFUSAL) {
        get_n(r);
        APPEND(p->heard, "refusal:%" PRIu64 " ", get_n(r));
    } else if (type == WIRE_HANDOFF) {
        hear_handoff(p, r);
    } else if (type == TAUNT || type == SCORE) {
        const int32_t value = (int32_t)(wire_get_int(r, 6) >> 16);
        APPEND(p->heard, "%s=%d ", type == TAUNT ? "taunt" : "score", value);
    }
    p->pongs += type == WIRE_PONG;
    p->news += type == NEWS;
}

/* All that the server sends has to be well formed. */
static void deliver(void *user, const orr_parcel *parcel)
{
    const venue *v = user;
    peer *p = parcel->peer;
    wire_reader packet = wire_read(parcel->data, parcel->bytes);
    wire_reader body = {0};
    for (uint32_t type = 0; !body.has_failed && wire_get_message(&packet, &type, &body);)
        hear(p, type, &body);
    if (packet.has_failed || body.has_failed || p->is_closed || p->link != parcel->link)
        abort();
    wire_put_raw(&p->tape, parcel->data, p->is_taped ? parcel->bytes : 0);
    p->is_closed = parcel->flags & ORR_PARCEL_LAST;
    if (p->is_stalled)
        p->held_bytes += parcel->bytes;
    else if (!p->is_closed)
        v->transports->release(v->transports, v->port, p->link, parcel->bytes);
}

static inline void venue_deliver(venue *v)
{
    v->transports->collect(v->transports, v->port, deliver, v);
}

/* A client's voice. What it says is taken in at the next frame's commit. */

static wire_writer drafted;

static inline wire_writer *draft(void)
{
    wire_clear(&drafted);
    return &drafted;
}

static inline wire_writer *put_parts(wire_writer *w, const char *format, const uint64_t *values)
{
    for (; *format; format++, values++) {
        if (*format == 'n')
            wire_put_n(w, *values);
        else
            wire_put_int(w, *values, (size_t)(*format - '0'));
    }
    return w;
}

static inline orr_status peer_open(peer *p, venue *v)
{
    *p = (peer){.at = v};
    return v->transports->accept(v->transports, v->port, p, "nowhere", &p->link);
}

static inline void peer_free(peer *p)
{
    wire_free(&p->tape);
    wire_free(&p->token);
    wire_free(&p->pass);
    wire_free(&p->level);
    for (size_t i = 0; i <= WIRE_HANDOFF; i++)
        wire_free(&p->last[i]);
}

static inline orr_status hang_up(peer *p)
{
    p->is_closed = true;
    return p->at->transports->hang_up(p->at->transports, p->at->port, p->link);
}

static inline orr_status send_packet(const peer *p, const void *bytes, size_t count)
{
    const venue *v = p->at;
    return v->transports->receive(v->transports, v->port, p->link, bytes, (uint32_t)count);
}

static inline void say(const peer *p, uint32_t type, const wire_writer *body)
{
    wire_writer packet = {0};
    wire_put_message(&packet, type, body->bytes, body->count);
    send_packet(p, packet.bytes, packet.count);
    wire_free(&packet);
}

static inline void say_hello(const peer *p, wire_way way, const char *name, wire_reader credential)
{
    wire_put_text(PUT(draft(), "n1", WIRE_VERSION, way), name);
    wire_put_bytes(&drafted, credential.bytes, credential.count);
    say(p, WIRE_HELLO, &drafted);
}

/* With the pass from the latest offer that `offered` has had. */
static inline void say_knock(const peer *p, const peer *offered)
{
    say_hello(p, WIRE_KNOCK, "", reading(&offered->pass));
}

static inline void say_synchronized(const peer *p)
{
    SAY(p, WIRE_FLOW_EVENT, "1nn", WIRE_SYNCHRONIZED, 30000, 4);
}

static inline void say_loading(const peer *p, bool wants_level)
{
    SAY(p, WIRE_FLOW_EVENT, "1n1", WIRE_LOADING, p->stage, wants_level);
}

static inline void say_level_ready(const peer *p, int32_t loadout)
{
    SAY(p, WIRE_FLOW_EVENT, "1n2n4", WIRE_LEVEL_READY, p->stage, p->tally_stamp, sizeof(tally),
        (uint32_t)loadout);
}

static inline void say_taunt(const peer *p, uint32_t value)
{
    SAY(p, TAUNT, "24", p->tally_stamp, value);
}

static inline wire_reader text_of(const char *text)
{
    return wire_read(text, strlen(text));
}

/* It lasts until the next. */
static inline wire_reader signed_token(const char *secret_text, token t)
{
    static char text[TOKEN_BYTES];
    token_secret secret = {.count = strlen(secret_text)};
    memcpy(secret.bytes, secret_text, secret.count);
    token_write(&secret, &t, text);
    return text_of(text);
}

#endif
