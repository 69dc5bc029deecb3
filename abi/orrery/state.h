/* Described state. Plugins own code; the kernel owns their state, as named blocks of rows whose
 * fields it knows. That is what lets it guard, hash and migrate them without a plugin's help. */
#ifndef ORRERY_STATE_H
#define ORRERY_STATE_H

#include "base.h"

typedef uint32_t orr_kind;
enum {
    ORR_I8 = 1,
    ORR_I16 = 2,
    ORR_I32 = 3,
    ORR_I64 = 4,
    ORR_U8 = 5,
    ORR_U16 = 6,
    ORR_U32 = 7,
    ORR_U64 = 8,
    ORR_F32 = 9,
    ORR_F64 = 10,
    ORR_BOOL = 11,
    ORR_FIXED = 12,  /* orr_fixed */
    ORR_HANDLE = 13, /* 64 bits, zero for null: an entity, a timer, a callback */
    ORR_CHAR = 14,   /* an array of char; what follows the first NUL does not count */
    ORR_STRUCT = 15, /* a nested `type` */
    ORR_STRING = 16, /* an orr_list of text */
    ORR_LIST = 17,   /* an orr_list of rows of `type`, which holds no string or list itself */
};

/* A string or a list: an immutable value whose bytes the kernel keeps for as long as a block holds
 * it. Copy it by assignment and never free it. All zero is empty. See orr_context.store_list. */
typedef struct orr_list {
    uint32_t place; /* the kernel's own */
    uint32_t bytes;
} orr_list;

/* Either flag on a number in an ORR_STATE publishes it as a metric of its plugin. No two metrics of
 * one plugin share a name. */
enum {
    ORR_COUNTER = 1 << 0, /* only grows */
    ORR_GAUGE = 1 << 1,
};

/* The kernel's own flag, for a field that a swap removed and that a recovery may need again. It
 * lies beyond the row, in a column. Whoever moves the rows of a kept type moves it like any other.
 */
enum {
    ORR_RETIRED = 1 << 2,
};

/* What of the simulation a game shows to its clients, for a plugin that serves them. The kernel
 * takes no notice of either. */
enum {
    ORR_REPLICATED = 1 << 3,
    ORR_OWNER_ONLY = 1 << 4, /* with that: only to the Soul whose record, or Body, it is in */
};

typedef struct orr_field {
    uint32_t size;
    const char *name;
    uint32_t offset;
    uint32_t bytes; /* several times the size of `kind` makes the field an array */
    orr_kind kind;
    uint32_t flags;
    const struct orr_type *type; /* for ORR_STRUCT and ORR_LIST */
    const char *help;
    const char *was; /* its name in an earlier build, from which a swap takes its value */
    double initial;  /* what a number is in new rows, and in old ones when a swap adds the field */
    orr_kind member_kind; /* what a C compiler says of the member, to check `kind` by; or 0 */
} orr_field;

/* The kind that a plain number, or an array of them, has in C. No kind is ORR_POINTER. */
#define ORR_POINTER 255
/* clang-format off */
#define ORR_KIND_OF(value)                                                                         \
    _Generic(&(value), char **: ORR_POINTER, const char **: ORR_POINTER, void **: ORR_POINTER,     \
    default: _Generic((value),                                                                     \
        int8_t: ORR_I8, int8_t *: ORR_I8, uint8_t: ORR_U8, uint8_t *: ORR_U8,                      \
        int16_t: ORR_I16, int16_t *: ORR_I16, uint16_t: ORR_U16, uint16_t *: ORR_U16,              \
        int32_t: ORR_I32, int32_t *: ORR_I32, uint32_t: ORR_U32, uint32_t *: ORR_U32,              \
        int64_t: ORR_I64, int64_t *: ORR_I64, uint64_t: ORR_U64, uint64_t *: ORR_U64,              \
        float: ORR_F32, float *: ORR_F32, double: ORR_F64, double *: ORR_F64, default: 0))
/* clang-format on */

#define ORR_FIELD_HEAD(row, member)                                                                \
    .size = sizeof(orr_field), .name = #member, .offset = offsetof(row, member),                   \
    .bytes = ORR_SIZEOF_MEMBER(row, member)

