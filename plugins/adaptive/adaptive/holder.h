/* A root or a computed node that is more than a plain number: a struct, one with an equality of its
 * own, or one that the kernel keeps. Its value is the row of its store. */
#ifndef ADAPTIVE_HOLDER_H
#define ADAPTIVE_HOLDER_H

#include "graph.h"

/* Completes a node, which has its detail's head. */
orr_status holder_make(graph *g, detail *head, const orr_node_info *info);

extern const size_t holder_bytes;

/* Stores a value, unless it equals the one that is there. */
orr_status holder_offer(detail *head, const void *value, bool *has_changed);

/* Has the node's `word` follow its store. */
void holder_publish(const detail *head);

void holder_free(detail *head);

#endif
