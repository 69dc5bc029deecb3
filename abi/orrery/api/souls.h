/* Souls: who is playing. A Soul outlives Worlds, modes and dropped connections, and ends with the
 * Session. Its presence in a World, if it has one, is a construct: its Body.
 *
 * `flow` serves this. A function that changes something at once needs a phase that may mutate. */
#ifndef ORRERY_API_SOULS_H
#define ORRERY_API_SOULS_H

#include "constructs.h"

#define ORR_SOULS_ID "flow.souls/1"

/* From 1, and the lowest that is free: for indexing, and for the wire. */
static inline uint32_t orr_owner_id(orr_soul soul)
{
    return (uint16_t)soul;
}

/* A Soul's handle, or one of these two, which mean those who have joined the mode. */
typedef uint64_t orr_audience;
#define ORR_EVERYONE UINT64_MAX
#define ORR_TEAM(team) (UINT64_C(0xffff000000000000) | (uint32_t)(team))

/* Also those who have yet to join it. */
#define ORR_EVERY_SOUL (UINT64_MAX - 1)

typedef struct orr_player {
    uint32_t size;
    uint64_t account; /* not 0, and the same whenever this player comes */
    const char *name; /* at most 31 bytes; may be null */
    bool is_local;    /* it has no connection: a player at this machine, or a bot */

    /* Its records, as another server handed them over; or null. At most ORR_MAX_LUGGAGE bytes. */
    const void *luggage;
    uint32_t luggage_bytes;

    /* Its side has to load each level. So it arrives at a mode only after `level_ready`, and joins
     * only after `enter`. */
    bool loads_levels;
} orr_player;

#define ORR_MAX_LUGGAGE 15360

/* ORR_LOCAL_PLAYER(1, "Ada") */
#define ORR_LOCAL_PLAYER(account_id, text)                                                         \
    (&(const orr_player){                                                                          \
        .size = sizeof(orr_player), .account = (account_id), .name = (text), .is_local = true})

/* Why a Soul is leaving. */
typedef uint32_t orr_farewell;
enum {
    ORR_FAREWELL_QUIT = 1,
    ORR_FAREWELL_KICKED = 2,
    ORR_FAREWELL_TIMED_OUT = 3,   /* its grace period has ended */
    ORR_FAREWELL_DISMISSED = 4,   /* the Session is ending, or a state forbids Souls */
    ORR_FAREWELL_MODE_ENDED = 5,  /* it leaves only the mode */
    ORR_FAREWELL_HANDED_OVER = 6, /* to another server, with its records as `on_left` leaves them */
};

typedef struct orr_soul_info {
    uint32_t size; /* set by the caller */
    uint64_t account;
    const char *name; /* a player's own text, until the callback returns */
    uint32_t team;    /* 0 is none */
    orr_construct body;
    bool is_local;
    bool has_joined;       /* the running mode */
    bool is_dropped;       /* it is in its grace period */
    orr_farewell farewell; /* 0 unless it is leaving */
    bool loads_levels;
    bool is_approved;    /* it has arrived at the running mode, and nothing holds it */
    uint32_t lag_frames; /* its input was made by a player who saw the world that long ago */
} orr_soul_info;

/* In the order of owner ids, until the callback returns. */
typedef struct orr_soul_list {
    const orr_soul *souls;
    uint32_t count;
} orr_soul_list;

typedef uint32_t orr_soul_change;
enum {
    /* The reason is ORR_LIMIT: no room; ORR_CLOSED: forbidden; or ORR_REFUSED: here already. */
    ORR_SOUL_TURNED_AWAY = 1,
    ORR_SOUL_CREATED = 2,
    ORR_SOUL_JOINED = 3,
    ORR_SOUL_DROPPED = 4,
    ORR_SOUL_RESUMED = 5,
    ORR_SOUL_LEFT = 6, /* the reason is an orr_farewell */
    ORR_SOUL_BODY_CONFIRMED = 7,
    ORR_SOUL_BODY_REFUSED = 8, /* the reason is the one that `refuse_body` was given */
    ORR_SOUL_BODY_LOST = 9,
};

/* The event "flow.soul", for a Soul's own side: a network, a bot, a user interface. */
typedef struct orr_soul_event {
    orr_soul soul; /* null for ORR_SOUL_TURNED_AWAY */
    uint64_t account;
    orr_soul_change change;
    uint32_t reason;
} orr_soul_event;

/* Fired within each `send` and `send_near`, with an orr_message: for a network to stage it, or a
 * bot to answer. */
#define ORR_HOOK_MESSAGE "flow.message"

typedef struct orr_message {
    uint32_t size;
    const struct orr_message_info *info;
    const void *payload;
    orr_soul_list to;    /* never empty, and with none that is dropped */
    const orr_point *at; /* that `send_near` was given; or null */
} orr_message;

/* Fired with an orr_handover, for a network to stage it: the first within `hand_over`, and the
 * second as a Soul leaves with ORR_FAREWELL_HANDED_OVER, after `on_left`. */
