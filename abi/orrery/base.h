/* The words that every other header uses: versions, statuses, phases and scopes.
 *
 * Rules that hold throughout the ABI:
 *  - A struct that crosses the boundary starts with its size and only grows. Zero in a new member
 *    means the old behaviour. Rows, payloads and small values such as orr_list carry no size,
 *    and never change.
 *  - A flag that has no name is kept for later releases. Leave it zero.
 *  - A function may be called on the frame thread, in any phase, unless its comment says otherwise.
 *  - A function that fails has changed nothing, and leaves a message for orr_context.error.
 *  - A struct that a function fills in has its size set by the caller, and is filled that far.
 *  - Arguments are borrowed for the call. What is handed out is its provider's to free; a text or
 *    an array lasts until the caller's callback returns, unless its comment says otherwise. */
#ifndef ORRERY_BASE_H
#define ORRERY_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A plugin loads in a kernel with the same major and the same or a later minor. */
#define ORR_ABI_MAJOR 1
#define ORR_ABI_MINOR 0

#ifdef __cplusplus
#define ORR_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define ORR_EXPORT __attribute__((visibility("default")))
#endif
#define ORR_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef int32_t orr_status;
enum {
    ORR_OK = 0,
    ORR_FAILED = 1,       /* something broke, and no other status fits */
    ORR_INVALID = 2,      /* bad input: an argument, a setting or a file */
    ORR_WRONG_PHASE = 3,  /* not allowed in this phase */
    ORR_WRONG_THREAD = 4, /* allowed on the frame thread only */
    ORR_CLOSED = 5,       /* the scope is closed, or the provider is not running */
    ORR_GONE = 6,         /* a null or stale handle */
    ORR_NOT_FOUND = 7,    /* nothing has this name */
    ORR_LIMIT = 8,        /* past a stated limit */
    ORR_NO_MEMORY = 9,
    ORR_UNSUPPORTED = 10, /* the provider is older than this function */
    ORR_REFUSED = 11,     /* a sound request that the rules turn down: no route, too little dust */
    ORR_FAULTED = 12,     /* code crashed or hung, and was stopped; see faults.h */
};

/* Returns from the calling function if `call` fails. */
#define ORR_TRY(call)                                                                              \
    do {                                                                                           \
        const orr_status orr_tried = (call);                                                       \
        if (orr_tried != ORR_OK)                                                                   \
            return orr_tried;                                                                      \
    } while (0)

typedef uint32_t orr_phase;
enum {
    ORR_PHASE_IDLE = 0,        /* may mutate: posts, and scopes opening and closing */
    ORR_PHASE_BEGINNING = 1,   /* read-only */
    ORR_PHASE_SERVICING = 2,   /* may mutate; skipped unless [kernel] enable_servicing is on */
    ORR_PHASE_ACTIVE = 3,      /* may mutate: Tier 1 */
    ORR_PHASE_AGGREGATION = 4, /* may write its own derived state: Tier 2 */
    ORR_PHASE_ENDING = 5,      /* read-only */
};

/* Each scope lies inside the one before it. */
typedef uint32_t orr_scope;
enum {
    ORR_SCOPE_PERSISTENT = 0,
    ORR_SCOPE_SESSION = 1,
    ORR_SCOPE_WORLD = 2,
    ORR_SCOPE_LEVEL = 3,
};

/* A number with 16 bits on each side of the point. It adds up the same on every machine. */
typedef int32_t orr_fixed;
#define ORR_FIXED_ONE 65536
#define ORR_TO_FIXED(constant) ((orr_fixed)((constant)*ORR_FIXED_ONE)) /* ORR_TO_FIXED(1.5) */

#define ORR_MILLISECOND INT64_C(1000000)
#define ORR_SECOND INT64_C(1000000000)

typedef struct orr_context orr_context;

/* The head of every interface; function pointers follow it, each of which takes the interface
 * itself and returns a status: `world->destroy(world, &entity, 1)`.
 *
 * The kernel keeps one copy of the interface for each consumer, at an address that never changes,
 * and rewrites it as the provider comes and goes. Call through it every time. While `is_available`
 * is false, every function answers ORR_CLOSED. This head never grows. */
typedef struct orr_slot {
    uint32_t size; /* of the whole interface */
    bool is_available;
    orr_context *provider; /* by which a function of the interface finds its plugin's `self` */
    orr_context *caller;   /* the consumer whose copy this is */
} orr_slot;

/* Wraps a definition that leaves out its zero members, of each of which C++ would warn. */
#ifdef __cplusplus
#define ORR_SPARSE(...)                                                                            \
    _Pragma("GCC diagnostic push")                                                                 \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                         \
            __VA_ARGS__ _Pragma("GCC diagnostic pop")
#else
#define ORR_SPARSE(...) __VA_ARGS__
#endif

/* Defines a constant struct that starts with its size. */
#define ORR_DEFINE(type, variable, ...)                                                            \
    ORR_SPARSE(static const type variable = {.size = sizeof(type), __VA_ARGS__};)                  \
    struct variable##_ends_here

/* A table is an array of structs that ends with one whose size is zero. Within a C++ function,
 * write the array out and end it with {}. */
#define ORR_TABLE(type, ...) ((const type[]){__VA_ARGS__, {0}})

/* Walks a table, which may be null, whichever release's structs it was built from. */
#define ORR_EACH_ENTRY(type, entry, table)                                                         \
    for (const type *entry = (table); (entry) && (entry)->size;                                    \
         (entry) = (const type *)(const void *)((const char *)(entry) + (entry)->size))

#define ORR_SIZEOF_MEMBER(type, member) sizeof(__typeof__(((type *)0)->member))

#endif
