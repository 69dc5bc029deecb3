/* The frame's turn: reads every circle from `world`, moves them all, and writes them back. */
#ifndef PHYSICS_TURN_H
#define PHYSICS_TURN_H

#include <orrery/context.h>

orr_status turn_take(orr_context *orr);

#endif
