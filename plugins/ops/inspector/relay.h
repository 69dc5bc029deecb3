/* Having control answer an inquiry, as it would any client of its socket. */
#ifndef INSPECTOR_RELAY_H
#define INSPECTOR_RELAY_H

#include "desk.h"

#define RELAY_PROTOCOL "relay"

enum {
    MAX_COMMAND_BYTES = 16000, /* a little under control's own limit */
};

/* The inquiry is RELAYED, until it is GATHERED. */
void relay_begin(const desk *d, inquiry *q, const char *line, size_t bytes);

lws_callback_function relay_take_event;

#endif
