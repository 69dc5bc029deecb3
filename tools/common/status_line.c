#include "status_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\x1b[K"

void status_line_init(status_line *line)
{
    const char *terminal = getenv("TERM");
    *line = (status_line){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .is_live = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
    };
}

static size_t fitting_length(const char *text)
{
    struct winsize window = {0};
    const bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0;
    const size_t room = (is_known ? window.ws_col : 80U) - 1;
    if (strlen(text) <= room)
        return strlen(text);
    size_t gap = room;
    while (gap > 0 && !(text[gap] == ' ' && text[gap + 1] == ' '))
        gap--;
    return gap ? gap : room;
}

void status_line_show(status_line *line, const char *text)
{
    pthread_mutex_lock(&line->lock);
    if (line->is_live && (text[0] || line->text[0])) {
        snprintf(line->text, sizeof line->text, "%.*s", (int)fitting_length(text), text);
        fprintf(stderr, ERASE_LINE "%s", line->text);
    }
    pthread_mutex_unlock(&line->lock);
}

void status_line_log(status_line *line, const char *text)
{
    pthread_mutex_lock(&line->lock);
    fprintf(stderr, "%s%s\n%s", line->text[0] ? ERASE_LINE : "", text, line->text);
    pthread_mutex_unlock(&line->lock);
}
