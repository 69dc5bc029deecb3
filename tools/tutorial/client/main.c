/* Plays the dungeon in a terminal. */
#include "game.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* What the client predicts. It begins with the place. */
typedef struct motion {
    orr_point at;
    int64_t dash_ns;
} motion;

static bool is_dungeon(const orr_client_level *floor)
{
    return floor->width == WIDTH && floor->height == HEIGHT && floor->landmark_count > 0;
}

static void predict(void *user, void *state, const void *input, int64_t delta_ns)
{
    orr_client_level floor = {.size = sizeof floor};
    orr_client_get_level(user, &floor);
    motion *m = state;
    if (is_dungeon(&floor))
        move_hero(&m->at, &m->dash_ns, input, floor.terrain, delta_ns);
}

/* Where the server disagrees, prediction begins again from its place, and from this. */
static void correct(void *user, void *state, const orr_client *client, orr_replica body)
{
    motion *m = state;
    m->dash_ns = orr_client_get(client, body, "dungeon.hero.dash_ns", 0).integer;
}

static void hear(game *g)
{
    for (orr_client_event e = {.size = sizeof e}; orr_client_next_event(g->client, &e);) {
        if (e.kind != ORR_CLIENT_MESSAGE || strcmp(e.name, "chat") != 0)
            continue;
        memmove(g->heard, g->heard + 1, sizeof g->heard - sizeof(chat_line));
        g->heard[CHAT_LINES - 1] = *(const chat_line *)e.payload;
    }
}

static void play(game *g)
{
    while (g->status.state != ORR_CLIENT_CLOSED) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        const int64_t now_ns = now.tv_sec * ORR_SECOND + now.tv_nsec;
        orr_client_poll(g->client, now_ns);
        orr_client_get_status(g->client, &g->status);
        orr_client_get_level(g->client, &g->floor);
        hear(g);

        const bool is_playing = g->status.state == ORR_CLIENT_PLAYING && is_dungeon(&g->floor);
        if (is_playing || isatty(STDIN_FILENO)) /* keys from a pipe wait */
            keys_read(g, now_ns);
        if (is_playing) {
            const controls held = g->is_piloted ? pilot_choose(g) : g->held;
            orr_client_set_input(g->client, &held, sizeof held);
            screen_draw(g);
        }
        usleep(15000);
    }
}

/* The server makes an account from a secret, so whoever has NAME.secret has the character. */
static bool load_secret(const char *path, char secret[32])
{
    umask(077);
    FILE *file = fopen(path, "a+");
    if (!file)
        return false;
    const bool is_had = fread(secret, 32, 1, file) == 1 ||
                        (getentropy(secret, 32) == 0 && fwrite(secret, 32, 1, file) == 1);
    return fclose(file) == 0 && is_had;
}

int main(int argc, char **argv)
{
    char path[64];
    char secret[32];
    if (argc != 3) {
        fprintf(stderr, "usage: delve HOST:PORT NAME\n");
        return 2;
    }
    snprintf(path, sizeof path, "%.31s.secret", argv[2]);
    if (!load_secret(path, secret)) {
        perror(path);
        return 1;
    }
    const orr_client_options options = {.size = sizeof options,
                                        .address = argv[1],
                                        .name = argv[2],
                                        .credential = secret,
                                        .credential_bytes = sizeof secret};
    game g = {.client = orr_client_create(&options),
              .status.size = sizeof g.status,
              .floor.size = sizeof g.floor};
    if (!g.client)
        return 1;
    const orr_client_predictor predictor = {.size = sizeof predictor,
                                            .state_bytes = sizeof(motion),
                                            .user = g.client,
                                            .step = predict,
                                            .load = correct};
    orr_client_describe(g.client, ORR_CLIENT_INPUT, &controls_type);
    orr_client_describe(g.client, "chat", &chat_line_type);
    orr_client_predict(g.client, &predictor);

    printf("joining %s; q gives up\n", argv[1]);
    keys_set_raw(true);
    play(&g);
    keys_set_raw(false);
    puts(g.status.why);
    orr_client_destroy(g.client);
    return g.status.reason != ORR_CLIENT_QUIT;
}
