/* `orrery token`: prints a join token. */
#include "../orrery/arguments.h"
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

/* The bytes of the character at `at`; or 0 for a control character, and for what is not UTF-8. */
static size_t character_bytes(const uint8_t *at)
{
    static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
    const size_t count = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = count == 1 ? *at : *at & 0xffu >> count;
    for (size_t i = 1; i < count; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    const bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[count] || code == 0x7f || code > 0x10ffff || is_surrogate ? 0 : count;
}

static bool is_name(const char *name)
{
    const uint8_t *at = (const uint8_t *)name;
    while (character_bytes(at))
        at += character_bytes(at);
    return !*at && strlen(name) <= WIRE_MAX_NAME;
}

static bool is_room(const char *room)
{
    const size_t length = strspn(room, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return length && length <= WIRE_MAX_NAME && !room[length];
}

static int print_token(const char *secret_file, token *t)
{
    token_secret secret;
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
    if (!is_name(name)) {
        command_complain("--name takes at most 31 bytes of UTF-8, with no control character");
        return EXIT_BAD_INPUT;
    }
    if (room && !is_room(room)) {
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
