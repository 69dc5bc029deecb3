#include "command.h"

#include "self.h"

static orr_status quit(command *call)
{
    const control_self *self = call->orr->self;
    call->orr->log(call->orr, ORR_LOG_INFO, "asked to quit");
    fputs(call->request.is_json ? "{\"stopping\": true}\n" : "stopping\n", call->out);
    call->ends_run = true;
    return self->clock->stop(self->clock);
}

orr_status command_run(command *call, const char *const *words)
{
    static orr_status (*const performers[VERB_COUNT])(command * call) = {
        [VERB_STATUS] = status_report, [VERB_PAUSE] = pace_pause,       [VERB_RESUME] = pace_resume,
        [VERB_STEP] = pace_step,       [VERB_GET] = get_values,         [VERB_SET] = set_value,
        [VERB_ENABLE] = change_enable, [VERB_DISABLE] = change_disable, [VERB_SWAP] = change_swap,
        [VERB_SAVE] = past_save,       [VERB_REWIND] = past_rewind,     [VERB_QUIT] = quit,
        [VERB_SPEED] = pace_speed,
    };
    if (!grammar_read(words, &call->request))
        return call->orr->fail(call->orr, ORR_INVALID, "%s", call->request.complaint);
    return performers[call->request.verb](call);
}
