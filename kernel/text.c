#include "text.h"

#include "buffer.h"
#include "error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\n\v\f\r"

/* Reads to the end rather than trusting the size, so that pipes work too. */
static orr_status read_stream(FILE *stream, size_t max_bytes, orr_buffer *content)
{
    const size_t piece = 64 * ORR_KIB;
    for (size_t got = piece; got == piece;) {
        char *room = orr_buffer_extend(content, piece);
        if (!room)
            return ORR_NO_MEMORY;
        got = fread(room, 1, piece, stream);
        content->used -= piece - got;
        if (content->used > max_bytes)
            return ORR_FAIL(ORR_INVALID, "the file is larger than the limit of %zu bytes",
                            max_bytes);
    }
    return ferror(stream) ? ORR_FAIL(ORR_INVALID, "cannot read it: %s", strerror(errno)) : ORR_OK;
}

static char *put_utf8(char *out, uint32_t point)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int followers = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(leads[followers] | point >> (6 * followers));
    for (int i = followers - 1; i >= 0; i--)
        *out++ = (char)(0x80 | (point >> (6 * i) & 0x3f));
    return out;
}

static orr_status convert_utf16(orr_buffer *content, bool big_endian)
{
    if (content->used % 2)
        return ORR_FAIL(ORR_INVALID, "the file is UTF-16, and ends in half a character");
    const unsigned char *in = (const unsigned char *)content->bytes;
    orr_buffer utf8 = {0};
    char *out = orr_buffer_extend(&utf8, content->used / 2 * 3);
    if (!out)
        return ORR_NO_MEMORY;

    uint32_t high_half = 0;
    for (size_t i = 0; i < content->used; i += 2) {
        const uint32_t unit = (uint32_t)in[i + !big_endian] << 8 | in[i + big_endian];
        const bool is_high = (unit & 0xfc00) == 0xd800;
        if (high_half && (unit & 0xfc00) == 0xdc00)
            out = put_utf8(out, 0x10000 + ((high_half & 0x3ff) << 10 | (unit & 0x3ff)));
        else if (!is_high)
            out = put_utf8(out, unit);
        high_half = is_high ? unit : 0;
    }
    utf8.used = (size_t)(out - utf8.bytes);
    orr_buffer_swap(content, &utf8);
    orr_buffer_free(&utf8);
    return ORR_OK;
}

/* UTF-16 shows by its byte order mark or, without one, by the zero half of an ASCII letter. */
static orr_status decode(orr_buffer *content)
{
    const unsigned char *head = (const unsigned char *)content->bytes;
    if (content->used < 2)
        return ORR_OK;
    if ((head[0] == 0xff && head[1] == 0xfe) || (head[0] && !head[1]))
        return convert_utf16(content, false);
    if ((head[0] == 0xfe && head[1] == 0xff) || (!head[0] && head[1]))
        return convert_utf16(content, true);
    return ORR_OK;
}

/* Drops the byte order mark, and DOS's end-of-file mark; makes every line end "\n". */
static orr_status normalise(orr_buffer *content)
{
    if (!orr_buffer_extend(content, 1))
        return ORR_NO_MEMORY;
    const char *in = content->bytes;
    char *end = content->bytes + content->used - 1;
    if (end > in && end[-1] == '\x1a')
        end--;
    *end = '\0';
    if (strncmp(in, "\xef\xbb\xbf", 3) == 0)
        in += 3;

    char *out = content->bytes;
    size_t line = 1;
    for (; in < end; in++) {
        if (*in == '\0')
            return ORR_FAIL(ORR_INVALID, "line %zu has a NUL byte, so this is no text file", line);
        if (*in == '\r' && in[1] == '\n')
            continue;
        *out = (char)(*in == '\r' ? '\n' : *in);
        line += *out++ == '\n';
    }
    *out = '\0';
    return ORR_OK;
}

orr_status orr_text_read(const char *path, size_t max_bytes, char **text)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return ORR_FAIL(ORR_FILE_STATUS(), "%.500s: cannot open it: %s%s", path, strerror(errno),
                        strchr(path, '\\') ? "; put / between folders, not \\" : "");
    orr_buffer content = {0};
    orr_status status = read_stream(stream, max_bytes, &content);
    fclose(stream);
    if (status == ORR_OK)
        status = decode(&content);
    if (status == ORR_OK)
        status = normalise(&content);
    if (status != ORR_OK)
        orr_buffer_free(&content);
    *text = content.bytes;
    return ORR_WITHIN(status, "%s", path);
}

size_t orr_text_character_bytes(const char *text)
{
    static const uint32_t least_points[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)text[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc0 || lead > 0xf4)
        return 0;
    const size_t length = (size_t)2 + (lead >= 0xe0) + (lead >= 0xf0);
    uint32_t point = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        point = point << 6 | (uint32_t)(text[i] & 0x3f);
    }
    const bool is_surrogate = point >= 0xd800 && point < 0xe000;
    return point < least_points[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

/* A no-break space, a zero-width one, or the byte order mark of a file that was appended. */
static size_t unseen_bytes(const char *text)
{
    if (strncmp(text, "\u00a0", 2) == 0)
        return 2;
    return strncmp(text, "\u200b", 3) == 0 || strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
}

size_t orr_text_blanks(const char *text)
{
    const char *at = text + strspn(text, BLANKS);
    for (size_t bytes = 0; (bytes = unseen_bytes(at));)
        at += bytes + strspn(at + bytes, BLANKS);
    return (size_t)(at - text);
}

char *orr_text_trim(char *text)
{
    text += orr_text_blanks(text);
    char *end = text;
    while (end[orr_text_blanks(end)])
        end += orr_text_blanks(end) + 1;
    *end = '\0';
    return text;
}
