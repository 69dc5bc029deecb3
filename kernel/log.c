#include "log.h"

#include "kernel.h"
#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    FORMAT_JSON = 1,
    LONGEST_ESCAPE = 6, /* \u001b */
};

/* Keeps a message on one line and inert: no forged entry, terminal escape or broken JSON. */
static void escape(char *out, const char *message, bool json)
{
    while (*message) {
        const unsigned char byte = (unsigned char)*message;
        const size_t length = orr_text_character_bytes(message);
        const bool is_c1_control = length == 2 && byte == 0xc2 && (unsigned char)message[1] < 0xa0;
        if (length == 0) {
            out = stpcpy(out, "\xef\xbf\xbd");
        } else if (byte < 0x20 || byte == 0x7f || is_c1_control) {
            out += snprintf(out, LONGEST_ESCAPE + 1, "\\u%04x", (unsigned char)message[length - 1]);
        } else {
            if (json && (byte == '"' || byte == '\\'))
                *out++ = '\\';
            out = mempcpy(out, message, length);
        }
        message += length ? length : 1;
    }
    *out = '\0';
}

static void format_line(char *line, size_t bytes, orr_instance *source, orr_log_level level,
                        const char *message)
{
    static const char *const levels[] = {"debug", "info", "warning", "error"};
    orr_kernel *kernel = source->kernel;
    const bool json = kernel->log.format == FORMAT_JSON;
    const uint64_t frame = atomic_load_explicit(&kernel->log.frame, memory_order_relaxed);

    char escaped[ORR_MAX_MESSAGE * LONGEST_ESCAPE];
    escape(escaped, message, json);

    struct timespec now;
    struct tm utc;
    char date[24];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &utc));
    const int milliseconds = (int)(now.tv_nsec / ORR_MILLISECOND);

    char build[9] = "";
    if (source->build)
        snprintf(build, sizeof build, "%08" PRIx32, (uint32_t)(source->build >> 32));

    if (json)
        snprintf(line, bytes,
                 "{\"time\": \"%s.%03dZ\", \"level\": \"%s\", \"frame\": %" PRIu64
                 ", \"plugin\": \"%s\", \"build\": \"%s\", \"message\": \"%s\"}",
                 date, milliseconds, levels[level], frame, source->name, build, escaped);
    else
        snprintf(line, bytes, "%s.%03dZ %-7s #%" PRIu64 " %s%s%s: %s", date, milliseconds,
                 levels[level], frame, source->name, build[0] ? "@" : "", build, escaped);
}

/* Working out the date takes a lock of the C library's, which no interrupt may leave held. */
static void publish(orr_instance *source, orr_log_entry entry)
{
    orr_kernel *kernel = source->kernel;
    char line[ORR_MAX_MESSAGE * LONGEST_ESCAPE + 256];
    entry.size = sizeof entry;
    entry.frame = atomic_load_explicit(&kernel->log.frame, memory_order_relaxed);
    entry.plugin = source->name;
    orr_trap_lock(&kernel->log.lock);
    if (entry.level >= ORR_LOG_INFO)
        orr_tap_tell_entry(kernel, &entry);
    if (entry.level >= kernel->log.level) {
        format_line(line, sizeof line, source, entry.level, entry.message);
        if (kernel->options.on_log)
            kernel->options.on_log(kernel->options.user, entry.level, line);
        else
            fprintf(stderr, "%s\n", line);
    }
    orr_trap_unlock(&kernel->log.lock);
}

void orr_log_report(orr_kernel *kernel, orr_topic topic, bool is_first, orr_log_level level,
                    const char *text)
{
    char message[ORR_MAX_MESSAGE];
    snprintf(message, sizeof message, "%.*s", ORR_MAX_MESSAGE - 1, text);
    publish(&kernel->host, (orr_log_entry){0, level, topic, is_first, .message = message});
}

void orr_log_write(orr_context *orr, orr_log_level level, const char *format, ...)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    const bool is_old_news = kernel->recorder.is_playing && level < ORR_LOG_WARNING &&
                             orr_guard_entered() == kernel &&
                             !orr_instance_is_observer(orr_instance_of(orr));
    if ((level < kernel->log.level && level < ORR_LOG_INFO) || is_old_news)
        return;

    char message[ORR_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    const bool explains =
        kernel->faults.is_reporting &&
        (orr == &kernel->host.context || orr == kernel->faults.recover->slot.provider);
    publish(orr_instance_of(orr),
            (orr_log_entry){.level = level < ORR_LOG_ERROR ? level : ORR_LOG_ERROR,
                            .topic = explains ? ORR_TOPIC_FAULT : ORR_TOPIC_OTHER,
                            .message = message});
}

void orr_log_failure(orr_kernel *kernel)
{
    orr_log_write(&kernel->host.context, ORR_LOG_ERROR, "%s", orr_last_error());
}
