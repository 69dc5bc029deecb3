/* Levelled log lines, as text or JSON. Any thread. */
#ifndef KERNEL_LOG_H
#define KERNEL_LOG_H

#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>

#define ORR_LOG_LEVELS "debug|info|warning|error"
#define ORR_LOG_FORMATS "text|json"

typedef struct orr_logger {
    pthread_mutex_t lock;

    /* Copies for other threads to read: the frame's id, and two settings. */
    _Atomic uint64_t frame;
    _Atomic uint32_t level;
    _Atomic uint32_t format;
} orr_logger;

/* orr_context.log */
void orr_log_write(orr_context *orr, orr_log_level level, const char *format, ...) ORR_PRINTF(3);

/* A line of the kernel's, which taps get under that topic. */
void orr_log_report(orr_kernel *kernel, orr_topic topic, bool is_first, orr_log_level level,
                    const char *text);

/* Logs this thread's error message, for a failure that has nobody to return to. */
void orr_log_failure(orr_kernel *kernel);

#endif
