#include "backtrace.h"

#include "helper.h"
#include "monotonic.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LOOKUP_SECONDS 3 /* for all the files of one backtrace */

enum {
    MAX_FRAMES = 64,
    MAX_ANSWER_BYTES = 32768,
};

typedef struct frame {
    const void *address;
    const struct link_map *file; /* null if it lies in none */
    const char *owner;           /* the plugin, or else the name of the file */
    const char *symbol;          /* the exported function that it lies in; or null */
    bool is_plugins;
    uint32_t repeats; /* frames after it that are left out, since they have been seen */
    bool is_asked;
    char *answer; /* addr2line's: a function and a place, on two lines, for each inlined call */
} frame;

typedef struct trace {
    orr_context *orr;
    frame frames[MAX_FRAMES];
    uint32_t count;
    int64_t deadline_ns;
    helper_outcome outcome; /* the worst, for a plugin's file */
    const char *bare;       /* a plugin with no debug information */
    size_t used;
    char answers[MAX_ANSWER_BYTES];
} trace;

/* Choosing frames. */

static frame locate(orr_stack_frame given)
{
    frame found = {.address = given.address, .owner = "?", .is_plugins = given.plugin != NULL};
    Dl_info info;
    void *file = NULL;
    if (dladdr1(given.address, &info, &file, RTLD_DL_LINKMAP)) {
        found.file = file;
        found.owner = given.plugin ? given.plugin : basename(info.dli_fname);
        found.symbol = info.dli_sname;
    }
    return found;
}

static bool is_seen(const trace *t, const void *address)
{
    for (uint32_t i = 0; i < t->count; i++)
        if (t->frames[i].address == address)
            return true;
    return false;
}

/* What lies outside the outermost plugin is the same for every fault. */
static void choose_frames(trace *t, const orr_fault *fault)
{
    const orr_stack_frame *outermost = NULL;
    ORR_EACH_ENTRY (orr_stack_frame, given, fault->stack)
        outermost = given->plugin ? given : outermost;
    ORR_EACH_ENTRY (orr_stack_frame, given, fault->stack) {
        if (is_seen(t, given->address))
            t->frames[t->count - 1].repeats++;
        else
            t->frames[t->count++] = locate(*given);
        if (given == outermost || t->count == MAX_FRAMES)
            break;
    }
}

/* Asking addr2line. */

static uintptr_t offset_of(const frame *f)
{
    return (uintptr_t)f->address - (f->file ? f->file->l_addr : 0);
}

/* Each answer begins with its address, on a line of its own. */
static void share_out(char *answers, frame *const *asked, uint32_t count)
{
    for (uint32_t i = 0; i < count && answers; i++) {
        strsep(&answers, "\n");
        asked[i]->answer = answers;
        answers = answers ? strstr(answers, "\n0x") : NULL;
        if (answers)
            *answers++ = '\0';
    }
}

static helper_outcome ask_about_file(trace *t, const struct link_map *file)
{
    enum {
        FIRST_OFFSET = 4
    };
    char program[32];
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    const char *words[FIRST_OFFSET + MAX_FRAMES + 1] = {"addr2line", "-afiC", "-e",
                                                        file->l_name[0] ? file->l_name : program};
    char offsets[MAX_FRAMES][20];
    frame *asked[MAX_FRAMES];
    uint32_t count = 0;
    for (frame *f = t->frames; f < t->frames + t->count; f++) {
        if (f->file == file) {
            snprintf(offsets[count], sizeof *offsets, "%" PRIxPTR, offset_of(f));
            words[FIRST_OFFSET + count] = offsets[count];
            asked[count++] = f;
            f->is_asked = true;
        }
    }
    char *answers = t->answers + t->used;
    const helper_outcome outcome =
        helper_run(words, t->deadline_ns, answers, sizeof t->answers - t->used);
    t->used += strlen(answers) + 1;
    share_out(answers, asked, count);
    return outcome;
}

/* Plugins go first, since time and room may run out. The C library's exported names say enough,
 * and its debug information is slow to read. */
static void ask(trace *t, bool about_plugins)
{
    for (frame *f = t->frames; f < t->frames + t->count && t->used < sizeof t->answers - 1; f++) {
        if (!f->file || f->is_asked || f->is_plugins != about_plugins ||
            strncmp(f->owner, "libc.so", strlen("libc.so")) == 0)
            continue;
        const helper_outcome outcome = ask_about_file(t, f->file);
        if (about_plugins && outcome > t->outcome)
            t->outcome = outcome;
    }
}

/* Writing it out. */

/* Cuts "file:line" out of what addr2line says of a place; null if it knows no line. */
static const char *trim_place(char *place)
{
    char *line = place ? strrchr(place, ':') : NULL;
    if (!line || line[1] < '1' || line[1] > '9')
        return NULL;
    line[strcspn(line, " ")] = '\0';
    return place;
}

static void log_frame(trace *t, frame *f, uint32_t number)
{
    orr_context *orr = t->orr;
    char *rest = f->answer;
    do {
        const char *function = strsep(&rest, "\n");
        const char *place = trim_place(strsep(&rest, "\n"));
        /* With no line, addr2line names the nearest symbol that it has, which may be another's. */
        if (!function || function[0] == '?' || !(place || f->is_plugins))
            function = f->symbol ? f->symbol : "?";
        if (place)
            orr->log(orr, ORR_LOG_ERROR, "  #%u %.400s at %s (%s%s)", number, function, place,
                     f->owner, rest && *rest ? ", inlined" : "");
        else
            orr->log(orr, ORR_LOG_ERROR, "  #%u %.400s (%s+0x%" PRIxPTR ")", number, function,
                     f->owner, offset_of(f));
        if (!place && f->answer && f->is_plugins)
            t->bare = f->owner;
    } while (rest && *rest);
    if (f->repeats)
        orr->log(orr, ORR_LOG_ERROR, "  ... %u more, through the same calls", f->repeats);
}

static void log_what_is_missing(const trace *t)
{
    orr_context *orr = t->orr;
    if (t->outcome == HELPER_SILENT)
        orr->log(orr, ORR_LOG_ERROR,
                 "  no source lines: addr2line could not be run; the package binutils has it");
    else if (t->outcome == HELPER_LATE)
        orr->log(orr, ORR_LOG_ERROR, "  no source lines: addr2line took more than %ds",
                 LOOKUP_SECONDS);
    else if (t->bare)
        orr->log(orr, ORR_LOG_ERROR,
                 "  no source lines: plugin \"%s\" has no debug information; build it with -g",
                 t->bare);
}

void backtrace_log(orr_context *orr, const orr_fault *fault)
{
    trace t = {.orr = orr, .deadline_ns = monotonic_ns() + LOOKUP_SECONDS * ORR_SECOND};
    choose_frames(&t, fault);
    ask(&t, true);
    ask(&t, false);
    for (uint32_t i = 0, number = 0; i < t.count; number += 1 + t.frames[i++].repeats)
        log_frame(&t, &t.frames[i], number);
    log_what_is_missing(&t);
}
