#include "hint.h"

#include "spelling.h"

#include <stdio.h>

/* Names may hold dots, so the typed one may end wherever a part of the path does. */
void hint_consider(hint *nearest, const char *name)
{
    for (size_t end = 1; end <= MAX_NAME_BYTES + 3 && nearest->typed[end - 1]; end++)
        if (strchr(".[", nearest->typed[end]) &&
            spelling_is_nearer(nearest->typed, end, name, &nearest->best))
            snprintf(nearest->text, sizeof nearest->text, "; did you mean \"%.127s\"?", name);
}
