/* A small game on the real plugins, and real clients, joined by a transport in memory. Time is
 * virtual: a tick is one frame of the server's, and one poll of each client. */
#ifndef TESTS_REPLICATION_RIG_H
#define TESTS_REPLICATION_RIG_H

#include "plugins/common/wire.h"
#include "rig.h"

#include <orrery/api/flow.h>
#include <orrery/api/net.h>
#include <orrery/api/spectator.h>
#include <orrery/client.h>

#include <stdio.h>

/* Criterion reports each assertion that passes, which is too slow for a loop. */
#define CHECK(condition) ((condition) ? (void)0 : fail_in(__FILE__, __LINE__, #condition))
#define MUST(call) CHECK((call) == ORR_OK)

#define CELLS(x, y) ((orr_point){(x)*ORR_FIXED_ONE, (y)*ORR_FIXED_ONE})
#define FLAGGED(row, member, ...) ORR_FIELD(row, member, __VA_ARGS__, .flags = ORR_REPLICATED)
#define SECRET(row, member, ...)                                                                   \
    ORR_FIELD(row, member, __VA_ARGS__, .flags = ORR_REPLICATED | ORR_OWNER_ONLY)
#define FIELD(entity, name, kind, type) (*(type *)field_of(entity, name, kind))
#define HEALTH(entity) FIELD(entity, "stats.health", ORR_I32, int32_t)
#define MIDDLE CELLS(SIDE / 2, SIDE / 2)
#define CLEAR ((weather){0})
#define TICK_NS (20 * ORR_MILLISECOND)

enum {
    SIDE = 100,  /* cells of the level "yard" */
    RADIUS = 20, /* unless a test sets another */
    MOST = 4096, /* replicas or entities, in one list */
    PLAYERS = 4,
    IN_FLIGHT = 1024,
};

static rig *r;
static const orr_world *world;
static const orr_souls *souls;
static const orr_constructs *constructs;
static const orr_level *level;
static uint64_t now; /* ticks */
static uint64_t seed;
static int send_rate = 50; /* which is in each frame */

static inline void fail_in(const char *file, int line, const char *text)
{
    cr_assert_fail("%s:%d, in tick %llu: %s\n%s\n%s", file, line, (unsigned long long)now, text,
                   orr_last_error(), r ? r->log : "");
}

static inline int32_t roll(uint32_t bound)
{
    return (int32_t)rig_random(&seed, bound);
}

/* The network. */

typedef struct weather {
    uint32_t delay;  /* ticks, each way */
    uint32_t jitter; /* up to this many more, which reorders what is not reliable */
    int32_t loss;    /* these two are percentages */
    int32_t duplicates;
} weather;

typedef struct lane {
    struct packet {
        uint64_t due;
        wire_writer data;
    } packets[IN_FLIGHT];
    uint32_t count;
    uint64_t reliable_due;
} lane;

typedef struct orr_line {
    orr_client *client;
    orr_link link;
    weather weather;
    bool is_stalled; /* it is not polled, and so takes nothing */
    bool may_close;
    lane up;
    lane down;
    wire_writer taken;
    size_t largest_unreliable;
    size_t bytes[WIRE_FIRST_GAME_TYPE]; /* of the bodies that were sent to it, by their type */
    uint32_t held;                      /* bytes that the transport has yet to release */
    uint32_t events[ORR_CLIENT_HANDOFF_FAILED + 1];
    char story[256]; /* spawns and despawns of entities, as many as fit */
} player;

static player players[PLAYERS];
static const orr_transports *transports;
static orr_port *port;

static inline void put_on(lane *l, weather w, const void *bytes, size_t count, bool is_reliable)
{
    const int copies = is_reliable ? 1 : roll(100) < w.loss ? 0 : 1 + (roll(100) < w.duplicates);
    for (int i = 0; i < copies; i++) {
        struct packet p = {now + w.delay + (uint64_t)roll(w.jitter + 1), {0}};
        p.due += is_reliable && roll(100) < w.loss ? 2 * w.delay : 0;
        if (is_reliable)
            l->reliable_due = p.due = p.due > l->reliable_due ? p.due : l->reliable_due;
        wire_put_raw(&p.data, bytes, count);
        CHECK(l->count < IN_FLIGHT);
        l->packets[l->count++] = p;
    }
}

static inline bool take_from(lane *l, wire_writer *taken)
{
    for (struct packet *p = l->packets; p < l->packets + l->count; p++) {
        if (p->due > now)
            continue;
        wire_free(taken);
        *taken = p->data;
        memmove(p, p + 1, (size_t)(l->packets + --l->count - p) * sizeof *p);
        return true;
    }
    return false;
}

