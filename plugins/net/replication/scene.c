#include "scene.h"

bool scene_reserve(scene *s, uint32_t end, uint32_t more)
{
    for (uint32_t i = 0; i < WIRE_PLACE_RING; i++)
        if (!ARRAY_RESERVE(s->past[i], end))
            return false;
    if (!ARRAY_RESERVE(s->objects, end) ||
        !ARRAY_RESERVE(s->stencils, end < STENCILS ? end : STENCILS) ||
        !ARRAY_RESERVE(s->spots, s->spots.count + more))
        return false;
    s->objects.count = end > s->objects.count ? end : s->objects.count;
    return true;
}

void scene_sweep(scene *s, const easel *e)
{
    ARRAY_EACH (o, s->objects)
        if (o->shape && o->seen != e->number)
            object_clear(e->schema, o);
    while (s->objects.count && !s->objects.items[s->objects.count - 1].shape)
        s->objects.count--;
}

void scene_free(scene *s, const schema *described)
{
    ARRAY_EACH (o, s->objects)
        object_clear(described, o);
    for (uint32_t i = 0; i < WIRE_PLACE_RING; i++)
        free(s->past[i].items);
    free(s->objects.items);
    free(s->spots.items);
    free(s->stencils.items);
    *s = (scene){0};
}
