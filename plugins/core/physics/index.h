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

typedef struct index_query {
    box area;
    uint32_t mask;
    uint32_t except; /* a row to leave out, or NO_ROW */
} index_query;

/* Returns false to end the search. It may not change the index. */
typedef bool index_visitor(void *data, uint32_t row);

/* Visits, once, each row that meets the area and is in a layer of the mask. False if ended. */
bool index_search(const physics_self *self, const index_query *query, index_visitor *visit,
                  void *data);

#endif
