/* Requests to a new server, one for each line. The server has no bundled plugins to enable, and the
 * lines have no "/", so it can reach only the files of the scratch folder. */
#include "fuzz.h"

#include <orrery/api/control.h>
#include <orrery/api/world.h>
#include <orrery/clock.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_REQUESTS = 8,
    PATIENCE_MS = 20000,
    LONG_STEP_MS = 50, /* `step` may take as long as it likes, so it is not waited for */
};

static const char *const sessions[] = {
    "status\nstatus --hash --json\npause\nstep 2 --json\nresume\nspeed 2.5\nquit",
    "get\nget cabinet --json\nget cabinet.rows[20..29]\nget cabinet.drawer.trail[1].y[0]",
    "get world.entity[0].position\nset world.entity[1].position.x 2.5\nget world.entity",
    "set cabinet.u8=0x10\nset cabinet.f32 -- -1.5\nset cabinet.note \"a \\\"b\\\"\\n\"\n"
    "set cabinet.label abc\nset cabinet.flag on\nset cabinet.columns[2].y[1] 7\nget cabinet.drawer",
    "set cabinet.depth 4\nset cabinet.shelf.top 2\nset cabinet.file x --directory=.\n"
    "set kernel.rate 1hz\nget kernel\nget plugins",
    "disable cabinet --dry-run\ndisable cabinet\nenable cabinet cabinet.depth=1\n"
    "swap cabinet\nswap cabinet cabinet.so --directory=. --json",
    "step 3\nrewind 0.5 --json",
};

static char answer[4 << 20];

static void *run_frames(void *kernel)
{
    INSIST(orr_kernel_run(kernel, ORR_FOREVER, 0) == ORR_OK);
    return NULL;
}

static void add_entities(orr_context *orr)
{
    const orr_world *world = orr->lookup(orr, ORR_WORLD_ID, sizeof *world);
    orr_query placed = 0;
    INSIST(world->query(world, ORR_TABLE(orr_term, ORR_TERM(ORR_POSITION, ORR_WITH)), &placed) ==
           ORR_OK);
    INSIST(world->create(world, placed, 3, NULL) == ORR_OK);
}

static bool is_whole(size_t bytes)
{
    char *text = NULL;
    answer[bytes] = '\0';
    const size_t promised = strchr(answer, '\n') ? strtoul(answer + 1, &text, 10) : 0;
    return text && *answer >= '0' && *answer <= '2' && strlen(text + 1) == promised;
}

/* Gives the answer's exit status; or -1 if the session is over. */
static int ask(const orr_control *control, const char *line, size_t bytes)
{
    const bool may_be_long = memmem(line, bytes, "step", 4) || memchr(line, '"', bytes);
    const int patience_ms = may_be_long ? LONG_STEP_MS : PATIENCE_MS;
    struct pollfd server = {.events = POLLIN};
    size_t got = 0;
    INSIST(control->connect(control, &server.fd) == ORR_OK);
    send(server.fd, line, bytes, MSG_NOSIGNAL);
    send(server.fd, "\n", 1, MSG_NOSIGNAL);
    while (!is_whole(got) && TEMP_FAILURE_RETRY(poll(&server, 1, patience_ms)) > 0) {
        const ssize_t piece = read(server.fd, answer + got, sizeof answer - 1 - got);
        INSIST(piece > 0);
        got += (size_t)piece;
    }
    close(server.fd);
    INSIST(is_whole(got) || may_be_long);
    return !is_whole(got) || strstr(answer, "stopping") ? -1 : *answer - '0';
}

/* As the manual says, a bad index that is set in a field can crash the field's plugin. */
static bool sets_an_index(const char *line, size_t bytes)
{
    const char *world = memmem(line, bytes, "world.", 6);
    return memmem(line, bytes, "set", 3) && world && strncmp(world, "world.entity[", 13) != 0;
}

static void run(const void *data, size_t size, bool is_seed)
{
    const orr_kernel_options options = {sizeof options, .is_dev = true, .on_log = fuzz_ignore_line};
    orr_kernel *kernel = NULL;
    INSIST(orr_kernel_create(&options, &kernel) == ORR_OK);
    const bool needs_journal = memmem(data, size, "save", 4) || memmem(data, size, "rewind", 6);
    for (const char *const *name = &TEXTS("journal", "control", "world")[!needs_journal]; *name;
         name++)
        INSIST(orr_kernel_add_plugin(kernel, fuzz_plugin(*name)) == ORR_OK);
    INSIST(orr_kernel_read_config(kernel, "game.ini") == ORR_OK && fuzz_start(kernel, ""));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_control *control = orr->lookup(orr, ORR_CONTROL_ID, sizeof *control);
    const orr_clock *clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *clock);
    pthread_t frames;
    add_entities(orr);
    INSIST(orr_kernel_run(kernel, 1, ORR_RUN_FAST) == ORR_OK && clock->pause(clock) == ORR_OK);
    INSIST(pthread_create(&frames, NULL, run_frames, kernel) == 0);

    const fuzz_bytes text = fuzz_confine(data, size);
    const char *end = text.bytes + text.count;
    const char *line = text.bytes;
    for (int i = 0, status = 0; i < MAX_REQUESTS && line < end && status >= 0; i++) {
        const char *line_end = memchr(line, '\n', (size_t)(end - line));
        const size_t bytes = (size_t)((line_end ? line_end : end) - line);
        status = sets_an_index(line, bytes) ? 1 : ask(control, line, bytes);
        if (is_seed && status > 0)
            fuzz_fail(answer, __FILE__, __LINE__);
        line += bytes + 1;
    }
    clock->stop(clock);
    pthread_join(frames, NULL);
    orr_kernel_destroy(kernel);
    free(text.bytes);
}

void fuzz_set_up(void)
{
    static const char config[] = "[kernel]\nplugin_dirs = .\non_fault = abort\nguard = off\n"
                                 "[control]\nsocket = control.sock\n";
    fuzz_write("game.ini", config, strlen(config));
    fuzz_bring(BUILD_DIR "/tests/fixtures/cabinet.so", "");
    fuzz_seed("save", 4); /* which is refused, as the journal is in memory */
    for (size_t i = 0; i < sizeof sessions / sizeof *sessions; i++) {
        fuzz_seed(sessions[i], strlen(sessions[i]));
        run(sessions[i], strlen(sessions[i]), true);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run(data, size, false);
    return 0;
}
