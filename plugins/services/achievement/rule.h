/* Rules, from the config's text to the events that they count. */
#ifndef ACHIEVEMENT_RULE_H
#define ACHIEVEMENT_RULE_H

#include "self.h"

/* Fills in `self->rules` and `self->events`, and subscribes to those. */
orr_status rule_load_all(orr_context *orr);

#endif
