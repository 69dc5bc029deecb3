/* From the addresses on a stack to the lines of source that a person wants to read. */
#ifndef RECOVER_BACKTRACE_H
#define RECOVER_BACKTRACE_H

#include <orrery/context.h>
#include <orrery/faults.h>

/* It does not use the heap, and takes about 48 KiB of stack. */
void backtrace_log(orr_context *orr, const orr_fault *fault);

#endif
