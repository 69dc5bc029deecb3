#include "triage.h"

#include <limits.h>

enum {
    OWN = UINT8_MAX, /* an urgency */
    NEAREST = 8,     /* how much more often the nearest is sent than the furthest */
    USUAL_PRIORITY = 10,
};

/* It grows for as long as a record waits, so each has its turn. The scale is logarithmic, with
 * eight steps to a doubling. */
static uint8_t urgency_of(const replication_self *self, const viewer *v, const acquaintance *a)
{
    uint64_t weight = NEAREST * USUAL_PRIORITY; /* of a removal */
    if (a->born) {
        const object *o = &self->scene.objects.items[a->id];
        if (o->owner == v->owner)
            return OWN;
        const int64_t away =
            llabs((int64_t)o->at.x - v->centre.x) + llabs((int64_t)o->at.y - v->centre.y);
        const int64_t steps = away * (NEAREST - 1) / (2 * (int64_t)self->radius);
        weight = (uint64_t)(steps < NEAREST ? NEAREST - steps : 1) *
                 (o->priority ? o->priority : USUAL_PRIORITY);
    }
    const uint64_t score = 8 * weight * (a->waited + 1U);
    const unsigned log = bits_log(score);
    return (uint8_t)(8 * (log - 3) + (score >> (log - 3) & 7));
}

/* A bound on what the gaps of that many records cost, at the order that snapshot.c picks. */
static int64_t gap_bits(uint32_t span, uint32_t count)
{
    return count ? (int64_t)count * (bits_log(span / count + 1) + 4) : 0;
}

int64_t triage_choose(replication_self *self, viewer *v, int64_t budget_bytes)
{
    acquaintance *known = v->acquaintances.items;
    const uint32_t span = known[self->candidates.items[self->candidates.count - 1].place].id + 1;
    const int64_t budget = budget_bytes * CHAR_BIT;
    int64_t bits_at[OWN + 1] = {0};
    uint32_t count_at[OWN + 1] = {0};
    ARRAY_EACH (c, self->candidates) {
        c->urgency = urgency_of(self, v, &known[c->place]);
        bits_at[c->urgency] += c->bits;
        count_at[c->urgency]++;
    }

    /* All above the threshold fit, and some of those at it. */
    const int64_t half = self->max_bytes * CHAR_BIT / 2;
    const int64_t excused = bits_at[OWN] > half ? bits_at[OWN] - half : 0;
    int64_t spent = bits_at[OWN] - excused;
    uint32_t count = count_at[OWN];
    int threshold = OWN - 1;
    for (; threshold > 0; threshold--) {
        if (count_at[threshold] &&
            spent + bits_at[threshold] + gap_bits(span, count + count_at[threshold]) > budget)
            break;
        spent += bits_at[threshold];
        count += count_at[threshold];
    }

    uint32_t kept = 0;
    ARRAY_EACH (c, self->candidates) {
        const bool fits =
            c->urgency == threshold && (spent + c->bits + gap_bits(span, count + 1) <= budget ||
                                        (count == count_at[OWN] && budget > 0));
        spent += fits ? c->bits : 0;
        count += fits;
        if (fits || c->urgency > threshold)
            self->candidates.items[kept++] = *c;
        else if (known[c->place].waited < UINT16_MAX)
            known[c->place].waited++;
    }
    self->metrics->postponed += self->candidates.count - kept;
    self->candidates.count = kept;
    return excused / CHAR_BIT;
}
