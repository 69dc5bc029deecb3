/* orrery run */
#include "command.h"
#include "monotonic.h"
#include "report.h"
#include "status_line.h"
#include "trace.h"
#include "verify.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#define STATUS_GAP_NS (200 * ORR_MILLISECOND)

typedef struct run {
    run_facts facts;
    trace trace;
    verifier verifier;
    status_line status;
    FILE *status_stream; /* writes into `status_text` */
    char status_text[STATUS_LINE_BYTES];
    int64_t status_due_ns;
    atomic_uint errors; /* that were logged */
} run;

/* A signal handler has no argument to bring these. */
static const orr_clock *_Atomic running_clock;
static _Atomic int64_t first_signal_ns;

/* The first signal ends the run after its frame. If that is stuck, a later one ends the process;
 * not one that follows at once, because supervisors often signal a process and then its group. */
static void on_signal(int number)
{
    const orr_clock *clock = running_clock;
    if (!first_signal_ns)
        first_signal_ns = monotonic_ns();
    if (clock)
        clock->stop(clock);
    if (monotonic_ns() - first_signal_ns > ORR_SECOND) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void catch_signals(const orr_clock *clock)
{
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    running_clock = clock;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN); /* a log reader that goes away does not stop the world */
    signal(SIGXFSZ, SIG_IGN); /* nor does a file that has reached `ulimit -f` */
}

static void on_log(void *user, orr_log_level level, const char *line)
{
    run *r = user;
    r->errors += level == ORR_LOG_ERROR;
    status_line_log(&r->status, line);
}

static void on_span(void *user, const orr_span *span)
{
    trace_add(&((run *)user)->trace, span);
}

static void on_milestone(void *user, const orr_milestone *milestone)
{
    verify_follow(&((run *)user)->verifier, milestone);
}

static void on_tick(void *user, int64_t tick_ns)
{
    run *r = user;
    histogram_add(&r->facts.ticks_ns, (uint64_t)tick_ns);
    if (!r->status_stream || monotonic_ns() < r->status_due_ns)
        return;
    r->status_due_ns = monotonic_ns() + STATUS_GAP_NS;
    rewind(r->status_stream);
    report_status(r->status_stream, &r->facts);
    fputc('\0', r->status_stream);
    fflush(r->status_stream);
    status_line_show(&r->status, r->status_text);
}

static orr_status start(run *r, const command_line *line, orr_kernel **kernel)
{
    static const char *const always[] = {"recover", NULL};
    static const char *const in_dev[] = {"recover", "watch", "control", "journal", NULL};
    const orr_kernel_options options = {.default_plugins = line->dev ? in_dev : always,
                                        .user = r,
                                        .on_log = on_log,
                                        .on_tick = on_tick,
                                        .on_milestone = line->verify ? on_milestone : NULL,
                                        .on_span = line->trace ? on_span : NULL};
    ORR_TRY(command_create_kernel(line, line->operand, options, kernel));
    orr_context *orr = orr_kernel_context(*kernel);
    r->facts.orr = orr;
    r->facts.frames_wanted = line->frames;
    r->facts.reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof(orr_reflect));
    r->facts.clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof(orr_clock));
    if (!r->facts.reflect || !r->facts.clock)
        return ORR_NO_MEMORY;
    r->verifier.live = *kernel;
    r->facts.differences = line->verify ? &r->verifier.found : NULL;
    catch_signals(r->facts.clock);
    return orr_kernel_start(*kernel);
}

static int run_frames(run *r, const command_line *line, orr_kernel *kernel)
{
    if (line->trace && !trace_open(&r->trace, line->trace, monotonic_ns()))
        return EXIT_BAD_INPUT;
    if (r->status.is_live)
        r->status_stream = fmemopen(r->status_text, sizeof r->status_text - 1, "w");

    orr_status status =
        orr_kernel_run(kernel, line->frames, ORR_RUN_SETTLE | (line->fast ? ORR_RUN_FAST : 0));
    if (status != ORR_OK)
        r->facts.orr->log(r->facts.orr, ORR_LOG_ERROR, "%s", orr_last_error());

    status_line_show(&r->status, "");
    if (r->status_stream)
        fclose(r->status_stream);
    if (line->verify && !verify_conclude(&r->verifier, status == ORR_OK))
        status = ORR_FAILED;
    (line->json ? report_json : report_text)(stdout, &r->facts);
    return trace_close(&r->trace) && status == ORR_OK ? 0 : EXIT_FAILED;
}

int command_run(const command_line *line)
{
    run r = {0};
    orr_kernel *kernel = NULL;
    status_line_init(&r.status);
    int status = command_exit_status(start(&r, line, &kernel));
    if (status == 0)
        status = run_frames(&r, line, kernel);
    running_clock = NULL;

    /* A plugin that fails to stop has nobody to tell but the log. */
    r.errors = 0;
    verify_free(&r.verifier);
    orr_kernel_destroy(kernel);
    return status == 0 && r.errors > 0 ? EXIT_FAILED : status;
}
