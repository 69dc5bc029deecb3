/* The real flow.so, under a game that writes down each call that it gets. */
#ifndef TESTS_FLOW_RIG_H
#define TESTS_FLOW_RIG_H

#include "rig.h"

#include <orrery/api/flow.h>
#include <orrery/scopes.h>

#include <stdio.h>

#define SET(assignment) ORR_EDIT(ORR_EDIT_SET, .text = (assignment))
#define SWAP(...) ORR_EDIT(ORR_EDIT_SWAP, .name = __VA_ARGS__)
#define NOWHERE ((orr_point){0, 0})

/* Asks for something, and runs the frame before which it is done. */
#define DO(call)                                                                                   \
    do {                                                                                           \
        ASSERT_OK(call);                                                                           \
        rig_frames(r, 1);                                                                          \
    } while (0)

/* The calls since the last look were these, with a blank after each. */
#define ASSERT_CALLS(expected)                                                                     \
    do {                                                                                           \
        ASSERT_THAT(!strcmp(calls, expected), "got \"%s\", not \"%s\"", calls, expected);          \
        forget_calls();                                                                            \
    } while (0)

/* The state "sN", and the overlay "oN", have the requirements whose bits are in N. */
enum {
    WORLD = 1,
    LEVEL = 2,
    NET = 4,
    FORBIDS = 8,
    SETS = 16
};

static rig *r;
static const orr_flow *flow; /* the host's */
static const orr_souls *souls;
static const orr_constructs *constructs;
static const orr_world *world;

static char calls[4096];
static bool notes_ticks;
static const char *omitted = ""; /* what the game's next `attach` does not add */

/* If set, it runs within each call. `subject` is a Soul, a construct or 0. */
static orr_status (*meddle)(orr_context *orr, const char *call, uint64_t subject);

typedef struct game_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_world *world;
    orr_query bare;
} game_self;

typedef struct tally {
    int32_t value;
} tally;

/* It is the game's construct state, its record, its input and its messages' payload. */
ORR_TYPE(tally_type, tally, ORR_FIELD(tally, value, ORR_I32, .initial = 7));

static inline void forget_calls(void)
{
    calls[0] = '\0';
}

static inline bool is(const char *text, const char *other)
{
    return text && strcmp(text, other) == 0;
}

static inline orr_flow_status status(void)
{
    orr_flow_status now = {.size = sizeof now};
    ASSERT_OK(flow->status(flow, &now));
    return now;
}

static inline const char *top(void)
{
    const orr_flow_status now = status();
    return now.depth ? now.states[now.depth - 1] : "";
}

static inline orr_status note(orr_context *orr, const char *call, const char *detail,
                              uint64_t subject)
{
    const size_t used = strlen(calls);
    if (notes_ticks || !(strstr(call, "tick") || is(call, "input")))
        snprintf(calls + used, sizeof calls - used, "%s%s%s ", call, *detail ? ":" : "", detail);
    return meddle ? meddle(orr, call, subject) : ORR_OK;
}

static inline orr_status note_number(orr_context *orr, const char *call, int64_t number,
                                     uint64_t subject)
{
    char detail[24];
    snprintf(detail, sizeof detail, "%lld", (long long)number);
    return note(orr, call, detail, subject);
}

/* clang-format off */
#define PLAIN(function, call, detail)                                                              \
    static orr_status function(orr_context *orr) { return note(orr, call, detail, 0); }
#define OF_SOUL(function, call)                                                                    \
    static orr_status function(orr_context *orr, orr_soul soul)                                    \
    { return note_number(orr, call, orr_owner_id(soul), soul); }
#define OF_BODY(function, call)                                                                    \
    static orr_status function(orr_context *orr, orr_soul soul, orr_construct body)                \
    { (void)body; return note_number(orr, call, orr_owner_id(soul), soul); }
#define OF_CONSTRUCT(function, call)                                                               \
    static orr_status function(orr_context *orr, const orr_construct_info *it)                     \
    { return note(orr, call, it->type, it->handle); }
#define LISTENER(function, ...)                                                                    \
    static orr_status function(orr_context *orr, void *payload, uint32_t bytes)                    \
    { (void)payload; (void)bytes; return note(orr, __VA_ARGS__, 0); }

