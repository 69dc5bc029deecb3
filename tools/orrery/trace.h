/* A Chrome trace: the JSON that chrome://tracing and Perfetto open. */
#ifndef TOOLS_TRACE_H
#define TOOLS_TRACE_H

#include <orrery/host.h>

#include <stdio.h>

/* About 250 MB, which is as much as the viewers take. */
#define TRACE_MAX_SPANS 2000000

typedef struct trace {
    FILE *file;
    const char *path;
    uint64_t spans;
    int64_t origin_ns;
} trace;

/* Both complain and return false if the file cannot be written. */
bool trace_open(trace *out, const char *path, int64_t origin_ns);
bool trace_close(trace *out);

void trace_add(trace *out, const orr_span *span);

#endif
