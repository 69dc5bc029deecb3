/* The plugin's description, and its life. */
#include "commit.h"
#include "failure.h"
#include "handoff.h"
#include "interfaces.h"
#include "ledger.h"
#include "plain_text.h"
#include "reunion.h"
#include "staging.h"

ORR_TYPE(soul_event_type, orr_soul_event, ORR_FIELD(orr_soul_event, soul, ORR_HANDLE),
         ORR_FIELD(orr_soul_event, account, ORR_U64), ORR_FIELD(orr_soul_event, change, ORR_U32),
         ORR_FIELD(orr_soul_event, reason, ORR_U32));

static orr_status check_room(const net_self *self)
{
    if (plain_text_is_room(self->room))
        return ORR_OK;
    return self->orr->reject(
        self->orr, "room", "use 1 to %d lower-case letters, digits and underscores", WIRE_MAX_NAME);
}

static orr_status listen_to_all(orr_context *orr)
{
    static const struct {
        const char *hook;
        const char *callback;
        int32_t priority;
    } listeners[] = {
        {ORR_HOOK_COMMIT, "commit_receive", ORR_NET_RECEIVES},
        {ORR_HOOK_COMMIT, "commit_send", ORR_NET_SENDS},
        {ORR_HOOK_DISCARD, "reunion_discard", 0},
        {ORR_HOOK_MESSAGE, "stage_message", 0},
        {ORR_HOOK_HANDING_OVER, "stage_handing_over", 0},
        {ORR_HOOK_HANDED_OVER, "stage_handed_over", 0},
        {ORR_HOOK_NET_CLOSING, "stage_net_closing", 0},
    };
    for (size_t i = 0; i < sizeof listeners / sizeof *listeners; i++)
        ORR_TRY(orr->listen(orr, listeners[i].hook, orr->callback(orr, listeners[i].callback),
                            listeners[i].priority, 0));
    return ORR_OK;
}

/* The transports have gone by now, and every connection with them. */
static void release(void *data)
{
    net_self *self = data;
    harbour_close(&self->harbour);
    vault_close(&self->vault);
    ledger_close(self);
    wire_free(&self->invitations);
    chart_free(&self->chart);
    wire_free(&self->rules.told);
    wire_free(&self->rules.marks);
    wire_free(&self->stranded);
    wire_free(&self->staged);
    wire_free(&self->draft);
    free(self->seats);
    free(self->connections);
}

static orr_status attach(orr_context *orr)
{
    net_self *self = orr->self;
    self->orr = orr;
    ORR_TRY(check_room(self));
    ORR_TRY(handoff_check_settings(self));
    ORR_TRY(listen_to_all(orr));
    ORR_TRY(orr->subscribe(orr, "flow.soul", &soul_event_type, 0, &self->soul_events));
    ORR_TRY(
        self->world->query(self->world,
                           ORR_TABLE(orr_term, ORR_TERM("position.x", ORR_READ, .kind = ORR_FIXED),
                                     ORR_TERM("position.y", ORR_READ, .kind = ORR_FIXED)),
                           &self->places));
    ORR_TRY(orr->after_detach(orr, release, self));
    self->seats = calloc(MAX_OWNERS, sizeof(seat));
    self->connections = calloc((size_t)self->max_connections, sizeof(connection *));
    const harbour_limits limits = {(uint32_t)self->max_connections, (uint32_t)self->max_pending,
                                   self->max_bytes_in};
    if (!harbour_open(&self->harbour, limits) || !self->seats || !self->connections)
        return OUT_OF_MEMORY(orr);
    ORR_TRY(ledger_prepare(self));
    return vault_open(orr, &self->vault, self->key_file, self->join_secret_file,
                      self->handoff_secret_file);
}

static orr_status measure(orr_context *orr)
{
    net_self *self = orr->self;
    self->metrics->turned_away = harbour_turned_away(&self->harbour);
    return ORR_OK;
}

#define METRIC(name, flag, text)                                                                   \
    ORR_FIELD(net_metrics, name, ORR_U64, .flags = (flag), .help = (text))

ORR_TYPE(metrics_type, net_metrics, METRIC(connections, ORR_GAUGE, "Connections, in any state."),
         METRIC(playing, ORR_GAUGE, "Those that are Playing."),
         METRIC(joins, ORR_COUNTER, "Connections that got a new Soul."),
         METRIC(resumes, ORR_COUNTER, "Those that got their old one."),
         METRIC(drops, ORR_COUNTER, "Those that ended, and left it in its grace period."),
         METRIC(handoffs, ORR_COUNTER, "Souls that went to another server."),
         METRIC(turned_away, ORR_COUNTER, "Connections past max_connections or max_pending."),
         METRIC(refused, ORR_COUNTER, "Messages, tokens and tickets that were refused."),
         METRIC(late_inputs, ORR_COUNTER, "Changes of input that missed their frames."),
         METRIC(bytes_in, ORR_COUNTER, "Bytes of packets, without the transports' own."),
         METRIC(bytes_out, ORR_COUNTER, "The same, to clients."));

