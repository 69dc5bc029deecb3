/* The Body, run ahead of the server. A step is pure, so no history of states is kept: what was
 * predicted for a snapshot's frame is what the last known state comes to by then. */
#ifndef CLIENT_PREDICTION_H
#define CLIENT_PREDICTION_H

#include "trails.h"

typedef enum prediction_stage {
    PREDICTION_OFF,
    PREDICTION_GUESSED,   /* the game has begun a Body, and the server has yet to */
    PREDICTION_CONFIRMED, /* its place is known, but not its fields */
    PREDICTION_SEEN,
} prediction_stage;

typedef struct prediction {
    orr_client_predictor predictor;
    prediction_stage stage;
    uint8_t *initial; /* owns all four */
    uint8_t *known;
    uint8_t *ahead;
    uint8_t *expected;
    uint64_t known_frame;
    uint64_t ahead_frame;
    place before; /* a frame earlier than `ahead` */
} prediction;

void prediction_free(prediction *p);

void prediction_begin(orr_client *client, prediction_stage stage, place at, uint64_t frame);

/* After a snapshot of the shown session. */
void prediction_reconcile(orr_client *client, uint64_t frame);

/* To the client's frame, anew if that has gone back. */
void prediction_advance(orr_client *client);

#endif
