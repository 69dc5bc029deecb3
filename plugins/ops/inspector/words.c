#include "words.h"

#define WORDS(function, parameter, ...)                                                            \
    const char *function(uint32_t parameter)                                                       \
    {                                                                                              \
        static const char *const words[] = {__VA_ARGS__};                                          \
        return (parameter) < sizeof words / sizeof *words ? words[parameter] : "unknown";          \
    }

WORDS(words_phase, phase, "Idle", "BeginningFrame", "Servicing", "Active", "Aggregation",
      "EndingFrame")
WORDS(words_scope, scope, "Persistent", "Session", "World", "Level")
WORDS(words_class, state_class, "world", "derived", "cache", "local")
WORDS(words_kind, kind, "unknown", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32",
      "f64", "bool", "fixed", "handle", "char", "struct", "string", "list")
WORDS(words_log_level, level, "debug", "info", "warning", "error")
WORDS(words_connection, state, "PendingHandshake", "Synchronizing", "Loading", "LevelLoading",
      "LevelLoaded", "Loaded", "Playing")
WORDS(words_node, form, "unknown", "root", "computed", "map", "set", "mapped", "filtered", "count",
      "sum", "top")

uint32_t words_count_of(const orr_field *field)
{
    switch (field->kind) {
    case ORR_I8:
    case ORR_U8:
    case ORR_BOOL:
    case ORR_CHAR:
        return field->bytes;
    case ORR_I16:
    case ORR_U16:
        return field->bytes / 2;
    case ORR_I32:
    case ORR_U32:
    case ORR_F32:
    case ORR_FIXED:
        return field->bytes / 4;
    case ORR_STRUCT:
        return field->bytes / field->type->row_bytes;
    default:
        return field->bytes / 8;
    }
}
