/* What follows a fault: it is explained, the state goes back, and then the code does. */
#include "backtrace.h"
#include "watchdog.h"

#include <orrery/changes.h>
#include <orrery/faults.h>
#include <orrery/plugin.h>
#include <orrery/snapshots.h>

typedef struct recover_self {
    int64_t watchdog;
    int64_t give_up;
    const orr_changes *changes;
    const orr_faults *faults;
    const orr_snapshots *snapshots;
    orr_snapshot *checkpoint;
    watchdog dog;
} recover_self;

static orr_status explain(const orr_recover *recover, const orr_fault *fault)
{
    recover_self *self = recover->slot.provider->self;
    watchdog_begin_rescue(&self->dog);
    backtrace_log(recover->slot.provider, fault);
    watchdog_end_rescue(&self->dog);
    return ORR_OK;
}

static orr_status checkpoint(const orr_recover *recover)
{
    recover_self *self = recover->slot.provider->self;
    return self->snapshots->take(self->snapshots, &self->checkpoint);
}

static orr_status edit(const recover_self *self, orr_edit_kind kind, const char *plugin)
{
    return self->changes->apply(self->changes, ORR_TABLE(orr_edit, ORR_EDIT(kind, .name = plugin)),
                                0, NULL, 0);
}

/* Each round takes away a build, a plugin or a post, so the rounds of one frame come to an end. */
static orr_status go_back(orr_context *orr, const orr_fault *fault)
{
    const recover_self *self = orr->self;
    if (!fault->is_committed)
        ORR_TRY(self->snapshots->restore(self->snapshots, self->checkpoint));
    if (fault->post_faults > 1)
        return ORR_OK;

    const orr_status status = edit(self, ORR_EDIT_REVERT, fault->plugin);
    if (status != ORR_OK && status != ORR_NOT_FOUND)
        orr->log(orr, ORR_LOG_ERROR, "cannot go back: %s", orr->error(orr));
    /* A post comes from outside, and a bad one is no reason to pause the plugin that got it. */
    if (status == ORR_OK || fault->post_faults > 0)
        return ORR_OK;
    return edit(self, ORR_EDIT_PAUSE, fault->plugin);
}

static orr_status recover_from(const orr_recover *recover, const orr_fault *fault)
{
    recover_self *self = recover->slot.provider->self;
    watchdog_begin_rescue(&self->dog);
    const orr_status status = go_back(recover->slot.provider, fault);
    watchdog_end_rescue(&self->dog);
    return status;
}

static orr_status attach(orr_context *orr)
{
    recover_self *self = orr->self;
    self->dog = (watchdog){.orr = orr,
                           .faults = self->faults,
                           .patience_ns = self->watchdog,
                           .give_up_ns = self->give_up};
    return watchdog_start(&self->dog);
}

static orr_status detach(orr_context *orr)
{
    recover_self *self = orr->self;
    watchdog_stop(&self->dog);
    return self->snapshots->release(self->snapshots, self->checkpoint);
}

static const orr_recover functions = {
    .explain = explain, .checkpoint = checkpoint, .recover = recover_from};

static const orr_setting settings[] = {
    ORR_SETTING(
        recover_self, watchdog, ORR_SETTING_DURATION, "5s",
        "Half a frame, or a step of a swap, that takes this long has hung; 0s for no watchdog.",
        .max = "24h"),
    ORR_SETTING(recover_self, give_up, ORR_SETTING_DURATION, "10s",
                "Abort if a hang, a report or a recovery goes on for this much longer.",
                .min = "1s", .max = "24h"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(recover_self, changes, ORR_CHANGES_ID),
    ORR_NEED(recover_self, faults, ORR_FAULTS_ID),
    ORR_NEED(recover_self, snapshots, ORR_SNAPSHOTS_ID),
    {0},
};

ORR_PLUGIN(.name = "recover", .version = "1.0",
           .help = "Explains faults, notices hangs, and goes back to the last good build.",
           .flags = ORR_PLUGIN_OBSERVER,
           .priority = -1000, /* so that it is there to explain the others' first `attach` */
           .self_bytes = sizeof(recover_self), .settings = settings,
           .provides = ORR_TABLE(orr_provide,
                                 ORR_PROVIDE(functions, ORR_RECOVER_ID, .always = true)),
           .needs = needs, .attach = attach, .detach = detach,
           .pinned = "it is what takes back a bad swap");
