/* Prometheus's text format, and its rules for names. */
#ifndef INSPECTOR_PROMETHEUS_H
#define INSPECTOR_PROMETHEUS_H

#include "reply.h"

/* The lines HELP and TYPE. `help` is any bytes at all. */
void prometheus_describe(reply *r, const char *name, const char *type, const char *help);

/* A whole metric, under a name that is made from its own; README.md says how. `plugin` is "" for
 * the kernel. */
void prometheus_put(reply *r, const char *plugin, const char *metric, const char *help,
                    bool is_counter, double value);

#endif
