#include "shell.h"

#include "scratch.h"

#include <criterion/criterion.h>

#include <stdlib.h>

/* PLUGINS is set if only some were built. With `-o all`, make rebuilds nothing under the tests. */
#define PRELUDE                                                                                    \
    "[ -n \"$PLUGINS\" ] || unset PLUGINS\n"                                                       \
    "make_orrery() { make -s -C \"$CHECKOUT\" BUILD=\"$BUILT\" -o all \"$@\"; }\n"

static const char *inherited(const char *name)
{
    const char *value = getenv(name);
    return scratch_text("%s=%s", name, value ? value : "");
}

pid_t shell_begin(const char *script)
{
    const char *const words[] = {
        "/usr/bin/env",
        "-i",
        inherited("PATH"),
        inherited("ASAN_OPTIONS"),
        inherited("UBSAN_OPTIONS"),
        scratch_text("HOME=%s", scratch_path("")),
        scratch_text("XDG_RUNTIME_DIR=%s", scratch_path("")),
        scratch_text("CC=%s", COMPILER),
        scratch_text("CHECKOUT=%s", SOURCE_DIR),
        scratch_text("BUILT=%s", BUILD_DIR),
        inherited("PLUGINS"),
        "/bin/sh",
        "-ec",
        scratch_text(PRELUDE "%s", script),
        NULL,
    };
    return command_begin(words, -1);
}

outcome shell_run(const char *script)
{
    return command_finish(shell_begin(script));
}

const char *shell_output(const char *script)
{
    const outcome run = shell_run(script);
    cr_assert(run.status == 0, "exit status %d from:\n%s\n%s%s", run.status, script, run.out,
              run.err);
    return run.out;
}

const char *shell_install(const char *folder)
{
    shell_output(scratch_text("make_orrery install PREFIX=\"$PWD/%s\"", folder));
    return scratch_path(folder);
}