/* A pong says for how long its ping was held, by the wall's clock. Here that is no time. */
static inline void carry_down(void *user, const orr_parcel *parcel)
{
    (void)user;
    player *p = parcel->peer;
    const bool is_reliable = parcel->flags & ORR_PARCEL_RELIABLE;
    wire_reader rest = wire_read(parcel->data, parcel->bytes);
    wire_reader body;
    if (!p)
        return;
    for (uint32_t type; wire_get_message(&rest, &type, &body);) {
        p->bytes[type % WIRE_FIRST_GAME_TYPE] += body.count;
        if (type != WIRE_PONG)
            continue;
        uint8_t *held = (uint8_t *)body.bytes + 8;
        while (*held & 0x80)
            *held++ = 0x80;
        *held = 0;
    }
    if (!is_reliable && parcel->bytes > p->largest_unreliable)
        p->largest_unreliable = parcel->bytes;
    if (parcel->bytes)
        put_on(&p->down, p->weather, parcel->data, parcel->bytes, is_reliable);
    if (!is_reliable && !p->is_stalled)
        transports->release(transports, port, p->link, parcel->bytes);
    else
        p->held += parcel->bytes;
}

static inline orr_line *open_line(void *user, const char *address, const char **why)
{
    (void)why;
    player *p = user;
    MUST(transports->accept(transports, port, p, address, &p->link));
    return p;
}

static inline orr_line_news receive(player *p, const void **bytes, uint32_t *count)
{
    if (!take_from(&p->down, &p->taken))
        return ORR_LINE_QUIET;
    *bytes = p->taken.bytes;
    *count = (uint32_t)p->taken.count;
    return ORR_LINE_PACKET;
}

static inline void carry_up(player *p, const void *bytes, uint32_t count, bool is_reliable)
{
    put_on(&p->up, p->weather, bytes, count, is_reliable);
}

static inline const char *why_lost(player *p)
{
    (void)p;
    return "the line is lost";
}

static inline void close_line(player *p)
{
    transports->hang_up(transports, port, p->link);
}

/* The test collects after each frame, so there is no thread to wake. */
static inline void wake(void *user)
{
    (void)user;
}

static inline orr_status attach_memory(orr_context *orr)
{
    transports = *(const orr_transports **)orr->self;
    return transports->add(transports, &(orr_transport){sizeof(orr_transport), NULL, wake}, &port);
}

typedef struct memory_self {
    const orr_transports *transports;
} memory_self;

static const orr_plugin memory = {
    ORR_PLUGIN_HEAD,
    .name = "memory",
    .flags = ORR_PLUGIN_OBSERVER,
    .self_bytes = sizeof(memory_self),
    .needs = ORR_TABLE(orr_need, ORR_NEED(memory_self, transports, ORR_TRANSPORTS_ID)),
    .attach = attach_memory};

/* The game. */

/* It is a component, the state of a knight, a Soul's record and the rows of `game.notes`. */
typedef struct stats {
    int32_t health;
    uint32_t gold;
    uint32_t plan;
} stats;

ORR_TYPE(stats_type, stats, FLAGGED(stats, health, ORR_I32, .initial = 100),
         SECRET(stats, gold, ORR_U32), ORR_FIELD(stats, plan, ORR_U32));

typedef struct badge {
    orr_list motto;
} badge;

ORR_TYPE(badge_type, badge, FLAGGED(badge, motto, ORR_STRING));

/* Its flag is as that of a type which a game also keeps in its state. */
typedef struct controls {
    int8_t move[2];
} controls;

ORR_TYPE(controls_type, controls, FLAGGED(controls, move, ORR_I8));

typedef struct game_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    const orr_level *level;
} game_self;

static const orr_type *stats_build = &stats_type; /* what the next `attach` describes */
static orr_context *game_context;
static const orr_block *notes;
static orr_status (*attach_more)(orr_context *orr);

static inline orr_query with(const char *component)
{
    orr_query query = 0;
    MUST(world->query(world, ORR_TABLE(orr_term, ORR_TERM(component, ORR_WITH)), &query));
    return query;
}

static inline bool has(orr_entity entity, const char *component)
{
    return world->get(world, entity, with(component), &(void *){0}) == ORR_OK;
}

static inline void *field_of(orr_entity entity, const char *name, orr_kind kind)
{
    orr_query query = 0;
    void *value = NULL;
    MUST(world->query(world, ORR_TABLE(orr_term, ORR_TERM(name, ORR_READ, .kind = kind)), &query));
    MUST(world->get(world, entity, query, &value));
    return value;
}

static inline orr_point place_of(orr_entity entity)
{
    return (orr_point){FIELD(entity, "position.x", ORR_FIXED, orr_fixed),
                       FIELD(entity, "position.y", ORR_FIXED, orr_fixed)};
}

static inline void move(orr_entity entity, orr_point to)
{
    FIELD(entity, "position.x", ORR_FIXED, orr_fixed) = to.x;
    FIELD(entity, "position.y", ORR_FIXED, orr_fixed) = to.y;
}

