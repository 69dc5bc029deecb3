#include "json.h"

#include "utf8.h"

#include <math.h>
#include <stdio.h>

static void put(wire_writer *out, const char *text)
{
    wire_put_raw(out, text, strlen(text));
}

static void put_digits(wire_writer *out, uint64_t value, unsigned base, size_t least)
{
    char digits[20];
    size_t at = sizeof digits;
    for (; value || sizeof digits - at < least; value /= base)
        digits[--at] = "0123456789abcdef"[value % base];
    wire_put_raw(out, digits + at, sizeof digits - at);
}

static void begin_value(wire_writer *out, const char *key, const char *start)
{
    const uint8_t last = out->count ? out->bytes[out->count - 1] : '[';
    if (last != '[' && last != '{')
        put(out, ", ");
    if (key) {
        put(out, "\"");
        put(out, key);
        put(out, "\": ");
    }
    put(out, start);
}

void json_begin(wire_writer *out)
{
    put(out, "{");
}

void json_open(wire_writer *out, const char *key, char bracket)
{
    begin_value(out, key, (char[]){bracket, '\0'});
}

void json_close(wire_writer *out, char bracket)
{
    wire_put_raw(out, &bracket, 1);
}

void json_null(wire_writer *out, const char *key)
{
    begin_value(out, key, "null");
}

void json_bool(wire_writer *out, const char *key, bool value)
{
    begin_value(out, key, value ? "true" : "false");
}

void json_count(wire_writer *out, const char *key, uint64_t value)
{
    begin_value(out, key, "");
    put_digits(out, value, 10, 1);
}

void json_integer(wire_writer *out, const char *key, int64_t value)
{
    begin_value(out, key, value < 0 ? "-" : "");
    put_digits(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10, 1);
}

void json_real(wire_writer *out, const char *key, double value)
{
    char text[32] = "null";
    if (isfinite(value))
        snprintf(text, sizeof text, "%.15g", value);
    begin_value(out, key, text);
}

static void put_escaped(wire_writer *out, uint32_t code)
{
    if (code == '"' || code == '\\' || code == '\n') {
        put(out, (char[]){'\\', (char)(code == '\n' ? 'n' : code), '\0'});
    } else {
        put(out, "\\u");
        put_digits(out, code, 16, 4);
    }
}

void json_text(wire_writer *out, const char *key, const char *text)
{
    begin_value(out, key, text ? "\"" : "null");
    if (!text)
        return;
    const char *plain = text; /* the start of what needs no escape */
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = 0;
        const size_t length = utf8_decode((const uint8_t *)text, (size_t)(end - text), &code);
        if (length && code >= ' ' && code != '"' && code != '\\') {
            text += length;
            continue;
        }
        wire_put_raw(out, plain, (size_t)(text - plain));
        put_escaped(out, length ? code : 0xfffd);
        plain = ++text;
    }
    put(out, plain);
    put(out, "\"");
}

void json_handle(wire_writer *out, const char *key, uint64_t handle)
{
    begin_value(out, key, handle ? "\"0x" : "null");
    if (!handle)
        return;
    put_digits(out, handle, 16, 1);
    put(out, "\"");
}

void json_digits(wire_writer *out, const char *key, uint64_t value)
{
    begin_value(out, key, "\"");
    put_digits(out, value, 10, 1);
    put(out, "\"");
}
