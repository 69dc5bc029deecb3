/* Reading a secret. It does not go through orr_assets, as the journal keeps what that reads. */
#ifndef COMMON_SECRET_FILE_H
#define COMMON_SECRET_FILE_H

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Gives what is wrong, or null. White space around the secret is no part of it, nor is a byte order
 * mark. `*count` is `room` if the file may be longer than that. */
static inline const char *secret_file_read(const char *path, void *into, size_t room, size_t *count)
{
    uint8_t *bytes = into;
    FILE *file = fopen(path, "rbe");
    *count = 0;
    if (!file)
        return strerror(errno);
    size_t end = fread(bytes, 1, room, file);
    const int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error)
        return strerror(error);
    if (memchr(bytes, 0, end))
        return "it is not plain text; save it as ASCII or UTF-8";
    *count = end;
    if (end == room)
        return NULL;
    size_t start = end >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    while (start < end && bytes[start] <= ' ')
        start++;
    while (start < end && bytes[end - 1] <= ' ')
        end--;
    memmove(bytes, bytes + start, *count = end - start);
    return NULL;
}

#endif
