/* `orrery token`. */
#include "command.h"
#include "plugins/common/token.h"
#include "rig.h"

#include <time.h>

#define SECRET "0123456789abcdef0123456789abcdef"
#define TOKEN(...) ORRERY("token", "--secret-file", "secret", __VA_ARGS__)

static void write_secret(void)
{
    scratch_write("secret", "\xef\xbb\xbf " SECRET "\r\n"); /* only the digits count */
}

static token read_token(outcome run)
{
    const token_secret secret = {SECRET, sizeof SECRET - 1};
    token t;
    cr_assert_eq(run.status, 0, "%s", run.err);
    cr_assert(token_read(&secret, wire_read(run.out, strlen(run.out) - 1), &t), "%s", run.out);
    return t;
}

Test(token_command, it_signs_what_it_is_given_and_no_two_are_alike)
{
    write_secret();
    const uint64_t before_s = (uint64_t)time(NULL);
    const token plain = read_token(TOKEN("--account", "18446744073709551615"));
    const token full = read_token(
        TOKEN("--account=7", "--name", "Zoë 🎲.", "--room", "hall_2", "--seconds", "86400"));
    const uint64_t taken_s = (uint64_t)time(NULL) - before_s;
    cr_assert(plain.account == UINT64_MAX && !*plain.name && !*plain.room);
    cr_assert(plain.expires_s - before_s - 60 <= taken_s);
    cr_assert(full.account == 7 && full.expires_s - before_s - 86400 <= taken_s);
    cr_assert_str_eq(full.name, "Zoë 🎲.");
    cr_assert_str_eq(full.room, "hall_2");
    cr_assert_arr_neq(plain.nonce, full.nonce, sizeof plain.nonce);
}

Test(token_command, bad_usage_says_what_is_wrong_and_prints_no_token)
{
    static const char *const cases[][3] = {
        {"--account", "0", "--account takes a whole number from 1"},
        {"--account", "-1", "--account takes"},
        {"--account", "18446744073709551616", "--account takes"},
        {"--seconds", "86401", "from 1 to 86400"},
        {"--name", "a name that has more than 31 bytes", "--name takes"},
        {"--name", "tab\t", "--name takes"},
        {"--name", "\xc2\x9b", "--name takes"},
        {"--name", "\xc0\xaf", "--name takes"},
        {"--name", "\xed\xa0\x80", "--name takes"},
        {"--name", "cut \xe2\x82", "--name takes"},
        {"--name", "\x80", "--name takes"},
        {"--room", "a.b", "--room takes"},
        {"--room", "", "--room takes"},
        {"--secret-file", "none", "cannot use the secret in none: No such file"},
        {"--secret-file", "short", "32 to 1,024 characters"},
        {"--secret-file", ".", "Is a directory"},
        {"--secret-file", "wide", "save it as ASCII or UTF-8"},
        {"--acc", "1", "token has no option --acc; see orrery token --help"},
        {"--name", NULL, "--name needs a value"},
        {"more", NULL, "\"more\" is one argument too many"},
    };
    write_secret();
    scratch_write("short", "hush");
    scratch_write_bytes("wide", u"\ufeff" SECRET, sizeof u"" SECRET);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const outcome run = TOKEN("--account", "1", cases[i][0], cases[i][1]);
        cr_assert(run.status == 2 && !*run.out, "case %zu", i);
        ASSERT_CONTAINS(run.err, cases[i][2]);
    }
    ASSERT_CONTAINS(ORRERY("token", "--account", "1").err, "token needs --secret-file");
}

Test(token_command, a_secret_is_the_same_however_its_file_was_saved)
{
    static const char *const files[] = {SECRET, "\xef\xbb\xbf" SECRET "\r\n",
                                        "\n " SECRET " \t\n\n", SECRET "\r\n\x1a"};
    static const uint16_t wide[] = u"\ufeff" SECRET;
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        scratch_write("secret", files[i]);
        cr_assert_eq(read_token(TOKEN("--account", "7")).account, 7);
    }
    scratch_write_bytes("secret", wide, sizeof wide - sizeof *wide);
    ASSERT_CONTAINS(TOKEN("--account", "7").err, "save it as ASCII or UTF-8");
}
