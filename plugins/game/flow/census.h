/* What happens to all constructs at once. */
#ifndef FLOW_CENSUS_H
#define FLOW_CENSUS_H

#include "self.h"

/* Their input and their ticks. It also clears away those whose type a swap has taken. */
orr_status census_tick(const flow_self *self);

/* Destroys, the newest first, those of the lifetime `doomed` or a shorter one, and those whose
 * plugin stops as `closing` closes. Either may be NO_SCOPE. */
orr_status census_sweep(const flow_self *self, orr_scope doomed, orr_scope closing);

/* For the survivors of a World. */
orr_status census_tear_down(const flow_self *self);
orr_status census_initialize(const flow_self *self, orr_construct_list survivors);

/* Once the World has gone. */
void census_drop_views(const flow_self *self);

/* A level's constructs. */
orr_status census_check_placements(const flow_self *self, const orr_placement *placements);
orr_status census_place(const flow_self *self, const orr_placement *placements);

/* Destroys those of a plugin that has stopped, and so hears nothing. */
orr_status census_forget_plugin(const flow_self *self, orr_context *stopped);

#endif