static const orr_setting settings[] = {
    ORR_SETTING(net_self, room, ORR_SETTING_TEXT, "orrery",
                "This server's name, for clients, join tokens and handoffs."),
    ORR_SETTING(net_self, send_rate, ORR_SETTING_RATE, "20hz",
                "How often snapshots and unreliable messages go out; at most in every frame.",
                .min = "1hz", .max = "128hz"),
    ORR_SETTING(net_self, timeout, ORR_SETTING_DURATION, "10s",
                "How long a client may be silent, or have more than max_queued waiting.",
                .min = "100ms", .max = "1h"),
    ORR_SETTING(net_self, handshake_timeout, ORR_SETTING_DURATION, "10s",
                "The time for the handshake, and again for the clock sync.", .min = "100ms",
                .max = "1h"),
    ORR_SETTING(net_self, load_timeout, ORR_SETTING_DURATION, "60s",
                "The time for loading a level, and again for the first replication.",
                .min = "100ms", .max = "1h"),
    ORR_SETTING(net_self, exit_when_empty, ORR_SETTING_DURATION, "0s",
                "The run ends this long after the last player has gone. 0s is never."),
    ORR_SETTING(net_self, max_connections, ORR_SETTING_INT, "4096",
                "The most connections, over all transports.", .min = "1", .max = "65535"),
    ORR_SETTING(net_self, max_pending, ORR_SETTING_INT, "256",
                "The most of them that may be in PendingHandshake.", .min = "1", .max = "65535"),
    ORR_SETTING(net_self, max_bytes_in, ORR_SETTING_INT, "65536",
                "Bytes a second from one client, with 64 more for each packet.", .min = "16384",
                .max = "16777216"),
    ORR_SETTING(net_self, max_messages, ORR_SETTING_INT, "50",
                "A game's messages a second from one client.", .min = "1", .max = "100000"),
    ORR_SETTING(net_self, max_queued, ORR_SETTING_INT, "131072",
                "Bytes that may wait for one client; for a short time, 16 times as many.",
                .min = "65536", .max = "67108864"),
    ORR_SETTING(net_self, key_file, ORR_SETTING_PATH, NULL,
                "The server's own key, which is made if it is not there. Unset, it is kept beside "
                "the journal; with none, each run has a new one."),
    ORR_SETTING(net_self, join_secret_file, ORR_SETTING_PATH, NULL,
                "With this, only a token that is signed with that secret gets in."),
    ORR_SETTING(net_self, handoff_secret_file, ORR_SETTING_PATH, NULL,
                "The secret of the servers that hand Souls to each other."),
    ORR_FAMILY(net_self, server, ORR_SETTING_TEXT,
               "The addresses at which clients reach the server of that room."),
    {0},
};

static const orr_provide provides[] = {
    ORR_PROVIDE(net_interface, ORR_NET_ID, .always = true),
    ORR_PROVIDE(transports_interface, ORR_TRANSPORTS_ID, .always = true),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(net_self, flow, ORR_FLOW_ID),
    ORR_NEED(net_self, souls, ORR_SOULS_ID),
    ORR_NEED(net_self, constructs, ORR_CONSTRUCTS_ID),
    ORR_NEED(net_self, world, ORR_WORLD_ID),
    ORR_NEED(net_self, level, ORR_LEVEL_ID),
    ORR_NEED(net_self, clock, ORR_CLOCK_ID),
    ORR_NEED(net_self, saves, ORR_SAVES_ID, .flags = ORR_OPTIONAL),
    {0},
};

static const orr_callback_info callbacks[] = {
    ORR_CALLBACK(commit_receive, NULL),     ORR_CALLBACK(commit_send, NULL),
    ORR_CALLBACK(reunion_discard, NULL),    ORR_CALLBACK(stage_message, NULL),
    ORR_CALLBACK(stage_handing_over, NULL), ORR_CALLBACK(stage_handed_over, NULL),
    ORR_CALLBACK(stage_net_closing, NULL),  {0},
};

ORR_PLUGIN(.name = "net", .version = "1.0",
           .help = "Connections, over any transport, and their way to being Souls.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(net_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(net_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .provides = provides, .needs = needs, .callbacks = callbacks, .attach = attach,
           .measure = measure, .restored = reunion_note_restored,
           .pinned = "it holds the connections");
