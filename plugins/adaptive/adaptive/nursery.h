/* Nodes' beginnings and ends. */
#ifndef ADAPTIVE_NURSERY_H
#define ADAPTIVE_NURSERY_H

#include "graph.h"

/* orr_graph.add and orr_graph.remove */
orr_status nursery_add(orr_graph *view, const orr_node_info *given, orr_node *handle);
orr_status nursery_remove(orr_graph *view, orr_node handle);

/* Frees the nodes that were removed during a read. */
void nursery_bury_removed(graph *g);

/* Forgets all that was computed, and takes the roots from their stores again. It mends a graph that
 * a fault has left at any point of a read or a write. */
orr_status nursery_reload(graph *g);

void nursery_free_all(graph *g);

#endif
