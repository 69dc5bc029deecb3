/* The client library, as a game builds against it. */
#include "rig.h"
#include "shell.h"

Test(client_install, the_manuals_example_builds_against_either_library)
{
    shell_install("tree");
    const char *out = shell_output(
        "sed -n '/^```c /,/^```$/{/^```/!p}' \"$CHECKOUT/tools/client/README.md\" >walk.c\n"
        "export PKG_CONFIG_PATH=\"$PWD/tree/lib/pkgconfig\"\n"
        "build=\"$CC -Wall -Wextra -Werror walk.c\"\n"
        "eval \"$build $(pkg-config --cflags --libs orrery-client) -o shared\"\n"
        "LD_LIBRARY_PATH=tree/lib ./shared 'no port'\n"
        "rm tree/lib/liborrery-client.so*\n"
        "eval \"$build $(pkg-config --static --cflags --libs orrery-client) -o static\"\n"
        "./static ws://no.carrier");
    ASSERT_CONTAINS(out, "the address is not HOST:PORT");
    ASSERT_CONTAINS(out, "a URL needs a carrier");
}

Test(client_install, the_header_is_c11_and_cpp17)
{
    shell_output("check=\"-fsyntax-only -Wall -Wextra -Wpedantic -Werror -I$BUILT/include\"\n"
                 "echo '#include <orrery/client.h>' >game\n"
                 "$CC -x c -std=c11 $check game && $CC -x c++ -std=c++17 $check game");
}

Test(client_install, neither_library_has_a_name_that_is_not_its_own_or_needs_the_kernel)
{
    cr_assert_str_empty(shell_output(
        "cd \"$BUILT\" && { nm -g liborrery-client.a && nm -D liborrery-client.so; } |\n"
        "awk '$1 == \"U\" && $2 ~ /^orr/ || NF == 3 && $3 !~ /^(orr_client_|_)/'"));
}

Test(client_install, the_command_finds_its_helpers_or_says_what_is_missing)
{
    shell_install("tree");
    ASSERT_CONTAINS(shell_output("ln -s tree/bin/orrery link && ./link bots --help"), "--count N");
    cr_assert_str_empty(shell_output("readelf -d link | grep -E 'enet|sodium|websockets' || :"));
    const outcome run = shell_run("rm tree/bin/orrery-token && ./link token");
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.err, "the package libsodium-dev");
}
