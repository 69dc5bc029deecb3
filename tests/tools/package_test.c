/* The man page, the completion and the tarball. `make check-packages` does the slow rest. */
#include "rig.h"
#include "shell.h"

/* Writes the file `real`: the commands, their options, and ctl's verbs, as the program has them. */
#define REAL                                                                                       \
    "PATH=$BUILT:$PATH\n"                                                                          \
    "commands=$(orrery --help | sed -n 's/^  orrery \\([a-z][a-z]*\\) .*/\\1/p' | uniq)\n"         \
    "for command in $commands; do\n"                                                               \
    "    echo $command\n"                                                                          \
    "    \"$CHECKOUT/tests/manual/options\" $command | sed \"s/^/$command /\"\n"                   \
    "done >real\n"                                                                                 \
    "orrery ctl --help | sed -n 's/^  \\([a-z]*\\).*/ctl \\1/p' >>real\n"                          \
    "sort -o real real; grep -x 'run --frames' real; grep -x 'ctl swap' real\n"

#define COMPLETE                                                                                   \
    "completed() { bash -c '. \"$0\"; COMP_WORDS=(orrery \"$@\") COMP_CWORD=$#; _orrery\n"         \
    "    printf \"%s\\n\" \"${COMPREPLY[@]}\"' "                                                   \
    "\"$CHECKOUT/tools/orrery/completions/orrery\" \"$@\" | sort; }\n"

Test(package, the_man_page_and_the_completion_have_each_command_option_and_verb_and_no_other)
{
    shell_output(REAL COMPLETE "tr -d '\\\\' <\"$CHECKOUT/tools/orrery/orrery.1\" | awk '\n"
                               "    /^.SH/ { command = \"\" }\n"
                               "    /^.SS orrery/ { print command = $3 }\n"
                               "    command && last == \".TP\" { print command, $2 }\n"
                               "    { last = $0 }' | sort | diff real -\n"
                               "for command in $(completed ''); do\n"
                               "    echo $command\n"
                               "    completed $command - | sed \"/--help/d; s/^/$command /\"\n"
                               "done >offered\n"
                               "completed ctl '' | sed 's/^/ctl /' | sort - offered | diff real -");
}

/* The lists above come from --help, so that must hide nothing that the programs read. */
Test(package, each_option_in_the_source_is_in_a_help)
{
    shell_output("for name in run ctl replay bots token; do\n"
                 "    \"$BUILT/orrery\" $name --help\n"
                 "done | grep -oe '--[a-z-]*' >helped\n"
                 "(cd \"$CHECKOUT/tools\" && cat orrery/main.c replay/main.c bots/main.c \\\n"
                 "    token/main.c ../plugins/ops/control/grammar.h) |\n"
                 "sed -nE 's/.*\\{\"([a-z-]+)\", [a-z]+_argument.*/--\\1/p\n"
                 "         s/.*\"(--[a-z][a-z-]*)\".*/\\1/p' >read\n"
                 "grep -xe --frames read\n"
                 "grep -xe --builds read\n"
                 "! grep -vxFf helped read");
}

Test(package, completion_offers_the_values_that_fit)
{
    scratch_write("my world.ini", "");
    scratch_write("my notes.txt", "");
    scratch_write("my mods/door.so", "");
    cr_assert_str_eq(
        shell_output("PATH=$BUILT:$PATH\n" COMPLETE "completed run --fast my\n"
                     "completed run --plugins = my\n"
                     "completed plugins ke && completed ctl --json disable jo\n"
                     "completed ctl swap door 'my mods/' && completed run --frames ''"),
        "my mods\nmy world.ini\nmy mods\nkernel\njobs\njournal\nmy mods/door.so\n\n");
    shell_output(COMPLETE "[ \"$(completed new --kind '')\" = "
                          "\"$(ls \"$CHECKOUT/tools/templates\" | grep -vx common)\" ]");
}

Test(package, the_installed_manual_has_every_page_and_all_that_it_links_to)
{
    shell_install("tree");
    shell_output("cd tree/share && test -f man/man1/orrery.1 -a -f orrery/js/orrery.js\n"
                 "test -f bash-completion/completions/orrery\n"
                 "cd doc/orrery && test -f kernel/README.md && \"$CHECKOUT/tests/manual/links\"");
}

Test(package, a_tarball_makes_itself_again_with_no_git_and_another_umask)
{
    shell_output("make_orrery dist BUILD=\"$PWD/first\"\n"
                 "umask 077 && tar --no-same-permissions -xf first/*.tar.gz && cd orrery-*\n"
                 "test ! -e .git -a ! -e build -a -x .ci/run && touch kernel/* && make dist\n"
                 "cmp ../first/*.tar.gz build/orrery-" ORR_VERSION ".tar.gz");
}
