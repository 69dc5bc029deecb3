/* Stands in for the C library's allocating functions, for the kernel and for every plugin, and
 * counts the calls. It defines them, so it is for a plain program and not for a Criterion test. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <orrery/base.h>

#include <stdatomic.h>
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

#endif
