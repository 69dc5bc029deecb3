/* Those who hear of spans and of log entries. */
#ifndef KERNEL_TAP_H
#define KERNEL_TAP_H

#include "bounds.h"

#include <orrery/host.h>

extern const orr_taps orr_tap_interface;

/* The frame thread changes it, with the log's lock held. */
typedef struct orr_tap_board {
    bool is_timing; /* for a tap, or for the host */
    struct orr_tap_socket {
        orr_kernel *kernel; /* null if it is free */
        orr_tap tap;
    } sockets[ORR_MAX_TAPS];
} orr_tap_board;

void orr_tap_tell_span(const orr_kernel *kernel, const orr_span *span);
void orr_tap_tell_entry(const orr_kernel *kernel, const orr_log_entry *entry);

#endif
