/* The flow of a game. States drive the application, a mode (mode.h) drives the match, Souls
 * (souls.h) are the players, and constructs (constructs.h) are what stands in the world. `flow`
 * opens and closes the scopes that the states need.
 *
 * States, modes and levels have names of 1 to 31 lower-case letters, digits and underscores. What a
 * plugin adds, it adds in `attach`, with an ORR_NEED of this interface; the tables must last until
 * `detach`. Its callbacks are all optional, are handed its own context, and are skipped while its
 * `.scope` is closed. One that fails, fails the frame. */
#ifndef ORRERY_API_FLOW_H
#define ORRERY_API_FLOW_H

#include "mode.h"

#define ORR_FLOW_ID "flow/1"

/* Fired in Idle as a net session is to begin and to end. With no listener, the game is offline. */
#define ORR_HOOK_NET_OPENING "flow.net_opening"
#define ORR_HOOK_NET_CLOSING "flow.net_closing"

typedef struct orr_flow_state {
    uint32_t size;
    const char *name;

    bool needs_world;
    bool needs_level; /* and so a World */
    bool needs_net;
    bool forbids_souls; /* all leave as it is entered, and none can join */

    /* It adds its needs to those of the states under it, which go on ticking. If it forbids Souls,
     * those who are there stay. */
    bool is_overlay;
    bool pauses_world; /* for an overlay: and with it the mode, and the states under it */

    /* In Idle. On leaving, what the next state does not need has gone before `on_exit`. On
     * entering, what it needs is there, and the mode has begun. */
    orr_plugin_function *on_enter;
    orr_plugin_function *on_exit;
    orr_plugin_function *on_uncovered; /* a `pop` has left it on top */

    orr_plugin_function *on_tick;     /* in Active */
    orr_refusal_function *on_refused; /* while it is on top */
} orr_flow_state;

/* Defines `variable`: ORR_FLOW_STATE(playing, .name = "playing", .needs_level = true); */
#define ORR_FLOW_STATE(variable, ...) ORR_DEFINE(orr_flow_state, variable, __VA_ARGS__)

/* A null level or mode is the one of the state on top; at first, that of [flow]. */
typedef struct orr_destination {
    uint32_t size;
    const char *state;
    const char *level; /* NAME, of [level] file.NAME; "" is [level] map, or a level that is built */
    const char *mode;  /* it runs while there is a World; "" is none */
    bool ends_session; /* every Soul leaves, and the Session scope begins again */
    bool yields;       /* it is dropped, with no word, if another request is ahead of it */
} orr_destination;

/* ORR_TO("playing"), or ORR_TO("playing", .level = "yard") */
#define ORR_TO(...)                                                                                \
    (&(const orr_destination){.size = sizeof(orr_destination), .state = __VA_ARGS__})

/* Travel's first lever: which scopes begin again. */
typedef uint32_t orr_travel_kind;
enum {
    ORR_SWAP_LEVEL = 0,  /* the Level */
    ORR_RESET_WORLD = 1, /* the World too */
    ORR_KEEP_SOULS = 2,  /* the Session too, and so the mode; the Souls and their records stay */
};

/* Its second: the constructs of which lifetimes survive. */
typedef uint32_t orr_survivors;
enum {
    ORR_SURVIVE_BY_SCOPE = 0,   /* those whose scopes stay open */
    ORR_SURVIVE_PERSISTENT = 1, /* only those */
    ORR_SURVIVE_SESSION = 2,    /* and Session ones */
    ORR_SURVIVE_WORLD = 3,      /* and World ones */
    ORR_SURVIVE_ALL = 4,
};

typedef struct orr_travel {
    uint32_t size;
    const char *level; /* null: this one again */
    const char *mode;  /* null: this one goes on */
    orr_travel_kind kind;
    orr_survivors survivors;
    bool swaps_net; /* the third lever: the net session ends, and another begins */

    /* With that, the other is this server's: each Soul that loads levels is offered to it, as by
     * orr_souls.hand_over, and nothing else changes here. */
    const char *server;

    bool yields; /* as in orr_destination; so it can be asked for in each frame, and happens once */
} orr_travel;

/* ORR_TRAVEL("yard"), or ORR_TRAVEL("yard", .kind = ORR_RESET_WORLD) */
#define ORR_TRAVEL(...) (&(const orr_travel){.size = sizeof(orr_travel), .level = __VA_ARGS__})

/* Its texts last until the callback returns. */
typedef struct orr_flow_status {
    uint32_t size; /* set by the caller */
    uint32_t depth;
    const char *const *states; /* the stack, from the bottom */
    const char *level;         /* null while no Level is open */
    const char *mode;          /* null while none is running */
    bool has_world;
    bool has_net;
    bool is_paused;
    bool is_in_play;    /* from the mode's `on_level_opened` until just before `on_level_closing` */
    uint32_t souls;     /* joined or not */
    uint32_t requests;  /* that wait for a level to load, or behind one that does */
    uint64_t stage;     /* from 1; it grows whenever a Level or a mode begins or ends */
    uint32_t vacancies; /* how many more Souls could join now */
} orr_flow_status;

/* What passes between the running mode and its players. It lasts until the callback returns. */
typedef struct orr_protocol {
    uint32_t size; /* set by the caller */
    uint32_t message_count;
    const orr_message_info *const *messages; /* its mixins', and then its own */
    const orr_type *input;                   /* either may be null */
    const orr_type *loadout;
} orr_protocol;

/* What a mixin asks of its mode; see ORR_ASK. */
typedef orr_status orr_question(orr_context *orr, void *argument);

typedef struct orr_flow orr_flow;
struct orr_flow {
    orr_slot slot;

    orr_status (*add_state)(const orr_flow *flow, const orr_flow_state *state);
    orr_status (*add_mode)(const orr_flow *flow, const orr_rules *mode);
    orr_status (*add_mixin)(const orr_flow *flow, const orr_rules *mixin);

    /* Requests, from any thread and in any phase. They are carried out in order, between frames;
     * one that opens a level, [flow] load_frames later. One that cannot succeed changes nothing. It
     * fails at once where that is known, and is otherwise logged and told to `on_refused`. */

    /* Takes the place of the state on top. Unless it is an overlay, also of those down to the first
     * that is none. */
    orr_status (*transition)(const orr_flow *flow, const orr_destination *destination);

    /* Covers the state on top. Unless it is an overlay, what it does not need ends, and `pop` makes
     * that anew. */
    orr_status (*push)(const orr_flow *flow, const orr_destination *destination);
    orr_status (*pop)(const orr_flow *flow);

    /* To another level, in the same states, which must need one. */
    orr_status (*travel)(const orr_flow *flow, const orr_travel *travel);

    orr_status (*status)(const orr_flow *flow, orr_flow_status *status);

    /* For a mixin. Copies the options that the running mode gave it, a struct that starts with its
     * size, or gives zeroes. ORR_CLOSED if no mode that uses it is running. */
    orr_status (*options)(const orr_flow *flow, const char *mixin, void *options, uint32_t bytes);

    /* For a mixin. Calls a function from those options, which may be null, as the mode's plugin. */
    orr_status (*ask)(const orr_flow *flow, orr_question *function, void *argument);

    /* It is empty while no mode is running. */
    orr_status (*protocol)(const orr_flow *flow, orr_protocol *protocol);
};

/* `ask`, for a function whose second parameter is a pointer of the type of `argument`. */
#define ORR_ASK(flow, function, argument)                                                          \
    ((void)sizeof((function)(NULL, (argument))),                                                   \
     (flow)->ask((flow), (orr_question *)(function), (void *)(argument)))

#endif
