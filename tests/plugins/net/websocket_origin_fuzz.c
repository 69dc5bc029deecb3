/* The input is a list, a NUL and an Origin. */
#include "plugins/common/origin.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const size_t skipped = strnlen(text, size) < size ? strlen(text) + 1 : size;
    char *list = strndup(text, size);
    char *origin = strndup(text + skipped, size - skipped);
    if (list && origin) {
        origin_find_mistake(list, &(size_t){0});
        if (*origin && !strchr(list, '*') && origin_is_allowed(list, origin) &&
            !origin_is_local(origin) && !strcasestr(list, origin))
            abort();
    }
    free(list);
    free(origin);
    return 0;
}
