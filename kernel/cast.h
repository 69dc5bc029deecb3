/* The part of a roster on which the simulation depends. */
#ifndef KERNEL_CAST_H
#define KERNEL_CAST_H

#include <orrery/host.h>

/* orr_recording.cast */
orr_status orr_cast_show(const orr_kernel *kernel, orr_cast_visitor *visit_member,
                         orr_assignment_visitor *visit_setting, void *user);

#endif
