/* Bringing nodes up to date. */
#ifndef ADAPTIVE_READ_H
#define ADAPTIVE_READ_H

#include "graph.h"

/* orr_graph.get and orr_compute.get_word */
orr_status read_get(orr_graph *view, orr_node handle, void *value, uint32_t bytes);
orr_graph_word read_word(orr_compute *view, orr_node handle);

/* Finds a node, brings it up to date, and makes any compute in progress depend on it. Whatever it
 * answers, pass the read's status through read_end once the node has been looked at. */
orr_status read_begin(graph *g, orr_node handle, node **found);

/* A read that fails, fails its compute. Outside any, removed nodes can now go. */
orr_status read_end(graph *g, orr_status status);

/* Ends a stretch in which the graph could only be read. */
void read_unseal(graph *g);

#endif
