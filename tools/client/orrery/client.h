/* A client of an Orrery server. It needs no kernel: link with `pkg-config --libs orrery-client`.
 *
 *  - A client has no thread and no clock, and does its work in orr_client_poll. Clients share
 *    nothing, and each is for one thread at a time.
 *  - Arguments are borrowed for the call. What a client hands out lasts until its next poll.
 *  - A struct that starts with its size only grows, and the caller sets that size. Members that
 *    the library does not know are left as they were, so start from zeroes. No other
 *    struct changes.
 *  - A function that fails has changed nothing, and leaves a message for orr_client_error. */
#ifndef ORRERY_CLIENT_H
#define ORRERY_CLIENT_H

#include "carrier.h"

#include <orrery/api/space.h>
#include <orrery/state.h>

#if !defined(ORR_CLIENT_API) && defined(__GNUC__)
#define ORR_CLIENT_API __attribute__((visibility("default")))
#elif !defined(ORR_CLIENT_API)
#define ORR_CLIENT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct orr_client orr_client;

/* The client's copy of an object of the server's. It keeps its handle over a swap. Zero is null,
 * and so is a handle whose object has despawned. */
typedef uint64_t orr_replica;

/* Connecting */

typedef struct orr_client_options {
    uint32_t size;
    const char *address; /* HOST:PORT, or HOST:PORT/KEY to pin; or one that `carrier` takes */
    const char *name;    /* the player's: UTF-8, of at most 31 bytes */

    /* A join token; or for a server with no join secret, 16 to 256 secret bytes that stand for the
     * player, or none for a new account. With `is_resuming`, a resume token. */
    const void *credential;
    uint32_t credential_bytes;
    bool is_resuming;

    bool loads_levels;          /* the game answers ORR_CLIENT_TRAVEL and ORR_CLIENT_LEVEL itself */
    const orr_carrier *carrier; /* tried before UDP; its `user` must outlast the client */
    int64_t resume_ns;          /* how long to try to resume: 0 is 30 s, and less is not at all */
    int64_t digest_period_ns;   /* how often to check the replicas against the server; 0 is never */
} orr_client_options;

/* The first poll connects. Null if memory has run out; bad options close the client, with why. */
ORR_CLIENT_API orr_client *orr_client_create(const orr_client_options *options);

/* Unless it has quit, its Soul is left in the grace period. `client` may be null. */
ORR_CLIENT_API void orr_client_destroy(orr_client *client);

/* Has the Soul leave. To be sure that the server hears, poll until ORR_CLIENT_CLOSED. */
ORR_CLIENT_API void orr_client_quit(orr_client *client);

/* Receives, predicts and sends. Call it for each frame that the game draws, and also while it
 * loads. `now_ns` is from any clock that never steps back. Events that were not taken are lost. */
ORR_CLIENT_API void orr_client_poll(orr_client *client, int64_t now_ns);

ORR_CLIENT_API const char *orr_client_error(const orr_client *client);

typedef uint32_t orr_client_state;
enum {
    ORR_CLIENT_PENDING_HANDSHAKE = 0, /* also between tries to resume */
    ORR_CLIENT_SYNCHRONIZING = 1,
    ORR_CLIENT_LOADING = 2,
    ORR_CLIENT_LEVEL_LOADING = 3,
    ORR_CLIENT_LEVEL_LOADED = 4,
    ORR_CLIENT_LOADED = 5,  /* replicas are Alive */
    ORR_CLIENT_PLAYING = 6, /* replicas are Active */
    ORR_CLIENT_CLOSED = 7,  /* for good; the replicas stay as they last were */
};

/* Why a client has closed. Lower numbers are the server's, as in the protocol's "Leaving". */
enum {
    ORR_CLIENT_QUIT = 1,
    ORR_CLIENT_BAD_OPTIONS = 256, /* among them, an address that no carrier can use */
    ORR_CLIENT_UNREACHABLE = 257,
    ORR_CLIENT_UNTRUSTED = 258, /* the server's key or certificate is not the one that was meant */
    ORR_CLIENT_BROKEN = 259,    /* what the server sent is malformed, or past a limit */
};

typedef struct orr_client_status {
    uint32_t size;
    orr_client_state state;
    uint32_t reason; /* once it is closed */
    const char *why; /* the same, in words */

    const char *room;
    uint64_t soul;
    uint64_t account;
    uint64_t body;            /* a construct, or 0 */
    uint64_t body_entity;     /* its first view */
    const void *resume_token; /* for another process; each ORR_CLIENT_WELCOME has a new one */
    uint32_t resume_token_bytes;

    int64_t interval_ns;
    uint64_t frame;          /* the last that has been predicted; new input is for the next */
    uint64_t snapshot_frame; /* of the latest snapshot */
    double shown_frame;      /* of the interpolated places */
} orr_client_status;

ORR_CLIENT_API void orr_client_get_status(const orr_client *client, orr_client_status *out);

