/* The examples in abi/README.md work as they are typed. */
#include "command.h"
#include "rig.h"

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
static const char *follow(const char *heading, const char *file)
{
    const char *page = strstr(scratch_read(SOURCE_DIR "/abi/README.md", NULL), heading);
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
    const char *out = follow("## A first plugin", "mods/gate.c");
    ASSERT_CONTAINS(out, "sent 14\n");
    ASSERT_CONTAINS(out, "count 514,");
}

Test(manual, the_embedding_example_builds_and_runs_its_frames)
{
    cr_assert_str_eq(follow("## Embedding", "host.c"), "frame 1\nframe 2\nframe 3\n");
}
