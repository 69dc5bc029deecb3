/* Mapped and filtered collections. A change in the source only puts its slot on a list, which is
 * worked through when the view is next read. */
#include "collection.h"
#include "read.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct view {
    collection entries;
    orr_status (*map)(const orr_keyed *entry, void *value);
    bool (*keep)(const orr_keyed *entry);
    void *mapped; /* room for a value as `map` leaves it */

    orr_node parameter;
    uint64_t parameter_seen;

    uint64_t *is_waiting; /* a bit for each slot */
    uint32_t *waiting;
    uint32_t waiting_count;
} view;

static void note(follower *f, uint32_t slot, const entry *old, const entry *fresh)
{
    (void)old;
    (void)fresh;
    view *v = (view *)f;
    if (!bit_is_set(v->is_waiting, slot)) {
        bit_flip(v->is_waiting, slot);
        v->waiting[v->waiting_count++] = slot;
    }
}

/* Gives what the view makes of a source's entry: null, if it leaves that out. */
static orr_status derive(const view *v, orr_keyed *keyed, const entry **e)
{
    const detail *head = &v->entries.base.head;
    keyed->key = (*e)->key;
    keyed->value = entry_value(*e);
    if (v->keep) {
        *e = v->keep(keyed) ? *e : NULL;
        return ORR_OK;
    }
    TRY_WITHIN(head->store.orr, v->map(keyed, memset(v->mapped, 0, head->shape.bytes)),
               "key %" PRIu64, keyed->key);
    v->entries.draft->key = (*e)->key;
    shape_tidy(&head->shape, entry_value(v->entries.draft), v->mapped);
    *e = v->entries.draft;
    return ORR_OK;
}

static orr_status update_slot(view *v, orr_keyed *keyed, uint32_t slot)
{
    collection *c = &v->entries;
    const follower *source = &c->base.source->base;
    const entry *old = collection_entry(c, slot);
    const entry *fresh = slot < source->slots ? collection_entry(c->base.source, slot) : NULL;
    ORR_TRY(fresh ? derive(v, keyed, &fresh) : ORR_OK);
    if (old && fresh ? memcmp(old, fresh, c->base.head.store.row_bytes) == 0 : old == fresh)
        return ORR_OK;
    collection_change(c, slot, old, fresh);
    if (!old || !fresh)
        bit_flip(c->present, slot);
    return ORR_OK;
}

static void forget_waiting(view *v)
{
    memset(v->is_waiting, 0, v->entries.base.slots / 8);
    v->waiting_count = 0;
}

/* After a failure, what has not been done is still to do. */
static orr_status update(view *v, orr_keyed *keyed)
{
    follower *f = &v->entries.base;
    if (!f->is_current) {
        forget_waiting(v);
        for (uint32_t slot = 0; slot < f->slots; slot++)
            ORR_TRY(update_slot(v, keyed, slot));
        f->is_current = true;
    }
    for (; v->waiting_count; v->waiting_count--) {
        const uint32_t slot = v->waiting[v->waiting_count - 1];
        ORR_TRY(update_slot(v, keyed, slot));
        bit_flip(v->is_waiting, slot);
    }
    return ORR_OK;
}

static orr_status read_parameter(graph *g, view *v, const void **value)
{
    node *parameter = NULL;
    ORR_TRY(read_end(g, read_begin(g, v->parameter, &parameter)));
    v->entries.base.is_current &= parameter->memo.word == v->parameter_seen;
    v->parameter_seen = parameter->memo.word;
    *value = node_value(parameter);
    return ORR_OK;
}

static orr_status compute_view(orr_compute *compute, void *word)
{
    graph *g = graph_of(compute->graph);
    follower *f = NULL;
    ORR_TRY(collection_follow(compute, &f));
    view *v = (view *)f;
    orr_keyed keyed = {.size = sizeof keyed, .data = compute->data, .argument = compute->argument};
    ORR_TRY(v->parameter ? read_parameter(g, v, &keyed.parameter) : ORR_OK);

    const void *open_to = graph_open_to(g, NULL);
    g->barred = "a collection's function";
    const orr_status status = update(v, &keyed);
    g->barred = NULL;
    graph_open_to(g, open_to);
    f->is_current &= g->running->failure == ORR_OK; /* a function went on after a refused read */
    *(uint64_t *)word = f->head.changes;
    return status;
}

static orr_status check_parameter(const graph *g, orr_node handle)
{
    node *parameter = NULL;
    ORR_TRY(graph_find(g, handle, &parameter));
    return node_is_collection(parameter) ? FAIL(g->view.orr, ORR_INVALID, "it is a collection")
                                         : ORR_OK;
}

static orr_status make(graph *g, follower *f, const orr_node_info *info)
{
    orr_context *orr = g->view.orr;
    view *v = (view *)f;
    v->map = info->map;
    v->keep = info->keep;
    v->parameter = info->parameter;
    f->head.node->compute = compute_view;
    if ((v->entries.depth = f->source->depth + 1) > MAX_CHAIN)
        return FAIL(orr, ORR_LIMIT, "more than %d collections are derived in a row", MAX_CHAIN);
    if (v->parameter)
        TRY_WITHIN(orr, check_parameter(g, v->parameter), "its parameter");
    ORR_TRY(
        collection_init(&v->entries, orr, v->keep ? f->source->base.head.shape : f->head.shape));
    return v->map ? base_grow(orr, &v->mapped, 0, f->head.shape.bytes) : ORR_OK;
}

static orr_status reserve(follower *f, uint32_t slots)
{
    orr_context *orr = f->head.store.orr;
    view *v = (view *)f;
    ORR_TRY(store_resize(&f->head.store, slots));
    ORR_TRY(base_grow(orr, &v->entries.present, f->slots / 8, slots / 8));
    ORR_TRY(base_grow(orr, &v->is_waiting, f->slots / 8, slots / 8));
    return base_grow(orr, &v->waiting, f->slots * sizeof *v->waiting, slots * sizeof *v->waiting);
}

static orr_status reload(follower *f)
{
    view *v = (view *)f;
    memset(v->entries.present, 0, f->slots / 8);
    v->entries.count = 0;
    return ORR_OK;
}

static void free_view(follower *f)
{
    view *v = (view *)f;
    free(v->mapped);
    free(v->is_waiting);
    free(v->waiting);
}

const follower_class view_class = {sizeof(view), make, reserve, note, reload, free_view};