/* Defines NAME_begin and the rest, whose calls are noted with `prefix`. */
#define NOTING(name, prefix)                                                                       \
    PLAIN(name##_begin, prefix "begin", status().mode)                                             \
    PLAIN(name##_opened, prefix "opened", status().level)                                          \
    PLAIN(name##_closing, prefix "closing", status().level)                                        \
    PLAIN(name##_end, prefix "end", status().mode)                                                 \
    PLAIN(name##_tick, prefix "tick", "mode")                                                      \
    OF_SOUL(name##_arriving, prefix "arriving") OF_SOUL(name##_joined, prefix "joined")            \
    OF_SOUL(name##_dropped, prefix "dropped") OF_SOUL(name##_resumed, prefix "resumed")            \
    OF_SOUL(name##_left, prefix "left")                                                            \
    OF_BODY(name##_confirmed, prefix "confirmed") OF_BODY(name##_lost, prefix "lost")
#define NOTED(name)                                                                                \
    .on_begin = name##_begin, .on_level_opened = name##_opened,                                    \
    .on_level_closing = name##_closing, .on_end = name##_end, .on_tick = name##_tick,              \
    .on_arriving = name##_arriving, .on_joined = name##_joined, .on_dropped = name##_dropped,      \
    .on_resumed = name##_resumed, .on_left = name##_left, .on_body_confirmed = name##_confirmed,   \
    .on_body_lost = name##_lost

NOTING(mode, "") NOTING(b, "b.") NOTING(a, "a.")
PLAIN(state_enter, "enter", top()) PLAIN(state_exit, "exit", top())
PLAIN(state_uncovered, "uncovered", top()) PLAIN(state_tick, "tick", "state")
PLAIN(overlay_tick, "tick", "overlay") PLAIN(pause_tick, "tick", "pause")
OF_CONSTRUCT(thing_destroy, "destroy") OF_CONSTRUCT(thing_tick, "tick")
OF_CONSTRUCT(thing_teardown, "teardown")
LISTENER(scope_opened, "open", orr_scope_name(*(orr_scope *)payload))
LISTENER(scope_closing, "close", orr_scope_name(*(orr_scope *)payload))
LISTENER(net_opening, "open", "net") LISTENER(net_closing, "close", "net")

static char refusal[1024];
/* clang-format on */

static orr_status state_refused(orr_context *orr, const char *why)
{
    snprintf(refusal, sizeof refusal, "%s", why);
    return note(orr, "refused", top(), 0);
}

static orr_status mode_refused(orr_context *orr, const char *why)
{
    return note(orr, "refused", is(why, refusal) ? "mode" : why, 0);
}

static orr_status hear(orr_context *orr, orr_soul soul, const void *payload)
{
    return note_number(orr, "heard", payload ? ((const tally *)payload)->value : -1, soul);
}

/* Each construct has one view, where there is a World. */
static orr_status show(orr_context *orr, const char *call, const orr_construct_info *it)
{
    const game_self *self = orr->self;
    orr_batch made;
    if (self->world->create(self->world, self->bare, 1, &made) == ORR_OK)
        ORR_TRY(self->constructs->add_view(self->constructs, it->handle, made.entities[0]));
    return note(orr, call, it->type, it->handle);
}

static orr_status thing_create(orr_context *orr, const orr_construct_info *it)
{
    return show(orr, "create", it);
}

static orr_status thing_initialized(orr_context *orr, const orr_construct_info *it)
{
    return show(orr, "initialized", it);
}

static orr_status thing_input(orr_context *orr, const orr_construct_info *it, const void *input)
{
    return note_number(orr, "input", ((const tally *)input)->value, it->handle);
}

/* The construct types, by lifetime. */
static const char *const things[] = {"campaign", "stats", "body", "door"};

typedef struct a_options {
    uint32_t size;
    int32_t level;
} a_options;

static const orr_rules mixins[] = {
    {sizeof(orr_rules), "a",
     ORR_TABLE(orr_message_info, ORR_MESSAGE("ready", 16, NULL, .receive = hear)), NOTED(a)},
    {sizeof(orr_rules), "b", NOTED(b)},
    {0}};

static const orr_rules modes[] = {
    {sizeof(orr_rules), "duel",
     ORR_TABLE(orr_message_info, ORR_MESSAGE("taunt", 128, &tally_type, .receive = hear),
               ORR_MESSAGE("score", 129, &tally_type, .is_unreliable = true)),
     .input = &tally_type, .on_refused = mode_refused, NOTED(mode)},
    {sizeof(orr_rules), "race", NOTED(mode)},
    {sizeof(orr_rules), "party",
     .mixins = ORR_TABLE(orr_mixin, ORR_MIXIN("b", NULL),
                         ORR_MIXIN("a", (&(const a_options){sizeof(a_options), 3}))),
     NOTED(mode)},
    {sizeof(orr_rules), "lacking", .mixins = ORR_TABLE(orr_mixin, ORR_MIXIN("chat", NULL))},
    {0}};

static inline const char *set_name(bool is_overlay, unsigned set)
{
    static char names[2][SETS][8];
    snprintf(names[is_overlay][set], sizeof names[0][0], "%c%u", is_overlay ? 'o' : 's',
             set % SETS);
    return names[is_overlay][set];
}

static orr_status add_state(const orr_flow *own, const char *name, unsigned set, bool is_overlay)
{
    const bool pauses = is(name, "pause");
    const orr_flow_state state = {
        sizeof state,    name,
        set & WORLD,     set & LEVEL,
        set & NET,       set & FORBIDS,
        is_overlay,      pauses,
        state_enter,     state_exit,
        state_uncovered, pauses ? pause_tick : is_overlay ? overlay_tick : state_tick,
        state_refused};
    return is(name, omitted) ? ORR_OK : own->add_state(own, &state);
}

static orr_status attach_game(orr_context *orr)
{
    game_self *self = orr->self;
    for (unsigned i = 0; i < 2 * SETS; i++)
        ORR_TRY(add_state(self->flow, set_name(i % 2, i / 2), i / 2, i % 2));
    ORR_TRY(add_state(self->flow, "menu", 0, false));
    ORR_TRY(add_state(self->flow, "play", LEVEL, false));
    ORR_TRY(add_state(self->flow, "hud", 0, true));
    ORR_TRY(add_state(self->flow, "pause", 0, true));
    ORR_EACH_ENTRY (orr_rules, mode, modes)
        ORR_TRY(is(mode->name, omitted) ? ORR_OK : self->flow->add_mode(self->flow, mode));
    ORR_EACH_ENTRY (orr_rules, mixin, mixins)
        ORR_TRY(self->flow->add_mixin(self->flow, mixin));
    for (orr_scope scope = 0; scope <= ORR_SCOPE_LEVEL; scope++) {
        const orr_construct_type type = {sizeof type,    things[scope],     &tally_type, scope,
                                         thing_create,   thing_destroy,     thing_input, thing_tick,
                                         thing_teardown, thing_initialized, NULL};
        ORR_TRY(is(type.name, omitted) ? ORR_OK
                                       : self->constructs->add_type(self->constructs, &type));
    }
    ORR_TRY(self->souls->declare_record(self->souls, &tally_type));
    ORR_TRY(orr->listen(orr, ORR_HOOK_SCOPE_OPENED, orr->callback(orr, "scope_opened"), 0, 0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_SCOPE_CLOSING, orr->callback(orr, "scope_closing"), 0, 0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_NET_OPENING, orr->callback(orr, "net_opening"), 0, 0));
    ORR_TRY(orr->listen(orr, ORR_HOOK_NET_CLOSING, orr->callback(orr, "net_closing"), 0, 0));
    return self->world->query(self->world, NULL, &self->bare);
}

static const orr_need game_needs[] = {ORR_NEED(game_self, flow, ORR_FLOW_ID),
                                      ORR_NEED(game_self, souls, ORR_SOULS_ID),
                                      ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID),
                                      ORR_NEED(game_self, world, ORR_WORLD_ID),
                                      {0}};

/* Opens the descriptor of a plugin whose `self` is a game_self. */
#define GAME_HEAD(text)                                                                            \
    ORR_PLUGIN_HEAD, .name = (text), .self_bytes = sizeof(game_self), .needs = game_needs

static const orr_plugin game = {
    GAME_HEAD("game"), .attach = attach_game,
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(scope_opened, NULL),
                           ORR_CALLBACK(scope_closing, NULL), ORR_CALLBACK(net_opening, NULL),
                           ORR_CALLBACK(net_closing, NULL))};

static inline void write_cave(const char *constructs_text)
{
    scratch_write("cave.ini", scratch_text("[level]\nmap = yard.map\n%s", constructs_text));
}

/* Starts a kernel on the level "yard", which is empty; "cave" has a door. `more` begins on line 8,
 * in [flow]. */
static inline orr_status try_start(const char *more, const orr_plugin *const *plugins)
{
    scratch_write_map("yard.map", "....\n....\n");
    write_cave("[construct.gate]\ntype = door\nat = 2, 1\n");
    r = rig_create(plugins);
    flow = RIG_LOOKUP(r, orr_flow, ORR_FLOW_ID);
    souls = RIG_LOOKUP(r, orr_souls, ORR_SOULS_ID);
    constructs = RIG_LOOKUP(r, orr_constructs, ORR_CONSTRUCTS_ID);
    world = RIG_LOOKUP(r, orr_world, ORR_WORLD_ID);
    ASSERT_OK(orr_kernel_set(r->kernel, "kernel.interval=10ms"));
    return rig_try_start(r,
                         scratch_text("[level]\nfile.yard = yard.map\nfile.cave = cave.ini\n"
                                      "[flow]\n%s\n%s\n%s\n%s",
                                      strstr(more, "level =") ? "" : "level = yard",
                                      strstr(more, "mode =") ? "" : "mode = duel",
                                      strstr(more, "load_frames") ? "" : "load_frames = 0", more));
}

static inline void start_with(const char *more, const orr_plugin *const *plugins)
{
    DO(try_start(more, plugins));
    forget_calls();
}

static inline void start_playing(void)
{
    start_with("state = play\n", PLUGINS(&game));
}

static inline void stop(void)
{
    meddle = NULL;
    if (r)
        rig_stop(r);
    r = NULL;
}

/* Null if it has none. */
static inline orr_soul soul_of(uint64_t account)
{
    orr_soul soul = 0;
    return souls->find(souls, account, &soul) == ORR_OK ? soul : 0;
}

static inline orr_soul join(uint64_t account)
{
    DO(souls->join(souls, ORR_LOCAL_PLAYER(account, "Ada")));
    return soul_of(account);
}

static inline orr_soul_info soul_info(orr_soul soul)
{
    orr_soul_info info = {.size = sizeof info};
    ASSERT_OK(souls->get(souls, soul, &info));
    return info;
}

static inline orr_construct create(const char *type)
{
    orr_construct made = 0;
    ASSERT_OK(constructs->create(constructs, type, NOWHERE, &made));
    return made;
}

/* All zero for one that has gone. */
static inline orr_construct_info construct_info(orr_construct construct)
{
    orr_construct_info info = {.size = sizeof info};
    return constructs->get(constructs, construct, &info) == ORR_OK ? info : (orr_construct_info){0};
}

static inline orr_construct_list list_of(const char *type)
{
    orr_construct_list list;
    ASSERT_OK(constructs->list(constructs, type, &list));
    return list;
}

static inline void *field_of(orr_construct construct, const char *name, orr_kind kind)
{
    void *value = NULL;
    ASSERT_OK(constructs->field(constructs, construct, name, kind, &value));
    return value;
}

static inline int32_t *value_of(orr_construct construct)
{
    return field_of(construct, "value", ORR_I32);
}

static inline orr_construct embody(orr_soul soul)
{
    const orr_construct body = create("body");
    ASSERT_OK(souls->claim_body(souls, soul, body));
    return body;
}

typedef struct block_search {
    const char *plugin;
    const char *name;
    const orr_block *block;
} block_search;

static inline void match_block(void *user, const orr_block_view *view)
{
    block_search *search = user;
    if (is(view->plugin, search->plugin) && is(view->info->name, search->name))
        search->block = view->block;
}

/* A plugin's record of a Soul, which is a tally. */
static inline int32_t *record_of(const char *plugin, orr_soul soul)
{
    block_search search = {plugin, "souls", NULL};
    ASSERT_OK(r->reflect->blocks(r->reflect, match_block, &search));
    cr_assert(search.block && orr_owner_id(soul) < search.block->count);
    return (int32_t *)search.block->rows + orr_owner_id(soul);
}

static inline uint32_t entity_count(void)
{
    orr_query all = 0;
    orr_selection found;
    uint32_t count = 0;
    ASSERT_OK(world->query(world, NULL, &all));
    ASSERT_OK(world->select(world, all, &found));
    for (uint32_t i = 0; i < found.count; i++)
        count += found.batches[i].count;
    return count;
}

/* Adds to a text of expected calls. */
#define EXPECT(text, condition, ...)                                                               \
    (void)((condition) && snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__))

#endif
