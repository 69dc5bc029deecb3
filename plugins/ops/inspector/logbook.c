#include "logbook.h"

#include "route.h"
#include "words.h"

#include <stdatomic.h>
#include <time.h>

enum {
    KEPT_LINES = 500,
    KEPT_REPORTS = 100,
    KEPT_REPORT_LINES = 2000,
    MESSAGE_BYTES = 1024,
};

typedef struct line {
    uint64_t serial;
    uint64_t report; /* the serial of its report's first line */
    uint64_t frame;
    int64_t time_ms;
    orr_log_level level;
    orr_topic topic;
    char plugin[NAME_BYTES];
    char message[MESSAGE_BYTES];
} line;

typedef struct slot {
    _Atomic uint64_t number; /* of the line that it holds, from 1; 0 while it is being written */
    _Atomic uint64_t words[sizeof(line) / sizeof(uint64_t)];
} slot;

typedef struct ring {
    _Atomic uint64_t count; /* of all that were ever added */
    size_t capacity;
    slot *slots;
} ring;

struct logbook {
    _Atomic uint64_t serial; /* of the latest line that is whole */
    uint64_t report;
    orr_topic topic; /* of that report */
    ring lines;
    ring reports; /* apart, so that no chatter pushes a backtrace out */
    slot slots[KEPT_LINES + KEPT_REPORT_LINES];
};

logbook *logbook_create(void)
{
    logbook *book = calloc(1, sizeof *book);
    if (!book)
        return NULL;
    book->lines = (ring){.capacity = KEPT_LINES, .slots = book->slots};
    book->reports = (ring){.capacity = KEPT_REPORT_LINES, .slots = book->slots + KEPT_LINES};
    return book;
}

static void ring_add(ring *r, const line *added)
{
    const uint64_t number = r->count + 1;
    slot *s = &r->slots[number % r->capacity];
    s->number = 0;
    for (size_t i = 0; i < sizeof s->words / sizeof *s->words; i++) {
        uint64_t word;
        memcpy(&word, (const char *)added + i * sizeof word, sizeof word);
        atomic_store_explicit(&s->words[i], word, memory_order_release);
    }
    s->number = number;
    r->count = number;
}

/* False if that line is no longer kept. */
static bool ring_read(const ring *r, uint64_t number, line *read)
{
    const slot *s = &r->slots[number % r->capacity];
    for (size_t i = 0; i < sizeof s->words / sizeof *s->words; i++) {
        const uint64_t word = s->words[i];
        memcpy((char *)read + i * sizeof word, &word, sizeof word);
    }
    return number && s->number == number;
}

void logbook_add(logbook *book, const orr_log_entry *entry)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    line added = {.serial = book->serial + 1,
                  .frame = entry->frame,
                  .time_ms = now.tv_sec * 1000 + now.tv_nsec / ORR_MILLISECOND,
                  .level = entry->level,
                  .topic = entry->topic};
    memcpy(added.plugin, entry->plugin, strnlen(entry->plugin, sizeof added.plugin - 1));
    memcpy(added.message, entry->message, strnlen(entry->message, sizeof added.message - 1));
    if (entry->topic != ORR_TOPIC_OTHER) {
        if (entry->begins_report || entry->topic != book->topic)
            book->report = added.serial;
        book->topic = entry->topic;
        added.report = book->report;
    }
    ring_add(added.report ? &book->reports : &book->lines, &added);
    book->serial = added.serial;
}

/* What a reader wants: the serials above `after`, up to `latest`. */
typedef struct stretch {
    uint64_t after;
    uint64_t latest;
} stretch;

static void put_moment(wire_writer *out, const line *l)
{
    json_integer(out, "time_ms", l->time_ms);
    json_count(out, "frame", l->frame);
}

static void put_lines(wire_writer *out, const ring *r, stretch wanted)
{
    const uint64_t last = r->count;
    uint64_t number = last;
    line l;
    while (ring_read(r, number, &l) && l.serial > wanted.after)
        number--;
    while (++number <= last) {
        if (!ring_read(r, number, &l) || l.serial > wanted.latest)
            continue;
        json_open(out, NULL, '{');
        json_count(out, "serial", l.serial);
        put_moment(out, &l);
        json_text(out, "level", words_log_level(l.level));
        json_text(out, "plugin", l.plugin);
        json_text(out, "message", l.message);
        json_close(out, '}');
    }
}

/* The number of the line before the reports that have grown since `after`. */
static uint64_t find_reports(const ring *r, uint64_t number, uint64_t after)
{
    line l;
    for (uint64_t report = 0, count = 0; ring_read(r, number, &l); number--) {
        if (l.report != report && (l.serial <= after || ++count > KEPT_REPORTS))
            break;
        report = l.report;
    }
    return number;
}

static void end_report(wire_writer *out, uint64_t serial)
{
    json_close(out, ']');
    json_count(out, "serial", serial);
    json_close(out, '}');
}

static void put_reports(wire_writer *out, const ring *r, stretch wanted)
{
    const uint64_t last = r->count;
    uint64_t report = 0;
    uint64_t serial = 0;
    for (uint64_t number = find_reports(r, last, wanted.after); ++number <= last;) {
        line l;
        if (!ring_read(r, number, &l) || l.serial > wanted.latest)
            continue;
        if (l.report != report) {
            if (report)
                end_report(out, serial);
            json_open(out, NULL, '{');
            json_count(out, "id", l.report);
            put_moment(out, &l);
            json_text(out, "topic", l.topic == ORR_TOPIC_FAULT ? "fault" : "change");
            json_open(out, "lines", '[');
        }
        json_text(out, NULL, l.message);
        report = l.report;
        serial = l.serial;
    }
    if (report)
        end_report(out, serial);
}

/* It needs nothing of the frame thread, so it also tells of one that hangs. */
void logbook_finish(orr_context *orr, const char *argument, reply *r)
{
    const logbook *book = ((const inspector_self *)orr->self)->logbook;
    stretch wanted = {.latest = book->serial};
    if (!route_read_serial(argument, r, &wanted.after))
        return;
    wire_writer *out = &r->body;
    json_begin(out);
    json_count(out, "serial", wanted.latest);
    json_open(out, "lines", '[');
    put_lines(out, &book->lines, wanted);
    json_close(out, ']');
    json_open(out, "reports", '[');
    put_reports(out, &book->reports, wanted);
    json_close(out, ']');
    json_close(out, '}');
}