#define ORR_HOOK_HANDING_OVER "flow.handing_over"
#define ORR_HOOK_HANDED_OVER "flow.handed_over"

typedef struct orr_handover {
    uint32_t size;
    orr_soul soul;
    const char *server;       /* for the first */
    const orr_player *player; /* for the second: what `join` takes there */
} orr_handover;

typedef struct orr_souls orr_souls;
struct orr_souls {
    orr_slot slot;

    /* The player's side. Any thread. The first four wait, in order, for the next Idle, and do
     * nothing if the Soul has gone by then. */

    /* Makes a Soul; or resumes the account's, if that is dropped. */
    orr_status (*join)(const orr_souls *souls, const orr_player *player);

    /* Its connection is lost. Unless it resumes, it leaves as its grace period ends. */
    orr_status (*drop)(const orr_souls *souls, orr_soul soul);

    /* `farewell` is ORR_FAREWELL_QUIT, ORR_FAREWELL_KICKED or ORR_FAREWELL_HANDED_OVER. */
    orr_status (*leave)(const orr_souls *souls, orr_soul soul, orr_farewell farewell);

    /* A message of the running mode's, or of one of its mixins', that has a `receive`. */
    orr_status (*say)(const orr_souls *souls, orr_soul soul, const char *message,
                      const void *payload, uint32_t bytes);

    /* The mode's input struct, which steers the Body in each frame until the next is set. From
     * another thread it waits as those four do. It does nothing unless the Soul is joined and not
     * dropped. */
    orr_status (*set_input)(const orr_souls *souls, orr_soul soul, const void *input,
                            uint32_t bytes);

    /* Looking. */

    orr_status (*find)(const orr_souls *souls, uint64_t account, orr_soul *soul);
    orr_status (*list)(const orr_souls *souls, orr_audience audience, orr_soul_list *list);
    orr_status (*get)(const orr_souls *souls, orr_soul soul, orr_soul_info *info);

    /* In `attach`: has each Soul carry a record of the caller's. It is the caller's block `souls`,
     * by owner id, and has its initial values for each new Soul. */
    orr_status (*declare_record)(const orr_souls *souls, const orr_type *type);

    /* The caller's record, until the callback returns. `record` is the address of a pointer. */
    orr_status (*record)(const orr_souls *souls, orr_soul soul, void *record);

    /* The mode's side. */

    /* A Soul that is arriving joins once each `hold` has had its `approve`. `leave` turns it away,
     * with no `on_left`. */
    orr_status (*hold)(const orr_souls *souls, orr_soul soul);
    orr_status (*approve)(const orr_souls *souls, orr_soul soul);

    /* For a Soul that is dropped: what is left of its grace period, in place of [flow] grace. */
    orr_status (*set_grace)(const orr_souls *souls, orr_soul soul, int64_t grace_ns);

    /* Until it leaves the mode. */
    orr_status (*set_team)(const orr_souls *souls, orr_soul soul, uint32_t team);

    /* Confirms a construct as the Body of a Soul that has joined and is not dropped. ORR_REFUSED if
     * either is taken. */
    orr_status (*claim_body)(const orr_souls *souls, orr_soul soul, orr_construct body);

    /* The construct lives on. For a Soul with no Body, this does nothing. */
    orr_status (*release_body)(const orr_souls *souls, orr_soul soul);

    /* Tells its side that it gets no Body for now. */
    orr_status (*refuse_body)(const orr_souls *souls, orr_soul soul, uint32_t reason);

    /* A message of the running mode's, or of one of its mixins'. Any phase. */
    orr_status (*send)(const orr_souls *souls, orr_audience audience, const char *message,
                       const void *payload, uint32_t bytes);

    /* Offers a Soul to the server of that name. If that takes it, it leaves; otherwise, and
     * offline, it stays. Any phase. ORR_LIMIT if its records are larger than ORR_MAX_LUGGAGE. */
    orr_status (*hand_over)(const orr_souls *souls, orr_soul soul, const char *server);

    /* A network's side. Any thread. They wait, in order with `join`, `drop`, `leave` and `say`. The
     * first two do nothing unless `stage` is still that of orr_flow_status. */

    /* Its side has loaded the level. `loadout` is of the mode's type, or null for initial values.
     */
    orr_status (*level_ready)(const orr_souls *souls, orr_soul soul, uint64_t stage,
                              const void *loadout, uint32_t bytes);

    /* Its side has been shown the world. It counts only after `level_ready`. */
    orr_status (*enter)(const orr_souls *souls, orr_soul soul, uint64_t stage);

    /* `set_input`, with the Soul's `lag_frames`. A null `input` stands for the initial values. */
    orr_status (*steer)(const orr_souls *souls, orr_soul soul, const void *input, uint32_t bytes,
                        uint32_t lag_frames);

    /* `send` to ORR_EVERYONE, for what happens at a place, such as a shot. A network may leave out
     * the clients that did not see that place when they were last shown the world. */
    orr_status (*send_near)(const orr_souls *souls, orr_point at, const char *message,
                            const void *payload, uint32_t bytes);
};

#endif
