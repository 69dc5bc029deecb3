#include "index.h"

#include <string.h>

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

static index_bucket *bucket_of(const physics_self *self, const index_node *node)
{
    return index_bucket_at(self, node->grid, index_square(node->grid, node->bounds.low.x),
                           index_square(node->grid, node->bounds.low.y));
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
    index_remove(self, row);
    index_add(self, row, box_joined(node->bounds, more), node->layers);
}
