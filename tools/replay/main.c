/* `orrery replay`: its command line, and what it says at the end. */
#include "arguments.h"
#include "dump.h"
#include "player.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: orrery replay FILE [OPTION]...\n"
    "\n"
    "Runs a journal again, at full speed and with no sockets, and checks its hashes.\n"
    "\n"
    "  --to FRAME     go on from the last snapshot before that frame, and stop there\n"
    "  --dump BLOCK   end with that block as JSON: hob.totals, or hob for all of a plugin's\n"
    "  --plugins DIR  run the builds in DIR beside the recorded ones, to the first difference\n"
    "  --builds DIR   trust DIR for the recorded builds, as when the journal is a copy\n"
    "  --json         end with one JSON object on stdout\n"
    "\n"
    "The exit status is 0, 1 for a mismatch or a difference, or 2 for bad usage or input.\n";

static void show_log(void *user, orr_log_level level, const char *line)
{
    (void)level;
    status_line_log(user, line);
}

static void show_errors(void *user, orr_log_level level, const char *line)
{
    if (level == ORR_LOG_ERROR)
        status_line_log(user, line);
}

/* A signal handler has no argument to bring this. */
static const player *_Atomic comparing;

/* The kernel has logged the plugin and its stack, and the heap may be unusable. */
static void on_crash(int number)
{
    const player *p = comparing;
    char line[128];
    if (p && p->is_in_other) {
        const int bytes = snprintf(line, sizeof line,
                                   "orrery: with --plugins, it crashes or hangs at frame %" PRIu64
                                   "; the recorded builds do not\n",
                                   p->frame);
        (void)!write(STDERR_FILENO, line, (size_t)bytes);
        _exit(EXIT_FAILED);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* Before any kernel is made, so that its own handler goes first. */
static void catch_crashes(const player *p)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    comparing = p;
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = on_crash}, NULL);
}

static bool is_folder(const char *option, const char *path)
{
    struct stat facts;
    const int error = !path ? 0 : stat(path, &facts) ? errno : S_ISDIR(facts.st_mode) ? 0 : ENOTDIR;
    if (error)
        command_complain("%s: cannot read the folder %s: %s", option, path, strerror(error));
    return !error;
}

static void tell_trouble(const player *p, uint64_t hash)
{
    if (p->has_mismatch)
        command_complain("after frame %" PRIu64 " the hash is %016" PRIx64 ", and the journal has "
                         "%016" PRIx64 "; they agreed after frame %" PRIu64
                         ". `orrery run --verify` "
                         "finds a plugin that is not deterministic",
                         p->entry.frame, hash, p->entry.hash, p->matched_frame);
    if (p->differences.count)
        command_complain("frame %" PRIu64 " is the first that comes out otherwise with %s",
                         p->differences.frame, p->other.plugins);
    difference_put_text(stderr, &p->differences, "as recorded", "with --plugins");
}

static void put_json(const player *p, uint64_t hash, const char *dump)
{
    printf("{\"frames\": %" PRIu64 ", \"frame\": %" PRIu64 ", \"hash\": \"%016" PRIx64 "\", "
           "\"chapters\": %" PRIu64 ", \"hashes\": %" PRIu64 ", \"matches\": %s, ",
           p->frames, p->original.orr->frame->id, hash, p->chapters, p->hashes,
           p->has_mismatch || p->differences.count ? "false" : "true");
    difference_put_json(stdout, &p->differences);
    if (dump) {
        fputs(", ", stdout);
        dump_put(stdout, &p->original, dump);
    }
    puts("}");
}

static void put_text(const player *p, uint64_t hash)
{
    printf("%-12s %" PRIu64 ", in %" PRIu64 " chapter%s\n", "frames", p->frames, p->chapters,
           p->chapters == 1 ? "" : "s");
    printf("%-12s %" PRIu64 "\n", "last frame", p->original.orr->frame->id);
    printf("%-12s %016" PRIx64 "\n", "hash", hash);
    printf("%-12s %" PRIu64 " of the journal's hashes, the last after frame %" PRIu64 "\n",
           "matched", p->hashes, p->matched_frame);
    if (p->other.plugins && !p->differences.count)
        printf("%-12s none, with the builds in %s\n", "differences", p->other.plugins);
}

static int replay(player *p, const char *dump, bool is_json)
{
    uint64_t hash = 0;
    orr_status status = archive_open(&p->archive, p->original.journal, false);
    status = status == ORR_OK ? player_play(p) : status;
    status_line_show(&p->status, "");
    if (status == ORR_OK && dump && !dump_has(&p->original, dump))
        status = archive_fail(&p->archive, ORR_INVALID,
                              "it has no block \"%.160s\"; `orrery plugins NAME` lists a plugin's, "
                              "and --dump NAME prints them all",
                              dump);
    if (status != ORR_OK) {
        command_complain("%s", p->archive.error);
        return status == ORR_INVALID ? EXIT_BAD_INPUT : EXIT_FAILED;
    }
    p->original.reflect->hash(p->original.reflect, &hash);
    tell_trouble(p, hash);
    if (is_json || dump)
        put_json(p, hash, dump);
    else
        put_text(p, hash);
    return p->has_mismatch || p->differences.count ? EXIT_FAILED : 0;
}

int main(int argc, char **argv)
{
    player p = {.last_frame = ORR_FOREVER};
    stage both = {.user = &p.status};
    const char *plugins = NULL;
    const char *dump = NULL;
    bool is_json = false;
    const argument table[] = {
        {"a journal's file", .is_needed = true, .text = &both.journal},
        {"--to", .number = &p.last_frame, .most = INT64_MAX},
        {"--dump", .text = &dump},
        {"--plugins", .text = &plugins},
        {"--builds", .text = &both.builds},
        {"--json", .flag = &is_json},
        {0},
    };
    int status;
    if (!arguments_read("replay", help, table, argv + (argc > 0), &status))
        return status;
    if (!is_folder("--plugins", plugins) || !is_folder("--builds", both.builds))
        return EXIT_BAD_INPUT;
    if (!*both.journal) {
        command_complain("the name of the journal's file is empty");
        return EXIT_BAD_INPUT;
    }
    status_line_init(&p.status);
    p.original = p.other = both;
    p.original.on_log = show_log;
    p.other.on_log = show_errors;
    p.other.plugins = plugins;
    if (plugins)
        catch_crashes(&p);
    status = replay(&p, dump, is_json);
    player_free(&p);
    comparing = NULL;
    return command_finish_output(status);
}