typedef struct orr_client_statistics {
    uint32_t size;
    uint32_t lead_frames;  /* by which the client runs ahead of the server */
    int64_t round_trip_ns; /* the median of the latest few */
    int64_t offset_ns;     /* the server's frame times its interval, less `now_ns` */
    uint64_t bytes_in;     /* of packets, without what a carrier adds */
    uint64_t bytes_out;
    uint64_t snapshots;
    uint64_t corrections; /* snapshots in which the Body was not where it was predicted to be */
    uint64_t resumes;
    uint64_t handoffs;
    uint64_t digests;    /* that were checked, of either stream */
    uint64_t mismatches; /* among those */
} orr_client_statistics;

ORR_CLIENT_API void orr_client_get_statistics(const orr_client *client, orr_client_statistics *out);

/* Events. Ignore a kind that you do not know. A later event of the same poll may have overtaken
 * one: a replica that has spawned may be null already. */

typedef uint32_t orr_client_event_kind;
enum {
    ORR_CLIENT_STATE = 1,           /* `code` is the new state */
    ORR_CLIENT_WELCOME = 2,         /* it has joined, resumed, or been handed over */
    ORR_CLIENT_RULES = 3,           /* the layouts of payloads have come, or changed */
    ORR_CLIENT_SCHEMA = 4,          /* those of tables */
    ORR_CLIENT_TRAVEL = 5,          /* to another level or mode; see orr_client_provide_level */
    ORR_CLIENT_LEVEL = 6,           /* it can be read; see orr_client_level_ready */
    ORR_CLIENT_CELLS = 7,           /* some of the 64 from the index `key` have changed */
    ORR_CLIENT_SPAWN = 8,           /* `replica`, `key`, and in `code` its kind */
    ORR_CLIENT_DESPAWN = 9,         /* the same; it can no longer be read */
    ORR_CLIENT_BODY_CONFIRMED = 10, /* `key` is the construct */
    ORR_CLIENT_BODY_REFUSED = 11,   /* `code` is the mode's reason */
    ORR_CLIENT_BODY_LOST = 12,
    ORR_CLIENT_MESSAGE = 13,        /* `name`, `payload` and `bytes` */
    ORR_CLIENT_REFUSAL = 14,        /* of a message of the type `key`, for the reason `code` */
    ORR_CLIENT_HANDOFF_FAILED = 15, /* the client stays; orr_client_error says why */
};

typedef struct orr_client_event {
    uint32_t size;
    orr_client_event_kind kind;
    uint32_t code;
    uint32_t bytes;
    uint64_t key;
    orr_replica replica;
    const char *name;
    const void *payload; /* aligned for any field */
} orr_client_event;

/* Takes the next event of the latest poll. False if there is no more. */
ORR_CLIENT_API bool orr_client_next_event(orr_client *client, orr_client_event *out);

/* Levels. A client remembers the last four, and fetches any other. Unless `loads_levels` is set, it
 * waits for neither of the game's answers. */

typedef struct orr_client_spot {
    orr_cell cell;
    uint32_t team; /* of a spawn point; 0 is any */
} orr_client_spot;

typedef struct orr_client_level {
    uint32_t size;
    const char *mode; /* empty if none is running */
    const char *name;
    const char *uuid; /* empty if there is no level */
    uint64_t checksum;

    /* From ORR_CLIENT_LEVEL on. */
    const void *whole; /* to keep, by `uuid` and `checksum` */
    uint32_t whole_bytes;
    uint32_t width;
    uint32_t height;
    const uint8_t *terrain; /* row by row, as it is now: ground, swamp, water or blocked, from 0 */
    const orr_client_spot *landmarks;
    const orr_client_spot *spawn_points;
    uint32_t landmark_count;
    uint32_t spawn_point_count;
} orr_client_level;

ORR_CLIENT_API void orr_client_get_level(const orr_client *client, orr_client_level *out);

/* Answers ORR_CLIENT_TRAVEL, with a `whole` that was kept. If that is null, or does not match the
 * checksum, the client sees to the level. */
ORR_CLIENT_API orr_status orr_client_provide_level(orr_client *client, const void *whole,
                                                   uint32_t bytes);

/* Answers ORR_CLIENT_LEVEL, once the game has loaded it. A null loadout is the mode's default. */
ORR_CLIENT_API orr_status orr_client_level_ready(orr_client *client, const void *loadout,
                                                 uint32_t bytes);

/* Replicas */

typedef uint32_t orr_replica_kind;
enum {
    ORR_REPLICA_ENTITY = 0,    /* its key is its handle */
    ORR_REPLICA_CONSTRUCT = 1, /* one with no view; the same */
    ORR_REPLICA_SOUL = 2,      /* the same */
    ORR_REPLICA_ROW = 3,       /* of any other block; its key is its index */
};

typedef struct orr_replica_info {
    uint32_t size;
    orr_replica_kind kind;
    uint64_t key;
    bool is_own;
    bool is_active; /* or else it is only Alive */
    bool has_place;
    orr_point at;    /* the latest that the server has sent */
    orr_point shown; /* where to draw it: interpolated, a little in the past */
} orr_replica_info;

