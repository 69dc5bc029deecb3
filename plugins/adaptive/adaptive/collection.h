/* Collections, and the nodes that follow them.
 *
 * A root's entries are packed into slots from 0 up, and all that is derived from it keeps each
 * entry in that same slot. So a change is a slot's number, only the root looks up keys, and the
 * order of entries does not depend on what has been computed when. */
#ifndef ADAPTIVE_COLLECTION_H
#define ADAPTIVE_COLLECTION_H

#include "graph.h"

/* A row of a collection's store. Its value follows it. */
typedef struct entry {
    uint64_t key;
} entry;

typedef struct follower follower;
typedef struct collection collection;

/* What differs between the forms. Only `bytes` and `make` are needed. */
typedef struct follower_class {
    size_t bytes;
    orr_status (*make)(graph *g, follower *f, const orr_node_info *info);

    /* Makes room for the slots below `slots`, having it for those below `f->slots`. */
    orr_status (*reserve)(follower *f, uint32_t slots);

    /* The source's slot is about to go from `old` to `fresh`. Null is no entry. */
    void (*note)(follower *f, uint32_t slot, const entry *old, const entry *fresh);

    orr_status (*reload)(follower *f);
    void (*free)(follower *f);
} follower_class;

/* The head of any node of these forms. A map or a set follows nothing. */
struct follower {
    detail head;
    const follower_class *class;
    orr_node source_handle;
    collection *source; /* null once that has been removed */
    follower *next;     /* of the source's */
    follower **place;   /* what points to it there */
    uint32_t slots;
    bool is_current; /* it has noted every change since it last looked at all of its source */
};

struct collection {
    follower base;
    follower *followers;
    uint32_t count;
    uint32_t depth;    /* 0 for a root */
    uint64_t *present; /* a bit for each slot; null for a root, which has those below `count` */
    entry *draft;      /* room for one */
};

extern const follower_class map_class, view_class, count_class, sum_class, top_class;

static inline void *entry_value(const entry *e)
{
    return (void *)(e + 1);
}

static inline bool bit_is_set(const uint64_t *bits, uint32_t at)
{
    return bits[at / 64] >> at % 64 & 1;
}

static inline void bit_flip(uint64_t *bits, uint32_t at)
{
    bits[at / 64] ^= UINT64_C(1) << at % 64;
}

/* Or null. */
static inline entry *collection_entry(const collection *c, uint32_t slot)
{
    const bool is_there = c->present ? bit_is_set(c->present, slot) : slot < c->count;
    return is_there ? store_row(&c->base.head.store, slot) : NULL;
}

/* The first slot from `slot` on that has an entry; or one that is not below `base.slots`. */
uint32_t collection_next(const collection *c, uint32_t slot);

#define EACH_SLOT(slot, c)                                                                         \
    for (uint32_t slot = 0; ((slot) = collection_next(c, slot)) < (c)->base.slots; (slot)++)

/* Gives it a store and a draft for entries of that shape. */
orr_status collection_init(collection *c, orr_context *orr, shape value);

/* For it and for all that follows it. */
orr_status collection_reserve(follower *f, uint32_t slots);

/* Tells the followers, and then writes the row. The caller sees to `present`. */
void collection_change(collection *c, uint32_t slot, const entry *old, const entry *fresh);

/* For a follower's compute: brings its source up to date, and depends on it. */
orr_status collection_follow(orr_compute *compute, follower **f);

/* For nursery.c, of any of these forms. */
size_t collection_bytes(orr_node_form form);
orr_status collection_make(graph *g, detail *head, const orr_node_info *info);
orr_status collection_reload(detail *head);
void collection_free(detail *head);

/* orr_graph.find and orr_graph.each */
orr_status collection_find(orr_graph *view, orr_node handle, uint64_t key, void *value,
                           uint32_t bytes, bool *is_found);
orr_status collection_each(orr_graph *view, orr_node handle,
                           orr_status (*visit)(void *user, uint64_t key, const void *value),
                           void *user);

#endif
