#include "guard.h"

#include "kernel.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE (2 * ORR_MIB)

enum {
    CHOICE_AUTO,
    CHOICE_PAGES,
    CHOICE_OFF
};

/* A process has few keys, so every kernel shares these. */
static pthread_once_t keys_once = PTHREAD_ONCE_INIT;
static int keys[2] = {-1, -1}; /* by class */
static _Thread_local orr_kernel *entered __attribute__((tls_model("initial-exec")));
static _Thread_local bool has_keys __attribute__((tls_model("initial-exec")));

#if defined(__x86_64__)

static void allocate_keys(void)
{
    keys[ORR_CLASS_WORLD] = pkey_alloc(0, 0);
    keys[ORR_CLASS_DERIVED] = pkey_alloc(0, 0);
}

/* One write of the register sets both keys, where pkey_set would take two. */
static void set_thread_rights(orr_rights rights)
{
    uint32_t before = 0;
    __asm__ volatile("rdpkru" : "=a"(before) : "c"(0) : "rdx");
    uint32_t after = before;
    for (orr_class c = ORR_CLASS_WORLD; c <= ORR_CLASS_DERIVED; c++) {
        const uint32_t denied = (rights >> c & 1) ? PKEY_DISABLE_WRITE : 0;
        after = (after & ~(3U << 2 * keys[c])) | denied << 2 * keys[c];
    }
    has_keys = true;
    if (after != before)
        __asm__ volatile("wrpkru" : : "a"(after), "c"(0), "d"(0) : "memory");
}

#else

static void allocate_keys(void)
{
}

static void set_thread_rights(orr_rights rights)
{
    (void)rights;
}

#endif

bool orr_guard_stopped(const orr_kernel *kernel, const orr_signal *caught, char *cause, size_t room)
{
    orr_block_place place;
    if (caught->number != SIGSEGV || (caught->code != SEGV_ACCERR && caught->code != SEGV_PKUERR) ||
        !orr_block_locate(kernel, caught->address, &place))
        return false;
    const orr_block_info *info = &place.block->rows.info;
    const char *advice =
        entered != kernel       ? "only the frame thread and its jobs may touch hashed state"
        : kernel->frames.sealed ? "that runs on every swap; use start or stop"
        : kernel->frame.phase == ORR_PHASE_AGGREGATION
            ? "defer the change to the next frame, or give the block the class ORR_CLASS_DERIVED"
            : "defer the change to the next frame, or give the block the class ORR_CLASS_LOCAL, if "
              "the simulation never reads it";
    snprintf(cause, room,
             "it wrote to read-only state: %s block \"%s.%s\", row %zu, field \"%s\"; %s",
             orr_class_name(info->state_class), place.block->claim.owner->name, info->name,
             place.row, place.field, advice);
    return true;
}

void orr_guard_init(orr_kernel *kernel)
{
    orr_guard *guard = &kernel->guard;
    const uint32_t choice = kernel->settings.guard;
    if (choice == CHOICE_OFF)
        return;
    if (choice == CHOICE_AUTO)
        pthread_once(&keys_once, allocate_keys);

    if (choice == CHOICE_AUTO && keys[ORR_CLASS_WORLD] >= 0 && keys[ORR_CLASS_DERIVED] >= 0)
        guard->mode = ORR_GUARD_KEYS;
    else if (choice == CHOICE_PAGES || kernel->options.is_dev)
        guard->mode = ORR_GUARD_PAGES;
    if (guard->mode == ORR_GUARD_KEYS)
        set_thread_rights(guard->rights);
}

static void *map_pages(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Maps and columns are read all over in every frame; huge pages keep that from missing the TLB. */
static void *map_huge_pages(size_t bytes)
{
    char *wide = map_pages(bytes + HUGE_PAGE);
    if (!wide)
        return NULL;
    const size_t before = orr_round_up((uintptr_t)wide, HUGE_PAGE) - (uintptr_t)wide;
    if (before)
        munmap(wide, before);
    munmap(wide + before + bytes, HUGE_PAGE - before);
    madvise(wide + before, bytes, MADV_HUGEPAGE);
    return wide + before;
}

/* A block a little short of a huge page gains as much: small pages fall unevenly on the cache. */
void *orr_guard_map(const orr_guard *guard, orr_class state_class, size_t *bytes)
{
    const bool is_large = *bytes >= HUGE_PAGE / 4;
    *bytes = orr_round_up(*bytes, is_large ? HUGE_PAGE : (size_t)sysconf(_SC_PAGESIZE));
    void *memory = is_large ? map_huge_pages(*bytes) : map_pages(*bytes);
    const bool needs_key =
        guard && guard->mode == ORR_GUARD_KEYS && orr_class_is_hashed(state_class);
    if (memory && needs_key &&
        pkey_mprotect(memory, *bytes, PROT_READ | PROT_WRITE, keys[state_class]) != 0) {
        munmap(memory, *bytes);
        memory = NULL;
    }
    if (!memory)
        orr_error_format("cannot map %zu bytes: %s", *bytes, strerror(errno));
    return memory;
}

void orr_guard_unmap(void *memory, size_t bytes)
{
    if (memory)
        munmap(memory, bytes);
}

static void protect_pages(const orr_kernel *kernel, orr_rights rights)
{
    const uint32_t changed = rights ^ kernel->guard.rights;
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        const orr_class state_class = block->rows.info.state_class;
        if (block->rows.view.rows && (changed >> state_class & 1))
            mprotect(block->rows.view.rows, block->rows.mapped_bytes,
                     (rights >> state_class & 1) ? PROT_READ : PROT_READ | PROT_WRITE);
    }
}

void orr_guard_set(orr_kernel *kernel, orr_rights rights)
{
    orr_guard *guard = &kernel->guard;
    if (rights == guard->rights)
        return;
    if (guard->mode == ORR_GUARD_KEYS)
        set_thread_rights(rights);
    else if (guard->mode == ORR_GUARD_PAGES)
        protect_pages(kernel, rights);
    guard->rights = rights;
}

orr_kernel *orr_guard_entered(void)
{
    return entered;
}

orr_kernel *orr_guard_enter(orr_kernel *kernel)
{
    orr_kernel *before = entered;
    entered = kernel;
    orr_trap_prepare_thread();
    if (kernel->guard.mode == ORR_GUARD_KEYS)
        set_thread_rights(kernel->guard.rights);
    return before;
}

void orr_guard_reenter(orr_kernel *kernel)
{
    if (has_keys) /* this kernel may use none, and another on the same thread may */
        set_thread_rights(0);
    orr_guard_enter(kernel);
}

void orr_guard_leave(orr_kernel *before)
{
    if (before)
        orr_guard_enter(before);
    else
        entered = NULL;
}
