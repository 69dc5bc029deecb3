#include "copy.h"

#include "bench.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

double copy_time_ns(size_t bytes)
{
    const size_t half = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
    char *memory = aligned_alloc(HUGE_PAGE, 2 * half);
    if (!memory)
        return -1;
    madvise(memory, 2 * half, MADV_HUGEPAGE);
    memset(memory, 1, 2 * half);
    __asm__ volatile("" : : "r"(memory) : "memory");
    const int64_t start_ns = bench_now_ns();
    memcpy(memory, memory + half, bytes);
    __asm__ volatile("" : : "r"(memory) : "memory");
    const double time_ns = (double)(bench_now_ns() - start_ns);
    free(memory);
    return time_ns;
}

static void add_bytes(void *user, const orr_block_view *view)
{
    if (view->info->state_class <= ORR_CLASS_DERIVED)
        *(size_t *)user += (size_t)view->block->count * view->info->type->row_bytes;
}

size_t copy_state_bytes(orr_kernel *kernel)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    size_t bytes = 0;
    if (reflect)
        reflect->blocks(reflect, add_bytes, &bytes);
    return bytes;
}
