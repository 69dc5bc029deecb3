/* The plugin: its settings and its metrics. */
#include "server.h"

#include <orrery/plugin.h>

typedef struct enet_metrics {
    uint32_t port;
    uint32_t peers;
    uint64_t datagrams_in;
    uint64_t datagrams_out;
    uint64_t malformed;
    uint64_t forged;
    uint64_t replayed;
    uint64_t abandoned;
} enet_metrics;

typedef struct enet_self {
    transport transport;
    const char *host;
    int64_t port;
    int64_t max_peers;
    enet_metrics *metrics;

    udp_counts counts;
} enet_self;

#define COUNTER(name, text)                                                                        \
    ORR_FIELD(enet_metrics, name, ORR_U64, .flags = ORR_COUNTER, .help = text)

ORR_TYPE(metrics_type, enet_metrics,
         ORR_FIELD(enet_metrics, port, ORR_U32, .flags = ORR_GAUGE,
                   .help = "The port that it listens at; 0 until it does."),
         ORR_FIELD(enet_metrics, peers, ORR_U32, .flags = ORR_GAUGE, .help = "Slots in use."),
         COUNTER(datagrams_in, "Datagrams read."), COUNTER(datagrams_out, "Datagrams sent."),
         COUNTER(malformed, "Datagrams and greetings that were refused for their form or size."),
         COUNTER(forged, "Packets that failed authentication."),
         COUNTER(replayed, "Unreliable packets whose counter had been passed."),
         COUNTER(abandoned, "Connections that never finished ENet's handshake."));

static orr_status open_socket(orr_context *orr)
{
    enet_self *self = orr->self;
    const udp_options options = {.host = self->host,
                                 .port = (uint16_t)self->port,
                                 .max_peers = (size_t)self->max_peers,
                                 .transports = self->transport.transports,
                                 .queues = self->transport.queues,
                                 .counts = &self->counts};
    return server_start(orr, &options, &self->transport.server);
}

static orr_status attach(orr_context *orr)
{
    return transport_attach(orr, open_socket);
}

static orr_status measure(orr_context *orr)
{
    const enet_self *self = orr->self;
    *self->metrics = (enet_metrics){.port = transport_port(&self->transport),
                                    .peers = self->counts.peers,
                                    .datagrams_in = self->counts.datagrams_in,
                                    .datagrams_out = self->counts.datagrams_out,
                                    .malformed = self->counts.malformed,
                                    .forged = self->counts.forged,
                                    .replayed = self->counts.replayed,
                                    .abandoned = self->counts.abandoned};
    return ORR_OK;
}

static const orr_setting settings[] = {
    ORR_SETTING(enet_self, host, ORR_SETTING_TEXT, "127.0.0.1",
                "The IPv4 address to listen at; 0.0.0.0 serves other machines too.",
                .needs_restart = true),
    ORR_SETTING(enet_self, port, ORR_SETTING_INT, "7777", "The UDP port; 0 picks a free one.",
                .min = "0", .max = "65535", .needs_restart = true),
    ORR_SETTING(enet_self, max_peers, ORR_SETTING_INT, "2048",
                "The most connections, with those that are opening and closing.", .min = "1",
                .max = "4095", .needs_restart = true),
    {0},
};

ORR_PLUGIN(.name = "enet", .version = "1.0",
           .help = "Carries the packets of `net` over UDP, encrypted and authenticated.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(enet_self), .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(enet_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .needs = ORR_TABLE(orr_need,
                              ORR_NEED(enet_self, transport.transports, ORR_TRANSPORTS_ID),
                              ORR_NEED(enet_self, transport.clock, ORR_CLOCK_ID)),
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(on_first_frame, NULL)),
           .attach = attach, .detach = transport_detach, .measure = measure,
           .pinned = "it holds the clients' connections");
