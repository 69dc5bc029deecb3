/* [hob] count: a crowd that travels between landmarks. */
#ifndef HOB_CROWD_H
#define HOB_CROWD_H

#include <orrery/plugin.h>

orr_status hob_crowd_create(orr_context *orr);

#endif
