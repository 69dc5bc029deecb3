/* What follows a fault: the state goes back, and then the code does. */
#include <orrery/changes.h>
#include <orrery/faults.h>
#include <orrery/plugin.h>
#include <orrery/snapshots.h>

typedef struct recover_self {
    const orr_changes *changes;
    const orr_snapshots *snapshots;
    orr_snapshot *checkpoint;
} recover_self;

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
static orr_status recover_from(const orr_recover *recover, const orr_fault *fault)
{
    orr_context *orr = recover->slot.provider;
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

static orr_status detach(orr_context *orr)
{
    const recover_self *self = orr->self;
    return self->snapshots->release(self->snapshots, self->checkpoint);
}

static const orr_recover functions = {.checkpoint = checkpoint, .recover = recover_from};

ORR_PLUGIN(.name = "recover", .version = "1.0",
           .help = "Explains faults, notices hangs, and goes back to the last good build.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(recover_self),
           .provides = ORR_TABLE(orr_provide,
                                 ORR_PROVIDE(functions, ORR_RECOVER_ID, .always = true)),
           .needs = ORR_TABLE(orr_need, ORR_NEED(recover_self, changes, ORR_CHANGES_ID),
                              ORR_NEED(recover_self, snapshots, ORR_SNAPSHOTS_ID)),
           .detach = detach, .pinned = "it is what takes back a bad swap");
