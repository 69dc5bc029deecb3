#include "index.h"

#include <string.h>

/* Keeps the grids, which all start near the same corner, off each other's buckets. */
#define GRID_STAGGER 7919

/* Rows that are found before any is visited. */
#define BATCH 16

orr_status index_reset(orr_context *orr, uint32_t count)
{
    const physics_self *self = orr->self;
    uint32_t bits = 4;
    while (1U << bits < 2 * count)
        bits++;
    *self->index = (index_head){.column_bits = bits - bits / 2, .row_bits = bits / 2};
    ORR_TRY(make_room(orr, self->nodes, count));
    ORR_TRY(orr->resize(orr, self->buckets, 1U << bits));
    memset(self->buckets->rows, 0xff, self->buckets->count * sizeof(index_bucket));
    return ORR_OK;
}

/* The first grid's squares are two cells wide. */
static uint32_t square_of(uint32_t grid, orr_fixed coordinate)
{
    return ((uint32_t)coordinate + (UINT32_C(1) << 31)) >> (17 + 2 * grid);
}

static index_bucket *bucket_at(const physics_self *self, uint32_t grid, uint32_t x, uint32_t y)
{
    const uint32_t bits = self->index->column_bits;
    const uint32_t place = (y << bits | (x & ((1U << bits) - 1))) + grid * GRID_STAGGER;
    return (index_bucket *)self->buckets->rows + (place & (self->buckets->count - 1));
}

static index_bucket *bucket_of(const physics_self *self, const index_node *node)
{
    return bucket_at(self, node->grid, square_of(node->grid, node->bounds.low.x),
                     square_of(node->grid, node->bounds.low.y));
}

void index_add(const physics_self *self, uint32_t row, box bounds, uint32_t layers)
{
    const orr_fixed width = extent(minus(bounds.high, bounds.low));
    uint32_t grid = 0;
    while (grid + 1 < INDEX_GRIDS && width > (2 * ORR_FIXED_ONE) << 2 * grid)
        grid++;
    self->index->grids_used |= 1U << grid;
    self->index->widest[grid] = (orr_fixed)most(self->index->widest[grid], width);

    index_node *node = index_node_of(self, row);
    *node = (index_node){.bounds = bounds, .layers = layers, .grid = grid, .previous = NO_ROW};
    index_bucket *bucket = bucket_of(self, node);
    node->next = bucket->first;
    if (node->next != NO_ROW)
        index_node_of(self, node->next)->previous = row;
    *bucket = (index_bucket){row, bucket->lacks & ~layers};
}

void index_remove(const physics_self *self, uint32_t row)
{
    const index_node *node = index_node_of(self, row);
    if (node->next != NO_ROW)
        index_node_of(self, node->next)->previous = node->previous;
    if (node->previous != NO_ROW)
        index_node_of(self, node->previous)->next = node->next;
    else
        bucket_of(self, node)->first = node->next;
}

void index_widen(const physics_self *self, uint32_t row, box more)
{
    const index_node *node = index_node_of(self, row);
    const box joined = box_joined(node->bounds, more);
    if (is_same(joined.low, node->bounds.low) && is_same(joined.high, node->bounds.high))
        return;
    index_remove(self, row);
    index_add(self, row, joined, node->layers);
}

/* Whether a bucket is empty, or a box is met, is too random to branch on. So the search writes down
 * each candidate, and counts only a real one. */

typedef struct search {
    const physics_self *self;
    const index_query *query;
    index_visitor *visit;
    void *data;
    uint32_t grid;
} search;

static bool search_chains(const search *run, uint32_t *chains, uint32_t count)
{
    const index_node *nodes = run->self->nodes->rows;
    const index_query query = *run->query;
    while (count) {
        uint32_t found[BATCH];
        uint32_t found_count = 0;
        while (count && found_count < BATCH) {
            const uint32_t row = chains[count - 1];
            const index_node *node = &nodes[row];
            chains[count - 1] = node->next;
            count -= node->next == NO_ROW;
            found[found_count] = row;
            found_count += (uint32_t)box_meets(node->bounds, query.area) &
                           (node->grid == run->grid) & ((node->layers & query.mask) != 0) &
                           (row != query.except);
        }
        for (uint32_t i = 0; i < found_count; i++)
            if (!run->visit(run->data, found[i]))
                return false;
    }
    return true;
}

/* Two squares by two at a time, which is all that most searches need. */
static bool search_grid(const search *run)
{
    const index_head *head = run->self->index;
    const uint32_t grid = run->grid;
    const box area = run->query->area;
    const uint32_t left = square_of(grid, area.low.x - head->widest[grid]);
    const uint32_t top = square_of(grid, area.low.y - head->widest[grid]);
    const int64_t right = least(square_of(grid, area.high.x), left + (1U << head->column_bits) - 1);
    const int64_t bottom = least(square_of(grid, area.high.y), top + (1U << head->row_bits) - 1);
    for (uint32_t y = top; y <= bottom; y += 2) {
        for (uint32_t x = left; x <= right; x += 2) {
            uint32_t chains[4];
            uint32_t count = 0;
            for (uint32_t i = 0; i < 4; i++) {
                const index_bucket *bucket = bucket_at(run->self, grid, x + i % 2, y + i / 2);
                chains[count] = bucket->first;
                count += (x + i % 2 <= right) & (y + i / 2 <= bottom) & (bucket->first != NO_ROW) &
                         ((run->query->mask & ~bucket->lacks) != 0);
            }
            if (!search_chains(run, chains, count))
                return false;
        }
    }
    return true;
}

bool index_search(const physics_self *self, const index_query *query, index_visitor *visit,
                  void *data)
{
    for (uint32_t grids = self->index->grids_used; grids; grids &= grids - 1)
        if (!search_grid(&(search){self, query, visit, data, (uint32_t)__builtin_ctz(grids)}))
            return false;
    return true;
}
