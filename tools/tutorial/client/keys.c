/* The keyboard. The end of the input is the end of the visit. */
#include "game.h"

#include <poll.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define CONTROL_C 3
#define PRESS_NS (100 * ORR_MILLISECOND)

/* While it is raw, keys come as they are pressed, and Ctrl-C is one of them. */
void keys_set_raw(bool is_raw)
{
    const tcflag_t cooked = ICANON | ECHO | ISIG;
    struct termios mode;
    if (tcgetattr(STDIN_FILENO, &mode) != 0)
        return;
    mode.c_lflag = is_raw ? mode.c_lflag & ~cooked : mode.c_lflag | cooked;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
}

static void type(game *g, char key)
{
    const size_t length = strlen(g->draft.text);
    if (key == '\n') {
        orr_client_send(g->client, "chat", &g->draft, sizeof g->draft);
        g->draft = (chat_line){0};
        g->is_typing = false;
    } else if (key == '\177' && length > 0) {
        g->draft.text[length - 1] = '\0';
    } else if (key >= ' ' && key <= '~' && length + 1 < sizeof g->draft.text) {
        g->draft.text[length] = key;
    }
}

static void press(game *g, char key)
{
    if (strchr("wasdx", key)) {
        g->held.x = (int8_t)((key == 'd') - (key == 'a'));
        g->held.y = (int8_t)((key == 's') - (key == 'w'));
    }
    g->held.dash |= key == 'f';
    g->held.swing |= key == ' ';
    g->is_piloted ^= key == 'p';
    g->is_typing = key == 't';
}

void keys_read(game *g, int64_t now_ns)
{
    if (now_ns > g->release_ns)
        g->held.dash = g->held.swing = false;
    struct pollfd keyboard = {.fd = STDIN_FILENO, .events = POLLIN};
    while (poll(&keyboard, 1, 0) > 0) {
        char key;
        if (read(STDIN_FILENO, &key, 1) != 1 || key == CONTROL_C || (key == 'q' && !g->is_typing)) {
            orr_client_quit(g->client);
            return;
        }
        g->release_ns = now_ns + PRESS_NS;
        (g->is_typing ? type : press)(g, key);
    }
}
