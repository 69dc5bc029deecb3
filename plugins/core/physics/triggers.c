/* Compares what each trigger touched in this frame with what it held after the last. Whole paths
 * are compared, so a circle that goes right through enters and leaves in one frame. */
#include "heap.h"
#include "scene.h"

typedef struct watch {
    orr_context *orr;
    const scene *frame;
    uint32_t trigger;
    heap touches; /* by trigger and then visitor, with whether it ends inside */
    orr_status status;
} watch;

static orr_status add_touch(watch *seen, ranked touch)
{
    const physics_self *self = seen->frame->self;
    if (seen->touches.count == MAX_TOUCHES)
        return seen->orr->fail(seen->orr, ORR_LIMIT,
                               "triggers touch more than %d circles in one frame; spread them out, "
                               "or narrow their masks",
                               MAX_TOUCHES);
    ORR_TRY(make_room(seen->orr, self->sorting, seen->touches.count + 1));
    seen->touches.items = self->sorting->rows;
    heap_push(&seen->touches, touch);
    return ORR_OK;
}

static bool look_at(void *data, uint32_t row)
{
    watch *seen = data;
    const scene *frame = seen->frame;
    const body *trigger = &frame->bodies[seen->trigger];
    const body *other = &frame->bodies[row];
    if (!bodies_meet(trigger, other) || !scene_ever(frame, seen->trigger, row, passes_within))
        return true;
    const bool is_inside =
        distance_squared(trigger->to, other->to) < square(trigger->radius + other->radius);
    seen->status = add_touch(seen, (ranked){shape_at(frame->self, seen->trigger)->entity,
                                            shape_at(frame->self, row)->entity, is_inside});
    return seen->status == ORR_OK;
}

typedef struct contacts {
    orr_contact *rows;
    uint32_t count;
} contacts;

typedef struct changes {
    contacts entered;
    contacts left;
    contacts inside;
} changes;

static void append(contacts *list, orr_contact contact)
{
    list->rows[list->count++] = contact;
}

static ranked rank_of(orr_contact contact)
{
    return (ranked){.major = contact.entity, .minor = contact.other};
}

/* A merge of two lists that are in the same order. */
static void compare(const orr_block *before, heap touches, changes *found)
{
    const orr_contact *held = before->rows;
    uint32_t next = 0;
    while (touches.count) {
        const ranked touch = heap_pop(&touches);
        const orr_contact contact = {touch.major, touch.minor};
        while (next < before->count && ranks_before(rank_of(held[next]), touch))
            append(&found->left, held[next++]);
        if (next < before->count && !ranks_before(touch, rank_of(held[next])))
            next++;
        else
            append(&found->entered, contact);
        append(touch.value ? &found->inside : &found->left, contact);
    }
    while (next < before->count)
        append(&found->left, held[next++]);
}

static orr_status tell(orr_context *orr, heap touches)
{
    const physics_self *self = orr->self;
    const size_t count = touches.count;
    orr_contact *room = orr->scratch(orr, (3 * count + self->inside->count) * sizeof *room);
    if (!room)
        return ORR_NO_MEMORY;
    changes found = {
        .entered.rows = room, .inside.rows = room + count, .left.rows = room + 2 * count};
    compare(self->inside, touches, &found);

    ORR_TRY(orr->resize(orr, self->inside, found.inside.count));
    for (uint32_t i = 0; i < found.inside.count; i++)
        ((orr_contact *)self->inside->rows)[i] = found.inside.rows[i];
    self->totals->entries += found.entered.count;
    ORR_TRY(orr->emit(orr, self->entered, found.entered.rows, found.entered.count));
    return orr->emit(orr, self->left, found.left.rows, found.left.count);
}

orr_status triggers_run(orr_context *orr, const scene *frame)
{
    watch seen = {.orr = orr, .frame = frame};
    for (; seen.trigger < frame->count; seen.trigger++) {
        const body *trigger = &frame->bodies[seen.trigger];
        if (!trigger->is_trigger)
            continue;
        const index_query path = {index_node_of(frame->self, seen.trigger)->bounds, trigger->mask,
                                  seen.trigger};
        if (!index_search(frame->self, &path, look_at, &seen))
            return seen.status;
    }
    return tell(orr, seen.touches);
}
