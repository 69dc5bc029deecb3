/* What the kernel reads of a plugin's file before it loads it. Nothing is loaded here. */
#include "fuzz.h"
#include "kernel/elf_file.h"

#include <stdlib.h>
#include <string.h>

static bool inspect(orr_elf file, char *globals, size_t room)
{
    const orr_status status = orr_elf_check(file);
    INSIST(status == ORR_OK || (status == ORR_INVALID && *orr_last_error()));
    if (status != ORR_OK)
        return false;
    orr_elf_extent(file);
    orr_elf_list_globals(file, globals, room);
    INSIST(strlen(globals) < room);
    return true;
}

void fuzz_set_up(void)
{
    char globals[256];
    const fuzz_bytes file = fuzz_read(BUILD_DIR "/tests/fixtures/abacus.so");
    INSIST(inspect((orr_elf){file.bytes, file.count}, globals, sizeof globals));
    INSIST(strstr(globals, "stray_turns"));
    fuzz_seed(file.bytes, file.count);
    free(file.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char globals[24];
    inspect((orr_elf){(const char *)data, size}, globals, sizeof globals);
    return 0;
}
