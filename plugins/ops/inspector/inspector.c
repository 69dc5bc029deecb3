/* The plugin's life: its settings, its taps, and when the socket opens and closes. */
#include "failure.h"
#include "logbook.h"
#include "secret_file.h"
#include "server.h"
#include "tcp_listener.h"
#include "timeline.h"

ORR_TYPE(metrics_type, inspector_metrics,
         ORR_FIELD(inspector_metrics, port, ORR_U32, .flags = ORR_GAUGE,
                   .help = "The port that it listens at; 0 until it does."),
         ORR_FIELD(inspector_metrics, connections, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Connections that are open."),
         ORR_FIELD(inspector_metrics, requests, ORR_U64, .flags = ORR_COUNTER,
                   .help = "HTTP requests."),
         ORR_FIELD(inspector_metrics, refused, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Requests with a wrong Host, origin or token."),
         ORR_FIELD(inspector_metrics, inquiries, ORR_U64, .flags = ORR_COUNTER,
                   .help = "Answers that the frame thread has gathered."));

/* It has only what a URL and a header both carry unchanged. */
static orr_status read_token(orr_context *orr)
{
    inspector_self *self = orr->self;
    char text[2 * MAX_TOKEN_BYTES] = "";
    size_t bytes = 0;
    const char *flaw = secret_file_read(self->token_file, text, sizeof text - 1, &bytes);
    if (flaw)
        return orr->reject(orr, "token_file", "cannot read %.400s: %s", self->token_file, flaw);
    text[bytes] = '\0';
    const size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~");
    if (length < MIN_TOKEN_BYTES || length > MAX_TOKEN_BYTES || length != bytes)
        return orr->reject(orr, "token_file",
                           "a token is one line of %d to %d letters, digits and \"-._~\"; make one "
                           "with `openssl rand -hex 16`",
                           MIN_TOKEN_BYTES, MAX_TOKEN_BYTES);
    memcpy(self->gate.token, text, length);
    return ORR_OK;
}

static bool is_loopback(const tcp_address *address)
{
    return address->any.sa_family == AF_INET
               ? ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
               : IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
}

static orr_status set_up_gate(orr_context *orr)
{
    inspector_self *self = orr->self;
    self->gate = (gate){.host = self->host, .names = self->names};
    if (self->token_file[0])
        return read_token(orr);
    tcp_address address = {0};
    if (tcp_resolve(orr, self->host, 0, &address) != ORR_OK)
        return orr->reject(orr, "host", "%s", orr->error(orr));
    if (is_loopback(&address) && !self->names[0])
        return ORR_OK;
    return orr->reject(orr, self->names[0] ? "names" : "host",
                       "other machines would have the controls; set [%s] token_file too",
                       orr->name);
}

/* The taps outlast `detach`, and so must what they write to. */
static orr_status keep(orr_context *orr, void *made)
{
    if (!made)
        return OUT_OF_MEMORY(orr);
    const orr_status status = orr->after_detach(orr, free, made);
    if (status != ORR_OK)
        free(made);
    return status;
}

static void on_span(void *self, const orr_span *span)
{
    timeline_add(((inspector_self *)self)->timeline, span);
}

static void on_log(void *self, const orr_log_entry *entry)
{
    logbook_add(((inspector_self *)self)->logbook, entry);
}

static orr_status open_socket(orr_context *orr)
{
    return server_start(orr, &((inspector_self *)orr->self)->server);
}

static orr_status on_first_frame(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    inspector_self *self = orr->self;
    return opening_try(orr, &self->opening, self->clock);
}

static orr_status on_inquiry(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    const inspector_self *self = orr->self;
    if (self->server)
        server_gather(self->server);
    return ORR_OK;
}

static orr_status on_opened(orr_context *orr, void *scope, uint32_t bytes)
{
    inspector_self *self = orr->self;
    self->levels_opened += bytes == sizeof(orr_scope) && *(orr_scope *)scope == ORR_SCOPE_LEVEL;
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    inspector_self *self = orr->self;
    ORR_TRY(set_up_gate(orr));
    ORR_TRY(keep(orr, self->timeline = timeline_create()));
    ORR_TRY(keep(orr, self->logbook = logbook_create()));
    const orr_tap tap = {.size = sizeof tap, .user = self, .on_span = on_span, .on_log = on_log};
    ORR_TRY(self->taps->add(self->taps, &tap));
    ORR_TRY(orr->listen(orr, ORR_HOOK_SCOPE_OPENED, orr->callback(orr, "on_opened"), 0, 0));
    return opening_begin(orr, &self->opening, open_socket);
}

static orr_status detach(orr_context *orr)
{
    inspector_self *self = orr->self;
    if (self->server)
        server_stop(self->server);
    self->server = NULL;
    wire_free(&self->sightings);
    return ORR_OK;
}

static orr_status restored(orr_context *orr)
{
    timeline_abandon_frame(((inspector_self *)orr->self)->timeline);
    return ORR_OK;
}

static orr_status measure(orr_context *orr)
{
    const inspector_self *self = orr->self;
    if (self->server)
        *self->metrics = server_measure(self->server);
    return ORR_OK;
}

static const orr_setting settings[] = {
    ORR_SETTING(inspector_self, host, ORR_SETTING_TEXT, "127.0.0.1",
                "The address to listen at. Any but loopback needs token_file.",
                .needs_restart = true),
    ORR_SETTING(inspector_self, port, ORR_SETTING_INT, "7780", "The TCP port; 0 picks a free one.",
                .min = "0", .max = "65535", .needs_restart = true),
    ORR_SETTING(inspector_self, token_file, ORR_SETTING_PATH, NULL,
                "A file with a secret, which all but the play page then needs.",
                .needs_restart = true),
    ORR_SETTING(inspector_self, names, ORR_SETTING_TEXT, NULL,
                "Host names by which browsers reach it, besides localhost. They need token_file.",
                .needs_restart = true),
    ORR_SETTING(inspector_self, unhealthy_after, ORR_SETTING_DURATION, "5s",
                "How long no frame may end before /healthz fails; five ticks, if that is longer.",
                .needs_restart = true),
    {0},
};

#define IF_THERE(member, id) ORR_NEED(inspector_self, member, id, .flags = ORR_OPTIONAL)

static const orr_need needs[] = {
    ORR_NEED(inspector_self, changes, ORR_CHANGES_ID),
    ORR_NEED(inspector_self, clock, ORR_CLOCK_ID),
    ORR_NEED(inspector_self, control, ORR_CONTROL_ID),
    ORR_NEED(inspector_self, reflect, ORR_REFLECT_ID),
    ORR_NEED(inspector_self, taps, ORR_TAPS_ID),
    IF_THERE(world, ORR_WORLD_ID),
    IF_THERE(level, ORR_LEVEL_ID),
    IF_THERE(flow, ORR_FLOW_ID),
    IF_THERE(souls, ORR_SOULS_ID),
    IF_THERE(constructs, ORR_CONSTRUCTS_ID),
    IF_THERE(net, ORR_NET_ID),
    IF_THERE(adaptive, ORR_ADAPTIVE_ID),
    {0},
};

ORR_PLUGIN(.name = "inspector", .version = "1.0",
           .help = "Shows the running server in a browser, and serves /metrics and /healthz.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(inspector_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(inspector_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_first_frame, NULL),
                                  ORR_CALLBACK(on_inquiry, NULL), ORR_CALLBACK(on_opened, NULL)),
           .attach = attach, .detach = detach, .restored = restored, .measure = measure,
           .pinned = "it holds the browsers' connections");
