/* Finds the rows whose boxes meet a box, in no order that a result may depend on.
 *
 * It is a stack of grids, each with squares four times as wide as the last. A box is listed once:
 * in the first grid whose squares are as wide as it is, by its low corner. All the grids wrap
 * around one table of buckets, so its size follows the rows and not the level. */
#ifndef PHYSICS_INDEX_H
#define PHYSICS_INDEX_H

#include "self.h"

#define INDEX_GRIDS 7
#define NO_ROW UINT32_MAX

typedef struct index_head {
    bool is_warm;
    uint32_t column_bits;
    uint32_t row_bits;
    uint32_t grids_used;           /* a bit for each */
    orr_fixed widest[INDEX_GRIDS]; /* of the boxes in each */
} index_head;

typedef struct index_node {
    box bounds;
    uint32_t layers;
    uint32_t grid;
    uint32_t next;
    uint32_t previous;
} index_node;

typedef struct index_bucket {
    uint32_t first;
    uint32_t lacks; /* layers that none of its rows is in; all ones is an empty bucket */
} index_bucket;

/* Empties it, and makes room for `count` rows. */
orr_status index_reset(orr_context *orr, uint32_t count);

void index_add(const physics_self *self, uint32_t row, box bounds, uint32_t layers);
void index_remove(const physics_self *self, uint32_t row);

/* Has a row's box cover `more` as well. */
void index_widen(const physics_self *self, uint32_t row, box more);

static inline index_node *index_node_of(const physics_self *self, uint32_t row)
{
    return (index_node *)self->nodes->rows + row;
}

/* The first grid's squares are two cells wide. */
static inline uint32_t index_square(uint32_t grid, orr_fixed coordinate)
{
    return ((uint32_t)coordinate + (UINT32_C(1) << 31)) >> (17 + 2 * grid);
}

static inline index_bucket *index_bucket_at(const physics_self *self, uint32_t grid, uint32_t x,
                                            uint32_t y)
{
    const uint32_t bits = self->index->column_bits;
    const uint32_t place = (y << bits | (x & ((1U << bits) - 1))) + grid * 7919;
    return (index_bucket *)self->buckets->rows + (place & (self->buckets->count - 1));
}

/* Returns false to end the search. It may not change the index. */
typedef bool index_visitor(void *data, uint32_t row);

static inline bool index_search_grid(const physics_self *self, uint32_t grid, box area,
                                     uint32_t mask, index_visitor *visit, void *data)
{
    const index_head *head = self->index;
    const index_node *nodes = self->nodes->rows;
    const uint32_t left = index_square(grid, area.low.x - head->widest[grid]);
    const uint32_t top = index_square(grid, area.low.y - head->widest[grid]);
    const int64_t right =
        least(index_square(grid, area.high.x), left + (1U << head->column_bits) - 1);
    const int64_t bottom = least(index_square(grid, area.high.y), top + (1U << head->row_bits) - 1);
    for (uint32_t y = top; y <= bottom; y++) {
        for (uint32_t x = left; x <= right; x++) {
            const index_bucket *bucket = index_bucket_at(self, grid, x, y);
            if (!(mask & ~bucket->lacks))
                continue;
            for (uint32_t row = bucket->first; row != NO_ROW; row = nodes[row].next)
                if (box_meets(nodes[row].bounds, area) && nodes[row].grid == grid &&
                    (nodes[row].layers & mask) && !visit(data, row))
                    return false;
        }
    }
    return true;
}

/* Visits, once, each row that meets the area and is in a layer of the mask. False if ended. */
static inline bool index_search(const physics_self *self, box area, uint32_t mask,
                                index_visitor *visit, void *data)
{
    for (uint32_t grids = self->index->grids_used; grids; grids &= grids - 1)
        if (!index_search_grid(self, (uint32_t)__builtin_ctz(grids), area, mask, visit, data))
            return false;
    return true;
}

#endif
