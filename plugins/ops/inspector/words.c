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
WORDS(words_log_level, level, "debug", "info", "warning", "error")
WORDS(words_connection, state, "PendingHandshake", "Synchronizing", "Loading", "LevelLoading",
      "LevelLoaded", "Loaded", "Playing")
WORDS(words_node, form, "unknown", "root", "computed", "map", "set", "mapped", "filtered", "count",
      "sum", "top")