/* A field's value. Where there is no such field, or no such index, all of it is zero. */
typedef struct orr_client_value {
    orr_kind kind;
    uint32_t count;   /* an array's values, a list's rows, or the bytes of text or a string */
    int64_t integer;  /* an integer, a bool or a handle; fixed point as it is stored */
    double number;    /* any number; fixed point as what it stands for */
    const char *text; /* text or a string; a NUL follows, but in a payload or a list */
} orr_client_value;

/* Counts the replicas that have that table, or all if that is null, and gives those that fit. */
ORR_CLIENT_API uint32_t orr_client_list(const orr_client *client, const char *table_name,
                                        orr_replica *replicas, uint32_t capacity);

/* The first of those, as for a plugin's ORR_STATE, which has one row; or null. */
ORR_CLIENT_API orr_replica orr_client_first(const orr_client *client, const char *table_name);

/* By the server's handle; or null. A construct that has views is found by the entity of one. */
ORR_CLIENT_API orr_replica orr_client_find(const orr_client *client, orr_replica_kind kind,
                                           uint64_t key);

/* False for a null replica. */
ORR_CLIENT_API bool orr_client_get_replica(const orr_client *client, orr_replica replica,
                                           orr_replica_info *out);

ORR_CLIENT_API bool orr_client_has(const orr_client *client, orr_replica replica,
                                   const char *table_name);

/* `path` is a table and a field: "arena.body.health", or "bag.items.2.kind" in a list or an array
 * of structs. `index` is into an array of numbers. */
ORR_CLIENT_API orr_client_value orr_client_get(const orr_client *client, orr_replica replica,
                                               const char *path, uint32_t index);

/* Payloads. Each is named: by its message, or as one of these two. It is in the server's layout,
 * which a swap can change, unless the game describes its own. */

#define ORR_CLIENT_INPUT "@input"
#define ORR_CLIENT_LOADOUT "@loadout"

/* From now on that payload is a `type`, which is converted by its fields' names. One that the
 * server lacks arrives as its `initial`; one that `type` lacks is sent as zero. Null takes it back.
 */
ORR_CLIENT_API orr_status orr_client_describe(orr_client *client, const char *name,
                                              const orr_type *type);

/* ORR_NOT_FOUND if the mode takes no such message; ORR_CLOSED while it cannot be sent. */
ORR_CLIENT_API orr_status orr_client_send(orr_client *client, const char *name, const void *payload,
                                          uint32_t bytes);

/* It shows in the client's next frame, and holds until another is set, over travels too. One that
 * is not described is dropped when its layout changes. */
ORR_CLIENT_API orr_status orr_client_set_input(orr_client *client, const void *payload,
                                               uint32_t bytes);

/* For a game with no struct. */
ORR_CLIENT_API orr_client_value orr_client_payload_get(const orr_client *client, const char *name,
                                                       const void *payload, uint32_t bytes,
                                                       const char *path, uint32_t index);

/* `value.kind` says which member counts: `text`, with `count`; `number` for a float; or `integer`.
 * A number is brought within the field's range. */
ORR_CLIENT_API orr_status orr_client_payload_set(orr_client *client, const char *name,
                                                 void *payload, uint32_t bytes, const char *path,
                                                 uint32_t index, orr_client_value value);

typedef struct orr_client_layout {
    uint32_t size;
    uint32_t bytes; /* of a payload */
    const char *name;
    bool is_table;
    bool may_be_sent;
    bool is_unreliable;
} orr_client_layout;

typedef struct orr_client_field {
    uint32_t size;
    orr_kind kind;
    const char *name;
    uint32_t count;
    uint32_t offset; /* in a payload */
} orr_client_field;

/* The input, the loadout, each message and each table, by an index from 0; and the fields of one.
 * False past the last. */
ORR_CLIENT_API bool orr_client_get_layout(const orr_client *client, uint32_t index,
                                          orr_client_layout *out);
ORR_CLIENT_API bool orr_client_get_field(const orr_client *client, uint32_t of, uint32_t index,
                                         orr_client_field *out);

/* Prediction. Its state is a small struct of the game's, which begins with the Body's place, as an
 * orr_point. */

typedef struct orr_client_predictor {
    uint32_t size;
    uint32_t state_bytes;
    const void *initial; /* a new Body's state, but for its place; null is zeroes */
    void *user;

    /* One frame, as the server runs it. It is pure, for frames are run more than once. */
    void (*step)(void *user, void *state, const void *input, int64_t delta_ns);

    /* Optional. Sets what follows the place, from the Body's fields, and only reads the client. */
    void (*load)(void *user, void *state, const orr_client *client, orr_replica body);
} orr_client_predictor;

/* Null ends prediction. */
ORR_CLIENT_API orr_status orr_client_predict(orr_client *client,
                                             const orr_client_predictor *predictor);

/* Begins a Body before the server has. The confirm puts it right, and a refusal takes it back. */
ORR_CLIENT_API orr_status orr_client_predict_spawn(orr_client *client, orr_point at);

/* The state at the end of the client's frame, or null if there is no Body. `shown`, which may be
 * null, gets where to draw it: on its way there from the frame before. */
ORR_CLIENT_API const void *orr_client_predicted(const orr_client *client, orr_point *shown);

#ifdef __cplusplus
}
#endif

#endif
