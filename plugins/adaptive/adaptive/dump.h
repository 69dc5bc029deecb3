/* The graph, for Graphviz and for tools. */
#ifndef ADAPTIVE_DUMP_H
#define ADAPTIVE_DUMP_H

#include "graph.h"

/* orr_graph.dump and orr_graph.nodes */
orr_status dump_graph(orr_graph *view, orr_text_sink *write, void *user);
orr_status dump_nodes(orr_graph *view, orr_node_visitor *visit, void *user);

#endif
