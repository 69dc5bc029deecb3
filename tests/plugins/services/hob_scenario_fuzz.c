/* A scenario, and the first steps of the hobs that it sends off. */
#include "fuzz.h"

#include <string.h>

static const char map[] = "type octile\nheight 3\nwidth 6\nmap\n....@.\n.S..@W\n....@W\n";

static const char routes[] = "version 1\n"
                             "0\tmy maps/yard.map\t6\t3\t0\t0\t3\t2\t3.82842712\n"
                             "\n"
                             "0 yard.map 6 3  0 0  5 0  0\n"
                             "1 yard.map 6 3  5 2  5 1  1";

static bool run(const void *data, size_t size)
{
    fuzz_write("yard.scen", data, size);
    orr_kernel *kernel = fuzz_kernel(TEXTS("world", "level", "jobs", "nav", "hob"),
                                     TEXTS("level.map=yard.map", "hob.scenario=yard.scen"));
    const bool has_started = fuzz_start(kernel, "yard.scen:");
    INSIST(!has_started || orr_kernel_run(kernel, 8, ORR_RUN_FAST) == ORR_OK);
    orr_kernel_destroy(kernel);
    return has_started;
}

void fuzz_set_up(void)
{
    fuzz_write("yard.map", map, strlen(map));
    fuzz_seed_text(routes);
    INSIST(run(routes, strlen(routes)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run(data, size);
    return 0;
}
