/* Steady frames allocate nothing. */
#include "allocations.h"

#include <orrery/host.h>

static orr_status count(orr_kernel *kernel, unsigned long *warming_up, unsigned long *steady)
{
    ORR_TRY(orr_kernel_read_config(kernel, SOURCE_DIR "/conf/world.ini"));
    ORR_TRY(orr_kernel_set(kernel, "hob.count=5000"));
    ORR_TRY(orr_kernel_set(kernel, "jobs.workers=2"));
    ORR_TRY(orr_kernel_start(kernel));
    allocations = 0;
    ORR_TRY(orr_kernel_run(kernel, 4000, ORR_RUN_FAST));
    *warming_up = atomic_exchange(&allocations, 0);
    ORR_TRY(orr_kernel_run(kernel, 4000, ORR_RUN_FAST));
    *steady = allocations;
    return ORR_OK;
}

int main(void)
{
    return allocations_judge(count);
}
