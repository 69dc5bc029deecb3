/* The input that the game holds, and its changes, frame by frame. */
#ifndef CLIENT_INPUT_H
#define CLIENT_INPUT_H

#include "orrery/client.h"

enum {
    INPUT_RING = 256
};

typedef struct change {
    uint64_t frame;
    uint32_t lag_frames;
} change;

typedef struct input {
    uint8_t
        *payloads; /* in the game's layout: one for each change, and then the one that is held */
    uint32_t bytes;
    bool is_held;
    change changes[INPUT_RING]; /* by serial */
    uint32_t count;             /* that are remembered */
    uint64_t serial;            /* of the latest */
    uint32_t repeats;
    int64_t sent_ns;
} input;

void input_free(input *in);

/* The server has let go, so what is held is a change again. */
void input_restart(input *in);

/* The layout has changed, so nothing is held. */
void input_drop(input *in);

/* What is in force in that frame. */
const void *input_at(const input *in, uint64_t frame);

/* As the client enters a frame. */
void input_commit(orr_client *client);

/* Adds the recent changes to the packet, if they are due or have a receipt to go with. */
void input_add(orr_client *client, bool is_new_frame, bool has_receipt);

#endif
