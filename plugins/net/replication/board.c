#include "board.h"

/* Rows of different blocks have the same keys, and are told apart by their shapes. */
typedef struct identity {
    uint8_t kind;
    uint64_t key;
    uint64_t shape;
} identity;

static bool is_it(const object *o, identity who)
{
    return o->shape && o->kind == who.kind && o->key == who.key &&
           (who.kind != WIRE_ROW || o->shape == who.shape);
}

/* Where it is in the index, or else where it would be. */
static uint32_t *look_up(const board *b, identity who)
{
    const uint64_t mixed = who.key ^ (who.kind == WIRE_ROW ? who.shape : who.kind);
    const uint32_t mask = b->index.count - 1;
    uint32_t at = (uint32_t)(mixed * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;
    while (b->index.items[at] && !is_it(&b->objects.items[b->index.items[at] - 1], who))
        at = (at + 1) & mask;
    return &b->index.items[at];
}

static bool make_index(board *b)
{
    uint32_t places = 64;
    while (places < 4 * b->objects.count)
        places *= 2;
    if (!ARRAY_RESERVE(b->index, places))
        return false;
    memset(b->index.items, 0, (b->index.count = places) * sizeof *b->index.items);
    ARRAY_EACH (o, b->objects)
        if (o->shape)
            *look_up(b, (identity){o->kind, o->key, o->shape}) =
                (uint32_t)(o - b->objects.items) + 1;
    return true;
}

static bool add_id(board *b)
{
    const uint32_t count = b->objects.count + 1;
    if (!ARRAY_RESERVE(b->objects, count) || !ARRAY_RESERVE(b->touched, count) ||
        !ARRAY_RESERVE(b->spare, count) ||
        !ARRAY_RESERVE(b->groups_touched, count / BOARD_GROUP + 1))
        return false;
    b->spare.items[b->spare.count++] = b->objects.count++;
    return true;
}

/* Gives false if it is new, and there is no room. */
static bool find_id(board *b, easel *e, identity who, uint32_t *id)
{
    if ((*id = b->guess) < b->objects.count && is_it(&b->objects.items[*id], who))
        return true;
    if (b->index.count <= 2 * b->objects.count && (e->has_failed |= !make_index(b)))
        return false;
    uint32_t *place = look_up(b, who);
    if (!*place) {
        if (!b->spare.count && b->objects.count == MAX_BOARD) {
            b->has_overflowed = true;
            return false;
        }
        if (!b->spare.count && (e->has_failed |= !add_id(b)))
            return false;
        *place = b->spare.items[--b->spare.count] + 1;
    }
    *id = *place - 1;
    return true;
}

static void touch(const board *b, uint32_t id, uint32_t number)
{
    b->touched.items[id] = b->groups_touched.items[id / BOARD_GROUP] = number;
}

void board_capture(board *b, easel *e, uint8_t kind, uint64_t key, uint16_t owner, const recipe *r)
{
    uint32_t id = 0;
    if (!find_id(b, e, (identity){kind, key, r->shape}, &id))
        return;
    object *o = &b->objects.items[id];
    object_capture(e, o, kind, key, owner, r);
    if (o->born == e->number || o->changed_for_owner == e->number)
        touch(b, id, e->number);
    b->guess = id + 1;
}

/* The lowest id that has come free is the first to be used again. */
void board_sweep(board *b, easel *e)
{
    const uint32_t spare = b->spare.count;
    for (uint32_t id = b->objects.count; id-- > 0;) {
        object *o = &b->objects.items[id];
        if (o->shape && o->seen != e->number) {
            object_clear(e->schema, o);
            touch(b, id, e->number);
            b->spare.items[b->spare.count++] = id;
        }
    }
    if (b->spare.count != spare)
        e->has_failed |= !make_index(b);
    b->guess = 0;
}

void board_free(board *b, const schema *described)
{
    ARRAY_EACH (o, b->objects)
        object_clear(described, o);
    free(b->objects.items);
    free(b->touched.items);
    free(b->groups_touched.items);
    free(b->spare.items);
    free(b->index.items);
    *b = (board){0};
}
