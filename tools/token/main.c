/* `orrery token`: prints a join token. */
#include "arguments.h"
#include "plain_text.h"
#include "token.h"

#include <time.h>

static const char help[] =
    "Usage: orrery token --secret-file FILE --account N [OPTION]...\n"
    "\n"
    "Prints a token that lets one player join, once, a server that has that join secret.\n"
    "\n"
    "  --secret-file FILE  the server's join secret\n"
    "  --account N         who the player is: any number but 0\n"
    "  --name NAME         the player's name, in place of the one that the client gives\n"
    "  --room ROOM         the only room that takes it; any by default\n"
    "  --seconds S         how long it lasts; 60 by default, and at most a day\n";

static int print_token(const char *secret_file, token *t)
{
    token_secret secret = {0};
    char text[TOKEN_BYTES];
    if (sodium_init() < 0) {
        command_complain("cannot start libsodium");
        return EXIT_FAILED;
    }
    const char *fault = token_read_secret(secret_file, &secret);
    if (fault) {
        command_complain("cannot use the secret in %s: %s", secret_file, fault);
        return EXIT_BAD_INPUT;
    }
    randombytes_buf(t->nonce, sizeof t->nonce);
    token_write(&secret, t, text);
    puts(text);
    return command_finish_output(0);
}

int main(int argc, char **argv)
{
    token t = {0};
    const char *secret_file = "";
    const char *name = "";
    const char *room = NULL;
    uint64_t life_s = 60;
    const argument table[] = {
        {"--secret-file", .is_needed = true, .text = &secret_file},
        {"--account", .is_needed = true, .number = &t.account, .least = 1, .most = UINT64_MAX},
        {"--name", .text = &name},
        {"--room", .text = &room},
        {"--seconds", .number = &life_s, .least = 1, .most = TOKEN_MAX_LIFE_S},
        {0},
    };
    int status;
    if (!arguments_read("token", help, table, argv + (argc > 0), &status))
        return status;
    if (strlen(name) > WIRE_MAX_NAME || !plain_text_is_sound(name)) {
        command_complain("--name takes at most 31 bytes of UTF-8, with no control character");
        return EXIT_BAD_INPUT;
    }
    if (room && !plain_text_is_room(room)) {
        command_complain("--room takes 1 to 31 lower-case letters, digits and underscores, not "
                         "\"%s\"",
                         room);
        return EXIT_BAD_INPUT;
    }
    snprintf(t.name, sizeof t.name, "%s", name);
    snprintf(t.room, sizeof t.room, "%s", room ? room : "");
    t.expires_s = (uint64_t)time(NULL) + life_s;
    return print_token(secret_file, &t);
}
