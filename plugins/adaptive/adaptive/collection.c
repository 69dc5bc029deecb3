#include "collection.h"

#include "map.h"
#include "read.h"

#include <stdlib.h>

static const follower_class *const classes[] = {
    [ORR_NODE_MAP] = &map_class,     [ORR_NODE_SET] = &map_class,
    [ORR_NODE_MAPPED] = &view_class, [ORR_NODE_FILTERED] = &view_class,
    [ORR_NODE_COUNT] = &count_class, [ORR_NODE_SUM] = &sum_class,
    [ORR_NODE_TOP] = &top_class,
};

/* Or null. */
static collection *as_collection(follower *f)
{
    return node_is_collection(f->head.node) ? (collection *)f : NULL;
}

static orr_status check_collection(const graph *g, const node *n, collection **c)
{
    if (!node_is_collection(n))
        return FAIL(g->view.orr, ORR_INVALID, "%s is no collection", node_label_of(n).text);
    *c = (collection *)n->detail;
    return ORR_OK;
}

uint32_t collection_next(const collection *c, uint32_t slot)
{
    if (!c->present)
        return slot < c->count ? slot : UINT32_MAX;
    for (; slot < c->base.slots; slot = (slot | 63) + 1) {
        const uint64_t bits = c->present[slot / 64] >> slot % 64;
        if (bits)
            return slot + (uint32_t)__builtin_ctzll(bits);
    }
    return slot;
}

orr_status collection_init(collection *c, orr_context *orr, shape value)
{
    const size_t row_bytes = sizeof(entry) + round_up(value.bytes, sizeof(entry));
    c->base.head.shape = value;
    store_init(&c->base.head.store, orr, (uint32_t)row_bytes);
    return base_grow(orr, &c->draft, 0, row_bytes);
}

/* Followers go first, so that whatever fails, none has less room than its source. */
orr_status collection_reserve(follower *f, uint32_t slots)
{
    const collection *c = as_collection(f);
    if (slots <= f->slots)
        return ORR_OK;
    for (follower *other = c ? c->followers : NULL; other; other = other->next)
        ORR_TRY(collection_reserve(other, slots));
    ORR_TRY(f->class->reserve ? f->class->reserve(f, slots) : ORR_OK);
    f->slots = slots;
    return ORR_OK;
}

void collection_change(collection *c, uint32_t slot, const entry *old, const entry *fresh)
{
    detail *head = &c->base.head;
    for (follower *f = c->followers; f; f = f->next)
        if (f->is_current)
            f->class->note(f, slot, old, fresh);
    if (fresh)
        memcpy(store_row(&head->store, slot), fresh, head->store.row_bytes);
    c->count = c->count + (fresh != NULL) - (old != NULL);
    head->changes++;
}

orr_status collection_follow(orr_compute *compute, follower **f)
{
    graph *g = graph_of(compute->graph);
    node *source = NULL;
    *f = (follower *)g->running->node->detail;
    if (!(*f)->source)
        return FAIL(g->view.orr, ORR_GONE, "its source has been removed");
    return read_end(g, read_begin(g, (*f)->source_handle, &source));
}

size_t collection_bytes(orr_node_form form)
{
    return classes[form]->bytes;
}

static orr_status join_source(const graph *g, follower *f, orr_node handle)
{
    node *n = NULL;
    collection *source = NULL;
    ORR_TRY(graph_find(g, handle, &n));
    ORR_TRY(check_collection(g, n, &source));
    f->source_handle = handle;
    f->source = source;
    f->next = source->followers;
    f->place = &source->followers;
    if (f->next)
        f->next->place = &f->next;
    source->followers = f;
    return ORR_OK;
}

orr_status collection_make(graph *g, detail *head, const orr_node_info *info)
{
    follower *f = (follower *)head;
    f->class = classes[head->form];
    store_init(&head->store, g->view.orr, 0);
    if (f->class != &map_class)
        TRY_WITHIN(g->view.orr, join_source(g, f, info->source), "its source");
    ORR_TRY(f->class->make(g, f, info));
    return collection_reserve(f, f->source ? f->source->base.slots : 64);
}

orr_status collection_reload(detail *head)
{
    follower *f = (follower *)head;
    f->is_current = false;
    return f->class->reload ? f->class->reload(f) : ORR_OK;
}

void collection_free(detail *head)
{
    follower *f = (follower *)head;
    collection *c = as_collection(f);
    if (f->source) {
        *f->place = f->next;
        if (f->next)
            f->next->place = f->place;
    }
    if (f->class->free)
        f->class->free(f);
    if (!c)
        return;
    for (follower *orphan = c->followers; orphan; orphan = orphan->next)
        orphan->source = NULL;
    free(c->present);
    free(c->draft);
}

static orr_status begin(graph *g, orr_node handle, collection **c)
{
    node *n = NULL;
    ORR_TRY(read_begin(g, handle, &n));
    return check_collection(g, n, c);
}

static orr_status find(graph *g, orr_node handle, uint64_t key, void *value, uint32_t bytes,
                       bool *is_found)
{
    collection *c = NULL;
    ORR_TRY(begin(g, handle, &c));
    ORR_TRY(value ? graph_check_bytes(g, c->base.head.node, value, bytes) : ORR_OK);
    const collection *root = c;
    while (root->depth > 0)
        root = root->base.source;
    uint32_t slot = 0;
    const entry *found = map_find(root, key, &slot) ? collection_entry(c, slot) : NULL;
    if (value && found)
        memcpy(value, entry_value(found), bytes);
    else if (value)
        memset(value, 0, bytes);
    if (is_found)
        *is_found = found != NULL;
    return ORR_OK;
}

orr_status collection_find(orr_graph *view, orr_node handle, uint64_t key, void *value,
                           uint32_t bytes, bool *is_found)
{
    graph *g = graph_of(view);
    return read_end(g, find(g, handle, key, value, bytes, is_found));
}

orr_status collection_each(orr_graph *view, orr_node handle,
                           orr_status (*visit)(void *user, uint64_t key, const void *value),
                           void *user)
{
    graph *g = graph_of(view);
    collection *c = NULL;
    orr_status status = begin(g, handle, &c);
    if (status == ORR_OK && !visit)
        status = FAIL(view->orr, ORR_INVALID, "`each` needs a function");
    if (status != ORR_OK)
        return read_end(g, status);
    g->visits++;
    EACH_SLOT (slot, c) {
        const entry *e = store_row(&c->base.head.store, slot);
        if ((status = visit(user, e->key, entry_value(e))) != ORR_OK)
            break;
    }
    g->visits--;
    read_end(g, ORR_OK); /* a visit that fails is the caller's own way to stop */
    return status;
}
