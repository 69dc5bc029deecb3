/* Orders to hobs: the interface hob/1, and the errands that come of them. */
#ifndef HOB_ORDER_H
#define HOB_ORDER_H

#include "self.h"

extern const orr_hob hob_interface;

/* Makes standing hobs on cells that have been checked. */
orr_status hob_create(orr_context *orr, const orr_cell *cells, uint32_t count, hob_columns *made);

/* Gives the first of `hob` a route to `goal`, or reports that there is none and leaves it idle. */
orr_status hob_send(orr_context *orr, const hob_columns *hob, orr_cell goal);

/* Count the outcome of an errand, and tell others of it. */
orr_status hob_report_arrival(orr_context *orr, const hob_columns *hob);
orr_status hob_report_no_route(orr_context *orr, const hob_columns *hob, orr_cell goal);

#endif
