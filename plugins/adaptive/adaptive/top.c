/* The best few of a collection. Every entry is in a heap, so a change costs O(log n) at worst, and
 * the best are found near its top. No two rank alike, so the heap's history shows in no result. */
#include "collection.h"

#include <stdlib.h>

typedef struct contender {
    orr_ranked ranked;
    uint32_t slot;
} contender;

typedef struct top {
    follower base;
    size_t offset; /* of the score in an entry */
    contender *heap;
    uint32_t count;
    uint32_t *places;   /* in the heap, by slot */
    uint32_t *frontier; /* room for one more place than there are rows */
} top;

static bool beats(const contender *a, const contender *b)
{
    return a->ranked.score != b->ranked.score ? a->ranked.score > b->ranked.score
                                              : a->ranked.key < b->ranked.key;
}

static void seat(const top *t, uint32_t place, contender c)
{
    t->heap[place] = c;
    t->places[c.slot] = place;
}

/* Puts `c` where it belongs, starting from a place that is free. */
static void sift(const top *t, uint32_t place, contender c)
{
    for (; place > 0 && beats(&c, &t->heap[(place - 1) / 2]); place = (place - 1) / 2)
        seat(t, place, t->heap[(place - 1) / 2]);
    for (uint32_t child; (child = 2 * place + 1) < t->count; place = child) {
        child += child + 1 < t->count && beats(&t->heap[child + 1], &t->heap[child]);
        if (!beats(&t->heap[child], &c))
            break;
        seat(t, place, t->heap[child]);
    }
    seat(t, place, c);
}

static void note(follower *f, uint32_t slot, const entry *old, const entry *fresh)
{
    top *t = (top *)f;
    const uint32_t place = old ? t->places[slot] : t->count++;
    if (fresh) {
        contender c = {{.key = fresh->key}, slot};
        memcpy(&c.ranked.score, (const char *)fresh + t->offset, sizeof c.ranked.score);
        sift(t, place, c);
    } else if (place != --t->count) {
        sift(t, place, t->heap[t->count]);
    }
}

/* The frontier holds the places whose parents have been taken, in order, with the best last. */
static orr_ranked take_best(const top *t, uint32_t *waiting)
{
    const uint32_t best = t->frontier[--*waiting];
    for (uint32_t child = 2 * best + 1; child <= 2 * best + 2 && child < t->count; child++) {
        uint32_t at = (*waiting)++;
        for (; at > 0 && beats(&t->heap[t->frontier[at - 1]], &t->heap[child]); at--)
            t->frontier[at] = t->frontier[at - 1];
        t->frontier[at] = child;
    }
    return t->heap[best].ranked;
}

static orr_status compute_top(orr_compute *compute, void *word)
{
    follower *f = NULL;
    ORR_TRY(collection_follow(compute, &f));
    top *t = (top *)f;
    if (!f->is_current) {
        t->count = 0;
        EACH_SLOT (slot, f->source)
            note(f, slot, NULL, collection_entry(f->source, slot));
        f->is_current = true;
    }

    orr_ranked *rows = f->head.store.block->rows;
    uint32_t waiting = t->count > 0;
    t->frontier[0] = 0;
    for (uint32_t row = 0; row < f->head.store.block->count; row++) {
        const orr_ranked ranked = waiting ? take_best(t, &waiting) : (orr_ranked){0};
        f->head.changes += ranked.key != rows[row].key || ranked.score != rows[row].score;
        rows[row] = ranked;
    }
    *(uint64_t *)word = f->head.changes;
    return ORR_OK;
}

static orr_status make(graph *g, follower *f, const orr_node_info *info)
{
    orr_context *orr = g->view.orr;
    top *t = (top *)f;
    const shape *scores = &f->source->base.head.shape;
    if (scores->bytes && scores->kind != ORR_I64)
        return FAIL(orr, ORR_INVALID, "it ranks integers; map its source to those first");
    if (info->rows == 0 || info->rows > MAX_TOP_ROWS)
        return FAIL(orr, ORR_LIMIT, "it has 1 to %d rows, not %u", MAX_TOP_ROWS, info->rows);
    f->head.node->compute = compute_top;
    f->head.shape = (shape){.kind = ORR_STRUCT, .bytes = info->rows * (uint32_t)sizeof(orr_ranked)};
    t->offset = scores->bytes ? sizeof(entry) : 0;
    store_init(&f->head.store, orr, sizeof(orr_ranked));
    ORR_TRY(store_resize(&f->head.store, info->rows));
    return base_grow(orr, &t->frontier, 0, (info->rows + 1) * sizeof *t->frontier);
}

static orr_status reserve(follower *f, uint32_t slots)
{
    orr_context *orr = f->head.store.orr;
    top *t = (top *)f;
    ORR_TRY(base_grow(orr, &t->heap, f->slots * sizeof *t->heap, slots * sizeof *t->heap));
    return base_grow(orr, &t->places, f->slots * sizeof *t->places, slots * sizeof *t->places);
}

static void free_top(follower *f)
{
    top *t = (top *)f;
    free(t->heap);
    free(t->places);
    free(t->frontier);
}

const follower_class top_class = {
    .bytes = sizeof(top), .make = make, .reserve = reserve, .note = note, .free = free_top};
