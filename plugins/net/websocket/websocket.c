/* The plugin: its settings and its metrics. */
#include "origin.h"
#include "server.h"
#include "tls.h"

#include <orrery/plugin.h>

typedef struct websocket_metrics {
    uint32_t port;
    uint32_t sockets;
    uint64_t refused;
    uint64_t malformed;
    uint64_t abandoned;
} websocket_metrics;

typedef struct websocket_self {
    transport transport;
    const char *host;
    int64_t port;
    const char *certificate;
    const char *private_key;
    const char *origins;
    websocket_metrics *metrics;

    ws_counts counts;
} websocket_self;

#define COUNTER(name, text)                                                                        \
    ORR_FIELD(websocket_metrics, name, ORR_U64, .flags = ORR_COUNTER, .help = text)

ORR_TYPE(metrics_type, websocket_metrics,
         ORR_FIELD(websocket_metrics, port, ORR_U32, .flags = ORR_GAUGE,
                   .help = "The port that it listens at; 0 until it does."),
         ORR_FIELD(websocket_metrics, sockets, ORR_U32, .flags = ORR_GAUGE,
                   .help = "Connections, with those that are opening and closing."),
         COUNTER(refused, "HTTP requests that were refused."),
         COUNTER(malformed, "Messages that were text, or too large."),
         COUNTER(abandoned, "Connections that took too long over the upgrade."));

static orr_status open_socket(orr_context *orr)
{
    websocket_self *self = orr->self;
    const ws_options options = {.host = self->host,
                                .port = (uint16_t)self->port,
                                .certificate = self->certificate,
                                .private_key = self->private_key,
                                .origins = self->origins,
                                .transports = self->transport.transports,
                                .queues = self->transport.queues,
                                .counts = &self->counts};
    return server_start(orr, &options, &self->transport.server);
}

static orr_status attach(orr_context *orr)
{
    websocket_self *self = orr->self;
    size_t length;
    const char *mistake = origin_find_mistake(self->origins, &length);
    if (mistake)
        return orr->reject(orr, "origins",
                           "\"%.*s\" is no origin; write it as https://example.com or "
                           "http://example.com:8080, with no path and no default port, or "
                           "write * for all",
                           (int)length, mistake);
    ORR_TRY(tls_check(orr, self->certificate, self->private_key));

    return transport_attach(orr, open_socket);
}

static orr_status measure(orr_context *orr)
{
    const websocket_self *self = orr->self;
    *self->metrics = (websocket_metrics){.port = transport_port(&self->transport),
                                         .sockets = self->counts.sockets,
                                         .refused = self->counts.refused,
                                         .malformed = self->counts.malformed,
                                         .abandoned = self->counts.abandoned};
    return ORR_OK;
}

static const orr_setting settings[] = {
    ORR_SETTING(websocket_self, host, ORR_SETTING_TEXT, "127.0.0.1",
                "The address to listen at; 0.0.0.0 or :: serves other machines too.",
                .needs_restart = true),
    ORR_SETTING(websocket_self, port, ORR_SETTING_INT, "7778", "The TCP port; 0 picks a free one.",
                .min = "0", .max = "65535", .needs_restart = true),
    ORR_SETTING(websocket_self, certificate, ORR_SETTING_PATH, NULL,
                "A PEM certificate chain. With private_key, it turns on TLS.",
                .needs_restart = true),
    ORR_SETTING(websocket_self, private_key, ORR_SETTING_PATH, NULL,
                "The certificate's PEM key, with no passphrase.", .needs_restart = true),
    ORR_SETTING(websocket_self, origins, ORR_SETTING_TEXT, NULL,
                "The origins whose pages may connect, or * for all. By default, localhost.",
                .needs_restart = true),
    {0},
};

ORR_PLUGIN(.name = "websocket", .version = "1.0",
           .help = "Carries the packets of `net` over WebSocket, with or without TLS.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(websocket_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(websocket_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .needs = ORR_TABLE(orr_need,
                              ORR_NEED(websocket_self, transport.transports, ORR_TRANSPORTS_ID),
                              ORR_NEED(websocket_self, transport.clock, ORR_CLOCK_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_first_frame, NULL)),
           .attach = attach, .detach = transport_detach, .measure = measure,
           .pinned = "it holds the clients' connections");
