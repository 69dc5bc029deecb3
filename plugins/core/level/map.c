#include "map.h"

#include "scan.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* The largest level, as UTF-16 with CRLF line ends, is just over half of this. */
#define MAP_MAX_BYTES ((size_t)4 * GRID_MAX_SIDE * GRID_MAX_SIDE)

#define HEADER_FORM "a map starts with \"type octile\", \"height H\", \"width W\" and \"map\""

typedef struct map_reader {
    orr_context *orr;
    const char *path;
    scan_lines lines;
    const char *line_start; /* of the line that was taken last, before any indent */
    uint32_t width;
    uint32_t height;
} map_reader;

ORR_PRINTF(2) static orr_status refuse(const map_reader *reader, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const uint32_t line = reader->lines.number ? reader->lines.number : 1;
    return reader->orr->fail(reader->orr, ORR_INVALID, "%s:%u: %s", reader->path, line, cause);
}

/* A blank is no cell, so a blank line can mean nothing, wherever it is. */
static char *next_line(map_reader *reader)
{
    char *line = NULL;
    do {
        reader->line_start = reader->lines.rest;
        line = scan_line(&reader->lines);
    } while (line && !*line);
    return line;
}

static orr_status read_type(const map_reader *reader, const char *value, bool *has_type)
{
    if (*has_type)
        return refuse(reader, "\"type\" is given twice; keep one");
    if (strcasecmp(value, "octile") != 0)
        return refuse(reader, "the type must be \"octile\", not \"%.40s\"", value);
    *has_type = true;
    return ORR_OK;
}

static orr_status read_side(const map_reader *reader, const char *name, const char *value,
                            uint32_t *side)
{
    uint64_t number = 0;
    if (*side)
        return refuse(reader, "\"%s\" is given twice; keep one", name);
    if (!scan_number(value, GRID_MAX_SIDE, &number) || number == 0)
        return refuse(reader, "the %s must be a whole number from 1 to %d, not \"%.40s\"", name,
                      GRID_MAX_SIDE, value);
    *side = (uint32_t)number;
    return ORR_OK;
}

static orr_status end_header(const map_reader *reader, const char *value, bool has_type)
{
    if (*value)
        return refuse(reader, "\"%.40s\" follows \"map\"; rows start on the next line", value);
    if (has_type && reader->height && reader->width)
        return ORR_OK;
    const char *missing_side = reader->height ? "width" : "height";
    return refuse(reader, "the header has no \"%s\"; " HEADER_FORM,
                  has_type ? missing_side : "type");
}

static orr_status read_header(map_reader *reader)
{
    bool has_type = false;
    for (char *rest = next_line(reader); rest; rest = next_line(reader)) {
        const char *word = strsep(&rest, SCAN_BLANKS);
        const char *value = rest ? rest + strspn(rest, SCAN_BLANKS) : "";
        if (strcasecmp(word, "map") == 0)
            return end_header(reader, value, has_type);
        if (strcasecmp(word, "type") == 0)
            ORR_TRY(read_type(reader, value, &has_type));
        else if (strcasecmp(word, "height") == 0)
            ORR_TRY(read_side(reader, "height", value, &reader->height));
        else if (strcasecmp(word, "width") == 0)
            ORR_TRY(read_side(reader, "width", value, &reader->width));
        else if (*word == '[' || *word == ';')
            return refuse(reader, "this is no map; if it is a level INI, end its name with .ini");
        else
            return refuse(reader, "\"%.40s\" is no header word; " HEADER_FORM, word);
    }
    return refuse(reader, "the file ends before the line \"map\"; " HEADER_FORM);
}

static bool read_cell(char letter, orr_terrain *terrain)
{
    switch (letter) {
    case '.':
    case 'G':
        *terrain = ORR_TERRAIN_GROUND;
        return true;
    case 'S':
        *terrain = ORR_TERRAIN_SWAMP;
        return true;
    case 'W':
        *terrain = ORR_TERRAIN_WATER;
        return true;
    case '@':
    case 'O':
    case 'T':
        *terrain = ORR_TERRAIN_BLOCKED;
        return true;
    default:
        return false;
    }
}

static orr_status refuse_cell(const map_reader *reader, const char *letter)
{
    const unsigned char byte = (unsigned char)*letter;
    char shown[16];
    if (isascii(byte) && isprint(byte))
        snprintf(shown, sizeof shown, "\"%c\"", byte);
    else
        snprintf(shown, sizeof shown, "(byte 0x%02x)", byte);
    return refuse(reader,
                  "unknown cell %s in column %td; use . or G for ground, S for swamp, W for water, "
                  "and @, O or T for blocked",
                  shown, letter - reader->line_start + 1);
}

/* Cells are checked before the length, which a character of several bytes would falsify. */
static orr_status read_row(const map_reader *reader, const char *line, orr_terrain *row)
{
    uint32_t count = 0;
    for (; line[count]; count++) {
        orr_terrain terrain = 0;
        if (!read_cell(line[count], &terrain))
            return refuse_cell(reader, &line[count]);
        if (count < reader->width)
            row[count] = terrain;
    }
    if (count != reader->width)
        return refuse(reader, "the row is too %s: its length is %u, and the width is %u",
                      count < reader->width ? "short" : "long", count, reader->width);
    return ORR_OK;
}

static orr_status read_rows(map_reader *reader, orr_terrain *terrain)
{
    for (uint32_t y = 0; y < reader->height; y++) {
        const char *line = next_line(reader);
        if (!line)
            return refuse(reader, "too few rows: the file ends after %u, and the height is %u", y,
                          reader->height);
        ORR_TRY(read_row(reader, line, terrain + y * reader->width));
    }
    if (next_line(reader))
        return refuse(reader, "too many rows: the height is %u", reader->height);
    return ORR_OK;
}

static orr_status read_all(map_reader *reader, level_reading *reading)
{
    ORR_TRY(read_header(reader));
    reading->outline.width = reader->width;
    reading->outline.height = reader->height;
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a sound header has no side of 0 */
    reading->terrain = calloc(reader->height, reader->width);
    if (!reading->terrain)
        return reader->orr->fail(reader->orr, ORR_NO_MEMORY, "there is no memory for %s",
                                 reader->path);
    return read_rows(reader, reading->terrain);
}

orr_status map_read(level_reading *reading, const char *path)
{
    const orr_assets *assets = reading->assets;
    char *text = NULL;
    ORR_TRY(assets->read_text(assets, path, MAP_MAX_BYTES, &text));
    map_reader reader = {.orr = reading->orr, .path = path, .lines.rest = text};
    const orr_status status = read_all(&reader, reading);
    assets->release(assets, text);
    return status;
}
