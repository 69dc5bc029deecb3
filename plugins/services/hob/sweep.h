/* The two passes that touch every hob in every frame. The AVX2 and the portable versions give the
 * same results, bit for bit. */
#ifndef HOB_SWEEP_H
#define HOB_SWEEP_H

#include "gait.h"

typedef struct hob_sweeps {
    /* Takes `moments` off each wait. Lists the rows whose moves fall due, and says how many. */
    uint32_t (*count_down)(int32_t *wait, uint16_t count, int32_t moments, uint16_t *due);

    /* hob_place for each row. */
    void (*place)(const hob_columns *hobs, uint16_t count);
} hob_sweeps;

/* The vector versions, if they are wanted and this CPU has them. */
hob_sweeps hob_sweeps_choose(bool simd);

#endif
