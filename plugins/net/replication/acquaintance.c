#include "acquaintance.h"

#include "record.h"

static inline acquaintance aged(acquaintance a, uint64_t arrived, uint32_t number)
{
    a.sent <<= 1;
    const uint64_t both = a.sent & arrived;
    const uint32_t acked = both ? number - (uint32_t)__builtin_ctzll(both) : 0;
    a.acked = acked > a.acked ? acked : a.acked;
    return a;
}

/* What was sent before says nothing of another object, or of its removal. */
static inline acquaintance turned_to(acquaintance a, uint32_t born)
{
    if (a.born != born)
        a = (acquaintance){.id = a.id, .born = born, .waited = a.waited, .is_known = a.is_known};
    return a;
}

static inline bool is_due(const acquaintance *a, const object *o, uint16_t owner)
{
    return !a->acked || o->moved > a->acked || record_changed(o, o->owner == owner) > a->acked;
}

bool acquaintance_review(replication_self *self, viewer *v, uint64_t arrived)
{
    const uint32_t number = self->easel.number;
    const uint32_t *found = self->interest.found.items;
    const uint32_t found_count = self->interest.found.count;
    const uint32_t old_count = v->acquaintances.count;
    if (!ARRAY_RESERVE(self->merged, old_count + found_count + 1) ||
        !ARRAY_RESERVE(self->candidates, old_count + found_count + 1))
        return false;

    const acquaintance *old = v->acquaintances.items;
    acquaintance *merged = self->merged.items;
    candidate *candidates = self->candidates.items;
    uint32_t count = 0;
    uint32_t due = 0;
    bool lacks_first = false;
    for (uint32_t i = 0, j = 0; i < old_count || j < found_count;) {
        const uint32_t old_id = i < old_count ? old[i].id : UINT32_MAX;
        const uint32_t id = j < found_count ? found[j] : UINT32_MAX;
        const object *o = id <= old_id ? &self->scene.objects.items[found[j++]] : NULL;
        const acquaintance a =
            o && id < old_id
                ? (acquaintance){.id = id, .born = o->born, .is_first = number == v->first}
                : turned_to(aged(old[i++], arrived, number), o ? o->born : 0);
        if (!o && (a.acked || !a.is_known))
            continue;
        lacks_first |= a.is_first && !a.acked;
        candidates[due].place = count;
        due += !o || is_due(&a, o, v->owner);
        merged[count++] = a;
    }
    if (!ARRAY_RESERVE(v->acquaintances, count))
        return false;
    if ((v->acquaintances.count = count))
        memcpy(v->acquaintances.items, merged, count * sizeof *merged);
    self->candidates.count = due;
    v->has_first_entities = arrived && !lacks_first;
    return true;
}
