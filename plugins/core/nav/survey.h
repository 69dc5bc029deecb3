/* What settled cells see around them: the part of a search that A* and the flood share. */
#ifndef NAV_SURVEY_H
#define NAV_SURVEY_H

#include "queue.h"

#define MOST_OFFERS (QUEUE_CHUNK * ORR_NOWHERE)

/* Places, each with a better cost than it has. One place may have several offers. */
typedef struct offer_list {
    size_t count;
    uint32_t places[MOST_OFFERS];
    uint16_t costs[MOST_OFFERS];
} offer_list;

/* The first step from a place whose cost is final: of equally good ones, the lowest direction. It
 * is ORR_NOWHERE at the goal. */
orr_direction survey_step(const sheet *on, uint32_t place);

/* Finds what the batch has to offer its neighbours. The caller acts on the offers afterwards, so
 * that no survey waits for the writes of the one before. With `marks_steps`, each of the batch's
 * marks has its moves replaced with its first step. */
void survey_batch(const sheet *on, const queue_batch *batch, bool marks_steps, offer_list *offers);

#endif
