/* The real command, on input that is far too large, with less memory than that would take. */
#include "tests/plugins/ops/journal_rig.h"

#define ON_PIT "check pit.ini "

/* AddressSanitizer reserves terabytes, so no cap can be set under it. */
static void set_up(void)
{
    if (IS_SANITIZED)
        cr_skip_test("a sanitizer does not start under a cap on memory");
    journal_set_up();
    scratch_write("pit.ini", "[plugins]\nlevel = on\n[level]\nmap = pit.map\n");
    scratch_write_map("pit.map", "...\n...\n");
    cr_assert(truncate(scratch_write("huge/hole.so", ""), 2L << 30) == 0);
}

static void tear_down(void)
{
    unlink(scratch_path("huge/hole.so"));
}

TestSuite(oversize, .init = set_up, .fini = tear_down);

/* With 250 MB and 10 s of CPU. `feed` writes its standard input. */
static outcome capped(const char *feed, const char *arguments)
{
    return shell_run(scratch_text("ulimit -v 250000; ulimit -t 10; %s | '%s' %s", feed,
                                  command_program, arguments));
}

Test(oversize, no_file_is_read_past_its_limit)
{
    static const char *const readers[][2] = {
        {"check ", "the limit of 1048576 bytes"},
        {ON_PIT "--set level.map=", "the limit of 67108864 bytes"},
        {ON_PIT "--set plugins.hob=on --set hob.scenario=", "the limit of 67108864 bytes"},
        {ON_PIT "--set plugins.inspector=on --set inspector.token_file=", "token_file"},
        {"token --account 1 --secret-file ", "cannot use the secret"},
        {"check \"$CHECKOUT\"/conf/server.ini --set net.join_secret_file=", "join_secret_file"},
        {"check \"$CHECKOUT\"/conf/server.ini --set websocket.private_key=pit.map "
         "--set websocket.certificate=",
         "a regular file, of at most 1 MiB"},
        {"replay ", "journal"},
    };
    static const char *const files[] = {"/dev/zero", "/dev/stdin", "huge/hole.so"};
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        for (size_t f = 0; f < sizeof files / sizeof *files; f++)
            refused(capped("yes", scratch_text("%s%s", readers[i][0], files[f])), 2, readers[i][1]);
    cr_assert(symlink("/dev/zero", "zero.ini") == 0);
    refused(capped(":", ON_PIT "--set level.map=zero.ini"), 2, "the limit of 1048576 bytes");
    refused(capped(":", ON_PIT "--plugins huge"), 2, "the limit of 1024 MiB");
}

Test(oversize, a_map_is_not_taken_at_its_word)
{
    static const char *const cases[][2] = {
        {"height 4000000000\\nwidth 4000000000\\nmap\\n", "from 1 to 4096"},
        {"height 4096\\nwidth 4096\\nmap\\n..\\n", "the row is too short"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        refused(capped(scratch_text("printf 'type octile\\n%s'", cases[i][0]),
                       ON_PIT "--set level.map=/dev/stdin"),
                2, cases[i][1]);
}

Test(oversize, too_many_of_a_thing_are_refused)
{
    refused(capped("seq -f '[s%g]' 90000", "check /dev/stdin"), 2,
            "stdin:4097: more than 4096 keys and sections");
    shell_output("mkdir many; seq -f many/p%g.so 4097 | xargs touch");
    refused(capped(":", ON_PIT "--plugins many"), 2, "more than 4096 plugin files");
    refused(capped(":", ON_PIT "--set plugins.hob=on --set hob.count=10000001"), 2, "out of range");
    refused(capped(":", "run pit.ini --frames 99999999999999999999"), 2, "--frames");
}

Test(oversize, what_is_within_the_limits_and_does_not_fit_is_said_to_be_so)
{
    refused(capped(":", ON_PIT "--set plugins.hob=on --set hob.count=10000000"), 1,
            "Cannot allocate memory");
}

/* A zstd frame of 100 KB that unpacks to 3 GiB of one byte, and that claims to have `claimed`. */
static void plant_bomb(uint64_t claimed)
{
    enum {
        BLOCKS = 24576
    };
    static uint8_t bomb[13 + 4 * BLOCKS] = {0x28, 0xb5, 0x2f, 0xfd, 0xe0};
    static char hex[2 * sizeof bomb + 1];
    memcpy(bomb + 5, &claimed, sizeof claimed);
    for (size_t i = 0; i < BLOCKS; i++)
        memcpy(bomb + 13 + 4 * i, (uint8_t[]){i + 1 < BLOCKS ? 2 : 3, 0, 0x10, 'x'}, 4);
    for (size_t i = 0; i < sizeof bomb; i++)
        sprintf(hex + 2 * i, "%02x", bomb[i]);
    sql(scratch_text("UPDATE entries SET data = x'%s' WHERE kind = 3", hex));
}

Test(oversize, a_bomb_in_a_journal_is_not_unpacked)
{
    static const struct {
        uint64_t claimed;
        int status;
        const char *message;
    } cases[] = {
        {UINT64_C(5) << 30, 2, "it has more than 4 GiB"},
        {UINT64_C(3) << 30, 1, "j.db: there is no memory to unpack entry"},
        {UINT64_C(1) << 20, 2, "it is damaged"},
    };
    cr_assert_eq(number_of(ABACUS("5"), "frame"), 5);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        plant_bomb(cases[i].claimed);
        refused(capped(":", "replay j.db"), cases[i].status, cases[i].message);
        refused(capped(":", "run abacus.ini --frames 1"), cases[i].status, cases[i].message);
    }
}
