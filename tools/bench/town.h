/* A stand-in for the benchmark's map: 1024 by 1024 cells of streets and houses. */
#ifndef BENCH_TOWN_H
#define BENCH_TOWN_H

#include <orrery/plugin.h>

extern const orr_plugin town_plugin;

#endif
