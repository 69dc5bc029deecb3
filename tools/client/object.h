/* An object, and the values of its fields. */
#ifndef CLIENT_OBJECT_H
#define CLIENT_OBJECT_H

#include "schema.h"

#define OBJECT_NONE UINT32_MAX

typedef struct object {
    struct object *next; /* in its bucket of keys */
    const shape *shape;
    uint64_t key;
    uint32_t slot;  /* in the scene, or OBJECT_NONE */
    uint32_t trail; /* or OBJECT_NONE, for one with no place */
    uint8_t kind;
    uint8_t row[];
} object;

/* `allowance` is the bytes that a session's objects may yet take. Null past that. */
object *object_create(const shape *s, size_t *allowance);
void object_destroy(object *o, size_t *allowance);

/* All of its fields, for an entry; or else those that have changed. */
void object_read(object *o, bit_reader *b, bool is_entry, size_t *allowance);

/* Whether the two stand for the same thing of the server's, in any sessions. */
bool object_is_same(const object *a, const object *b);

/* `at` is null for one with no place. */
uint32_t object_digest(const object *o, const orr_fixed *at);

orr_client_value object_get(const object *o, const char *path, uint32_t index);

#endif
