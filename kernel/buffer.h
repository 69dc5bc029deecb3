/* A run of bytes that grows at its end. */
#ifndef KERNEL_BUFFER_H
#define KERNEL_BUFFER_H

#include <orrery/base.h>

typedef struct orr_buffer {
    char *bytes;
    size_t used;
    size_t capacity;
} orr_buffer;

/* Adds `bytes` uncleared bytes and returns the first; or null, with a message. */
void *orr_buffer_extend(orr_buffer *buffer, size_t bytes);

orr_status orr_buffer_append(orr_buffer *buffer, const void *from, size_t bytes);

/* Adds zeroes until it has that many. */
orr_status orr_buffer_pad(orr_buffer *buffer, size_t total_bytes);

void orr_buffer_swap(orr_buffer *a, orr_buffer *b);
void orr_buffer_free(orr_buffer *buffer);

#endif
