/* All that reaches the simulation from outside, in order, as portable bytes. recording.md has the
 * format. */
#ifndef KERNEL_TAPE_H
#define KERNEL_TAPE_H

#include "block.h"
#include "callback.h"

#include <orrery/recording.h>

/* The handle of a letter that is no post, but an operator's write. No name has this hash. */
#define ORR_TAPED_WRITE ((orr_callback)1)

/* Each does nothing unless the run is being recorded. */
void orr_tape_add_post(orr_kernel *kernel, const orr_named_callback *callback, const void *payload,
                       uint32_t bytes);
void orr_tape_add_write(orr_kernel *kernel, const orr_block_place *place); /* once it is made */
void orr_tape_add_frame(orr_kernel *kernel);
void orr_tape_add_interval(orr_kernel *kernel); /* if it is not as the tape leaves it */

/* orr_recording.play */
orr_status orr_tape_play(orr_kernel *kernel, orr_tape *tape, uint64_t last_frame);

/* Delivers a letter that has that handle. */
orr_status orr_tape_write_again(orr_kernel *kernel, const void *payload, uint32_t bytes);

#endif
