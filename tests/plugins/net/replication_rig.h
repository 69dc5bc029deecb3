/* A small game on the real plugins, and real clients, joined by a network in memory. Time is
 * virtual: a tick is one frame of the server's, and one poll of each client. */
#ifndef TESTS_REPLICATION_RIG_H
#define TESTS_REPLICATION_RIG_H

#include "replication_game.h"
#include "replication_network.h"

#define MIDDLE CELLS(SIDE / 2, SIDE / 2)

enum {
    SIDE = 100,  /* cells of the level "yard" */
    RADIUS = 20, /* unless a test sets another */
    MOST = 4096, /* replicas or entities, in one list */
};

static int send_rate = 50; /* which is in each frame */

static inline orr_client_status status_of(const player *p)
{
    orr_client_status status = {.size = sizeof status};
    orr_client_get_status(p->client, &status);
    return status;
}

static inline orr_client_statistics statistics_of(const player *p)
{
    orr_client_statistics statistics = {.size = sizeof statistics};
    orr_client_get_statistics(p->client, &statistics);
    return statistics;
}

static inline orr_replica replica_of(const player *p, orr_entity entity)
{
    return orr_client_find(p->client, ORR_REPLICA_ENTITY, entity);
}

static inline orr_replica_info info_of(const player *p, orr_replica replica)
{
    orr_replica_info info = {.size = sizeof info};
    orr_client_get_replica(p->client, replica, &info);
    return info;
}

static inline orr_client_value get(const player *p, orr_replica replica, const char *path)
{
    return orr_client_get(p->client, replica, path, 0);
}

static inline uint32_t count_of(const player *p, const char *table)
{
    return orr_client_list(p->client, table, NULL, 0);
}

static inline void poll_player(player *p)
{
    if (p->held)
        transports->release(transports, port, p->link, p->held);
    p->held = 0;
    orr_client_poll(p->client, (int64_t)now * TICK_NS);
    for (orr_client_event e = {.size = sizeof e}; orr_client_next_event(p->client, &e);) {
        const size_t used = strlen(p->story);
        p->events[e.kind]++;
        if ((e.kind == ORR_CLIENT_SPAWN || e.kind == ORR_CLIENT_DESPAWN) &&
            e.code == ORR_REPLICA_ENTITY)
            snprintf(p->story + used, sizeof p->story - used, "%c%u ",
                     e.kind == ORR_CLIENT_SPAWN ? '+' : '-', orr_entity_index(e.key));
        if (e.kind == ORR_CLIENT_MESSAGE && strlen(p->heard) + 1 < sizeof p->heard)
            strncat(p->heard, e.name, 1);
    }
    CHECK(status_of(p).state != ORR_CLIENT_CLOSED || p->may_close);
}

#define EACH_PLAYER(p) for (player *p = players; (p) < players + PLAYERS && (p)->client; (p)++)

static inline void tick(uint32_t count)
{
    while (count--) {
        now++;
        EACH_PLAYER (p)
            while (take_from(&p->up, &p->taken))
                transports->receive(transports, port, p->link, p->taken.bytes,
                                    (uint32_t)p->taken.count);
        MUST(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST));
        MUST(transports->collect(transports, port, carry_down, NULL));
        EACH_PLAYER (p)
            if (!p->is_stalled)
                poll_player(p);
    }
}

#define TICK_UNTIL(condition)                                                                      \
    for (int patience = 1000; !(condition); tick(1))                                               \
    CHECK(patience--)

static inline player *dial(weather w, bool loads_levels)
{
    player *p = players;
    while (p->client)
        p++;
    const orr_carrier carrier = {sizeof carrier, p,        open_line, receive,
                                 carry_up,       why_lost, close_line};
    p->weather = w;
    p->client = orr_client_create(&(orr_client_options){
        sizeof(orr_client_options), "memory", "Ada", .loads_levels = loads_levels,
        .carrier = &carrier, .digest_period_ns = 10 * TICK_NS});
    return p;
}

static inline orr_soul_info soul_of(const player *p)
{
    orr_soul_info info = {.size = sizeof info};
    souls->get(souls, status_of(p).soul, &info);
    return info;
}

static inline void await_play(const player *p)
{
    TICK_UNTIL(status_of(p).state == ORR_CLIENT_PLAYING && soul_of(p).has_joined);
}

static inline player *join(weather w)
{
    player *p = dial(w, false);
    await_play(p);
    return p;
}

/* Gives the Body's view. */
static inline orr_entity embody(const player *p, orr_point at)
{
    orr_construct body = 0;
    const orr_entity view = spawn(at);
    MUST(constructs->create(constructs, "knight", at, &body));
    MUST(constructs->add_view(constructs, body, view));
    MUST(souls->claim_body(souls, status_of(p).soul, body));
    return view;
}

#define ASSERT_STORY(p, ...)                                                                       \
    do {                                                                                           \
        cr_assert_str_eq((p)->story, scratch_text(__VA_ARGS__));                                   \
        *(p)->story = '\0';                                                                        \
    } while (0)

/* `settings` are lines of [replication]. */
static inline void start(const char *settings)
{
    static char rows[SIDE * (SIDE + 1) + 1];
    for (size_t i = 0; i < sizeof rows - 1; i++)
        rows[i] = i % (SIDE + 1) == SIDE ? '\n' : '.';
    scratch_write_map("yard.map", rows);
    scratch_write_map("cave.map", "..@.\n....\n");
    r = rig_start(
        scratch_text("[kernel]\ninterval = 20ms\n"
                     "[plugins]\nreplication = on\nspectator = on\n"
                     "[net]\nsend_rate = %dhz\nmax_bytes_in = 16000000\ntimeout = 1h\n"
                     "[level]\nfile.yard = yard.map\nfile.cave = cave.map\n"
                     "[flow]\nstate = playing\nmode = joust\nlevel = yard\nload_frames = 0\n"
                     "[replication]\nradius = %d\n%s\n",
                     send_rate, RADIUS, settings),
        PLUGINS(&memory, &game));
    world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    constructs = RIG_LOOKUP(r, orr_constructs, ORR_CONSTRUCTS_ID);
    level = RIG_LOOKUP(r, orr_level, ORR_LEVEL_ID);
    TICK_UNTIL(level->grid(level, &(orr_grid){.size = sizeof(orr_grid)}) == ORR_OK);
}

static inline void stop(void)
{
    EACH_PLAYER (p) {
        orr_client_destroy(p->client);
        now = UINT64_MAX;
        while (take_from(&p->up, &p->taken) || take_from(&p->down, &p->taken))
            continue;
        wire_free(&p->taken);
    }
    if (r)
        rig_stop(r);
    memset(players, 0, sizeof players);
    r = NULL;
    now = 0;
}

#endif
