#include "batch.h"
#include "monotonic.h"

#include "offer.h"

/* truncate(2) looks like a write that is never closed, so the wait for a close has to end. */
#define ABANDONED_NS (10 * ORR_SECOND)

/* Of a subject's files, the one that is furthest down this list speaks for it. */
typedef enum condition {
    UNCHANGED,
    READY,
    MISSING, /* and it may yet come back */
    BEING_WRITTEN,
} condition;

static condition condition_of(const watch_self *self, const subject *item, int64_t time_ns)
{
    const int64_t still_ns = time_ns - item->changed_ns;
    condition worst = UNCHANGED;
    for (uint32_t at = 0; at < self->ledger.source_count; at++) {
        if (!subject_has_news(&self->ledger, item, at))
            continue;
        const version *file = &item->versions[at];
        condition found = READY;
        if (item->is_stale || (file->is_open && still_ns < ABANDONED_NS))
            found = BEING_WRITTEN;
        else if (!file->seen.exists && still_ns < self->grace)
            found = MISSING;
        worst = found > worst ? found : worst;
    }
    return worst;
}

typedef struct census {
    uint32_t pending;
    uint32_t untried;
    uint32_t arrived; /* of those, the ones that are ready */
    bool is_quiet;
} census;

static census take_census(const watch_self *self, int64_t time_ns)
{
    census found = {.is_quiet = true};
    for (uint32_t i = 0; i < self->ledger.subject_count; i++) {
        const subject *item = self->ledger.subjects[i];
        const condition state = condition_of(self, item, time_ns);
        found.pending += state != UNCHANGED && !(item->is_doubted && item->verdict == UNTRIED);
        if (state == UNCHANGED || item->verdict != UNTRIED)
            continue;
        found.untried++;
        found.arrived += state == READY;
        found.is_quiet &= state != BEING_WRITTEN && time_ns - item->changed_ns >= self->quiet;
    }
    return found;
}

static void offer_ready(watch_self *self, int64_t time_ns)
{
    subject *ready[MAX_SUBJECTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->ledger.subject_count; i++) {
        subject *item = self->ledger.subjects[i];
        if (item->verdict != FAULTED && condition_of(self, item, time_ns) == READY)
            ready[count++] = item;
    }
    offer(self, ready, count);
}

bool batch_advance(watch_self *self)
{
    const int64_t time_ns = monotonic_ns();
    census found = take_census(self, time_ns);
    if (found.arrived && !self->batch_began_ns)
        self->batch_began_ns = time_ns;
    const bool is_due =
        found.arrived && (found.is_quiet || time_ns - self->batch_began_ns >= self->max_wait);
    if (is_due) {
        offer_ready(self, time_ns);
        found = take_census(self, time_ns);
    }
    if (is_due || !found.untried)
        self->batch_began_ns = 0;
    self->counts.pending = found.pending;
    return found.untried > 0;
}
