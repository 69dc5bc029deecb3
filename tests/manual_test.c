/* The manual's examples work as they are typed. */
#include "command.h"
#include "rig.h"
#include "shell.h"

#include <stdlib.h>
#include <unistd.h>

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

/* Saves the example under `heading`, and runs its commands in a likeness of the checkout. */
static const char *follow(const char *path, const char *heading, const char *file)
{
    const char *page = strstr(scratch_read(scratch_text(SOURCE_DIR "/%s", path), NULL), heading);
    cr_assert(page);
    scratch_write(file, next_block(&page, "c"));
    cr_assert(symlink(SOURCE_DIR "/abi", scratch_path("abi")) == 0);
    cr_assert(symlink(SOURCE_DIR "/conf", scratch_path("conf")) == 0);
    cr_assert(symlink(BUILD_DIR, scratch_path("build")) == 0);

    const char *script = scratch_text("cc() { command %s -Wall -Wextra -Werror \"$@\"; }\n%s",
                                      COMPILER, next_block(&page, "sh"));
    const outcome run =
        command_finish(command_begin((const char *const[]){"/bin/sh", "-ec", script, NULL}, -1));
    cr_assert(run.status == 0, "%s", run.err);
    return run.out;
}

Test(manual, the_first_plugin_builds_and_sends_hobs)
{
    const char *out = follow("abi/README.md", "## A first plugin", "mods/gate.c");
    ASSERT_CONTAINS(out, "sent 14\n");
    ASSERT_CONTAINS(out, "count 514,");
}

Test(manual, the_embedding_example_builds_and_runs_its_frames)
{
    cr_assert_str_eq(follow("abi/README.md", "## Embedding", "host.c"),
                     "frame 1\nframe 2\nframe 3\n");
}

Test(manual, the_adaptive_example_builds_and_is_stepped_by_hand)
{
    cr_assert_str_eq(follow("plugins/adaptive/adaptive/README.md", "## By hand", "duel.c"),
                     "health 70, alive\nhealth 0, after 7.0 s\n");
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
