/* Small questions that several routes put to the kernel, on the frame thread. */
#ifndef INSPECTOR_LOOK_H
#define INSPECTOR_LOOK_H

#include "self.h"

#include <limits.h>

orr_clock_state look_at_clock(const orr_clock *clock);

/* On the wall clock, from one tick to the next. */
int64_t look_tick_ns(const orr_clock_state *clock);

/* "" if there is no such plugin or key. */
void look_up_setting(const orr_reflect *reflect, const char *plugin, const char *key,
                     char text[PATH_MAX]);

/* Of whole numbers; 0 if there is none. */
int64_t look_up_metric(const orr_reflect *reflect, const char *plugin, const char *name);

/* The entity that shows a Soul's Body; or null. */
orr_entity look_at_body(const inspector_self *self, const orr_soul_info *soul);

/* Those who have joined the mode. Empty without `flow`. */
orr_soul_list look_at_souls(const inspector_self *self);

#endif
