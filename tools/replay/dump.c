#include "dump.h"

#include "sight.h"

#include <string.h>

typedef struct dump {
    FILE *out; /* null, to count them only */
    orr_context *orr;
    const char *pattern;
    uint32_t count;
} dump;

static void put_block(void *user, const orr_block_view *view)
{
    dump *d = user;
    char name[192];
    const size_t length = strlen(d->pattern);
    snprintf(name, sizeof name, "%s.%s", view->plugin, view->info->name);
    if (!sight_is_hashed(view) || strncmp(name, d->pattern, length) != 0 ||
        !strchr("./", name[length]))
        return;
    d->count++;
    if (!d->out)
        return;
    const sight rows = sight_of_block(d->orr, view);
    fprintf(d->out, "%s\n\"%s\": [", d->count > 1 ? "," : "", name);
    for (uint32_t row = 0; row < rows.count; row++) {
        fputs(row ? ",\n  " : "\n  ", d->out);
        sight_put_row(d->out, &rows, row);
    }
    fputc(']', d->out);
}

bool dump_has(const stage *s, const char *pattern)
{
    dump d = {NULL, s->orr, pattern, 0};
    s->reflect->blocks(s->reflect, put_block, &d);
    return d.count;
}

void dump_put(FILE *out, const stage *s, const char *pattern)
{
    fputs("\"blocks\": {", out);
    s->reflect->blocks(s->reflect, put_block, &(dump){out, s->orr, pattern, 0});
    fputc('}', out);
}
