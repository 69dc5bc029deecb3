/* save and rewind, which are the journal's to do. */
#include "command.h"
#include "self.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LOOK_US = 2000,
    MAX_REWIND_S = 1000000000,
};

typedef struct plea {
    orr_wish wish;
    int64_t span_ns; /* 0 for a save */
} plea;

static orr_status ask(orr_context *orr, void *data)
{
    control_self *self = orr->self;
    const orr_saves *saves = self->saves;
    plea *p = data;
    if (!saves->slot.is_available)
        return orr->fail(
            orr, ORR_UNSUPPORTED,
            "there is no journal; set journal = on under [plugins], and [journal] path");
    if (!p->span_ns)
        return saves->save(saves, &p->wish);
    ORR_TRY(saves->rewind(saves, p->span_ns, &p->wish));
    self->clock_orders++;
    self->step_goal = 0;
    return ORR_OK;
}

static orr_status plead(command *call, int64_t span_ns, const char *done)
{
    plea p = {{.size = sizeof p.wish}, span_ns};
    for (;;) {
        const orr_status status = errand_run(call->orr, ask, &p);
        if (status != ORR_OK)
            return call->orr->fail(call->orr, status, "nothing was %s: %s", done,
                                   call->orr->error(call->orr));
        if (p.wish.is_granted)
            break;
        usleep(LOOK_US);
    }
    if (call->request.is_json)
        fprintf(call->out, "{\"frame\": %" PRIu64 "}\n", p.wish.frame);
    else
        fprintf(call->out, "%s to frame %" PRIu64 "\n", span_ns ? done : "saved up", p.wish.frame);
    return ORR_OK;
}

orr_status past_save(command *call)
{
    return plead(call, 0, "saved");
}

orr_status past_rewind(command *call)
{
    const char *text = call->request.operands[0];
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "s") != 0) ||
        !(seconds >= 1e-6 && seconds <= MAX_REWIND_S))
        return call->orr->fail(call->orr, ORR_INVALID,
                               "rewind takes a number of seconds, such as 5 or 0.5, not \"%.80s\"",
                               text);
    return plead(call, (int64_t)(seconds * (double)ORR_SECOND + 0.5), "rewound");
}