/* ORR_FIELD(door, open, ORR_BOOL), or ORR_FIELD(door, hinge, ORR_STRUCT, .type = &point_type) */
#ifdef __cplusplus
#define ORR_FIELD(row, member, ...)                                                                \
    {                                                                                              \
        ORR_FIELD_HEAD(row, member), .kind = __VA_ARGS__                                           \
    }
#else
#define ORR_FIELD(row, member, ...)                                                                \
    {                                                                                              \
        ORR_FIELD_HEAD(row, member), .member_kind = ORR_KIND_OF(((row *)0)->member),               \
                                     .kind = __VA_ARGS__                                           \
    }
#endif

/* The layout of a row. Hashed state describes every member. Other state may leave members out. */
typedef struct orr_type {
    uint32_t size;
    uint32_t row_bytes;
    const char *name;
    const orr_field *fields; /* a table */
} orr_type;

/* Defines `variable` as the description of the struct `row`, from a list of ORR_FIELDs. */
#define ORR_TYPE(variable, row, ...)                                                               \
    ORR_SPARSE(static const orr_field variable##_fields[] = {__VA_ARGS__, {0}};)                   \
    static const orr_type variable = {sizeof(orr_type), sizeof(row), #row, variable##_fields}

/* Defines `variable` as rows that the kernel does not look into, for cache and local blocks. */
#define ORR_OPAQUE_TYPE(variable, row)                                                             \
    static const orr_type variable = {sizeof(orr_type), sizeof(row), "opaque", NULL}

typedef uint32_t orr_class;
enum {
    ORR_CLASS_WORLD = 0,   /* hashed; writable in Idle, Servicing and Active */
    ORR_CLASS_DERIVED = 1, /* hashed; its owner may write it in Aggregation too */
    ORR_CLASS_CACHE = 2,   /* a pure function of hashed state; warm or cold changes no result */
    ORR_CLASS_LOCAL = 3,   /* this process's own; the simulation never branches on it */
};

typedef uint32_t orr_layout;
enum {
    ORR_LAYOUT_ROWS = 0,    /* an array of structs */
    ORR_LAYOUT_COLUMNS = 1, /* one packed array for each field; see orr_column */
    ORR_LAYOUT_SINGLE = 2,  /* exactly one struct; see ORR_STATE */
};

/* A block is empty while its scope is closed, and has `rows` new rows when it opens. It never
 * outlives its plugin's instance, except that a local block of the Persistent scope lasts from
 * before `attach` until after `detach`. */
typedef struct orr_block_info {
    uint32_t size;
    uint32_t self_offset;
    const char *name;
    orr_layout layout;
    const orr_type *type;
    orr_class state_class;
    orr_scope scope;
    uint32_t rows;
    const char *was; /* its name in an earlier build, from which a swap or a save takes its rows */
} orr_block_info;

/* A resizable block. `self.member` is a `const orr_block *`. */
#define ORR_BLOCK(self, member, ...)                                                               \
    {                                                                                              \
        .size = sizeof(orr_block_info), .self_offset = offsetof(self, member), .name = #member,    \
        .type = __VA_ARGS__                                                                        \
    }

/* A block of one row. `self.member` points straight at it, or is null while its scope is closed. */
#define ORR_STATE(self, member, ...)                                                               \
    {                                                                                              \
        .size = sizeof(orr_block_info), .self_offset = offsetof(self, member), .name = #member,    \
        .layout = ORR_LAYOUT_SINGLE, .type = __VA_ARGS__                                           \
    }

/* A block's address never changes. A pointer into its rows lasts until the next resize or the
 * callback's return. */
typedef struct orr_block {
    uint32_t size;
    uint32_t count; /* live rows: the only ones that may be touched */
    uint32_t capacity;
    bool is_open;
    void *rows; /* aligned to 64 bytes, as every column is */
} orr_block;

/* The packed values of the field at `offset`, in a block of ORR_LAYOUT_COLUMNS. */
static inline void *orr_column(const orr_block *block, size_t offset)
{
    return block->rows ? (char *)block->rows + offset * block->capacity : NULL;
}

#endif
