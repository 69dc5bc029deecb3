/* Where sockets are, and how one is reached. `orrery ctl` includes this too. */
#ifndef CONTROL_ADDRESS_H
#define CONTROL_ADDRESS_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    MAX_SOCKET_NAME = 80, /* the last part of a path that is too long for a sockaddr_un */
};

/* The folder of the sockets that no config names. `su` and `sudo` may leave another user's
 * XDG_RUNTIME_DIR behind, which is passed over. */
static inline void address_default_folder(char folder[PATH_MAX])
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    const char *temporary = getenv("TMPDIR");
    struct stat facts;
    if (runtime && runtime[0] == '/' && stat(runtime, &facts) == 0 && facts.st_uid == geteuid())
        snprintf(folder, PATH_MAX, "%s/orrery", runtime);
    else
        snprintf(folder, PATH_MAX, "%s/orrery-%u",
                 temporary && temporary[0] == '/' ? temporary : "/tmp", (unsigned)geteuid());
}

/* Opens a folder that is this user's alone. Otherwise gives -1 and an errno: EPERM if it is not. */
static inline int address_open_private(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat facts;
    if (folder < 0 ||
        (fstat(folder, &facts) == 0 && facts.st_uid == geteuid() && !(facts.st_mode & 077)))
        return folder;
    close(folder);
    errno = EPERM;
    return -1;
}

static inline const char *address_why_not_private(int error)
{
    return error == EPERM || error == ENOTDIR || error == ELOOP
               ? "it must be a folder of this user's own, with mode 700"
               : strerror(error);
}

static inline const char *address_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Opens the folder that `path` is in. */
static inline int address_open_folder(const char *path, int flags)
{
    char folder[PATH_MAX];
    const int length = (int)(address_name(path) - path);
    if (snprintf(folder, sizeof folder, "%.*s.", length, path) < (int)sizeof folder)
        return open(folder, flags | O_DIRECTORY | O_CLOEXEC);
    errno = ENAMETOOLONG;
    return -1;
}

/* Binds or connects a new socket, and returns it; or -1 and an errno. An address holds 107 bytes,
 * so a longer path goes through a descriptor of its folder. */
static inline int address_reach(const char *path, int flags, bool binds)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const bool is_long = strlen(path) >= sizeof address.sun_path;
    if (is_long && strlen(address_name(path)) > MAX_SOCKET_NAME) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const int folder = is_long ? address_open_folder(path, O_PATH) : -1;
    if (is_long && folder < 0)
        return -1;
    if (is_long)
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.80s", folder,
                 address_name(path));
    else
        memcpy(address.sun_path, path, strlen(path));

    /* The file takes the mode that the socket has as it is bound, so it is never open to others. */
    const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0);
    const struct sockaddr *plain = (const struct sockaddr *)&address;
    const bool is_reached =
        made >= 0 && (binds ? fchmod(made, 0600) == 0 && bind(made, plain, sizeof address) == 0
                            : connect(made, plain, sizeof address) == 0);
    const int error = errno;
    if (made >= 0 && !is_reached)
        close(made);
    if (is_long)
        close(folder);
    errno = error;
    return is_reached ? made : -1;
}

/* Who is at the other end. If that cannot be told, it is nobody. */
static inline struct ucred address_peer(int connection)
{
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

#endif
