#include "trace.h"

#include "command.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static bool refuse(const trace *out)
{
    command_complain("cannot write the trace %s: %s", out->path, strerror(errno));
    return false;
}

bool trace_open(trace *out, const char *path, int64_t origin_ns)
{
    *out = (trace){.file = fopen(path, "we"), .path = path, .origin_ns = origin_ns};
    if (!out->file)
        return refuse(out);
    fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [\n"
          "{\"name\": \"thread_name\", \"ph\": \"M\", \"pid\": 1, \"tid\": 1, "
          "\"args\": {\"name\": \"frame thread\"}}",
          out->file);
    return true;
}

void trace_add(trace *out, const orr_span *span)
{
    if (++out->spans > TRACE_MAX_SPANS)
        return;
    const int64_t start_ns = span->start_ns - out->origin_ns;
    const int64_t length_ns = span->end_ns - span->start_ns;
    fprintf(out->file,
            ",\n{\"name\": \"%s\", \"cat\": \"%s\", \"ph\": \"X\", \"ts\": %" PRId64 ".%03d, "
            "\"dur\": %" PRId64 ".%03d, \"pid\": 1, \"tid\": 1, \"args\": {\"frame\": %" PRIu64
            "}}",
            span->name, span->category, start_ns / 1000, (int)(start_ns % 1000), length_ns / 1000,
            (int)(length_ns % 1000), span->frame);
}

bool trace_close(trace *out)
{
    if (!out->file)
        return true;
    if (out->spans > TRACE_MAX_SPANS)
        command_complain("the trace holds the first %d of %" PRIu64 " spans", TRACE_MAX_SPANS,
                         out->spans);
    fputs("\n]}\n", out->file);
    const bool was_sound = !ferror(out->file);
    return (fclose(out->file) == 0 && was_sound) || refuse(out);
}
