/* What `world` costs: a whole frame in which a plugin selects its columns and runs the bare loop on
 * them, beside that loop on plain arrays. */
#include "bare.h"
#include "mover.h"

#include <stdlib.h>

enum {
    ROUNDS = 51
};

static orr_status measure(orr_kernel *kernel, const bare_arrays *arrays, const char *work)
{
    double world_ns[ROUNDS];
    double bare_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ORR_TRY(mover_time_ns(kernel, &world_ns[round]));
        bare_ns[round] = bare_time_ns(arrays);
    }
    table_compare(work, bench_percentile(world_ns, ROUNDS, 50), "the bare loop",
                  bench_percentile(bare_ns, ROUNDS, 50), 1.1);
    return ORR_OK;
}

static orr_status compare(const bench_paths *paths, uint32_t count, const char *work)
{
    const bare_arrays arrays = bare_create(count);
    orr_kernel *kernel = NULL;
    orr_status status = mover_start(paths, count, false, &kernel);
    if (status == ORR_OK)
        status = measure(kernel, &arrays, work);
    orr_kernel_destroy(kernel);
    free(arrays.memory);
    return status;
}

orr_status bench_columns(const bench_paths *paths)
{
    ORR_TRY(compare(paths, 100000, "position += velocity through world, 100k"));
    return compare(paths, 1000000, "position += velocity through world, 1M");
}
