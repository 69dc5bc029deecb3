#include "builds.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEX "0123456789abcdef"
#define ENDING ".builds"
#define UNFINISHED "unfinished"

enum {
    MAX_LINKS = 40
};

/* Links are followed by hand, as the last may lead to a journal that has yet to be made. */
bool builds_folder(const char *journal, char folder[PATH_MAX])
{
    char target[PATH_MAX];
    size_t length = (size_t)snprintf(folder, PATH_MAX, "%s", journal);
    for (int links = 0; links < MAX_LINKS && length < PATH_MAX; links++) {
        const ssize_t bytes = readlink(folder, target, sizeof target);
        if (bytes <= 0)
            break;
        const char *slash = *target == '/' ? NULL : strrchr(folder, '/');
        const size_t kept = slash ? (size_t)(slash + 1 - folder) : 0;
        length =
            kept + (size_t)snprintf(folder + kept, PATH_MAX - kept, "%.*s", (int)bytes, target);
    }
    if (length + sizeof ENDING > PATH_MAX)
        return false;
    memcpy(folder + length, ENDING, sizeof ENDING);
    return true;
}

bool builds_is_hash(const char *text)
{
    return strspn(text, HEX) == BUILD_DIGITS && !text[BUILD_DIGITS];
}

static bool describe(int file, struct statx *facts)
{
    *facts = (struct statx){0};
    return statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, facts) == 0;
}

/* A stranger's archive unpacks into files that this user owns, with any times that it likes. But it
 * cannot foresee their inodes and births. So those, mixed, are the nanoseconds of the time at which
 * a server's own file was last changed. */
static uint32_t seal_of(const struct statx *facts)
{
    const uint64_t born = (uint64_t)facts->stx_btime.tv_sec << 30 | facts->stx_btime.tv_nsec;
    const uint64_t mixed =
        ((facts->stx_ino * UINT64_C(0x9e3779b97f4a7c15)) ^ born) * UINT64_C(0xd6e8feb86659fd93);
    return 1 + (uint32_t)((mixed >> 32) % 999999999);
}

bool builds_is_own(int file)
{
    struct statx facts;
    return describe(file, &facts) && S_ISREG(facts.stx_mode) && facts.stx_uid == geteuid() &&
           !(facts.stx_mode & (S_IWGRP | S_IWOTH)) && facts.stx_mtime.tv_nsec == seal_of(&facts);
}

static bool has_own(int folder, const char *name)
{
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    const bool is_own = builds_is_own(file);
    if (file >= 0)
        close(file);
    return is_own;
}

static bool copy_and_seal(int to, int from)
{
    struct statx facts;
    off_t at = 0;
    for (ssize_t sent = 1; sent;)
        if ((sent = sendfile(to, from, &at, 1 << 30)) < 0)
            return false;
    if (!describe(to, &facts))
        return false;
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT},
                                     {facts.stx_mtime.tv_sec - 1, seal_of(&facts)}};
    return futimens(to, times) == 0 && fsync(to) == 0;
}

/* It is on the disk before it has its name, or a loss of power could leave a mark on half a file.
 */
int builds_keep(int folder, const char *hash, int file)
{
    char name[BUILD_DIGITS + sizeof ".so"];
    snprintf(name, sizeof name, "%s.so", hash);
    if (has_own(folder, name))
        return 0;
    unlinkat(folder, UNFINISHED, 0);
    const int copy = openat(folder, UNFINISHED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (copy < 0)
        return errno;
    const bool is_kept = copy_and_seal(copy, file) &&
                         renameat(folder, UNFINISHED, folder, name) == 0 &&
                         (fsync(folder) == 0 || errno == EINVAL);
    const int error = is_kept ? 0 : errno;
    close(copy);
    if (!is_kept)
        unlinkat(folder, UNFINISHED, 0);
    return error;
}

void builds_prune(int folder, bool (*is_used)(void *user, const char *hash), void *user)
{
    struct dirent **files = NULL;
    const int count = scandirat(folder, ".", &files, NULL, NULL);
    for (int i = 0; i < count; i++) {
        char hash[BUILD_DIGITS + 1] = "";
        const char *name = files[i]->d_name;
        if (strspn(name, HEX) == BUILD_DIGITS && !is_used(user, memcpy(hash, name, BUILD_DIGITS)) &&
            has_own(folder, name))
            unlinkat(folder, name, 0);
        free(files[i]);
    }
    free(files);
}
