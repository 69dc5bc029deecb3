#include "history.h"

#include "edit.h"
#include "kernel.h"

#include <string.h>

/* The age of what `old` goes back to, or 0. The latest settings go first, and alone. Builds that
 * came together may well fit only each other, so they go back together. */
static size_t steps_back(const orr_change *change, const orr_member *old)
{
    const size_t earlier_build = old->builds[1].build == old->builds[0].build ? 2 : 1;
    ORR_EACH_ENTRY (orr_edit, edit, change->edits) {
        const orr_member *named =
            edit->kind == ORR_EDIT_REVERT ? orr_roster_find(change->base, edit->name) : NULL;
        if (named == old)
            return 1;
        if (named && named->builds[1].build != named->builds[0].build &&
            named->builds[0].roster == old->builds[0].roster && old->builds[earlier_build].build)
            return earlier_build;
    }
    return 0;
}

static orr_status open_build(orr_change *change, const orr_edit *swap, const char *name,
                             orr_member *member)
{
    const orr_candidate *candidate = orr_catalog_find(&change->roster->catalog, name);
    orr_build **build = &member->builds[0].build;
    member->builds[0].roster = change->roster->number;
    member->is_faulty = candidate && candidate->is_faulty && change->base->number == 0;
    if (swap && (swap->text || swap->plugin))
        ORR_TRY(orr_build_open(name, swap->text, swap->plugin, build));
    else if (candidate)
        ORR_TRY(orr_build_open(name, candidate->path, candidate->descriptor, build));
    else
        return ORR_FAIL(ORR_INVALID, "the file of \"%s\" is gone; name another", name);

    if (change->kernel->options.is_dev && (*build)->image.globals[0])
        orr_change_warn(change,
                        "plugin \"%s\" has mutable globals, which a swap resets and no hash or "
                        "recovery sees: %s; move them into its state",
                        name, (*build)->image.globals);
    return ORR_OK;
}

orr_status orr_history_choose(orr_change *change, const char *name, orr_member *member)
{
    const orr_member *old = orr_roster_find(change->base, name);
    const orr_edit *swap = orr_edit_find(change, ORR_EDIT_SWAP, name);
    const bool is_rebuilt = orr_edit_find(change, ORR_EDIT_RESCAN, name) &&
                            orr_catalog_find(&change->roster->catalog, name);
    const char *pinned = old ? old->plugin.pinned : NULL;
    if (pinned && swap)
        return ORR_FAIL(ORR_REFUSED, "plugin \"%s\" cannot be swapped: %s", name, pinned);
    if (pinned && is_rebuilt)
        orr_change_warn(change,
                        "plugin \"%s\" cannot be swapped: %s; its new build needs a restart", name,
                        pinned);

    if (!old || swap || (is_rebuilt && !pinned))
        return open_build(change, swap, name, member);

    member->steps_back = steps_back(change, old);
    const orr_arrival *chosen = &old->builds[member->steps_back];
    member->builds[0] =
        (orr_arrival){.build = orr_build_hold(chosen->build), .roster = chosen->roster};
    member->goes_back = old->goes_back || chosen->build != old->builds[0].build;
    member->is_faulty = old->is_faulty && member->steps_back == 0;
    change->goes_back |= member->steps_back > 0;
    return member->steps_back
               ? orr_config_take_section(&change->roster->config, name, &chosen->section)
               : ORR_OK;
}

orr_status orr_history_carry(const orr_change *change, orr_member *member, bool has_new_settings)
{
    const char *name = member->plugin.name;
    const orr_member *old = orr_roster_find(change->base, name);
    if (change->roster->settings.on_fault != ORR_ON_FAULT_RECOVER)
        return ORR_OK;
    const bool is_news = member->steps_back == 0 &&
                         (has_new_settings || member->builds[0].build != old->builds[0].build);
    /* What was paused for want of a past is nothing to go back to. */
    if (is_news && old->is_faulty && !old->builds[1].build)
        return ORR_OK;
    orr_arrival *next = member->builds + 1;
    for (size_t age = is_news ? 0 : member->steps_back + 1;
         age <= ORR_MAX_EARLIER_BUILDS && old->builds[age].build &&
         next <= member->builds + ORR_MAX_EARLIER_BUILDS;
         age++) {
        const orr_arrival *past = &old->builds[age];
        /* Only the latest settings can be taken back, so no number of them pushes out a build. */
        if (is_news && age == 1 && past->build == old->builds[0].build)
            continue;
        *next = (orr_arrival){
            orr_build_hold(past->build), past->roster, {.arena = &change->roster->arena}};
        ORR_TRY(orr_config_take_section(&next++->section, name,
                                        age ? &past->section : &change->base->config));
    }
    return ORR_OK;
}
