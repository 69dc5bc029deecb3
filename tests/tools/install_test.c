/* `make install` and `make uninstall`. */
#include "rig.h"
#include "shell.h"

#include <unistd.h>

#define RUN_WORLD "run share/orrery/conf/world.ini --fast --frames 20 | grep '^hash'"

Test(install, a_staged_tree_works_wherever_it_is_moved)
{
    const char *hash = shell_output("make_orrery install DESTDIR=\"$PWD/a stage\" >&2\n"
                                    "mv 'a stage/usr/local' \"it's here\" && cd it*\n"
                                    "bin/orrery " RUN_WORLD);
    cr_assert_str_eq(hash, shell_output("cd it* && \"$BUILT/orrery\" " RUN_WORLD));
    cr_assert_str_eq(shell_output("ln -s it*/bin/orrery link\n"
                                  "for part in headers library plugins; do\n"
                                  "    path=$(./link path $part) && echo \"${path#$(pwd -P)/}\"\n"
                                  "done"),
                     "it's here/include\nit's here/lib\nit's here/lib/orrery/plugins\n");
    shell_output(
        "mkdir headers && cp -r \"$CHECKOUT\"/abi/orrery/* headers\n"
        "cp \"$CHECKOUT\"/tools/client/orrery/* headers && diff -r headers it*/include/orrery");
}

Test(install, everyone_can_read_it_whatever_the_umask)
{
    cr_assert_str_empty(shell_output("umask 077 && make_orrery install PREFIX='~/tree' >&2\n"
                                     "find tree ! -perm -444 -o -type d ! -perm -555"));
}

Test(install, pkg_config_links_a_host_to_either_library_of_a_moved_tree)
{
    shell_install("first");
    scratch_write("host.c", "#include <orrery/host.h>\n"
                            "int main(void) {\n"
                            "    orr_kernel *kernel;\n"
                            "    ORR_TRY(orr_kernel_create(0, &kernel));\n"
                            "    orr_kernel_destroy(kernel);\n"
                            "}\n");
    const char *out =
        shell_output("mv first 'the second'\n"
                     "export PKG_CONFIG_PATH=\"$PWD/the second/lib/pkgconfig\"\n"
                     "pkg-config --modversion orrery\n"
                     "eval \"$CC host.c $(pkg-config --cflags --libs orrery) -o shared\"\n"
                     "LD_LIBRARY_PATH='the second/lib' ./shared && readelf -d shared\n"
                     "rm the*/lib/liborrery.so*\n"
                     "eval \"$CC host.c $(pkg-config --static --cflags --libs orrery) -o static\"\n"
                     "./static");
    ASSERT_CONTAINS(out, ORR_VERSION "\n");
    ASSERT_CONTAINS(out, scratch_text("[liborrery.so.%d]", ORR_ABI_MAJOR));
}

Test(install, a_running_server_goes_on_and_none_of_its_files_is_written_in_place)
{
    shell_install("tree");
    const char *out = shell_output(
        "cp -al tree before && mkdir mods && cp \"$BUILT/tests/fixtures/lamp.so\" mods\n"
        "tree/bin/orrery run tree/share/orrery/conf/world.ini --plugins mods 2>log & server=$!\n"
        "trap 'kill $server' EXIT\n"
        "timeout 60 sh -c 'until grep -qs \"lit as\" log; do sleep 0.01; done'\n"
        "make_orrery install PREFIX=\"$PWD/tree\"\n"
        "kill $server && trap - EXIT && wait $server");
    ASSERT_CONTAINS(out, "\nhash ");
    cr_assert_str_eq(shell_output("find tree -type f -links +1"), "tree/lib/orrery/manifest\n");
}

Test(install, uninstall_leaves_what_was_there_before_and_nothing_else)
{
    scratch_write("a stage/opt/my tree/lib/libother.so", "");
    scratch_path("a stage/opt/my tree/bin/");
    const char *before = shell_output("find a* | sort");
    cr_assert_str_eq(
        shell_output("for goal in install install uninstall; do\n"
                     "    make_orrery $goal DESTDIR=\"$PWD/a stage\" PREFIX='/opt/my tree' >&2\n"
                     "done\n"
                     "find a* | sort"),
        before);
}

Test(install, uninstall_removes_a_prefix_that_install_made)
{
    const char *prefix = shell_install("tree");
    shell_output("make_orrery uninstall PREFIX=\"$PWD/tree\"");
    cr_assert(access(prefix, F_OK) != 0);
}

Test(install, uninstall_goes_by_what_was_installed_and_keeps_the_users_files)
{
    shell_install("first");
    scratch_write("first/lib/orrery/plugins/mine.so", "");
    cr_assert_str_eq(
        shell_output("mv first tree && make_orrery uninstall PREFIX=\"$PWD/tree\" PLUGINS= >&2\n"
                     "find tree -mindepth 1"),
        "tree/lib\ntree/lib/orrery\ntree/lib/orrery/plugins\ntree/lib/orrery/plugins/mine.so\n");
}

Test(install, a_prefix_that_cannot_be_used_is_named)
{
    scratch_write("file", "");
    const outcome install = shell_run("make_orrery install PREFIX=\"$PWD/file\"");
    cr_assert(install.status != 0);
    ASSERT_CONTAINS(install.err, "/file; use sudo, or another PREFIX");
    const outcome uninstall = shell_run("make_orrery uninstall PREFIX=\"$PWD\"");
    cr_assert(uninstall.status != 0);
    ASSERT_CONTAINS(uninstall.err, "Orrery is not installed in");
    const outcome empty = shell_run("make_orrery install DESTDIR=\"$PWD/stage\" PREFIX=");
    cr_assert(empty.status != 0 && access(scratch_path("stage"), F_OK) != 0);
    ASSERT_CONTAINS(empty.err, "PREFIX is empty");
}

Test(install, a_command_that_has_left_its_tree_says_so)
{
    const outcome run = shell_run("cp \"$BUILT/orrery\" . && ./orrery path headers");
    cr_assert(run.status == 1);
    ASSERT_CONTAINS(run.err, "cannot find the headers in");
}
