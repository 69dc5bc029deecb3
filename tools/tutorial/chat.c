/* A mixin: chat, for any mode that lists it. */
#include "protocol.h"

#include <orrery/api/flow.h>

#include <stdio.h>

/* Each Soul carries one. */
typedef struct voice {
    int64_t quiet_until_ns;
} voice;

ORR_TYPE(voice_type, voice, ORR_FIELD(voice, quiet_until_ns, ORR_I64));

typedef struct chat_self {
    int64_t pause;
    const orr_flow *flow;
    const orr_souls *souls;
} chat_self;

static orr_status relay(orr_context *orr, orr_soul soul, const void *payload)
{
    const chat_self *self = orr->self;
    voice *record;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (orr->frame->time_ns < record->quiet_until_ns)
        return orr->fail(orr, ORR_REFUSED, "too soon after the last line");
    record->quiet_until_ns = orr->frame->time_ns + self->pause;

    orr_soul_info speaker = {.size = sizeof speaker};
    ORR_TRY(self->souls->get(self->souls, soul, &speaker));
    chat_line line = *(const chat_line *)payload;
    snprintf(line.name, sizeof line.name, "%s", speaker.name);
    return self->souls->send(self->souls, ORR_EVERYONE, "chat", &line, sizeof line);
}

ORR_RULES(chat, .name = "chat",
          .messages = ORR_TABLE(orr_message_info,
                                ORR_MESSAGE("chat", 128, &chat_line_type, .receive = relay)));

static orr_status attach(orr_context *orr)
{
    const chat_self *self = orr->self;
    ORR_TRY(self->souls->declare_record(self->souls, &voice_type));
    return self->flow->add_mixin(self->flow, &chat);
}

ORR_PLUGIN(.name = "chat", .help = "Lets players talk.", .self_bytes = sizeof(chat_self),
           .settings = ORR_TABLE(orr_setting,
                                 ORR_SETTING(chat_self, pause, ORR_SETTING_DURATION, "500ms",
                                             "The least time between a player's lines.",
                                             .max = "1h")),
           .needs = ORR_TABLE(orr_need, ORR_NEED(chat_self, flow, ORR_FLOW_ID),
                              ORR_NEED(chat_self, souls, ORR_SOULS_ID)),
           .attach = attach);
