/* Stands in for the C library's allocating functions, for the kernel and for every plugin, and
 * counts the calls. It defines them, so it is for a plain program and not for a Criterion test. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <orrery/host.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_ulong allocations;

/* glibc's own, under the names that it keeps for this purpose. */
void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void *real_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

ORR_EXPORT void *malloc(size_t size)
{
    allocations++;
    return real_malloc(size);
}

ORR_EXPORT void *calloc(size_t nmemb, size_t size)
{
    allocations++;
    return real_calloc(nmemb, size);
}

ORR_EXPORT void *realloc(void *ptr, size_t size)
{
    allocations++;
    return real_realloc(ptr, size);
}

ORR_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return real_memalign(alignment, size);
}

ORR_EXPORT void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    allocations++;
    return mmap64(addr, len, prot, flags, fd, offset);
}

/* A program's exit status, from what `count` finds in a new kernel. Pools do grow at first: if that
 * was not seen, nothing is being counted. */
static inline int allocations_judge(orr_status (*count)(orr_kernel *kernel,
                                                        unsigned long *warming_up,
                                                        unsigned long *steady))
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    orr_kernel *kernel = NULL;
    unsigned long warming_up = 0;
    unsigned long steady = 0;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK)
        status = count(kernel, &warming_up, &steady);
    orr_kernel_destroy(kernel);
    if (status != ORR_OK) {
        fprintf(stderr, "%s\n", orr_last_error());
        return 1;
    }
    printf("%lu allocations while warming up, and %lu after\n", warming_up, steady);
    return warming_up > 0 && steady == 0 ? 0 : 1;
}

#endif
