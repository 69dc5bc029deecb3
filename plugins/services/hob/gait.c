#include "gait.h"

#define SQRT_2_FIXED 92682

void hob_gaits_init(hob_gaits *gaits, orr_fixed cells_per_second)
{
    for (int pace = ORR_PACE_FASTEST; pace <= ORR_PACE_SLOWEST; pace++) {
        for (orr_direction direction = 0; direction < (orr_direction)ORR_NOWHERE; direction++) {
            const int64_t length = grid_is_diagonal(direction) ? SQRT_2_FIXED : ORR_FIXED_ONE;
            const int64_t moments =
                length * pace * MOMENTS_PER_SECOND / ((int64_t)cells_per_second * ORR_PACE_NORMAL);
            /* Rounded down, so that a hob is never behind the cell that it left. */
            const int64_t speed = (int64_t)VELOCITY_ONE * MOMENTS_PER_SECOND / moments;
            gaits->by[pace][direction] = (hob_gait){
                (int32_t)moments,
                {(int16_t)(grid_dx(direction) * speed), (int16_t)(grid_dy(direction) * speed)},
                orr_cell_beside((orr_cell){0}, direction),
            };
        }
    }
}