/* Both sides run this. */
static inline void walk(void *user, void *state, const void *input, int64_t delta_ns)
{
    (void)user;
    orr_point *at = state;
    const controls *held = input;
    at->x += (orr_fixed)(held->move[0] * delta_ns / 200001);
    at->y += (orr_fixed)(held->move[1] * delta_ns / 200001);
}

static inline orr_status steer(orr_context *orr, const orr_construct_info *it, const void *input)
{
    orr_point at = place_of(it->view);
    walk(NULL, &at, input, orr->frame->delta_ns);
    move(it->view, at);
    return ORR_OK;
}

ORR_FLOW_STATE(playing, .name = "playing", .needs_level = true, .needs_net = true);
ORR_RULES(joust, .name = "joust", .input = &controls_type, .loadout = &controls_type,
          .mixins = ORR_TABLE(orr_mixin, ORR_WITH_SPECTATOR()));
ORR_CONSTRUCT(eye, .name = "eye", .lifetime = ORR_SCOPE_LEVEL);

static inline orr_status attach_game(orr_context *orr)
{
    const game_self *self = orr->self;
    const orr_construct_type knight = {sizeof knight, "knight", stats_build, ORR_SCOPE_LEVEL,
                                       .on_input = steer};
    const orr_block_info rows = {sizeof rows, .name = "notes", .type = stats_build};
    game_context = orr;
    ORR_TRY(self->flow->add_state(self->flow, &playing));
    ORR_TRY(self->flow->add_mode(self->flow, &joust));
    ORR_TRY(self->constructs->add_type(self->constructs, &knight));
    ORR_TRY(self->constructs->add_type(self->constructs, &eye));
    ORR_TRY(self->souls->declare_record(self->souls, stats_build));
    ORR_TRY(self->world->declare(self->world, "stats", stats_build));
    ORR_TRY(self->world->declare(self->world, "badge", &badge_type));
    ORR_TRY(self->world->declare(self->world, "boss", NULL));
    ORR_TRY(orr->make_block(orr, &rows, &notes));
    return attach_more ? attach_more(orr) : ORR_OK;
}

static const orr_plugin game = {
    ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game_self),
    .needs = ORR_TABLE(
        orr_need, ORR_NEED(game_self, flow, ORR_FLOW_ID), ORR_NEED(game_self, souls, ORR_SOULS_ID),
        ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID),
        ORR_NEED(game_self, world, ORR_WORLD_ID), ORR_NEED(game_self, level, ORR_LEVEL_ID)),
    .attach = attach_game};

static inline void give(orr_entity entity, const char *component)
{
    MUST(world->add(world, entity, with(component)));
}

static inline orr_entity create(const char *component)
{
    orr_batch made;
    MUST(world->create(world, with(component), 1, &made));
    return made.entities[0];
}

static inline orr_entity spawn(orr_point at)
{
    const orr_entity made = create("stats");
    give(made, ORR_POSITION);
    move(made, at);
    return made;
}

static inline void destroy(orr_entity entity)
{
    MUST(world->destroy(world, &entity, 1));
}

/* Of one letter, repeated. */
static inline void set_motto(orr_entity entity, char letter, size_t bytes)
{
    char text[8192];
    orr_list motto;
    MUST(game_context->store_list(game_context, memset(text, letter, bytes), bytes, &motto));
    give(entity, "badge");
    FIELD(entity, "badge.motto", ORR_STRING, orr_list) = motto;
}

static inline stats *resize_notes(uint32_t count)
{
    MUST(game_context->resize(game_context, notes, count));
    return notes->rows;
}

/* The clients. */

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
    }
    CHECK(status_of(p).state != ORR_CLIENT_CLOSED || p->may_close);
}

#define EACH_PLAYER(p) for (player *p = players; (p) < players + PLAYERS && (p)->client; (p)++)

