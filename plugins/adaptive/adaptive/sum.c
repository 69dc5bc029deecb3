/* Counts and sums. */
#include "collection.h"
#include "exact_sum.h"

#include <stdlib.h>

static orr_status compute_count(orr_compute *compute, void *count)
{
    follower *f = NULL;
    ORR_TRY(collection_follow(compute, &f));
    *(int64_t *)count = f->source->count;
    return ORR_OK;
}

static orr_status make_count(graph *g, follower *f, const orr_node_info *info)
{
    (void)g;
    (void)info;
    f->head.node->compute = compute_count;
    return ORR_OK;
}

const follower_class count_class = {.bytes = sizeof(follower), .make = make_count};

typedef struct sum {
    follower base;
    size_t offset; /* of the number in an entry */
    uint64_t integer;
    exact_sum *real; /* or null */
} sum;

static void add(sum *s, const entry *e, int times)
{
    union {
        uint64_t integer;
        double real;
    } term;
    memcpy(&term, (const char *)e + s->offset, sizeof term);
    if (s->real)
        exact_sum_add(s->real, term.real, times);
    else
        s->integer += term.integer * (uint64_t)times;
}

static void note(follower *f, uint32_t slot, const entry *old, const entry *fresh)
{
    (void)slot;
    if (old)
        add((sum *)f, old, -1);
    if (fresh)
        add((sum *)f, fresh, 1);
}

static orr_status compute_sum(orr_compute *compute, void *value)
{
    follower *f = NULL;
    ORR_TRY(collection_follow(compute, &f));
    sum *s = (sum *)f;
    if (!f->is_current) {
        s->integer = 0;
        if (s->real)
            memset(s->real, 0, sizeof *s->real);
        EACH_SLOT (slot, f->source)
            add(s, collection_entry(f->source, slot), 1);
        f->is_current = true;
    }
    if (s->real)
        memcpy(value, &(double){exact_sum_round(s->real)}, sizeof(double));
    else
        *(uint64_t *)value = s->integer;
    return ORR_OK;
}

static orr_status make_sum(graph *g, follower *f, const orr_node_info *info)
{
    (void)info;
    sum *s = (sum *)f;
    const shape *terms = &f->source->base.head.shape;
    if (terms->kind == ORR_STRUCT)
        return FAIL(g->view.orr, ORR_INVALID,
                    "its source holds structs; map them to numbers first");
    f->head.node->compute = compute_sum;
    s->offset = terms->bytes ? sizeof(entry) : 0;
    if (terms->kind != ORR_F64)
        return ORR_OK;
    f->head.shape = *terms;
    return base_grow(g->view.orr, &s->real, 0, sizeof *s->real);
}

static void free_sum(follower *f)
{
    free(((sum *)f)->real);
}

const follower_class sum_class = {
    .bytes = sizeof(sum), .make = make_sum, .note = note, .free = free_sum};
