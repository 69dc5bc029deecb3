/* The wire format: a line of words comes in, and "STATUS BYTES\n" and that many bytes go out. */
#ifndef CONTROL_WIRE_H
#define CONTROL_WIRE_H

#include <orrery/plugin.h>

typedef struct wire_reply {
    char *bytes; /* the holder frees them; null if there was no memory */
    size_t count;
    bool is_last; /* the server is about to stop */
} wire_reply;

/* Runs the request in `line`, which it takes apart. It waits for the frame thread. */
wire_reply wire_answer(orr_context *orr, char *line);

/* The reply for `status`, with this thread's error message. */
wire_reply wire_refuse(orr_context *orr, orr_status status);

#endif
