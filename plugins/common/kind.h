/* What plugins need to know of an orr_kind. */
#ifndef COMMON_KIND_H
#define COMMON_KIND_H

#include <orrery/state.h>

/* The size of one value of any kind but ORR_STRUCT. It is never 0, so it can be divided by. */
static inline uint32_t kind_bytes(orr_kind kind)
{
    static const uint8_t bytes[] = {
        [ORR_I8] = 1,     [ORR_I16] = 2,  [ORR_I32] = 4,    [ORR_I64] = 8,
        [ORR_U8] = 1,     [ORR_U16] = 2,  [ORR_U32] = 4,    [ORR_U64] = 8,
        [ORR_F32] = 4,    [ORR_F64] = 8,  [ORR_BOOL] = 1,   [ORR_FIXED] = 4,
        [ORR_HANDLE] = 8, [ORR_CHAR] = 1, [ORR_STRING] = 8, [ORR_LIST] = 8};
    return kind < sizeof bytes && bytes[kind] ? bytes[kind] : 1;
}

/* How many values a field holds. Each char of a text is one. */
static inline uint32_t kind_count_in(const orr_field *field)
{
    return field->bytes /
           (field->kind == ORR_STRUCT ? field->type->row_bytes : kind_bytes(field->kind));
}

static inline const char *kind_name(orr_kind kind)
{
    static const char *const names[] = {"unknown", "i8",     "i16",  "i32",    "i64",    "u8",
                                        "u16",     "u32",    "u64",  "f32",    "f64",    "bool",
                                        "fixed",   "handle", "char", "struct", "string", "list"};
    return names[kind <= ORR_LIST ? kind : 0];
}

#endif
