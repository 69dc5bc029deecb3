#include "listener.h"

#include "address.h"

#include <dirent.h>
#include <sys/file.h>

enum {
    BACKLOG = 128,
    MAX_NAMESAKES = 100, /* kernels that share a process, or a process id and a folder */
    LOCK_PATIENCE_MS = 100,
};

orr_status listener_check(orr_context *orr, const char *path)
{
    struct stat facts;
    if (strlen(path) >= sizeof((struct sockaddr_un *)0)->sun_path &&
        strlen(address_name(path)) > MAX_SOCKET_NAME)
        return orr->reject(orr, "socket", "the last part of the path is longer than %d bytes",
                           MAX_SOCKET_NAME);
    const int folder = address_open_folder(path, O_RDONLY);
    if (folder < 0)
        return orr->reject(orr, "socket", "cannot open the folder of %.400s: %s", path,
                           strerror(errno));
    close(folder);
    if (lstat(path, &facts) == 0 && !S_ISSOCK(facts.st_mode))
        return orr->reject(orr, "socket", "%s exists, and is no socket; move it, or name another",
                           path);
    return ORR_OK;
}

/* Between `bind` and `listen` a socket looks stale, so servers take turns. Anyone may lock a shared
 * folder for ever, so they wait only briefly. */
static void lock_folder(int folder)
{
    for (int waited_ms = 0; waited_ms < LOCK_PATIENCE_MS; waited_ms++)
        if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK || usleep(1000) != 0)
            return;
}

static void remove_if_stale(const char *path)
{
    struct stat facts;
    if (lstat(path, &facts) != 0 || !S_ISSOCK(facts.st_mode))
        return;
    const int probe = address_reach(path, SOCK_NONBLOCK, false);
    if (probe >= 0)
        close(probe);
    else if (errno == ECONNREFUSED)
        unlink(path);
}

/* Gives 0 or an errno. */
static int listen_at(listener *opened)
{
    opened->socket = address_reach(opened->path, SOCK_NONBLOCK, true);
    if (opened->socket < 0)
        return errno;
    if (listen(opened->socket, BACKLOG) == 0 && lstat(opened->path, &opened->file) == 0)
        return 0;
    const int error = errno;
    close(opened->socket);
    return error;
}

static int listen_as_named(listener *opened, const char *path)
{
    snprintf(opened->path, sizeof opened->path, "%s", path);
    remove_if_stale(path);
    return listen_at(opened);
}

/* Servers that were killed have left their sockets, whose names nobody will ask for again. */
static void sweep(const char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));) {
        char path[PATH_MAX + NAME_MAX + 1];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        remove_if_stale(path);
    }
    if (entries)
        closedir(entries);
}

static int listen_in(listener *opened, const char *folder)
{
    sweep(folder);
    snprintf(opened->path, sizeof opened->path, "%s/%d.sock", folder, (int)getpid());
    int error = listen_at(opened);
    for (int number = 2; error == EADDRINUSE && number <= MAX_NAMESAKES; number++) {
        snprintf(opened->path, sizeof opened->path, "%s/%d-%d.sock", folder, (int)getpid(), number);
        error = listen_at(opened);
    }
    return error;
}

orr_status listener_open(orr_context *orr, const char *path, listener *opened)
{
    char folder[PATH_MAX];
    address_default_folder(folder);
    if (!path[0])
        mkdir(folder, 0700);
    opened->folder = path[0] ? address_open_folder(path, O_RDONLY) : address_open_private(folder);
    if (opened->folder < 0)
        return orr->fail(orr, ORR_FAILED, "cannot use %s: %s", path[0] ? path : folder,
                         path[0] ? strerror(errno) : address_why_not_private(errno));

    lock_folder(opened->folder);
    const int error = path[0] ? listen_as_named(opened, path) : listen_in(opened, folder);
    flock(opened->folder, LOCK_UN);
    if (!error)
        return ORR_OK;
    close(opened->folder);
    if (error == EADDRINUSE)
        return orr->reject(orr, "socket",
                           "%s is in use by a running server; stop it, or name another",
                           opened->path);
    return orr->reject(orr, "socket", "cannot listen at %s: %s", opened->path, strerror(error));
}

/* If the file was deleted, its name may be another server's by now. */
void listener_remove(const listener *opened)
{
    const char *name = address_name(opened->path);
    struct stat now;
    if (fstatat(opened->folder, name, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
        now.st_dev == opened->file.st_dev && now.st_ino == opened->file.st_ino)
        unlinkat(opened->folder, name, 0);
}

void listener_close(const listener *opened)
{
    listener_remove(opened);
    close(opened->socket);
    close(opened->folder);
}
