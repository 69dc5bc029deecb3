/* Steady frames allocate nothing. */
#include "allocations.h"

#include <orrery/host.h>

#include <stdio.h>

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
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    unsigned long warming_up = 0;
    unsigned long steady = 0;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK)
        status = count(kernel, &warming_up, &steady);
    orr_kernel_destroy(kernel);
    if (status != ORR_OK) {
        fprintf(stderr, "%s\n", orr_last_error());
        return 1;
    }
    /* Pools do grow in the first frames. If that was not seen, nothing is being counted. */
    printf("%lu allocations in the first 4000 frames, and %lu in the next 4000\n", warming_up,
           steady);
    return warming_up > 0 && steady == 0 ? 0 : 1;
}
