/* The commands. They take words and write text, and know nothing of the socket. */
#ifndef CONTROL_COMMAND_H
#define CONTROL_COMMAND_H

#include "grammar.h"

#include <orrery/plugin.h>

typedef struct command {
    orr_context *orr;
    FILE *out; /* what a command that fails has written is to be dropped */
    request request;
    bool ends_run;
} command;

/* Runs the command in `words`, which end with null, and returns once it has taken effect. Any
 * thread but the frame thread. ORR_INVALID blames the words. */
orr_status command_run(command *call, const char *const *words);

orr_status status_report(command *call);

orr_status pace_pause(command *call);
orr_status pace_resume(command *call);
orr_status pace_step(command *call);
orr_status pace_speed(command *call);

orr_status past_save(command *call);
orr_status past_rewind(command *call);

orr_status get_values(command *call);

orr_status set_value(command *call);
orr_status on_write(orr_context *orr, void *payload, uint32_t bytes);

orr_status change_enable(command *call);
orr_status change_disable(command *call);
orr_status change_swap(command *call);

/* `key` is SECTION.KEY. A text that `is_path` starts from the request's directory. */
orr_status change_setting(command *call, const char *key, const char *text, bool is_path);

#endif
