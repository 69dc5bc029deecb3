/* The packed entries are the state. The index from keys to slots is a cache beside them. */
#include "map.h"

#include "edge.h"
#include "hosting.h"

#include <stdlib.h>

/* A cell of the index is 0, or a slot plus one under 8 bits of its key's hash. Those spare nearly
 * every look at an entry that is not the one sought. */
#define SLOT_BITS UINT32_C(0xffffff)

typedef struct map {
    collection entries;
    bool (*equal)(const void *old, const void *fresh);
    uint32_t *cells; /* linear probing, at most half full */
    uint32_t mask;
} map;

static const entry *entry_in(const map *m, uint32_t cell)
{
    return store_row(&m->entries.base.head.store, (cell & SLOT_BITS) - 1);
}

/* With its address mixed in, keys cannot be chosen to collide. No result depends on the index. */
static uint64_t hash_of(const map *m, uint64_t key)
{
    uint64_t hash = (key ^ (uintptr_t)m) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ hash >> 32;
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~SLOT_BITS;
}

static void prefetch(const collection *c, uint32_t slot)
{
    __builtin_prefetch(store_row(&c->base.head.store, slot), 1);
    for (const follower *f = c->followers; f; f = f->next) {
        if (f->class == &view_class) {
            __builtin_prefetch(&((const collection *)f)->present[slot / 64]);
            prefetch((const collection *)f, slot);
        }
    }
}

/* Ids that were given out in order, and put in that order, lie in it. Then their rows can be on
 * their way before the index has answered. */
static void prefetch_guess(const collection *c, uint64_t key)
{
    const entry *first = collection_entry(c, 0);
    const uint32_t slot = first ? (uint32_t)(key - first->key) : 0;
    if (slot < c->count)
        prefetch(c, slot);
}

/* The key's cell, or else the free one in which it would be. For a write, the rows that are derived
 * from the entry are fetched while it is, as in a large map each would be a wait of its own. */
static inline uint32_t *cell_of(const map *m, uint64_t key, bool is_for_write)
{
    const uint64_t hash = hash_of(m, key);
    if (is_for_write)
        prefetch_guess(&m->entries, key);
    for (uint32_t at = (uint32_t)hash;; at++) {
        uint32_t *cell = &m->cells[at & m->mask];
        if (!*cell)
            return cell;
        if ((*cell & ~SLOT_BITS) != tag_of(hash))
            continue;
        if (is_for_write)
            prefetch(&m->entries, (*cell & SLOT_BITS) - 1);
        if (entry_in(m, *cell)->key == key)
            return cell;
    }
}

bool map_find(const collection *root, uint64_t key, uint32_t *slot)
{
    const uint32_t cell = *cell_of((const map *)root, key, false);
    *slot = (cell & SLOT_BITS) - 1;
    return cell != 0;
}

static void index_slot(const map *m, uint32_t slot)
{
    const uint64_t key = entry_in(m, slot + 1)->key;
    *cell_of(m, key, false) = tag_of(hash_of(m, key)) | (slot + 1);
}

/* Later cells move up into the gap, unless that would put them before their own place. */
static void vacate(const map *m, const uint32_t *cell)
{
    uint32_t gap = (uint32_t)(cell - m->cells);
    for (uint32_t at = (gap + 1) & m->mask; m->cells[at]; at = (at + 1) & m->mask) {
        const uint32_t home = (uint32_t)hash_of(m, entry_in(m, m->cells[at])->key);
        if (((at - home) & m->mask) >= ((at - gap) & m->mask)) {
            m->cells[gap] = m->cells[at];
            gap = at;
        }
    }
    m->cells[gap] = 0;
}

static orr_status reserve(follower *f, uint32_t slots)
{
    map *m = (map *)f;
    uint32_t *cells = NULL;
    ORR_TRY(base_grow(f->head.store.orr, &cells, 0, 2 * (size_t)slots * sizeof *cells));
    free(m->cells);
    m->cells = cells;
    m->mask = 2 * slots - 1;
    for (uint32_t slot = 0; slot < m->entries.count; slot++)
        index_slot(m, slot);
    return ORR_OK;
}

static orr_status make_room(map *m, uint32_t count)
{
    const detail *head = &m->entries.base.head;
    uint32_t slots = m->entries.base.slots;
    if (count > MAX_ENTRIES)
        return FAIL(head->store.orr, ORR_LIMIT, "%s would have more than %d entries",
                    node_label_of(head->node).text, MAX_ENTRIES);
    while (slots < count)
        slots *= 2;
    return collection_reserve(&m->entries.base, slots);
}

