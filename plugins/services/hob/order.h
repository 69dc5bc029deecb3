/* Orders to hobs: the interface hob/1, and the errands that come of them. */
#ifndef HOB_ORDER_H
#define HOB_ORDER_H

#include "self.h"

extern const orr_hob hob_interface;

/* Makes standing hobs on cells that have been checked. */
orr_status hob_create(orr_context *orr, const orr_cell *cells, uint32_t count, hob_columns *made);

/* Gives the first of `hob` a route to `goal`, or reports that there is none and leaves it idle. */
orr_status hob_send(orr_context *orr, const hob_columns *hob, orr_cell goal);

/* The route that the hob is on, or null. */
hob_route *hob_route_of(const hob_self *self, const hob_columns *hob);

/* For a hob that leaves its route: it keeps the goal, and plans again at its next move. */
void hob_forget_steps(const hob_self *self, const hob_columns *hob);

/* Where a wall has been built on `cell`, the step from it to land; otherwise ORR_NOWHERE. */
orr_direction hob_way_out(const orr_grid *grid, orr_cell cell);

/* Count the outcome of an errand, and tell others of it. */
orr_status hob_report_arrival(orr_context *orr, const hob_columns *hob);
orr_status hob_report_no_route(orr_context *orr, const hob_columns *hob, orr_cell goal);

#endif
