#include "reply.h"

#include <stdarg.h>
#include <stdio.h>

void reply_fail(reply *r, unsigned status, const char *why)
{
    r->status = status;
    r->type = JSON_TYPE;
    wire_clear(&r->body);
    json_begin(&r->body);
    json_text(&r->body, "error", why);
    json_close(&r->body, '}');
    wire_put_raw(&r->body, "\n", 1);
}

void reply_print(reply *r, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        r->body.has_failed = true;
        return;
    }
    wire_put_raw(&r->body, text, (size_t)length);
    free(text);
}

void reply_free(reply *r)
{
    wire_free(&r->body);
    wire_free(&r->notes);
}
