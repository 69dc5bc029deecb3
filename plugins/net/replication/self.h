/* What the files of `replication` share. None of it outlives a build: the next one begins a new
 * session with each client. README.md lists the limits. */
#ifndef REPLICATION_SELF_H
#define REPLICATION_SELF_H

#include "bits.h"
#include "board.h"
#include "interest.h"

#include <orrery/api/net.h>
#include <orrery/api/spectator.h>

/* What one client has been sent of one entity. */
typedef struct acquaintance {
    uint64_t sent; /* bit i: it had a record in the snapshot i before the latest */
    uint32_t id;
    uint32_t born;   /* of the object that it is about; 0 while that is being removed */
    uint32_t acked;  /* the latest of those snapshots that the client has; 0 if none */
    uint16_t waited; /* snapshots that have left it out */
    bool is_known;   /* the client may have something at this id */
    bool is_first;   /* it was in view as the session began */
} acquaintance;

typedef struct viewer {
    orr_link link; /* null for none */
    uint64_t stage;
    uint32_t session;
    uint32_t first;  /* capture of the session */
    uint32_t latest; /* in which its connection was there */
    bool is_whole;   /* it has been told so */
    uint16_t owner;
    orr_point centre;
    int64_t debt;     /* bytes, by which it has gone over its budget */
    uint32_t audited; /* the capture that last gave it a digest */

    /* snapshot.c */
    ARRAY(acquaintance) acquaintances; /* in the order of ids */
    uint8_t move_order;
    bool has_first_entities;

    /* update.c: it is sent the board in passes. */
    uint32_t settled; /* it has had every change up to this capture */
    uint32_t pass_began;
    uint32_t next_id;
} viewer;

/* A record that a snapshot should have. */
typedef struct candidate {
    uint32_t place; /* among the viewer's acquaintances */
    uint32_t bits;
    uint8_t urgency;
} candidate;

/* A construct's view. */
typedef struct costume {
    orr_entity entity;
    uint32_t capture;
    uint8_t priority;
    construct_row construct; /* null for one that has only a priority to give */
    struct part state;       /* its block is null but for the first view */
} costume;

typedef struct replication_metrics {
    uint64_t placed;
    uint64_t unplaced;
    uint64_t sessions;
    uint64_t snapshots;
    uint64_t records;
    uint64_t postponed;
    uint64_t bytes;
} replication_metrics;

typedef struct replication_self {
    orr_context *orr;

    orr_fixed radius;
    int64_t max_bytes; /* the budget */
    int64_t max_visible;
    const orr_entry *weight;

    const orr_net *net;
    const orr_reflect *reflect;
    const orr_world *world;
    const orr_level *level;
    const orr_souls *souls;
    const orr_constructs *constructs;
    const orr_spectator *spectator;
    replication_metrics *metrics;
    orr_query places;

    schema schema;
    easel easel; /* its number is that of the latest capture, and of its snapshots */
    scene scene;
    board board;
    interest interest;
    ARRAY(viewer) viewers; /* by the low bits of a link */
    struct {
        bool is_of_this_round;
        uint64_t frame;
        uint64_t stage;
        uint32_t audits_left;
    } captured;
    bool has_checked_weights;
    bool has_warned_of_list;
    bool has_warned_of_board;

    /* capture.c */
    ARRAY(costume) costumes;       /* by entity index */
    ARRAY(uint64_t) changed_cells; /* a bit for each WIRE_CELLS */
    uint64_t cells_stage;
    uint64_t cells_revision;

    /* For one client at a time. */
    ARRAY(acquaintance) merged;
    ARRAY(candidate) candidates;
    bits records;
    bits packed;
    wire_writer body;
} replication_self;

#endif
