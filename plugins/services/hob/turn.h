/* The Active turn: time passes for every hob, and the moves that fall due are flushed under the
 * budget. */
#ifndef HOB_TURN_H
#define HOB_TURN_H

#include <orrery/plugin.h>

orr_status hob_take_turn(orr_context *orr);

#endif
