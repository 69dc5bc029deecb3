/* A .map file. One that is taken has a valid cell for each place in it. */
#include "fuzz.h"

#include <orrery/api/level.h>

void fuzz_set_up(void)
{
    fuzz_seed_texts(SOURCE_DIR "/conf/levels/*.map");
    fuzz_seed_text(" WIDTH 4\nheight\t2\ntype Octile\n\nmap\n.GSW\n@OT. ");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("yard.map", data, size);
    orr_kernel *kernel = fuzz_kernel(TEXTS("level"), TEXTS("level.map=yard.map"));
    if (fuzz_start(kernel, "yard.map:")) {
        orr_context *orr = orr_kernel_context(kernel);
        const orr_level *level = orr->lookup(orr, ORR_LEVEL_ID, sizeof *level);
        orr_grid grid = {.size = sizeof grid};
        INSIST(level->grid(level, &grid) == ORR_OK);
        INSIST(grid.width && grid.height && grid.width * grid.height < size);
        for (uint32_t i = 0; i < grid.width * grid.height; i++)
            INSIST(grid.terrain[i] <= ORR_TERRAIN_BLOCKED);
    }
    orr_kernel_destroy(kernel);
    return 0;
}
