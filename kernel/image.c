#include "image.h"

#include "elf_file.h"
#include "error.h"
#include "hash.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_SYMBOL "orrery_plugin"

static orr_status copy_file(int from, orr_image *image, size_t *bytes)
{
    struct stat before;
    struct stat after;
    if (fstat(from, &before) != 0 || !S_ISREG(before.st_mode))
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no regular file");
    if ((size_t)before.st_size > ORR_MAX_IMAGE_BYTES)
        return ORR_FAIL(ORR_INVALID, "it is larger than the limit of %zu MiB",
                        ORR_MAX_IMAGE_BYTES / ORR_MIB);
    for (*bytes = 0; *bytes < (size_t)before.st_size;) {
        const ssize_t sent = sendfile(image->copy, from, NULL, (size_t)before.st_size - *bytes);
        if (sent == 0)
            break;
        if (sent < 0 && errno != EINTR)
            return ORR_FAIL(ORR_FAILED, "cannot copy it: %s", strerror(errno));
        *bytes += sent > 0 ? (size_t)sent : 0;
    }
    if (fstat(from, &after) != 0 || after.st_size != before.st_size ||
        memcmp(&after.st_mtim, &before.st_mtim, sizeof after.st_mtim) != 0)
        return ORR_FAIL(ORR_INVALID, "it changed as it was being read; is it still being built?");
    image->inode = after.st_ino;
    image->modified_ns = after.st_mtim.tv_sec * ORR_SECOND + after.st_mtim.tv_nsec;
    return ORR_OK;
}

static orr_status inspect_copy(orr_image *image, size_t bytes)
{
    const orr_elf file = {bytes ? mmap(NULL, bytes, PROT_READ, MAP_SHARED, image->copy, 0) : "",
                          bytes};
    if (file.bytes == MAP_FAILED)
        return ORR_FAIL(ORR_FAILED, "cannot read its copy: %s", strerror(errno));
    const orr_status status = orr_elf_check(file);
    if (status == ORR_OK) {
        image->hash = orr_hash_rows(NULL, 0, NULL, file.bytes, bytes);
        image->extent = orr_elf_extent(file);
        orr_elf_list_globals(file, image->globals, sizeof image->globals);
    }
    if (bytes)
        munmap((void *)file.bytes, bytes);
    return status;
}

/* With the process id spelt out, a debugger can open the same path. */
typedef struct copy_path {
    char text[48];
} copy_path;

static copy_path path_of(int copy)
{
    copy_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/fd/%d", (int)getpid(), copy);
    return path;
}

static orr_status link_copy(orr_image *image, const orr_plugin **descriptor)
{
    const copy_path path = path_of(image->copy);
    errno = 0;
    image->handle = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
    if (!image->handle && errno == ENOMEM) /* of which dlerror may say nothing */
        return ORR_FAIL(ORR_NO_MEMORY, "there is no memory to link it");
    if (!image->handle) {
        const char *reason = dlerror();
        const size_t length = strlen(path.text);
        if (strncmp(reason, path.text, length) == 0 && reason[length] == ':')
            reason += length + strlen(": ");
        return ORR_FAIL(ORR_INVALID, "cannot link it: %s%s", reason,
                        strstr(reason, "undefined symbol")
                            ? "; a plugin imports nothing from the kernel or from other plugins, "
                              "and must be linked with any library that it uses, such as -lm"
                            : "");
    }
    dlinfo(image->handle, RTLD_DI_LINKMAP, &image->link);
    image->base = image->link->l_addr;
#ifdef MADV_POPULATE_READ /* so that the frame thread does not stop for each page */
    madvise((void *)image->base, image->extent, MADV_POPULATE_READ); // NOLINT(*-int-to-ptr)
#endif

    const orr_plugin *(*entry)(void) = NULL;
    const void *symbol = dlsym(image->handle, ENTRY_SYMBOL);
    memcpy(&entry, &symbol, sizeof entry);
    *descriptor = entry ? entry() : NULL;
    if (!*descriptor)
        return ORR_FAIL(ORR_INVALID,
                        "it is not a plugin: it gives no descriptor through " ENTRY_SYMBOL
                        "; end its source with ORR_PLUGIN(...)");
    return ORR_OK;
}

/* dlopen knows an image by its path. If one would not unload, its descriptor stays open, so that
 * no later copy gets the same path and is mistaken for it. */
static void release(orr_image *image)
{
    void *survivor = NULL;
    if (image->handle) {
        dlclose(image->handle);
        survivor = dlopen(path_of(image->copy).text, RTLD_NOW | RTLD_NOLOAD);
    }
    if (!survivor)
        close(image->copy);
    image->handle = NULL;
}

orr_status orr_image_open(orr_image *image, const char *path, const orr_plugin **descriptor)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return ORR_FAIL(ORR_INVALID, "cannot open it: %s", strerror(errno));
    const char *slash = strrchr(path, '/');
    *image = (orr_image){.copy = memfd_create(slash ? slash + 1 : path, MFD_CLOEXEC)};

    size_t bytes = 0;
    orr_status status = image->copy < 0
                            ? ORR_FAIL(ORR_FAILED, "cannot copy it: %s", strerror(errno))
                            : copy_file(file, image, &bytes);
    close(file);
    if (status == ORR_OK)
        status = inspect_copy(image, bytes);
    if (status == ORR_OK)
        status = link_copy(image, descriptor);
    if (status != ORR_OK && image->copy >= 0)
        release(image);
    return status;
}

void orr_image_close(orr_image *image)
{
    if (image->handle)
        release(image);
}

void orr_image_point_to(const orr_image *image, const char *path)
{
    if (image->handle)
        image->link->l_name = (char *)path;
}
