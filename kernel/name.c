#include "name.h"

#include "error.h"
#include "spelling.h"

#include <orrery/host.h>

#include <stdio.h>
#include <string.h>

static bool is_in_name(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
}

static bool is_in_key(char letter)
{
    return is_in_name(letter) || (letter >= 'A' && letter <= 'Z') ||
           (letter && strchr(".-/:", letter));
}

static inline bool is_made_of(const char *text, bool (*is_allowed)(char letter), size_t longest)
{
    size_t length = 0;
    while (text && is_allowed(text[length]))
        length++;
    return length > 0 && length <= longest && text[length] == '\0';
}

orr_status orr_name_check(const char *what, const char *name)
{
    if (is_made_of(name, is_in_name, ORR_MAX_NAME))
        return ORR_OK;
    return ORR_FAIL(ORR_INVALID,
                    "\"%.80s\" cannot name %s: use 1 to %d lower-case letters, digits and "
                    "underscores",
                    name ? name : "", what, ORR_MAX_NAME);
}

orr_status orr_name_check_key(const char *what, const char *key)
{
    if (is_made_of(key, is_in_key, ORR_MAX_KEY))
        return ORR_OK;
    return ORR_FAIL(ORR_INVALID, "\"%.80s\" cannot name %s: use 1 to %d letters, digits and _.-/:",
                    key ? key : "", what, ORR_MAX_KEY);
}

/* FNV-1a. Callback handles are made with it and kept in state, so it may never change. */
uint64_t orr_name_hash(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

void orr_name_suggest(orr_suggestion *suggestion, const char *candidate)
{
    if (spelling_is_nearer(suggestion->typed, strlen(suggestion->typed), candidate,
                           &suggestion->best))
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?", candidate);
}

const char *orr_phase_name(orr_phase phase)
{
    static const char *const names[ORR_PHASE_COUNT] = {
        "Idle", "BeginningFrame", "Servicing", "Active", "Aggregation", "EndingFrame",
    };
    return phase < ORR_PHASE_COUNT ? names[phase] : "unknown";
}

const char *orr_scope_name(orr_scope scope)
{
    static const char *const names[ORR_SCOPE_COUNT] = {"Persistent", "Session", "World", "Level"};
    return scope < ORR_SCOPE_COUNT ? names[scope] : "unknown";
}

const char *orr_class_name(orr_class state_class)
{
    static const char *const names[] = {"world", "derived", "cache", "local"};
    return state_class <= ORR_CLASS_LOCAL ? names[state_class] : "unknown";
}
