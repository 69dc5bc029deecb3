#include "famine.h"

#include "kernel/error.h"
#include "kernel/rows.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DEPTH = 24,
    LOADER_BLOCKS = 4096,
    DESCRIPTORS = 96
};

static famine_plan plan;
static atomic_bool is_on;
static atomic_long requests, blocks, mapped_bytes;
static _Thread_local bool is_unloading;

static bool is_library(void *code)
{
    Dl_info object;
    return !dladdr(code, &object) || strstr(object.dli_fname, ".so.");
}

static uint64_t hash_stack(void)
{
    void *stack[DEPTH];
    uint64_t hash = 0;
    for (int i = backtrace(stack, DEPTH); i-- > 0;)
        hash = (hash ^ (uintptr_t)stack[i]) * 0x9e3779b97f4a7c15;
    return hash;
}

static bool refuses(void *caller)
{
    if (!is_on || is_unloading || (plan.spares_libraries && caller && is_library(caller)))
        return false;
    const long request = ++requests;
    if (plan.stack_hashes && request < FAMINE_MAX_REQUESTS)
        plan.stack_hashes[request] = hash_stack();
    const int error = errno;
    const bool is_refused = plan.refuses && plan.refuses(request);
    errno = is_refused ? ENOMEM : error;
    return is_refused;
}

#define REFUSES() refuses(__builtin_return_address(0))

/* The C library. strdup, fopen, dlopen and the rest come through these. */

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");
void real_free(void *ptr) __asm__("__libc_free");

/* The dynamic loader keeps more or fewer blocks from one load to the next, so its own are listed
 * and not counted. An image that stays loaded shows by its descriptor. */
static struct {
    pthread_mutex_t lock;
    uintptr_t start, bytes; /* of its code */
    size_t count;
    void *blocks[LOADER_BLOCKS];
} loader = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *count_in(void *block, void *caller)
{
    pthread_mutex_lock(&loader.lock);
    if (block && (uintptr_t)caller - loader.start < loader.bytes && loader.count < LOADER_BLOCKS)
        loader.blocks[loader.count++] = block;
    else
        blocks += block != NULL;
    pthread_mutex_unlock(&loader.lock);
    return block;
}

static void count_out(void *block)
{
    pthread_mutex_lock(&loader.lock);
    size_t i = 0;
    while (i < loader.count && loader.blocks[i] != block)
        i++;
    if (i < loader.count)
        loader.blocks[i] = loader.blocks[--loader.count];
    else
        blocks -= block != NULL;
    pthread_mutex_unlock(&loader.lock);
}

#define COUNTED(block) count_in(block, __builtin_return_address(0))

ORR_EXPORT void *malloc(size_t size)
{
    return REFUSES() ? NULL : COUNTED(real_malloc(size));
}

ORR_EXPORT void *calloc(size_t nmemb, size_t size)
{
    return REFUSES() ? NULL : COUNTED(real_calloc(nmemb, size));
}

ORR_EXPORT void *realloc(void *ptr, size_t size)
{
    if (size && REFUSES())
        return NULL;
    count_out(ptr);
    return COUNTED(real_realloc(ptr, size));
}

ORR_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return REFUSES() ? NULL : COUNTED(real_memalign(alignment, size));
}

ORR_EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    *memptr = REFUSES() ? NULL : COUNTED(real_memalign(alignment, size));
    return *memptr ? 0 : ENOMEM;
}

ORR_EXPORT void free(void *ptr)
{
    count_out(ptr);
    real_free(ptr);
}

ORR_EXPORT void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    void *memory = REFUSES() ? MAP_FAILED : mmap64(addr, len, prot, flags, fd, offset);
    mapped_bytes += memory == MAP_FAILED ? 0 : (long)len;
    return memory;
}

ORR_EXPORT int munmap(void *addr, size_t len)
{
    mapped_bytes -= is_library(__builtin_return_address(0)) ? 0 : (long)len;
    return (int)syscall(SYS_munmap, addr, len);
}

ORR_EXPORT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                              void *(*start_routine)(void *), void *arg)
{
    __typeof__(&pthread_create) real = NULL;
    const void *symbol = dlsym(RTLD_NEXT, "pthread_create");
    memcpy(&real, &symbol, sizeof real);
    return REFUSES() ? EAGAIN : real(newthread, attr, start_routine, arg);
}

