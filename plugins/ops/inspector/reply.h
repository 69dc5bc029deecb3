/* The answer to a request, as it is being made. */
#ifndef INSPECTOR_REPLY_H
#define INSPECTOR_REPLY_H

#include "json.h"

#include <orrery/base.h>

#define JSON_TYPE "application/json"

typedef struct reply {
    unsigned status; /* of HTTP */
    const char *type;
    wire_writer body;
    wire_writer notes; /* what the frame thread has copied, for the inspector's to format */
} reply;

/* Takes the place of whatever has been written. */
void reply_fail(reply *r, unsigned status, const char *why);

ORR_PRINTF(2) void reply_print(reply *r, const char *format, ...);

void reply_free(reply *r);

#endif
