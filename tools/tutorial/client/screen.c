/* Draws the floor, the scores and the chat. */
#include "game.h"

#include <stdio.h>

#define EOL "\033[K\n" /* clears the rest of the line */

static void plot(char map[HEIGHT][WIDTH], orr_point at, char mark)
{
    const orr_cell cell = orr_cell_at(at);
    if (is_inside(cell))
        map[cell.y][cell.x] = mark;
}

static void plot_all(const game *g, char map[HEIGHT][WIDTH], const char *table, char mark)
{
    orr_replica seen[MAX_SEEN];
    const uint32_t count = orr_client_list(g->client, table, seen, MAX_SEEN);
    for (uint32_t i = 0; i < count && i < MAX_SEEN; i++) {
        orr_replica_info it = {.size = sizeof it};
        if (orr_client_get_replica(g->client, seen[i], &it) && !it.is_own)
            plot(map, it.shown, mark);
    }
}

static void draw_floor(const game *g)
{
    char map[HEIGHT][WIDTH];
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        map[i / WIDTH][i % WIDTH] = g->floor.terrain[i] == ORR_TERRAIN_BLOCKED ? '#' : '.';
    plot(map, orr_cell_middle(game_stairs(g)), '>');
    plot_all(g, map, "monster", 'm');
    plot_all(g, map, "dungeon.hero", '&');
    orr_point at;
    if (orr_client_predicted(g->client, &at))
        plot(map, at, '@');
    for (int y = 0; y < HEIGHT; y++)
        printf("%.*s" EOL, WIDTH, map[y]);
}

/* A field of a table that has one row. */
static long shared(const game *g, const char *table, const char *field)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%s", table, field);
    return orr_client_get(g->client, orr_client_first(g->client, table), path, 0).integer;
}

static void draw_scores(const game *g)
{
    printf("floor %ld, wave %ld, health %ld, rank %ld" EOL "best:",
           shared(g, "dungeon.state", "floor"), shared(g, "horde.state", "waves"),
           game_own(g, "dungeon.hero.health"), game_own(g, "dungeon.hero.rank"));
    for (int place = 0; place < PLACES; place++) {
        char key[32], score[32];
        snprintf(key, sizeof key, "best.%d.key", place);
        snprintf(score, sizeof score, "best.%d.score", place);
        const orr_replica soul = orr_client_find(g->client, ORR_REPLICA_SOUL,
                                                 (uint64_t)shared(g, "scoreboard.frame", key));
        if (soul)
            printf("  %s %ld", orr_client_get(g->client, soul, "flow.roster.name", 0).text,
                   shared(g, "scoreboard.frame", score));
    }
    printf(EOL);
}

void screen_draw(const game *g)
{
    printf("\033[H");
    draw_floor(g);
    draw_scores(g);
    for (const chat_line *line = g->heard; line < g->heard + CHAT_LINES; line++)
        printf("%s%s%s" EOL, line->name, line->text[0] ? ": " : "", line->text);
    if (g->is_typing)
        printf("say: %s\033[J", g->draft.text);
    else
        printf("wasd walk, x stop, f dash, space swing, t talk, p autopilot, q quit" EOL "\033[J");
    fflush(stdout);
}