static inline void tick(uint32_t count)
{
    while (count--) {
        now++;
        EACH_PLAYER(p)
        while (take_from(&p->up, &p->taken))
            transports->receive(transports, port, p->link, p->taken.bytes,
                                (uint32_t)p->taken.count);
        MUST(orr_kernel_run(r->kernel, 1, ORR_RUN_FAST));
        MUST(transports->collect(transports, port, carry_down, NULL));
        EACH_PLAYER(p)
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
    EACH_PLAYER(p)
    {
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

/* The oracle: what a client may see, by the interfaces that any game has. */

static inline orr_client_value get_in(const player *p, orr_replica it, const char *table,
                                      const char *field)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%s", table, field);
    return get(p, it, path);
}

static inline void check_stats(const player *p, orr_replica it, const char *table, stats expected,
                               bool is_own)
{
    const orr_client_value gold = get_in(p, it, table, "gold");
    CHECK(get_in(p, it, table, "health").integer == expected.health);
    CHECK(is_own ? gold.integer == expected.gold : !gold.kind);
    CHECK(!get_in(p, it, table, "plan").kind);
}

static inline void check_entity(const player *p, orr_entity entity, orr_construct_info of)
{
    const orr_replica it = replica_of(p, entity);
    const orr_replica_info info = info_of(p, it);
    const bool is_own = of.soul == status_of(p).soul;
    CHECK(it && info.is_own == is_own && info.has_place == has(entity, ORR_POSITION));
    if (info.has_place) {
        const orr_point at = place_of(entity);
        const orr_fixed error = is_own ? 0 : ORR_FIXED_ONE / 128;
        CHECK(abs(info.at.x - at.x) <= error && abs(info.at.y - at.y) <= error);
    }
    CHECK(orr_client_has(p->client, it, "stats") == has(entity, "stats"));
    CHECK(orr_client_has(p->client, it, "badge") == has(entity, "badge"));
    if (has(entity, "stats"))
        check_stats(p, it, "stats",
                    (stats){HEALTH(entity), FIELD(entity, "stats.gold", ORR_U32, uint32_t), 0},
                    is_own);
    if (has(entity, "badge")) {
        const orr_list motto = FIELD(entity, "badge.motto", ORR_STRING, orr_list);
        const char *text = motto.bytes ? r->orr->list_items(r->orr, motto) : "";
        CHECK(strcmp(get(p, it, "badge.motto").text, text) == 0);
    }
    CHECK((uint64_t)get(p, it, "construct.soul").integer == of.soul);
}

static inline orr_construct_info construct_of(orr_construct construct)
{
    orr_construct_info info = {.size = sizeof info};
    constructs->get(constructs, construct, &info);
    return info;
}

static inline bool may_see(orr_entity entity, orr_point centre, bool is_own)
{
    if (has(entity, ORR_HIDDEN))
        return false;
    if (!has(entity, ORR_POSITION))
        return has(entity, "stats") || has(entity, "badge");
    const orr_point at = place_of(entity);
    const double dx = ((double)at.x - centre.x) / ORR_FIXED_ONE;
    const double dy = ((double)at.y - centre.y) / ORR_FIXED_ONE;
    return is_own || dx * dx + dy * dy <= RADIUS * RADIUS;
}

/* Gives how many it may see. */
static inline uint32_t check_entities(const player *p, orr_point centre)
{
    orr_query all = 0;
    orr_selection found;
    uint32_t count = 0;
    MUST(world->query(world, NULL, &all));
    MUST(world->select(world, all, &found));
    for (const orr_batch *b = found.batches; b < found.batches + found.count; b++) {
        for (const orr_entity *e = b->entities; e < b->entities + b->count; e++) {
            orr_construct of = 0;
            MUST(constructs->of(constructs, *e, &of));
            if (!may_see(*e, centre, of && of == soul_of(p).body))
                continue;
            check_entity(p, *e, construct_of(of));
            count++;
        }
    }
    return count;
}

/* Checks each row of `game.notes`, and gives how many replicas are of that kind. */
static inline uint32_t check_notes_and_count(const player *p, orr_replica_kind kind)
{
    static orr_replica all[MOST];
    const uint32_t count = orr_client_list(p->client, NULL, all, MOST);
    uint32_t of_kind = 0;
    CHECK(count <= MOST && count_of(p, "game.notes") == notes->count);
    for (uint32_t i = 0; i < count; i++) {
        const orr_replica_info info = info_of(p, all[i]);
        of_kind += info.kind == kind;
        if (!orr_client_has(p->client, all[i], "game.notes"))
            continue;
        CHECK(info.key < notes->count);
        const char *row = (const char *)notes->rows + info.key * stats_build->row_bytes;
        check_stats(p, all[i], "game.notes", *(const stats *)(const void *)row, false);
    }
    return of_kind;
}

static inline void check_terrain(const player *p)
{
    orr_grid grid = {.size = sizeof grid};
    orr_client_level copy = {.size = sizeof copy};
    MUST(level->grid(level, &grid));
    orr_client_get_level(p->client, &copy);
    CHECK(copy.width == grid.width && copy.height == grid.height);
    CHECK(memcmp(copy.terrain, grid.terrain, grid.width * grid.height) == 0);
}

static inline void check_copy_from(const player *p, orr_point centre)
{
    CHECK(check_notes_and_count(p, ORR_REPLICA_ENTITY) == check_entities(p, centre));
    check_terrain(p);
    CHECK(!statistics_of(p).mismatches);
}

/* From its Body, or else from the middle of the yard. */
static inline void check_copy(const player *p)
{
    const orr_entity view = construct_of(soul_of(p).body).view;
    check_copy_from(p, view ? place_of(view) : MIDDLE);
}

#endif
