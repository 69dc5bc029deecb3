/* Files may fit only each other, and any of them may be broken. So all are offered together, and
 * each refusal sets one aside, until the rest are taken. The kernel's blame only guides that
 * search: whatever was set aside is also offered alone, so no file can hold up one that needs
 * nothing. */
#include "offer.h"

#include "survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    subject *item;
    file_path expected; /* the drop-in that the kernel is to find */
    bool is_settled;    /* taken, faulted, or changed again */
    bool is_chosen;     /* for the next attempt */
    bool is_blamed;     /* by the kernel, for the last refusal */
    bool was_alone;     /* refused by itself, and nothing has been taken since */
    char cause[sizeof((subject *)0)->told_cause];
} entry;

typedef struct bargain {
    watch_self *self;
    entry *first;
    entry *end;
    orr_edit *edits;
    uint32_t commits;
    bool is_stopping;
    orr_status status; /* of the last attempt */
    char refusal[sizeof((entry *)0)->cause];
} bargain;

static uint32_t count_chosen(const bargain *deal)
{
    uint32_t count = 0;
    for (entry *one = deal->first; one < deal->end; one++)
        count += one->is_chosen;
    return count;
}

/* A file that a linker has just unlinked is no refusal to tell of: its next version is on the way.
 */
static void drop_changed(const bargain *deal)
{
    for (entry *one = deal->first; one < deal->end; one++) {
        if (one->is_chosen && !survey_still_holds(&deal->self->ledger, one->item)) {
            one->is_chosen = false;
            one->is_settled = true;
        }
    }
}

static void take_chosen(bargain *deal)
{
    deal->commits++;
    for (entry *one = deal->first; one < deal->end; one++) {
        one->was_alone = false;
        if (one->is_chosen) {
            deal->self->counts.taken += !one->item->is_doubted;
            subject_take(&deal->self->ledger, one->item);
            one->is_chosen = false;
            one->is_settled = true;
        }
    }
}

static orr_edit edit_for(const ledger *book, entry *one)
{
    const subject *item = one->item;
    if (!item->name[0])
        return (orr_edit)ORR_EDIT(ORR_EDIT_READ_CONFIG, .is_blamed = &one->is_blamed);
    orr_edit edit = ORR_EDIT(ORR_EDIT_RESCAN, .name = item->name, .is_blamed = &one->is_blamed);
    for (uint32_t at = 0; at < book->source_count; at++) {
        if (book->sources[at].kind == ORR_SOURCE_DROP_IN && item->versions[at].seen.exists) {
            one->expected = subject_path(item, &book->sources[at]);
            edit.text = one->expected.text;
        }
    }
    return edit;
}

/* Offers the chosen. Returns whether they were refused; if not, nothing is left to do for them. */
static bool is_refused(bargain *deal)
{
    const watch_self *self = deal->self;
    drop_changed(deal);
    orr_edit *edit = deal->edits;
    for (entry *one = deal->first; one < deal->end; one++)
        if (one->is_chosen)
            *edit++ = edit_for(&self->ledger, one);
    *edit = (orr_edit){0};
    if (edit == deal->edits || deal->is_stopping)
        return false;

    deal->status = self->changes->apply(self->changes, deal->edits, 0, NULL, 0);
    if (deal->status == ORR_OK) {
        take_chosen(deal);
        return false;
    }
    snprintf(deal->refusal, sizeof deal->refusal, "%s", self->orr->error(self->orr));
    deal->is_stopping = deal->status == ORR_CLOSED;
    return !deal->is_stopping;
}

/* Blame. */

static entry *find_blamed(const bargain *deal)
{
    for (entry *one = deal->first; one < deal->end; one++)
        if (one->is_chosen && one->is_blamed)
            return one;
    return NULL;
}

static void set_aside(const bargain *deal, entry *culprit)
{
    culprit->was_alone = count_chosen(deal) == 1;
    culprit->is_chosen = false;
    memcpy(culprit->cause, deal->refusal, sizeof culprit->cause);
    if (deal->status == ORR_FAULTED) {
        culprit->item->verdict = FAULTED;
        culprit->is_settled = true;
    }
}

/* The search. */

/* For a refusal that blames none of the chosen: offers them without each one in turn. */
static void leave_each_out(bargain *deal)
{
    for (entry *one = deal->first; one < deal->end; one++) {
        if (!one->is_chosen)
            continue;
        one->is_chosen = false;
        if (!is_refused(deal))
            return;
        one->is_chosen = true;
    }
}

static void offer_together(bargain *deal)
{
    for (entry *one = deal->first; one < deal->end; one++)
        one->is_chosen = !one->is_settled;
    while (is_refused(deal)) {
        entry *culprit = find_blamed(deal);
        if (!culprit) {
            leave_each_out(deal);
            break;
        }
        set_aside(deal, culprit);
    }
    for (entry *one = deal->first; one < deal->end; one++)
        one->is_chosen = false;
}

static void offer_each_alone(bargain *deal)
{
    for (entry *one = deal->first; one < deal->end; one++) {
        one->is_chosen = !one->is_settled && !one->was_alone;
        if (one->is_chosen && is_refused(deal))
            set_aside(deal, one);
        one->is_chosen = false;
    }
}

static const char *what_runs_on(const ledger *book, const subject *item)
{
    if (!item->name[0])
        return "the old config runs on";
    for (uint32_t at = 0; at < book->source_count; at++)
        if (item->versions[at].taken.exists)
            return "the old build runs on";
    return "the server runs on without it";
}

static void tell_of_refusal(watch_self *self, const entry *refused)
{
    subject *item = refused->item;
    if (item->verdict != FAULTED)
        item->verdict = REFUSED;
    if (strcmp(item->told_cause, refused->cause) == 0 || !survey_still_holds(&self->ledger, item))
        return;
    memcpy(item->told_cause, refused->cause, sizeof item->told_cause);
    self->counts.refused++;
    self->orr->log(self->orr, ORR_LOG_ERROR, "%s%s is refused, and %s: %s",
                   item->name[0] ? item->name : "the config", item->name[0] ? ".so" : "",
                   what_runs_on(&self->ledger, item), refused->cause);
}

static void negotiate(bargain *deal)
{
    /* What has been taken may be just what one of the rest was lacking. */
    for (uint32_t before = UINT32_MAX; before != deal->commits;) {
        before = deal->commits;
        offer_together(deal);
        if (before == deal->commits)
            offer_each_alone(deal);
    }
    for (entry *one = deal->first; one < deal->end; one++)
        if (!deal->is_stopping && (!one->is_settled || one->item->verdict == FAULTED))
            tell_of_refusal(deal->self, one);
}

/* Without memory the subjects stay untried, and so come round again. */
void offer(watch_self *self, subject *const *subjects, uint32_t count)
{
    bargain deal = {.self = self,
                    .first = calloc(count, sizeof(entry)),
                    .edits = calloc(count + 1, sizeof(orr_edit))};
    if (deal.first && deal.edits) {
        for (deal.end = deal.first; deal.end < deal.first + count; deal.end++)
            deal.end->item = *subjects++;
        negotiate(&deal);
    }
    free(deal.first);
    free(deal.edits);
}
