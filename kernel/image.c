#include "image.h"

#include "error.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_SYMBOL "orrery_plugin"

static orr_status copy_file(int from, int to, uint64_t *bytes)
{
    struct stat facts;
    if (fstat(from, &facts) != 0 || !S_ISREG(facts.st_mode))
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no regular file");
    if ((size_t)facts.st_size > ORR_MAX_IMAGE_BYTES)
        return ORR_FAIL(ORR_INVALID, "it is larger than the limit of %zu MiB",
                        ORR_MAX_IMAGE_BYTES / ORR_MIB);
    for (*bytes = 0; *bytes < (uint64_t)facts.st_size;) {
        const ssize_t sent = sendfile(to, from, NULL, (size_t)facts.st_size - *bytes);
        if (sent == 0)
            break;
        if (sent < 0 && errno != EINTR)
            return ORR_FAIL(ORR_FAILED, "cannot copy it: %s", strerror(errno));
        *bytes += sent > 0 ? (uint64_t)sent : 0;
    }
    return ORR_OK;
}

static bool read_at(int file, uint64_t offset, void *into, size_t bytes)
{
    return offset <= INT64_MAX && pread(file, into, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool lies_within(uint64_t offset, uint64_t length, uint64_t file_bytes)
{
    return offset <= file_bytes && length <= file_bytes - offset;
}

/* Whether the file holds every segment and section that its headers promise. */
static bool is_complete(int file, const Elf64_Ehdr *header, uint64_t bytes)
{
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        if (!read_at(file, header->e_phoff + i * header->e_phentsize, &segment, sizeof segment) ||
            !lies_within(segment.p_offset, segment.p_filesz, bytes))
            return false;
    }
    for (uint64_t i = 0; i < header->e_shnum; i++) {
        Elf64_Shdr section;
        if (!read_at(file, header->e_shoff + i * header->e_shentsize, &section, sizeof section))
            return false;
        /* A linker may size the file first, and fill it in afterwards. */
        const bool is_unwritten = i > 0 && section.sh_type == SHT_NULL;
        if (is_unwritten || (section.sh_type != SHT_NOBITS &&
                             !lies_within(section.sh_offset, section.sh_size, bytes)))
            return false;
    }
    return true;
}

static bool is_for_this_processor(const Elf64_Ehdr *header)
{
    Dl_info own;
    return !dladdr(ENTRY_SYMBOL, &own) || /* any address in the kernel's own image will do */
           ((const Elf64_Ehdr *)own.dli_fbase)->e_machine == header->e_machine;
}

/* dlopen dies of SIGBUS on a file that is cut short, loads one that is cut near its end, and says
 * that one for another processor does not exist. */
static orr_status check_elf(int file, uint64_t bytes)
{
    Elf64_Ehdr header = {0};
    const bool has_header = read_at(file, 0, &header, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, bytes < SELFMAG ? bytes : SELFMAG) != 0)
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no ELF shared object");
    if (has_header && (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_DYN))
        return ORR_FAIL(ORR_INVALID, "it is not a plugin: it is no 64-bit shared object; build it "
                                     "with -shared -fPIC");
    if (has_header && !is_for_this_processor(&header))
        return ORR_FAIL(ORR_INVALID, "it was built for another kind of processor; rebuild it here");
    if (!has_header || !is_complete(file, &header, bytes))
        return ORR_FAIL(ORR_INVALID,
                        "the file is cut short, at %ju bytes; is it still being built?",
                        (uintmax_t)bytes);
    return ORR_OK;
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
    image->handle = dlopen(path.text, RTLD_NOW | RTLD_LOCAL);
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

    uint64_t bytes = 0;
    orr_status status = image->copy < 0
                            ? ORR_FAIL(ORR_FAILED, "cannot copy it: %s", strerror(errno))
                            : copy_file(file, image->copy, &bytes);
    close(file);
    if (status == ORR_OK)
        status = check_elf(image->copy, bytes);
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
