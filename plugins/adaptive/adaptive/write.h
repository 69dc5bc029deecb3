/* Writing roots, now or from another thread. */
#ifndef ADAPTIVE_WRITE_H
#define ADAPTIVE_WRITE_H

#include "graph.h"

/* Those of orr_graph. */
orr_status write_set(orr_graph *view, orr_node handle, const void *value, uint32_t bytes);
orr_status write_post_set(orr_graph *view, orr_node root, const void *value, uint32_t bytes);
orr_status write_post_put(orr_graph *view, orr_node map, uint64_t key, const void *value,
                          uint32_t bytes);
orr_status write_post_erase(orr_graph *view, orr_node map, uint64_t key);
orr_status write_pump(orr_graph *view);

/* The time root, which `set` refuses. */
orr_status write_time(graph *g, const orr_game_time *time);

#endif
