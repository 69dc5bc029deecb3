/* Packets for the real net.so, from a client in any state, while another plays on beside it.
 *
 * The first byte picks the server and the client's state. Each step after it is a byte that says
 * what kind it is, and `bytes` in the wire's sense. Some kinds put a sound beginning before those,
 * or sign them, so that the search gets past what it could not guess. */
#include "net_venue.h"

#include <time.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FILE_NAMED(end) BUILD_DIR "/net_fuzz" end

enum {
    MAX_STEPS = 16,
    KNOCKING = ORR_CONNECTION_PLAYING + 1, /* two more states to begin in */
    OFFERED,
    BEGINNINGS,
};

typedef struct server {
    venue venue;
    orr_kernel *kernel;
    peer bystander;
} server;

static server servers[2]; /* the second has a join secret */
static server *chosen;
static uint64_t serial;

#define INSIST(condition) insist(condition, __LINE__)

static void insist(bool holds, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d does not hold; the last error is: %s\n", line, orr_last_error());
    abort();
}

static void frames(int count)
{
    while (count--) {
        INSIST(orr_kernel_run(chosen->kernel, 1, ORR_RUN_FAST) == ORR_OK);
        venue_deliver(here);
    }
}

static void bring(peer *p, unsigned state)
{
    const token t = {++serial, .expires_s = (uint64_t)time(NULL) + 3600};
    INSIST(peer_open(p, here) == ORR_OK);
    if (state == KNOCKING)
        say_knock(p, &chosen->bystander);
    if (state == KNOCKING || state == ORR_CONNECTION_PENDING_HANDSHAKE)
        return;
    here->holds_arrivals = state == ORR_CONNECTION_LEVEL_LOADED;
    say_hello(p, WIRE_JOIN, "Ada", chosen == servers ? text_of("") : signed_token(SECRET, t));
    frames(2);
    if (state >= ORR_CONNECTION_LOADING)
        say_synchronized(p);
    frames(1);
    if (state >= ORR_CONNECTION_LEVEL_LOADING)
        say_loading(p, true);
    if (state >= ORR_CONNECTION_LEVEL_LOADED)
        say_level_ready(p, 1);
    frames(2);
    if (state >= ORR_CONNECTION_PLAYING)
        INSIST(here->net->caught_up(here->net, p->link) == ORR_OK);
    if (state == OFFERED)
        INSIST(here->souls->hand_over(here->souls, p->soul, "orrery") == ORR_OK);
    frames(2);
    INSIST(p->soul && !p->is_closed &&
           (state < ORR_CONNECTION_PLAYING || strstr(p->heard, "ready")));
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    INSIST(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void ignore_line(void *user, orr_log_level level, const char *line)
{
    (void)user, (void)level, (void)line;
}

static void start(void)
{
    const orr_kernel_options options = {sizeof options, .bundled_dir = BUILD_DIR "/plugins",
                                        .on_log = ignore_line};
    write_file(FILE_NAMED(".secret"), SECRET);
    write_file(FILE_NAMED(".map"), "type octile\nheight 1\nwidth 2\nmap\n..\n");
    write_file(FILE_NAMED(".ini"),
               "[level]\nmap = net_fuzz.map\n"
               "[flow]\nstate = play\nmode = duel\nload_frames = 0\ngrace = 0s\n"
               "[net]\ntimeout = 1h\nhandshake_timeout = 1h\nload_timeout = 1h\n"
               "max_bytes_in = 16777216\nmax_messages = 100000\nmax_connections = 8\n"
               "handoff_secret_file = net_fuzz.secret\nserver.orrery = 127.0.0.1:7777\n");
    here->replicates = true;
    INSIST(orr_kernel_create(&options, &chosen->kernel) == ORR_OK &&
           orr_kernel_add_plugin(chosen->kernel, &game) == ORR_OK &&
           orr_kernel_add_plugin(chosen->kernel, &memory) == ORR_OK &&
           orr_kernel_read_config(chosen->kernel, FILE_NAMED(".ini")) == ORR_OK);
    INSIST(chosen == servers ||
           orr_kernel_set(chosen->kernel, "net.join_secret_file=" FILE_NAMED(".secret")) == ORR_OK);
    INSIST(orr_kernel_start(chosen->kernel) == ORR_OK);
    venue_look_up(here, orr_kernel_context(chosen->kernel));
    frames(1);
    serial += UINT64_C(1) << 62;        /* so that no made-up token has the bystander's account */
    bring(&chosen->bystander, OFFERED); /* for a pass to knock with */
}

/* As another server with the same secret would, but with any content. */
static void put_sealed(wire_writer *w, wire_step step, wire_reader plain)
{
    const char *name = step == WIRE_TICKET ? "orrery ticket key" : "orrery acceptance key";
    const uint8_t nonce[crypto_secretbox_NONCEBYTES] = {0};
    const size_t count = crypto_secretbox_MACBYTES + plain.count;
    uint8_t key[crypto_secretbox_KEYBYTES];
    crypto_generichash(key, sizeof key, (const uint8_t *)SECRET, strlen(SECRET),
                       (const uint8_t *)name, strlen(name));
    wire_put_raw(PUT(w, "1n", step, sizeof nonce + count), nonce, sizeof nonce);
    INSIST(wire_reserve(w, count));
    crypto_secretbox_easy(w->bytes + w->count, plain.bytes, plain.count, nonce, key);
    w->count += count;
}

static void say_sealed(const peer *p, wire_step step, bool begins_soundly, wire_reader rest)
{
    wire_writer plain = {0};
    if (begins_soundly)
        wire_put_text(PUT(&plain, "888", 0, 0, p->account), "orrery");
    wire_put_raw(&plain, rest.bytes, rest.count);
    put_sealed(draft(), step, plain.count ? reading(&plain) : rest);
    say(p, WIRE_HANDOFF, &drafted);
    wire_free(&plain);
}

/* With the nonce from the acceptance that it was given, if any, and so with any luggage. */
static void say_ticket(const peer *p, wire_reader luggage)
{
    static const uint8_t name[] = "orrery acceptance key";
    uint8_t key[crypto_secretbox_KEYBYTES];
    uint8_t accepted[128] = {0};
    wire_writer plain = {0};
    wire_reader body = reading(&p->last[WIRE_HANDOFF]);
    wire_get_int(&body, 1);
    wire_reader sealed = wire_get_bytes(&body);
    const wire_reader nonce = wire_get_raw(&sealed, crypto_secretbox_NONCEBYTES);
    crypto_generichash(key, sizeof key, (const uint8_t *)SECRET, strlen(SECRET), name,
                       sizeof name - 1);
    if (sealed.has_failed || sealed.count > sizeof accepted ||
        crypto_secretbox_open_easy(accepted, sealed.bytes, sealed.count, nonce.bytes, key) != 0)
        return;
    wire_put_raw(&plain, accepted, 16);
    wire_put_bytes(PUT(&plain, "8n", ++serial, 0), luggage.bytes, luggage.count);
    put_sealed(draft(), WIRE_TICKET, reading(&plain));
    say(p, WIRE_HANDOFF, &drafted);
    wire_free(&plain);
}

static void say_signed_token(const peer *p, wire_reader parts)
{
    char text[TOKEN_BYTES + 2 * crypto_auth_hmacsha256_BYTES + 2];
    uint8_t mac[crypto_auth_hmacsha256_BYTES];
    const token_secret secret = {SECRET, strlen(SECRET)};
    snprintf(text, TOKEN_BYTES, "1.7.%lld.%032" PRIx64 ".%.*s", (long long)time(NULL) + 60,
             ++serial, (int)parts.count, (const char *)parts.bytes);
    token_sign(&secret, text, strlen(text), mac);
    APPEND(text, ".");
    sodium_bin2hex(text + strlen(text), 2 * sizeof mac + 1, mac, sizeof mac);
    say_hello(p, WIRE_JOIN, "", text_of(text));
}

static void take_step(const peer *p, unsigned kind, wire_reader bytes)
{
    static const uint32_t types[] = {WIRE_HELLO,      WIRE_PING,  WIRE_RECEIPT, WIRE_HANDOFF,
                                     WIRE_FLOW_EVENT, WIRE_INPUT, TAUNT};
    const uint32_t type = types[kind / 8 % (sizeof types / sizeof *types)];
    if (kind % 8 == 0) {
        send_packet(p, bytes.bytes, bytes.count);
    } else if (kind % 8 == 1) {
        say_hello(p, (wire_way)(kind / 8 % 3), "", bytes);
    } else if (kind % 8 == 2) {
        say_signed_token(p, bytes);
    } else if (kind % 8 == 3) {
        say_sealed(p, kind & 8 ? WIRE_TICKET : WIRE_ACCEPTANCE, kind & 16, bytes);
    } else if (kind % 8 == 4) {
        frames(1);
        say_ticket(p, bytes);
    } else if (kind % 8 == 5) {
        frames(1);
    } else {
        draft();
        if (kind % 8 == 7 && type >= WIRE_INPUT && type != WIRE_HANDOFF)
            PUT(&drafted, "2", p->input_stamp);
        wire_put_raw(&drafted, bytes.bytes, bytes.count);
        say(p, type, &drafted);
    }
}

/* The other is still heard, and nothing is left of the client. */
static void check_bystander(void)
{
    peer *p = &chosen->bystander;
    orr_flow_status flow = {.size = sizeof flow};
    orr_net_status net = {.size = sizeof net};
    frames(1);
    p->heard[0] = here->calls[0] = '\0';
    say_taunt(p, 41);
    frames(3);
    INSIST(!p->is_closed && !*p->heard && strstr(here->calls, "taunt=41 "));
    INSIST(here->flow->status(here->flow, &flow) == ORR_OK && flow.souls == 1);
    INSIST(here->net->status(here->net, &net) == ORR_OK && net.connections == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wire_reader input = wire_read(data, size);
    const uint64_t first = wire_get_int(&input, 1);
    peer p;
    chosen = &servers[first % 2];
    here = &chosen->venue;
    if (!chosen->kernel)
        start();
    bring(&p, (unsigned)(first / 2 % BEGINNINGS));
    for (int step = 0; step < MAX_STEPS && input.count; step++) {
        const unsigned kind = (unsigned)wire_get_int(&input, 1);
        const uint64_t count = wire_get_n(&input, UINT32_MAX);
        take_step(&p, kind, wire_get_raw(&input, count < input.count ? count : input.count));
    }
    frames(1);
    hang_up(&p);
    check_bystander();
    peer_free(&p);
    return 0;
}
