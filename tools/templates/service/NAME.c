/* A service. Edit it and run `make`: a server started with --dev takes it between two frames. */
#include <orrery/plugin.h>

#include <inttypes.h>

/* The kernel keeps this, so it outlasts the code. Describe each member that you add. */
typedef struct tally {
    uint64_t ticks;
    int64_t waited_ns;
} tally;

ORR_TYPE(tally_type, tally,
         ORR_FIELD(tally, ticks, ORR_U64, .flags = ORR_COUNTER, .help = "Turns taken."),
         ORR_FIELD(tally, waited_ns, ORR_I64));

/* In place of globals. The kernel fills it in from the tables at the end. */
typedef struct service {
    tally *state;
    int64_t period; /* a duration, so in nanoseconds */
} service;

static orr_status take_turn(orr_context *orr)
{
    const service *self = orr->self;
    self->state->ticks++;
    self->state->waited_ns += orr->frame->delta_ns;
    if (self->state->waited_ns >= self->period) {
        self->state->waited_ns %= self->period;
        orr->log(orr, ORR_LOG_INFO, "Hello, world! Tick %" PRIu64 ".", self->state->ticks);
    }
    return ORR_OK;
}

ORR_PLUGIN(.name = "@NAME@", .help = "Counts its turns, and says hello.", .tier = 1,
           .self_bytes = sizeof(service),
           .settings = ORR_TABLE(orr_setting,
                                 ORR_SETTING(service, period, ORR_SETTING_DURATION, "1s",
                                             "The time between two greetings.", .min = "1ms")),
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(service, state, &tally_type)),
           .on_frame_active = take_turn);
