/* A bot's own random numbers: SplitMix64. */
#ifndef BOTS_DICE_H
#define BOTS_DICE_H

#include <stdint.h>

/* From `least` to `most`. */
static inline int64_t dice_roll(uint64_t *dice, int64_t least, int64_t most)
{
    uint64_t mixed = *dice += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return least + (int64_t)((mixed ^ mixed >> 31) % (uint64_t)(most - least + 1));
}

#endif
