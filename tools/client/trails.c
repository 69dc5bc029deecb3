#include "trails.h"

void trails_free(trails *t)
{
    free(t->places);
    free(t->trails);
}

bool trails_begin_snapshot(trails *t, uint32_t number, uint64_t frame, bool is_whole)
{
    if (t->applied && number <= t->number)
        return false;
    const uint32_t gap = number - t->number;
    t->applied = (gap < 64 ? t->applied << gap : 0) | 1;
    t->whole = (gap < 64 ? t->whole << gap : 0) | is_whole;
    t->number = number;
    t->frames[number % WIRE_PLACE_RING] = frame;
    return true;
}

static bool grow(trails *t)
{
    const uint32_t capacity = t->capacity + t->capacity / 2 + 16;
    trail *longer = realloc(t->trails, capacity * sizeof *longer);
    if (!longer)
        return false;
    t->trails = longer;
    place *places = calloc(capacity, WIRE_PLACE_RING * sizeof *places);
    if (!places)
        return false;
    for (size_t row = 0; t->count && row < WIRE_PLACE_RING; row++)
        memcpy(places + row * capacity, t->places + row * t->capacity, t->count * sizeof *places);
    free(t->places);
    t->places = places;
    t->capacity = capacity;
    return true;
}

static void put(trails *t, uint32_t index, uint32_t number, place p)
{
    t->places[(size_t)(number % WIRE_PLACE_RING) * t->capacity + index] = p;
}

bool trails_add(trails *t, place first, uint32_t *index)
{
    if (t->free) {
        *index = t->free - 1;
        t->free = t->trails[*index].number;
    } else if (t->count < t->capacity || grow(t)) {
        *index = t->count++;
    } else {
        return false;
    }
    t->trails[*index] = (trail){t->number, 1};
    for (uint32_t number = 0; number < WIRE_PLACE_RING; number++)
        put(t, *index, number, first);
    return true;
}

void trails_remove(trails *t, uint32_t index)
{
    t->trails[index].number = t->free;
    t->free = index + 1;
}

void trails_record(trails *t, uint32_t index, place now)
{
    trail *own = &t->trails[index];
    const uint32_t gap = t->number - own->number;
    if (gap > 1) {
        const place stood = trails_latest(t, index);
        for (uint32_t age = 1; age < gap && age < WIRE_PLACE_RING; age++)
            put(t, index, t->number - age, stood);
    }
    put(t, index, t->number, now);
    *own = (trail){t->number, (gap < WIRE_PLACE_RING ? own->recorded << gap : 0) | 1};
}

bool trails_is_current(const trails *t, uint32_t index)
{
    return t->whole & 1 || t->trails[index].number == t->number;
}

place place_between(place from, place to, double part)
{
    for (int axis = 0; axis < 2; axis++)
        from.at[axis] = (orr_fixed)(from.at[axis] + part * ((double)to.at[axis] - from.at[axis]));
    return from;
}

place trails_shown(const trails *t, uint32_t index, double frame)
{
    const trail own = t->trails[index];
    const uint32_t idle = t->number - own.number;
    const uint64_t known = t->whole | (idle < WIRE_PLACE_RING ? own.recorded << idle : 0);
    place later = trails_latest(t, index);
    double later_frame = -1;
    for (uint32_t age = 0; age < WIRE_PLACE_RING; age++) {
        if (!(known >> age & 1))
            continue;
        const place then = trails_at(t, index, age < idle ? own.number : t->number - age);
        const double then_frame = (double)t->frames[(t->number - age) % WIRE_PLACE_RING];
        if (then_frame <= frame && later_frame < 0)
            return then;
        if (then_frame <= frame)
            return place_between(then, later, (frame - then_frame) / (later_frame - then_frame));
        later = then;
        later_frame = then_frame;
    }
    return later;
}
