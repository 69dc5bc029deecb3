/* Rows with their schema, and so for any later build: the parts of a save and of a tape. */
#ifndef KERNEL_ENCODING_H
#define KERNEL_ENCODING_H

#include "instance.h"
#include "list.h"
#include "stream.h"

void orr_encoding_write(orr_sink *sink, const orr_list_heap *lists, const orr_rows *rows);

/* Rows whose values are next in the source. */
typedef struct orr_encoded {
    const orr_type *type; /* in the arena */
    uint32_t count;
    orr_source schema;
    orr_source *source;
    orr_arena *arena;
} orr_encoded;

orr_status orr_encoding_open(orr_source *source, orr_arena *arena, orr_encoded *encoded);

/* Fills `to`, which has as many rows, all zero; or if that is null, passes over them. `name` is
 * what their owner calls them. */
orr_status orr_encoding_take(const orr_encoded *encoded, orr_instance *owner, const char *name,
                             const orr_rows *to);

/* A post, or deferred work. */
typedef struct orr_work {
    orr_callback handle;
    const void *payload;
    uint32_t bytes;
    const orr_type *type; /* of the payload; or null */
} orr_work;

void orr_encoding_write_work(orr_sink *sink, orr_work work);

/* Gives it in its callback's present layout; or while that is absent, in its own. If no callback
 * takes it, the handle is 0. */
orr_status orr_encoding_read_work(orr_source *source, orr_arena *arena, orr_kernel *kernel,
                                  orr_work *work);

#endif
