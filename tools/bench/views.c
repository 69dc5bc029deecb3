/* Replication to real clients, beside @colyseus/schema, which views.mjs drives. */
#include "bench.h"
#include "peer.h"
#include "swarm.h"

#include <orrery/client.h>

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WARM_UPS = 150,
    TICKS = 600,
    POLL_EVERY = 3,  /* ticks, so a delta is from 50 to 150 ms back */
    PATIENCE = 2000, /* rounds of a few milliseconds */
};

#define INTERVAL_NS (50 * ORR_MILLISECOND)

typedef struct race {
    orr_kernel *kernel;
    orr_context *orr;
    peer peer;
    orr_client *clients[SWARM_PLAYERS];
    double own_ns[TICKS];
    double peer_ns[TICKS];
    double peer_bytes;
    double in_view;
} race;

static orr_status start_server(const bench_paths *paths, race *r)
{
    static const char *const settings[] = {"kernel.rate=20hz",
                                           "plugins.enet=on",
                                           "plugins.replication=on",
                                           "enet.port=0",
                                           "flow.state=drifting",
                                           "flow.mode=swarm",
                                           ("replication.radius=" SWARM_RADIUS)};
    ORR_TRY(bench_create_kernel(paths, (orr_kernel_options){0}, &r->kernel));
    ORR_TRY(orr_kernel_add_plugin(r->kernel, &swarm_plugin));
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        ORR_TRY(orr_kernel_set(r->kernel, settings[i]));
    ORR_TRY(orr_kernel_start(r->kernel));
    r->orr = orr_kernel_context(r->kernel);
    ORR_TRY(bench_run_frame(r->kernel));
    return r->orr->call(r->orr, r->orr->callback(r->orr, "swarm.set_tick"), &(uint32_t){0},
                        sizeof(uint32_t));
}

/* Gives how many have Bodies, and the latest frame's snapshot. */
static uint32_t poll_clients(const race *r)
{
    uint32_t ready = 0;
    for (uint32_t i = 0; i < SWARM_PLAYERS; i++) {
        orr_client_status status = {.size = sizeof status};
        orr_client_poll(r->clients[i], (int64_t)r->orr->frame->id * INTERVAL_NS);
        orr_client_get_status(r->clients[i], &status);
        ready += status.body && status.snapshot_frame == r->orr->frame->id;
    }
    usleep(3000); /* for their receipts to arrive */
    return ready;
}

static orr_status connect_clients(race *r)
{
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%.0f", bench_metric(r->kernel, "enet", "port"));
    for (uint32_t i = 0; i < SWARM_PLAYERS; i++)
        if (!(r->clients[i] = orr_client_create(
                  &(orr_client_options){.size = sizeof(orr_client_options), .address = address})))
            return ORR_NO_MEMORY;
    for (uint32_t round = 0; round < PATIENCE; round++) {
        ORR_TRY(bench_run_frame(r->kernel));
        usleep(3000);
        if (poll_clients(r) == SWARM_PLAYERS)
            return ORR_OK;
    }
    return r->orr->fail(r->orr, ORR_FAILED, "the clients did not all come to play");
}

/* The clients must hold as many entities as the peer has in view, each within half a 64th. */
static orr_status check_clients(const race *r, uint32_t tick, uint64_t in_view)
{
    static orr_replica replicas[SWARM_ENTITIES];
    uint64_t held = 0;
    for (uint32_t round = 0; round < PATIENCE && poll_clients(r) < SWARM_PLAYERS;)
        round++;
    for (uint32_t i = 0; i < SWARM_PLAYERS; i++) {
        const uint32_t count = orr_client_list(r->clients[i], NULL, replicas, SWARM_ENTITIES);
        for (uint32_t n = 0; n < count && n < SWARM_ENTITIES; n++) {
            orr_replica_info it = {.size = sizeof it};
            orr_client_get_replica(r->clients[i], replicas[n], &it);
            const orr_point at = swarm_place(orr_entity_index(it.key), tick);
            held += it.has_place && abs(it.at.x - at.x) <= ORR_FIXED_ONE / 128 &&
                    abs(it.at.y - at.y) <= ORR_FIXED_ONE / 128;
        }
    }
    return held == in_view
               ? ORR_OK
               : r->orr->fail(r->orr, ORR_FAILED,
                              "in tick %u the clients have %llu entities right, of %llu", tick,
                              (unsigned long long)held, (unsigned long long)in_view);
}

static orr_status play_tick(race *r, uint32_t tick, uint32_t sample)
{
    char line[96];
    char *rest = NULL;
    ORR_TRY(r->orr->call(r->orr, r->orr->callback(r->orr, "swarm.set_tick"), &tick, sizeof tick));
    ORR_TRY(bench_time_frame(r->kernel, &r->own_ns[sample]));
    usleep(2000); /* so that the transport is done before the peer is timed */
    if (!peer_ask(&r->peer, line, sizeof line))
        return r->orr->fail(r->orr, ORR_FAILED,
                            "views.mjs gave no answer; `make js-deps` installs node");
    r->peer_ns[sample] = strtod(line, &rest);
    r->peer_bytes += strtod(rest, &rest);
    const uint64_t in_view = strtoull(rest, NULL, 10);
    r->in_view += (double)in_view;
    if (tick <= WARM_UPS) /* the first replication takes a few snapshots */
        poll_clients(r);
    return tick <= WARM_UPS || tick % POLL_EVERY ? ORR_OK : check_clients(r, tick, in_view);
}

static orr_status run(const bench_paths *paths, race *r)
{
    char script[PATH_MAX];
    snprintf(script, sizeof script, "%s/views.mjs", paths->peers);
    peer_start(&r->peer, (const char *[]){"node", script, NULL});
    ORR_TRY(start_server(paths, r));
    ORR_TRY(connect_clients(r));
    for (uint32_t tick = 1; tick <= WARM_UPS; tick++)
        ORR_TRY(play_tick(r, tick, 0));
    r->peer_bytes = r->in_view = 0;
    double own_bytes = -bench_metric(r->kernel, "net", "bytes_out");
    for (uint32_t sample = 0; sample < TICKS; sample++)
        ORR_TRY(play_tick(r, WARM_UPS + 1 + sample, sample));
    own_bytes += bench_metric(r->kernel, "net", "bytes_out");

    const double own_ns = bench_percentile(r->own_ns, TICKS, 50);
    const double peer_ns = bench_percentile(r->peer_ns, TICKS, 50);
    table_compare("64 clients' views of 10,000 moving entities: a tick", own_ns, "@colyseus/schema",
                  peer_ns, 0.2);
    table_add((table_row){"The same: for each entity in view", "bytes", own_bytes / r->in_view,
                          "@colyseus/schema", r->peer_bytes / r->in_view, 1.0 / 3});
    table_note("each view has %.0f entities", r->in_view / TICKS / SWARM_PLAYERS);
    return ORR_OK;
}

orr_status bench_views(const bench_paths *paths)
{
    static race r;
    const orr_status status = run(paths, &r);
    for (uint32_t i = 0; i < SWARM_PLAYERS; i++)
        orr_client_destroy(r.clients[i]);
    peer_stop(&r.peer);
    orr_kernel_destroy(r.kernel);
    return status;
}