/* Under `make coverage` a plugin saves its counts here, and gcov does not survive a refusal. */
ORR_EXPORT int dlclose(void *handle)
{
    __typeof__(&dlclose) real = NULL;
    const void *symbol = dlsym(RTLD_NEXT, "dlclose");
    memcpy(&real, &symbol, sizeof real);
    is_unloading = true;
    const int result = real(handle);
    is_unloading = false;
    return result;
}

/* The kernel's own, which the linker sends here; see shortage.mk. */

#define WRAP(result, name, ...)                                                                    \
    result real_##name(__VA_ARGS__) __asm__("__real_orr_" #name);                                  \
    result wrap_##name(__VA_ARGS__) __asm__("__wrap_orr_" #name);                                  \
    result wrap_##name(__VA_ARGS__)

static bool kernel_lacks(void)
{
    return refuses(NULL) && ORR_OUT_OF_MEMORY() != ORR_OK;
}

WRAP(void *, arena_take, void *arena, size_t bytes, size_t alignment)
{
    return kernel_lacks() ? NULL : real_arena_take(arena, bytes, alignment);
}

WRAP(void *, arena_new, void *arena, size_t bytes)
{
    return kernel_lacks() ? NULL : real_arena_new(arena, bytes);
}

char *real_arena_print(void *arena, const char *format, ...) __asm__("__real_orr_arena_print");
char *wrap_arena_print(void *arena, const char *format, ...) __asm__("__wrap_orr_arena_print")
    ORR_PRINTF(2);
char *wrap_arena_print(void *arena, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return kernel_lacks() ? NULL : real_arena_print(arena, "%s", text);
}

WRAP(void *, buffer_extend, void *buffer, size_t bytes)
{
    return bytes && kernel_lacks() ? NULL : real_buffer_extend(buffer, bytes);
}

WRAP(orr_status, buffer_append, void *buffer, const void *from, size_t bytes)
{
    return bytes && kernel_lacks() ? ORR_NO_MEMORY : real_buffer_append(buffer, from, bytes);
}

/* A block that has once been this long is promised the room. */
WRAP(orr_status, rows_resize, const orr_guard *guard, orr_rows *rows, uint32_t count)
{
    return count > rows->used_rows && kernel_lacks() ? ORR_NO_MEMORY
                                                     : real_rows_resize(guard, rows, count);
}

static int find_loader(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (object->dlpi_addr != getauxval(AT_BASE))
        return 0;
    loader.start = object->dlpi_addr;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_flags & PF_X)
            loader.bytes = part->p_vaddr + part->p_memsz;
    return 1;
}

void famine_prepare(void)
{
    dl_iterate_phdr(find_loader, NULL);
    hash_stack();
}

void famine_begin(famine_plan next)
{
    plan = next;
    requests = 0;
    is_on = true;
}

long famine_end(void)
{
    is_on = false;
    return requests;
}

static long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count;
}

static long count_threads(void)
{
    struct stat folder;
    return stat("/proc/self/task", &folder) == 0 ? (long)folder.st_nlink - 2 : 0;
}

famine_holdings famine_count(void)
{
    while (dlerror()) /* which keeps its last message until it is asked again */
        continue;
    const long descriptors = count_entries("/proc/self/fd");
    for (int naps = 0; count_threads() > 1 && naps < 2000; naps++)
        usleep(1000); /* a thread is still listed just after it has been joined */
    const long threads = count_threads();
    return (famine_holdings){blocks, mapped_bytes, descriptors, threads};
}

int famine_fork(int *status)
{
    struct stat file;
    off_t offsets[DESCRIPTORS];
    if (count_threads() != 1)
        return -1;
    for (int i = STDERR_FILENO + 1; i < DESCRIPTORS; i++) {
        offsets[i] = lseek(i, 0, SEEK_CUR);
        if (offsets[i] >= 0 && fstat(i, &file) == 0 && file.st_nlink > 0 &&
            (fcntl(i, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return -1;
    }
    const pid_t child = fork();
    if (child <= 0)
        return child;
    waitpid(child, status, 0);
    for (int i = STDERR_FILENO + 1; i < DESCRIPTORS; i++)
        if (offsets[i] >= 0)
            lseek(i, offsets[i], SEEK_SET);
    return child;
}
