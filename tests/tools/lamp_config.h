/* The world that the command's tests run: the lamp fixture, dropped in. */
#ifndef TESTS_LAMP_CONFIG_H
#define TESTS_LAMP_CONFIG_H

#include "command.h"
#include "tests/kernel/probe.h"

static inline void write_lamp_config(void)
{
    copy_fixture("lamp", "conf/mods/lamp.so");
    scratch_write("conf/game.ini", "[kernel]\ninterval = 1ms\nplugin_dirs = mods\n");
}

#define RUN(...) ORRERY("run", "conf/game.ini", __VA_ARGS__)

static inline void assert_refusal(outcome run, int status, const char *message)
{
    cr_assert(run.status == status, "exit status %d, not %d: %s", run.status, status, run.err);
    ASSERT_CONTAINS(run.err, message);
    cr_assert_str_empty(run.out);
}

static inline const char *output_of(outcome run)
{
    cr_assert(run.status == 0, "exit status %d: %s", run.status, run.err);
    return run.out;
}

#endif
