/* The graph, for Graphviz. */
#ifndef ADAPTIVE_DUMP_H
#define ADAPTIVE_DUMP_H

#include "graph.h"

/* orr_graph.dump */
orr_status dump_graph(orr_graph *view, orr_text_sink *write, void *user);
orr_status dump_nodes(orr_graph *view, orr_node_visitor *visit, void *user);

#endif
