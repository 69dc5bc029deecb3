/* The programs that plugins attach: how each gets its hosting, and is let go of. */
#ifndef ADAPTIVE_PROGRAM_H
#define ADAPTIVE_PROGRAM_H

#include "base.h"

/* orr_adaptive.attach and orr_adaptive.find */
orr_status program_attach(const orr_adaptive *adaptive, const orr_program *program,
                          const orr_runner_options *options, orr_runner **made);
orr_status program_find(const orr_adaptive *adaptive, const char *plugin, orr_runner **found);

#endif
