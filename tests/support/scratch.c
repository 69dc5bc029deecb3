#include "scratch.h"

#include <criterion/criterion.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct kept {
    struct kept *next;
    char text[];
} kept;

static kept *volatile all_kept; /* so that the leak checker can still reach them */

static char *keep(size_t bytes)
{
    kept *item = calloc(1, sizeof *item + bytes + 1);
    if (!item)
        abort();
    item->next = all_kept;
    all_kept = item;
    return item->text;
}

const char *scratch_text(const char *format, ...)
{
    char *printed = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0)
        abort();
    const char *text = memcpy(keep((size_t)length), printed, (size_t)length);
    free(printed);
    return text;
}

const char *scratch_path(const char *name)
{
    static char folder[] = BUILD_DIR "/tests/scratch/XXXXXX";
    static bool is_made;
    if (!is_made) {
        mkdir(BUILD_DIR "/tests/scratch", 0700);
        cr_assert(mkdtemp(folder));
        is_made = true;
        setenv("XDG_RUNTIME_DIR", folder, 1); /* so that `ctl` finds this test's servers alone */
    }
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_text("%s/%.*s", folder, (int)(slash - name), name), 0700);
    return scratch_text("%s/%s", folder, name);
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t count)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
    return path;
}

const char *scratch_write(const char *name, const char *text)
{
    return scratch_write_bytes(name, text, strlen(text));
}

const char *scratch_write_map(const char *name, const char *rows)
{
    const size_t width = strcspn(rows, "\n");
    return scratch_write(name, scratch_text("type octile\nheight %zu\nwidth %zu\nmap\n%s",
                                            strlen(rows) / (width + 1), width, rows));
}

const char *scratch_read(const char *path, size_t *count)
{
    struct stat facts = {0};
    cr_assert(stat(path, &facts) == 0, "there is no %s", path);
    const size_t bytes = (size_t)facts.st_size;
    char *content = keep(bytes);
    FILE *file = fopen(path, "rb");
    cr_assert(file && fread(content, 1, bytes, file) == bytes && fclose(file) == 0);
    if (count)
        *count = bytes;
    return content;
}

const char *scratch_shared(const char *name)
{
    const char *path = scratch_text(SOURCE_DIR "/../shared/%s", name);
    if (access(path, R_OK) != 0)
        cr_skip_test("%s is absent", path);
    return path;
}
