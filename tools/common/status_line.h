/* One line at the foot of a terminal, rewritten in place, with log lines scrolling above it. */
#ifndef TOOLS_STATUS_LINE_H
#define TOOLS_STATUS_LINE_H

#include <pthread.h>
#include <stdbool.h>

#define STATUS_LINE_BYTES 512

typedef struct status_line {
    pthread_mutex_t lock; /* logs come from any thread */
    bool is_live;         /* stderr is a terminal that can do it */
    char text[STATUS_LINE_BYTES];
} status_line;

void status_line_init(status_line *line);

/* `text` is ASCII. It is cut to the terminal's width, at a gap of two spaces. "" removes the line.
 */
void status_line_show(status_line *line, const char *text);

void status_line_log(status_line *line, const char *text);

#endif
