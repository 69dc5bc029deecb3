#include "value.h"

#include "error.h"
#include "text.h"

#include <string.h>
#include <strings.h>

/* Wide enough that any number is read without overflow, and found out of range afterwards. */
__extension__ typedef __int128 wide;
#define TOO_LARGE ((wide)1 << 70)
#define FINEST_FRACTION INT64_C(1000000000000)

typedef struct unit {
    const char *name;
    int64_t scale;
} unit;

typedef struct number_kind {
    const char *example;
    const unit *units; /* the name "" is for a bare number */
    const char *min;
    const char *max;
} number_kind;

static const unit whole_units[] = {{"", 1}, {0}};
static const unit fixed_units[] = {{"", ORR_FIXED_ONE}, {0}};
static const unit rate_units[] = {{"hz", 1000}, {"", 1000}, {0}};
static const unit duration_units[] = {
    {"ns", 1},
    {"us", 1000},
    {"µs", 1000},
    {"ms", ORR_MILLISECOND},
    {"s", ORR_SECOND},
    {"min", 60 * ORR_SECOND},
    {"h", 3600 * ORR_SECOND},
    {0},
};

static const number_kind number_kinds[] = {
    [ORR_SETTING_INT] = {"a whole number, such as 250", whole_units, "-9223372036854775808",
                         "9223372036854775807"},
    [ORR_SETTING_FIXED] = {"a number, such as 1.5", fixed_units, "-32768", "32767"},
    [ORR_SETTING_DURATION] = {"a duration, such as 100ms; the units are ns, us, ms, s, min and h",
                              duration_units, "0s", "1000000h"},
    [ORR_SETTING_RATE] = {"a rate, such as 60hz", rate_units, "0hz", "1000000000hz"},
};

/* A decimal number, as `digits / divisor`. */
typedef struct decimal {
    wide digits;
    int64_t divisor;
    bool has_point;
} decimal;

/* Returns what follows the number, or null if `text` does not start with one. */
static const char *read_decimal(const char *text, decimal *out)
{
    const bool negative = *text == '-';
    text += negative || *text == '+';
    wide whole = 0;
    int64_t fraction = 0;
    bool has_digits = false;
    *out = (decimal){.divisor = 1};
    for (; (*text >= '0' && *text <= '9') || (*text == '.' && !out->has_point); text++) {
        has_digits |= *text != '.';
        if (*text == '.') {
            out->has_point = true;
        } else if (!out->has_point) {
            whole = whole < TOO_LARGE / 10 ? whole * 10 + (*text - '0') : TOO_LARGE;
        } else if (out->divisor < FINEST_FRACTION) {
            fraction = fraction * 10 + (*text - '0');
            out->divisor *= 10;
        }
    }
    out->digits = (whole * out->divisor + fraction) * (negative ? -1 : 1);
    return has_digits ? text : NULL;
}

static wide scale_decimal(decimal number, int64_t scale)
{
    const wide half = number.digits < 0 ? -number.divisor / 2 : number.divisor / 2;
    const wide fraction = (number.digits % number.divisor * scale + half) / number.divisor;
    return number.digits / number.divisor * scale + fraction;
}

static orr_status read_number(orr_setting_kind kind, const char *text, wide *value)
{
    decimal number;
    const char *rest = read_decimal(text, &number);
    if (rest && !(kind == ORR_SETTING_INT && number.has_point)) {
        rest += orr_text_blanks(rest);
        for (const unit *u = number_kinds[kind].units; u->name; u++) {
            if (strcasecmp(rest, u->name) == 0) {
                *value = scale_decimal(number, u->scale);
                return ORR_OK;
            }
        }
        if (kind == ORR_SETTING_DURATION && !*rest)
            return ORR_FAIL(ORR_INVALID, "a duration needs a unit, as in %.30sms or %.30ss", text,
                            text);
    }
    return ORR_FAIL(ORR_INVALID, "\"%.60s\" is not %s", text, number_kinds[kind].example);
}

static orr_status parse_number(const orr_setting *setting, const char *text, int64_t *number)
{
    const number_kind *kind = &number_kinds[setting->kind];
    const char *min_text = setting->min ? setting->min : kind->min;
    const char *max_text = setting->max ? setting->max : kind->max;
    wide value = 0;
    wide min = 0;
    wide max = 0;
    ORR_TRY(read_number(setting->kind, text, &value));
    ORR_TRY(read_number(setting->kind, min_text, &min));
    ORR_TRY(read_number(setting->kind, max_text, &max));
    const bool fits =
        setting->kind == ORR_SETTING_FIXED ? value == (int32_t)value : value == (int64_t)value;
    if (value < min || value > max || !fits)
        return ORR_FAIL(ORR_INVALID, "%.60s is out of range: %s to %s", text, min_text, max_text);
    *number = (int64_t)value;
    return ORR_OK;
}

/* The place of `text` among "a|b|c", or -1. */
static int64_t find_choice(const char *choices, const char *text)
{
    for (int64_t index = 0;; index++) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(choices, text, length) == 0)
            return index;
        if (!choices[length])
            return -1;
        choices += length + 1;
    }
}

orr_status orr_value_parse(const orr_setting *setting, const char *text, int64_t *number)
{
    *number = 0;
    switch (setting->kind) {
    case ORR_SETTING_TEXT:
    case ORR_SETTING_PATH:
        return ORR_OK;
    case ORR_SETTING_BOOL:
        *number = find_choice("off|on|false|true|no|yes|0|1", text);
        if (*number < 0)
            return ORR_FAIL(ORR_INVALID, "\"%.60s\" is not on or off", text);
        *number %= 2;
        return ORR_OK;
    case ORR_SETTING_CHOICE:
        *number = find_choice(setting->choices, text);
        if (*number < 0)
            return ORR_FAIL(ORR_INVALID, "\"%.60s\" is not one of %s", text, setting->choices);
        return ORR_OK;
    default:
        return parse_number(setting, text, number);
    }
}

size_t orr_value_bytes(orr_setting_kind kind)
{
    static const size_t bytes[] = {
        [ORR_SETTING_INT] = sizeof(int64_t),     [ORR_SETTING_BOOL] = sizeof(bool),
        [ORR_SETTING_FIXED] = sizeof(orr_fixed), [ORR_SETTING_DURATION] = sizeof(int64_t),
        [ORR_SETTING_RATE] = sizeof(int64_t),    [ORR_SETTING_CHOICE] = sizeof(uint32_t),
        [ORR_SETTING_TEXT] = sizeof(char *),     [ORR_SETTING_PATH] = sizeof(char *),
    };
    return kind <= ORR_SETTING_PATH ? bytes[kind] : 0;
}
