/* [hob] scenario: one hob for each route of a .scen file. */
#ifndef HOB_SCENARIO_H
#define HOB_SCENARIO_H

#include <orrery/plugin.h>

orr_status hob_scenario_create(orr_context *orr);

#endif
