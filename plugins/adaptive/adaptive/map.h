/* Maps and sets: the collections that are roots. */
#ifndef ADAPTIVE_MAP_H
#define ADAPTIVE_MAP_H

#include "collection.h"

bool map_find(const collection *root, uint64_t key, uint32_t *slot);

/* orr_graph.put and orr_graph.erase */
orr_status map_put(orr_graph *view, orr_node handle, uint64_t key, const void *value,
                   uint32_t bytes);
orr_status map_erase(orr_graph *view, orr_node handle, uint64_t key);

#endif
