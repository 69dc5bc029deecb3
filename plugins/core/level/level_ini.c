/* Sections may come in any order, and one may be opened twice. So the lines are copied first, the
 * map is read next, and only then is each section checked against it. */
#include "level_ini.h"

#include "map.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct ini_reader {
    orr_context *orr;
    level_reading *reading;
    reading_line *last_line;
    uint32_t line_count;
    orr_grid grid;
    orr_placement *next_placement;
    orr_level_value *next_value;
} ini_reader;

bool level_ini_has_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".ini") == 0;
}

/* Lines. */

static const char *append_text(char **room, const char *text)
{
    const char *copy = *room;
    *room = stpcpy(*room, text) + 1;
    return copy;
}

/* Only a section that is opened again takes a search. */
static reading_line *last_of_section(const ini_reader *reader, const char *section)
{
    reading_line *line = reader->last_line;
    if (line && strcmp(line->section, section) != 0)
        line = reader->reading->lines;
    while (line && (line->next_key || strcmp(line->section, section) != 0))
        line = line->next;
    return line;
}

static orr_status copy_line(void *user, const orr_ini_line *given)
{
    ini_reader *reader = user;
    const size_t letters =
        strlen(given->section) + strlen(given->key) + strlen(given->value) + strlen(given->place);
    reading_line *line = calloc(1, sizeof *line + letters + 4);
    if (!line)
        return reader->orr->fail(reader->orr, ORR_NO_MEMORY, "there is no memory for this line");
    char *room = line->texts;
    line->section = append_text(&room, given->section);
    line->key = append_text(&room, given->key);
    line->value = append_text(&room, given->value);
    line->place = append_text(&room, given->place);
    reading_line *before = *line->key ? last_of_section(reader, line->section) : NULL;
    if (before)
        before->next_key = line;
    *(reader->last_line ? &reader->last_line->next : &reader->reading->lines) = line;
    reader->last_line = line;
    reader->line_count++;
    return ORR_OK;
}

static bool has_key(const reading_line *line, const char *key)
{
    return strcmp(line->key, key) == 0;
}

/* What follows `prefix`, or null if `text` does not start with it. */
static const char *after(const char *prefix, const char *text)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Mistakes. */

ORR_PRINTF(3)
static orr_status refuse(const ini_reader *reader, const reading_line *line, const char *format,
                         ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return reader->orr->fail(reader->orr, ORR_INVALID, "%s: %s", line->place, cause);
}

/* Passes `status` on, with the line before the message of a failure. */
static orr_status blame(const ini_reader *reader, const reading_line *line, orr_status status)
{
    orr_context *orr = reader->orr;
    if (status == ORR_OK)
        return ORR_OK;
    return orr->fail(orr, status, "%s: \"%s\" in [%s]: %s", line->place, line->key, line->section,
                     orr->error(orr));
}

static orr_status refuse_key(const ini_reader *reader, const reading_line *line, const char *keys)
{
    return refuse(reader, line, "unknown key \"%.60s\" in [%s]; the keys are %s", line->key,
                  line->section, keys);
}

static orr_status refuse_missing(const ini_reader *reader, const reading_line *heading,
                                 const char *key, const char *value)
{
    return refuse(reader, heading, "[%s] has no \"%s\"; add %s = %s", heading->section, key, key,
                  value);
}

static orr_status check_name(const ini_reader *reader, const reading_line *line, const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (length > 0 && length <= LEVEL_MAX_NAME && !name[length])
        return ORR_OK;
    return refuse(reader, line, "\"%.40s\" is no name; use 1 to %d letters, digits and underscores",
                  name, LEVEL_MAX_NAME);
}

/* [level] */

static orr_status read_map(ini_reader *reader, const reading_line *line)
{
    orr_context *orr = reader->orr;
    level_reading *reading = reader->reading;
    if (!*line->value || level_ini_has_suffix(line->value))
        return orr->fail(orr, ORR_INVALID, "\"%.60s\" is no map; name a .map file", line->value);

    const char *slash = *line->value == '/' ? NULL : strrchr(reading->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - reading->path) : 0;
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s%s", folder_length, reading->path, line->value) >=
        PATH_MAX)
        return orr->fail(orr, ORR_INVALID, "a path has at most %d bytes", PATH_MAX - 1);
    ORR_TRY(map_read(reading, path));
    reader->grid = outline_as_grid(&reading->outline, reading->terrain);
    return ORR_OK;
}

static orr_status read_uuid(const ini_reader *reader, const char *text)
{
    if (uuid_parse(text, &reader->reading->outline.uuid))
        return ORR_OK;
    return reader->orr->fail(reader->orr, ORR_INVALID,
                             "\"%.60s\" is no UUID; write one like " UUID_EXAMPLE
                             ", or remove the line to have one made",
                             text);
}

static orr_status read_landmark(const ini_reader *reader, const reading_line *line,
                                const char *name)
{
    level_reading *reading = reader->reading;
    ORR_TRY(check_name(reader, line, name));
    return blame(
        reader, line,
        outline_set_landmark(reader->orr, &reading->outline, reading->terrain, name, line->value));
}