static orr_status reload(follower *f)
{
    map *m = (map *)f;
    const uint32_t count = f->head.store.block->count;
    m->entries.count = 0;
    ORR_TRY(make_room(m, count));
    memset(m->cells, 0, ((size_t)m->mask + 1) * sizeof *m->cells);
    for (; m->entries.count < count; m->entries.count++)
        index_slot(m, m->entries.count);
    return ORR_OK;
}

static orr_status make(graph *g, follower *f, const orr_node_info *info)
{
    map *m = (map *)f;
    m->equal = info->equal;
    ORR_TRY(collection_init(&m->entries, g->view.orr,
                            info->form == ORR_NODE_SET ? SHAPE_OF_NOTHING : f->head.shape));
    row_type row = {0};
    row_type_add(&row, "key", shape_of_word(ORR_U64));
    row_type_add(&row, "value", f->head.shape);
    return g->hosting ? hosting_keep_node(g->hosting, &f->head, &row.type, ORR_LAYOUT_ROWS)
                      : ORR_OK;
}

static void free_map(follower *f)
{
    free(((map *)f)->cells);
}

const follower_class map_class = {
    .bytes = sizeof(map), .make = make, .reserve = reserve, .reload = reload, .free = free_map};

static orr_status begin_write(graph *g, orr_node handle, map **m)
{
    node *n = NULL;
    ORR_TRY(graph_admit_write(g));
    ORR_TRY(graph_find(g, handle, &n));
    if (node_form(n) != ORR_NODE_MAP && node_form(n) != ORR_NODE_SET)
        return FAIL(g->view.orr, ORR_INVALID, "%s takes no `put` or `erase`: it is %s",
                    node_label_of(n).text, n->compute ? "computed" : "no collection; use `set`");
    *m = (map *)n->detail;
    return store_may_write(&n->detail->store);
}

static void end_write(const map *m)
{
    const detail *head = &m->entries.base.head;
    head->node->memo.word = head->changes;
    edge_mark_readers(head->node);
}

static bool is_equal(graph *g, const map *m, const entry *old, const entry *fresh)
{
    if (memcmp(entry_value(old), entry_value(fresh), m->entries.base.head.shape.bytes) == 0)
        return true;
    g->sealed = "an equality";
    const bool is_kept = m->equal && m->equal(entry_value(old), entry_value(fresh));
    g->sealed = NULL;
    return is_kept;
}

orr_status map_put(orr_graph *view, orr_node handle, uint64_t key, const void *value,
                   uint32_t bytes)
{
    graph *g = graph_of(view);
    map *m = NULL;
    ORR_TRY(begin_write(g, handle, &m));
    collection *c = &m->entries;
    detail *head = &c->base.head;
    const uint32_t cell = *cell_of(m, key, true);
    ORR_TRY(graph_check_bytes(g, head->node, value, bytes));
    c->draft->key = key;
    shape_tidy(&head->shape, entry_value(c->draft), value);
    if (cell && is_equal(g, m, entry_in(m, cell), c->draft))
        return ORR_OK;
    if (cell) {
        collection_change(c, (cell & SLOT_BITS) - 1, entry_in(m, cell), c->draft);
    } else {
        ORR_TRY(make_room(m, c->count + 1));
        ORR_TRY(store_resize(&head->store, c->count + 1));
        collection_change(c, c->count, NULL, c->draft);
        index_slot(m, c->count - 1);
    }
    end_write(m);
    return ORR_OK;
}

/* The last entry fills the gap. */
orr_status map_erase(orr_graph *view, orr_node handle, uint64_t key)
{
    map *m = NULL;
    ORR_TRY(begin_write(graph_of(view), handle, &m));
    collection *c = &m->entries;
    const uint32_t *cell = cell_of(m, key, true);
    if (!*cell)
        return ORR_OK;
    const uint32_t slot = (*cell & SLOT_BITS) - 1;
    const uint32_t last = c->count - 1;
    vacate(m, cell);
    if (slot != last) {
        collection_change(c, slot, collection_entry(c, slot), collection_entry(c, last));
        index_slot(m, slot);
    }
    collection_change(c, last, collection_entry(c, last), NULL);
    end_write(m);
    return store_resize(&c->base.head.store, last);
}
