#include "scenario.h"

#include "order.h"
#include "scan.h"

#include <strings.h>

#define MAX_FILE_BYTES ((size_t)64 << 20)

/* The last words of a route's line. Before them are a bucket and the map's name, which may have
 * blanks in it. */
enum {
    WIDTH,
    HEIGHT,
    START_X,
    START_Y,
    GOAL_X,
    GOAL_Y,
    LENGTH,
    LAST_WORDS
};

static orr_status check_version(orr_context *orr, char *line)
{
    const char *word = scan_word(&line, SCAN_BLANKS);
    const char *version = scan_word(&line, SCAN_BLANKS);
    if (word && strcasecmp(word, "version") == 0 && version && !scan_word(&line, SCAN_BLANKS) &&
        (strcmp(version, "1") == 0 || strcmp(version, "1.0") == 0))
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID, "a scenario begins with \"version 1\"");
}

static orr_status read_numbers(orr_context *orr, char *line, uint64_t numbers[LENGTH])
{
    static const char *const names[] = {"width",   "height", "start x",
                                        "start y", "goal x", "goal y"};
    const char *words[LAST_WORDS] = {0};
    size_t count = 0;
    for (const char *word = NULL; (word = scan_word(&line, SCAN_BLANKS)); count++) {
        memmove(words, words + 1, sizeof words - sizeof *words);
        words[LAST_WORDS - 1] = word;
    }
    if (count < LAST_WORDS + 2)
        return orr->fail(orr, ORR_INVALID,
                         "a route has 9 columns, with tabs or spaces between them, and this has "
                         "%zu: bucket, map, width, height, start x and y, goal x and y, length",
                         count);
    for (int i = WIDTH; i < LENGTH; i++)
        if (!scan_number(words[i], UINT16_MAX, &numbers[i]))
            return orr->fail(orr, ORR_INVALID, "the %s, \"%.40s\", is no whole number from 0 to %d",
                             names[i], words[i], UINT16_MAX);
    return ORR_OK;
}

static orr_status add_route(orr_context *orr, const orr_grid *grid, char *line)
{
    uint64_t numbers[LENGTH] = {0};
    ORR_TRY(read_numbers(orr, line, numbers));
    if (numbers[WIDTH] != grid->width || numbers[HEIGHT] != grid->height)
        return orr->fail(
            orr, ORR_INVALID, "the route is for a map of %u by %u, and the level is %u by %u",
            (unsigned)numbers[WIDTH], (unsigned)numbers[HEIGHT], grid->width, grid->height);
    const orr_cell start = {(uint16_t)numbers[START_X], (uint16_t)numbers[START_Y]};
    const orr_cell goal = {(uint16_t)numbers[GOAL_X], (uint16_t)numbers[GOAL_Y]};
    if (grid_medium(grid, start) == ORR_TERRAIN_BLOCKED)
        return orr->fail(orr, ORR_INVALID, "the start (%u, %u) is blocked, or outside the level",
                         start.x, start.y);
    if (!orr_grid_contains(grid, goal))
        return orr->fail(orr, ORR_INVALID, "the goal (%u, %u) is outside the level", goal.x,
                         goal.y);
    hob_columns made;
    ORR_TRY(hob_create(orr, &start, 1, &made));
    return hob_send(orr, &made, goal);
}

static orr_status add_routes(orr_context *orr, scan_lines *lines)
{
    const hob_self *self = orr->self;
    orr_grid grid = {.size = sizeof grid};
    ORR_TRY(self->level->grid(self->level, &grid));
    bool has_version = false;
    for (char *line = NULL; (line = scan_line(lines));) {
        if (*line)
            ORR_TRY(has_version ? add_route(orr, &grid, line) : check_version(orr, line));
        has_version |= *line != '\0';
    }
    return has_version ? ORR_OK : check_version(orr, NULL);
}

orr_status hob_scenario_create(orr_context *orr)
{
    const hob_self *self = orr->self;
    char *text = NULL;
    orr_status status =
        self->assets->read_text(self->assets, self->scenario, MAX_FILE_BYTES, &text);
    if (status != ORR_OK)
        return status == ORR_NO_MEMORY ? status
                                       : orr->reject(orr, "scenario", "%s", orr->error(orr));
    scan_lines lines = {.rest = text};
    status = add_routes(orr, &lines);
    self->assets->release(self->assets, text);
    if (status == ORR_OK)
        return ORR_OK;
    return orr->fail(orr, status, "%s:%u: %s", self->scenario, lines.number ? lines.number : 1,
                     orr->error(orr));
}