static orr_status read_level(ini_reader *reader, const reading_line *heading)
{
    const reading_line *map = NULL;
    for (const reading_line *line = heading->next_key; line; line = line->next_key) {
        if (has_key(line, "map"))
            map = line;
        else if (has_key(line, "uuid"))
            ORR_TRY(blame(reader, line, read_uuid(reader, line->value)));
        else if (!after("landmark.", line->key))
            return refuse_key(reader, line, "map, uuid and landmark.NAME");
    }
    if (!map)
        return refuse_missing(reader, heading, "map", "FILE.map");
    ORR_TRY(blame(reader, map, read_map(reader, map)));

    for (const reading_line *line = heading->next_key; line; line = line->next_key) {
        const char *name = after("landmark.", line->key);
        if (name)
            ORR_TRY(read_landmark(reader, line, name));
    }
    return ORR_OK;
}

/* [spawn.NAME] and [construct.NAME] */

static orr_status read_at(const ini_reader *reader, const reading_line *at, orr_cell *cell)
{
    return blame(reader, at, outline_parse_cell(reader->orr, &reader->grid, at->value, cell));
}

static orr_status read_team(const ini_reader *reader, const char *text, uint32_t *team)
{
    ORR_DEFINE(orr_setting, teams, .kind = ORR_SETTING_INT, .min = "0", .max = "65535");
    const orr_assets *assets = reader->reading->assets;
    int64_t number = 0;
    ORR_TRY(assets->parse(assets, &teams, text, &number));
    *team = (uint32_t)number;
    return ORR_OK;
}

static orr_status read_spawn(const ini_reader *reader, const reading_line *heading)
{
    level_outline *outline = &reader->reading->outline;
    if (outline->spawn_point_count == LEVEL_MAX_SPAWN_POINTS)
        return refuse(reader, heading, "a level has at most %d spawn points; remove some",
                      LEVEL_MAX_SPAWN_POINTS);
    orr_spawn_point *point = &outline->spawn_points[outline->spawn_point_count++];
    const reading_line *at = NULL;
    for (const reading_line *line = heading->next_key; line; line = line->next_key) {
        if (has_key(line, "at"))
            at = line;
        else if (has_key(line, "team"))
            ORR_TRY(blame(reader, line, read_team(reader, line->value, &point->team)));
        else
            return refuse_key(reader, line, "at and team");
    }
    if (!at)
        return refuse_missing(reader, heading, "at", "x, y");
    ORR_TRY(read_at(reader, at, &point->cell));
    return blame(reader, at, outline_check_open(reader->orr, &reader->grid, point->cell));
}

static orr_status read_construct(ini_reader *reader, const reading_line *heading)
{
    const orr_level_value *values = reader->next_value;
    const reading_line *type = NULL;
    const reading_line *at = NULL;
    for (const reading_line *line = heading->next_key; line; line = line->next_key) {
        if (has_key(line, "type"))
            type = line;
        else if (has_key(line, "at"))
            at = line;
        else
            *reader->next_value++ =
                (orr_level_value){sizeof(orr_level_value), line->key, line->value, line->place};
    }
    reader->next_value++; /* a zeroed one ends the table */
    if (!type)
        return refuse_missing(reader, heading, "type", "NAME, of a construct type or a prefab");
    if (!*type->value)
        return refuse(reader, type, "the type is empty; name a construct type or a prefab");
    if (!at)
        return refuse_missing(reader, heading, "at", "x, y");
    orr_cell cell = {0};
    ORR_TRY(read_at(reader, at, &cell));
    *reader->next_placement++ =
        (orr_placement){sizeof(orr_placement), type->value, type->place, cell, values};
    return ORR_OK;
}

/* The file. */

/* Checks every heading, so that a misspelt [level] is reported as that. */
static orr_status find_level(const ini_reader *reader, const reading_line **level)
{
    for (const reading_line *line = reader->reading->lines; line; line = line->next) {
        if (*line->key)
            continue;
        if (strcmp(line->section, "level") == 0)
            *level = line;
        else if (after("spawn.", line->section) || after("construct.", line->section))
            ORR_TRY(check_name(reader, line, strchr(line->section, '.') + 1));
        else
            return refuse(reader, line,
                          "unknown section [%s]; a level has [level], [spawn.NAME] and "
                          "[construct.NAME]",
                          line->section);
    }
    return ORR_OK;
}

/* No line makes more than one entry of either, with a heading's as the end of its values. */
static orr_status make_tables(ini_reader *reader)
{
    level_reading *reading = reader->reading;
    reading->placements = calloc(reader->line_count + 1, sizeof(orr_placement));
    reading->values = calloc(reader->line_count + 1, sizeof(orr_level_value));
    reader->next_placement = reading->placements;
    reader->next_value = reading->values;
    if (reading->placements && reading->values)
        return ORR_OK;
    reader->orr->fail(reader->orr, ORR_NO_MEMORY, "there is no memory for %s", reading->path);
    return ORR_NO_MEMORY;
}

orr_status level_ini_read(level_reading *reading)
{
    ini_reader reader = {.orr = reading->orr, .reading = reading};
    const reading_line *level = NULL;
    ORR_TRY(reading->assets->read_ini(reading->assets, reading->path, copy_line, &reader));
    ORR_TRY(find_level(&reader, &level));
    if (!level)
        return reader.orr->fail(reader.orr, ORR_INVALID,
                                "%s:1: there is no [level] section; add one, with map = FILE.map",
                                reading->path);
    ORR_TRY(read_level(&reader, level));
    ORR_TRY(make_tables(&reader));
    for (const reading_line *line = reading->lines; line; line = line->next) {
        if (!*line->key && after("spawn.", line->section))
            ORR_TRY(read_spawn(&reader, line));
        if (!*line->key && after("construct.", line->section))
            ORR_TRY(read_construct(&reader, line));
    }
    return ORR_OK;
}
