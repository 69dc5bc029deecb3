/* The manual's examples work as they are typed. */
#include "command.h"
#include "rig.h"
#include "shell.h"

#include <stdlib.h>

/* The text of the next fenced block in that language. */
static const char *next_block(const char **page, const char *language)
{
    const char *fence = scratch_text("```%s\n", language);
    const char *start = strstr(*page, fence);
    const char *end = start ? strstr(start + strlen(fence), "```") : NULL;
    cr_assert(end, "there is no further %s block", language);
    *page = end;
    start += strlen(fence);
    return scratch_text("%.*s", (int)(end - start), start);
}

/* The first terminal is a job of the second's shell, and `await` stands for the reader's eyes. The
 * plugin has no sanitizer, which would catch its crash first. */
Test(manual, the_readmes_walk_through_works_from_an_installed_copy)
{
    const char *page =
        strstr(scratch_read(SOURCE_DIR "/README.md", NULL), "## Change it while it runs");
    cr_assert(page);
    const char *steps[4];
    for (size_t i = 0; i < 4; i++)
        steps[i] = next_block(&page, "sh");
    const char *out = shell_output(scratch_text(
        "export PATH='%s/bin':$PATH CC=cc\n"
        "await() { for try in $(seq 1200); do grep -q \"$1\" log && return; sleep 0.05; done;\n"
        "          cat log >&2; false; }\n"
        "trap 'orrery ctl quit >/dev/null 2>&1 || true' EXIT\n"
        ": >log; (\n%s) >>log 2>&1 &\nawait 'Hello, world! Tick 10[.]'\n"
        "%sawait 'Hello again'\n"
        "%sawait 'door is back on build'\n"
        "%swait $!; cat log",
        shell_install("prefix"), steps[0], steps[1], steps[2], steps[3]));
    ASSERT_CONTAINS(out, "swapped door");
    ASSERT_CONTAINS(out, "door.state.hinges is added");
    ASSERT_CONTAINS(out, "door.c:25");
    ASSERT_CONTAINS(out, "\n2\n");
    cr_assert(!strstr(out, "Hello again! Tick 10."), "%s", out);

    /* Not one frame's tick was lost, or counted twice. */
    const char *summary = strstr(strstr(out, "swapped door"), "\nframes ");
    cr_assert(summary, "%s", out);
    const long frames = strtol(summary + strlen("\nframes "), NULL, 10);
    ASSERT_CONTAINS(summary, scratch_text("ticks %ld\n", frames));
}

/* `make check-manual` follows the real pages. These show that it can fail. */
static outcome follow(const char *page)
{
    scratch_write("page.md", page);
    return shell_run("rm -rf reader && export INSTALLED_COPY=\"$PWD/tree\" CC=cc\n"
                     "\"$CHECKOUT/tests/manual/follow\" page.md reader");
}

Test(manual, a_wrong_block_fails_with_its_page_and_line)
{
    static const struct {
        const char *block;
        const char *complaint;
    } cases[] = {
        {"```\nanything\n```\n", "no test knows a block of the kind \"\""},
        {"```python\npass\n```\n", "no test knows a block of the kind \"python\""},
        {"```sh\nfalse && true\ntrue\n```\n", "$ false && true"},
        {"```sh\norrery plugins # exits with 2\n```\n", "the exit status is 0"},
        {"```sh\nsudo make instal\n```\n", "make has no goal \"instal\""},
        {"```sh\norrery run absent.ini\n```\n", "absent.ini"},
        {"```output\nnever said\n```\n", "nothing printed: never said"},
        {"```c\norr->no_such_function(orr);\n```\n", "no_such_function"},
        {"```ini\n[jobs]\nwrokers = 2\n```\n", "unknown key \"wrokers\""},
        {"```ini\n[construct.a]\ntype = dragon\nat = 1, 1\n```\n", "dragon"},
        {"```usage\norrery check CONFIG [--set KEY=VALUE]\n```\n", "--plugins"},
        {"Try `orrery check --fast`.\n", "orrery check has no option --fast"},
    };
    shell_install("tree");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const outcome run = follow(scratch_text("# A page\n\n%s", cases[i].block));
        cr_assert(run.status != 0, "this passed: %s", cases[i].block);
        ASSERT_CONTAINS(run.err, "page.md:3: ");
        ASSERT_CONTAINS(run.err, cases[i].complaint);
    }
}

Test(manual, each_link_resolves_and_each_page_is_reached_from_the_readme)
{
    shell_output("cd \"$CHECKOUT\" && tests/manual/links");
}

Test(manual, a_broken_link_and_a_lost_page_are_named)
{
    scratch_write("README.md", "[Good](a/b.md#the-end), ![absent](a/c.png)\n[bad](a/b.md#start)\n");
    scratch_write("a/b.md", "## The `End`\n[Back](../README.md), `[code](none)`\n");
    scratch_write("a/lost.md", "[Itself](lost.md)\n");
    const outcome run = shell_run("\"$CHECKOUT/tests/manual/links\"");
    cr_assert_eq(run.status, 1);
    cr_assert_str_eq(run.err, "README.md:1: there is no a/c.png\n"
                              "README.md:2: a/b.md has no heading #start\n"
                              "a/lost.md: no chain of links leads here from README.md\n");
}

Test(manual, each_table_of_settings_is_the_descriptors)
{
    shell_output("cd \"$CHECKOUT\" && tools/manual/tables check \"$BUILT/orrery\"");
}

Test(manual, a_stale_table_is_named_and_mended_and_a_missing_one_is_named)
{
    const outcome run = shell_run(
        "(cd \"$CHECKOUT\" && cp --parents conf/README.md plugins/*/*/README.md \"$HOME\")\n"
        "tables() { \"$CHECKOUT/tools/manual/tables\" $1 \"$BUILT/orrery\"; }\n"
        "sed -i '/^| `workers`/s/64/65/' plugins/core/jobs/README.md\n"
        "sed -i '/^|/d' plugins/game/teams/README.md\n"
        "tables check || tables write || diff -r \"$CHECKOUT/plugins/core/jobs/README.md\" "
        "plugins/core/jobs");
    cr_assert_eq(run.status, 0, "%s", run.out);
    ASSERT_CONTAINS(run.err, "plugins/core/jobs/README.md is stale");
    ASSERT_CONTAINS(run.err, "plugins/game/teams/README.md has no table of settings");
}
