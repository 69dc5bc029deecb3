/* Seeded random changes of layout. A model remembers each number by the identity of its field,
 * which no rename or move alters, and every number that should survive is looked for after each
 * swap. */
#include "probe.h"

#include "kernel/number.h"

#include <orrery/api/world.h>

#include <stdlib.h>

enum {
    MOST_FIELDS = 7,
    MOST_ELEMENTS = 3,
    MOST_DEPTH = 2,
    ROWS = 5,
};

typedef struct shape shape;

typedef struct member {
    unsigned identity;
    unsigned name;
    unsigned was;  /* 0 for none */
    orr_kind kind; /* a number, or a struct */
    unsigned count;
    unsigned kept_count; /* elements that have been there since the rows were written */
    int initial;
    shape *nested;
} member;

struct shape {
    unsigned count;
    member members[MOST_FIELDS];
};

static uint64_t seed;
static unsigned serial;

static unsigned below(unsigned bound)
{
    return (unsigned)rig_random(&seed, bound);
}

/* It lasts until the test ends. */
static void *keep(size_t bytes)
{
    return memset((char *)scratch_text("%*s", (int)bytes, ""), 0, bytes);
}

static const unsigned kind_bytes[] = {0, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1, 4};

/* Each holds every whole number from 0 to 100. */
static orr_kind random_kind(void)
{
    const orr_kind kind = ORR_I8 + below(ORR_FIXED);
    return kind == ORR_BOOL ? ORR_U8 : kind;
}

static shape *random_shape(unsigned depth, bool is_written);

static member random_member(unsigned depth, bool is_written)
{
    serial++;
    member made = {.identity = serial, .name = serial, .count = 1 + below(MOST_ELEMENTS)};
    made.kept_count = is_written ? made.count : 0;
    made.kind = depth < MOST_DEPTH && below(4) == 0 ? ORR_STRUCT : random_kind();
    if (made.kind == ORR_STRUCT)
        made.nested = random_shape(depth + 1, is_written);
    else
        made.initial = below(2) ? (int)below(100) : 0;
    return made;
}

static shape *random_shape(unsigned depth, bool is_written)
{
    shape *made = keep(sizeof *made);
    for (unsigned count = 1 + below(4); made->count < count;)
        made->members[made->count++] = random_member(depth, is_written);
    return made;
}

static void mutate(shape *s, unsigned depth)
{
    member *one = &s->members[below(s->count)];
    member *other = &s->members[below(s->count)];
    const member held = *one;
    switch (below(7)) {
    case 0:
        if (s->count < MOST_FIELDS)
            s->members[s->count++] = random_member(depth, false);
        break;
    case 1:
        if (s->count > 1)
            *one = s->members[--s->count];
        break;
    case 2:
        *one = *other;
        *other = held;
        break;
    case 3:
        one->kind = one->nested ? ORR_STRUCT : random_kind();
        break;
    case 4:
        one->count = 1 + below(MOST_ELEMENTS);
        one->kept_count = one->kept_count < one->count ? one->kept_count : one->count;
        break;
    case 5:
        one->was = one->name;
        one->name = ++serial;
        break;
    default:
        if (one->nested)
            mutate(one->nested, depth + 1);
    }
}

/* Lays the members out as a compiler would. Gives the alignment through `alignment`. */
static const orr_type *describe(const shape *s, unsigned *alignment)
{
    orr_field *fields = keep((MOST_FIELDS + 1) * sizeof *fields);
    unsigned end = 0;
    *alignment = 1;
    for (unsigned i = 0; i < s->count; i++) {
        const member *m = &s->members[i];
        unsigned own = m->nested ? 0 : kind_bytes[m->kind];
        const orr_type *nested = m->nested ? describe(m->nested, &own) : NULL;
        fields[i] = (orr_field){.size = sizeof *fields,
                                .name = scratch_text("f%u", m->name),
                                .offset = (end + own - 1) / own * own,
                                .bytes = m->count * (nested ? nested->row_bytes : own),
                                .kind = m->kind,
                                .type = nested,
                                .was = m->was ? scratch_text("f%u", m->was) : NULL,
                                .initial = m->initial};
        end = fields[i].offset + fields[i].bytes;
        *alignment = own > *alignment ? own : *alignment;
    }
    orr_type *type = keep(sizeof *type);
    *type =
        (orr_type){sizeof *type, (end + *alignment - 1) / *alignment * *alignment, "row", fields};
    return type;
}

/* Writes the model's numbers into one member, or checks them. Returns how many were written ones.
 */
static unsigned visit(const member *m, const orr_field *field, char *values, uint64_t place,
                      bool is_kept, bool writes)
{
    unsigned survivors = 0;
    for (unsigned i = 0; i < m->count; i++, values += field->bytes / m->count) {
        uint64_t here = (place * 31 + m->identity) * 7 + i;
        const bool survives = is_kept && i < m->kept_count;
        for (unsigned j = 0; m->nested && j < m->nested->count; j++) {
            const orr_field *inner = &field->type->fields[j];
            survivors += visit(&m->nested->members[j], inner, values + inner->offset, here,
                               survives, writes);
        }
        if (m->nested)
            continue;
        const long double expected = survives ? (long double)rig_random(&here, 101) : m->initial;
        if (writes)
            cr_assert(orr_number_write(m->kind, values, expected));
        cr_assert(orr_number_read(m->kind, values) == expected, "%s[%u] is %Lg, not %Lg",
                  field->name, i, orr_number_read(m->kind, values), expected);
        survivors += survives;
    }
    return survivors;
}

/* One plugin holds the same rows in each way that there is. */
typedef struct holder {
    const orr_block *rows;
    const orr_block *columns;
    char *single;
    const orr_block *listed;
    orr_channel *told;
    orr_reader *reader;
    const orr_world *world;
    orr_query query;
} holder;

static const shape *present_shape;
static const orr_type *present_type;
static unsigned survivors;

static void visit_rows(void *rows, size_t count, bool writes)
{
    for (size_t row = 0; row < count; row++) {
        for (unsigned i = 0; i < present_shape->count; i++) {
            const orr_field *field = &present_type->fields[i];
            survivors += visit(&present_shape->members[i], field,
                               (char *)rows + row * present_type->row_bytes + field->offset, row,
                               true, writes);
        }
    }
}

static void visit_column(unsigned i, char *column, bool writes)
{
    const orr_field *field = &present_type->fields[i];
    for (size_t row = 0; row < ROWS; row++)
        survivors += visit(&present_shape->members[i], field, column + row * field->bytes, row,
                           true, writes);
}

static void visit_blocks(const holder *self, bool writes)
{
    orr_selection tables;
    ASSERT_OK(self->world->select(self->world, self->query, &tables));
    cr_assert(tables.count == 1 && self->rows->count == ROWS && self->columns->count == ROWS);
    visit_rows(self->rows->rows, ROWS, writes);
    visit_rows(self->single, 1, writes);
    for (unsigned i = 0; i < present_shape->count; i++) {
        visit_column(i, orr_column(self->columns, present_type->fields[i].offset), writes);
        visit_column(i, tables.batches[0].columns[i], writes);
    }
}

static orr_status attach(orr_context *orr)
{
    holder *self = orr->self;
    orr_term terms[MOST_FIELDS + 1] = {{0}};
    for (unsigned i = 0; i < present_shape->count; i++) {
        const orr_field *field = &present_type->fields[i];
        terms[i] = (orr_term)ORR_TERM(scratch_text("part.%s", field->name), ORR_WRITE, field->kind,
                                      orr_field_count(field));
    }
    ORR_TRY(self->world->declare(self->world, "part", present_type));
    ORR_TRY(self->world->query(self->world, terms, &self->query));
    return orr->subscribe(orr, "holder.told", present_type, 0, &self->reader);
}

static orr_status fill(orr_context *orr)
{
    const holder *self = orr->self;
    const uint32_t bytes = ROWS * present_type->row_bytes;
    ORR_TRY(self->world->create(self->world, self->query, ROWS, NULL));
    visit_blocks(self, true);
    ORR_TRY(orr->store_list(orr, self->rows->rows, bytes, self->listed->rows));
    ORR_TRY(orr->emit(orr, self->told, self->rows->rows, ROWS));
    return orr->defer(orr, orr->callback(orr, "take"), self->rows->rows, bytes);
}

static orr_status take(orr_context *orr, void *payload, uint32_t bytes)
{
    cr_assert(bytes == ROWS * present_type->row_bytes);
    visit_rows(payload, ROWS, false);
    return note_call(orr, "take");
}

static const orr_plugin *build(const shape *s)
{
    unsigned alignment = 0;
    present_shape = s;
    present_type = describe(s, &alignment);
    struct {
        orr_plugin plugin;
        orr_block_info blocks[5];
        orr_event_info events[2];
        orr_callback_info callbacks[2];
        orr_type list;
        orr_field list_fields[2];
    } *made = keep(sizeof *made);
    static const orr_need needs[] = {ORR_NEED(holder, world, ORR_WORLD_ID), {0}};
    made->list_fields[0] = (orr_field){sizeof(orr_field), "items",  0,
                                       sizeof(orr_list),  ORR_LIST, .type = present_type};
    made->list = (orr_type){sizeof(orr_type), sizeof(orr_list), "listed", made->list_fields};
    made->blocks[0] = (orr_block_info)ORR_BLOCK(holder, rows, present_type, .rows = ROWS);
    made->blocks[1] = (orr_block_info)ORR_BLOCK(holder, columns, present_type, .rows = ROWS);
    made->blocks[1].layout = ORR_LAYOUT_COLUMNS;
    made->blocks[2] = (orr_block_info)ORR_STATE(holder, single, present_type);
    made->blocks[3] = (orr_block_info)ORR_BLOCK(holder, listed, &made->list, .rows = 1);
    made->events[0] = (orr_event_info)ORR_EVENT(holder, told, present_type);
    made->callbacks[0] = (orr_callback_info)ORR_CALLBACK(take, present_type);
    made->plugin = (orr_plugin){ORR_PLUGIN_HEAD,
                                .name = "holder",
                                .lifetime = ORR_SCOPE_LEVEL,
                                .self_bytes = sizeof(holder),
                                .blocks = made->blocks,
                                .needs = needs,
                                .events = made->events,
                                .callbacks = made->callbacks,
                                .attach = attach,
                                .start = fill};
    return &made->plugin;
}

static void check_held(rig *r)
{
    orr_context *orr = context_of(r, "holder");
    const holder *self = orr->self;
    const orr_list list = *(const orr_list *)self->listed->rows;
    visit_blocks(self, false);
    cr_assert(list.bytes == ROWS * present_type->row_bytes);
    visit_rows((void *)orr->list_items(orr, list), ROWS, false);
}

static void swap_to(rig *r, const shape *s)
{
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "holder", .plugin = build(s))));
    check_held(r);
}

Test(kernel_migration, every_surviving_field_keeps_its_value_through_random_changes)
{
    for (uint64_t trial = 1; trial <= 150; trial++) {
        seed = trial;
        shape *s = random_shape(0, true);
        rig *r = rig_start(trial % 2 ? "" : "[kernel]\non_fault = recover", PLUGINS(build(s)));
        orr_context *orr = context_of(r, "holder");
        for (unsigned swaps = 1 + below(8); swaps > 0; swaps--) {
            if (swaps == 1)
                ASSERT_OK(orr->post(orr, orr->callback(orr, "take"),
                                    ((holder *)orr->self)->rows->rows,
                                    ROWS * present_type->row_bytes));
            mutate(s, 0);
            swap_to(r, s);
        }
        orr_events events;
        ASSERT_OK(orr->read(orr, ((holder *)orr->self)->reader, &events));
        cr_assert(events.count == ROWS);
        visit_rows((void *)events.rows, ROWS, false);
        rig_frames(r, 1);
        assert_journal("holder.take holder.take");
        rig_stop(r);
    }
    cr_assert(survivors > 50000, "only %u values were followed", survivors);
}

static shape *copy_shape(const shape *s)
{
    shape *copy = memcpy(keep(sizeof *s), s, sizeof *s);
    for (unsigned i = 0; i < s->count; i++)
        copy->members[i].nested = s->members[i].nested ? copy_shape(s->members[i].nested) : NULL;
    return copy;
}

static const shape *shape_before;
static const orr_type *type_before;

static orr_status attach_and_fail(orr_context *orr)
{
    ORR_TRY(attach(orr));
    present_shape = shape_before;
    present_type = type_before;
    return orr->fail(orr, ORR_FAILED, "on purpose");
}

Test(kernel_migration, a_random_change_that_is_refused_at_the_last_leaves_the_hash_as_it_was)
{
    for (uint64_t trial = 1; trial <= 100; trial++) {
        seed = trial;
        shape *s = random_shape(0, true);
        rig *r = rig_start("[kernel]\non_fault = recover\nguard = pages", PLUGINS(build(s)));
        for (int round = 0; round < 4; round++) {
            const uint64_t hash = rig_hash(r);
            shape_before = s;
            type_before = present_type;
            s = copy_shape(s);
            mutate(s, 0);
            orr_plugin *failing = (orr_plugin *)build(s);
            failing->attach = attach_and_fail;
            ASSERT_FAILS(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "holder", .plugin = failing)),
                         ORR_FAILED, "on purpose");
            cr_assert(rig_hash(r) == hash, "trial %d", (int)trial);
            check_held(r);
            swap_to(r, s);
        }
        rig_stop(r);
    }
}

Test(kernel_migration, going_back_through_random_changes_gives_every_block_its_fields_again)
{
    for (uint64_t trial = 1; trial <= 150; trial++) {
        seed = trial;
        const shape *shapes[4] = {random_shape(0, true)};
        const orr_type *types[4];
        rig *r = rig_start("[kernel]\non_fault = recover", PLUGINS(build(shapes[0])));
        types[0] = present_type;
        for (unsigned age = 1; age < 4; age++) {
            shape *next = copy_shape(shapes[age - 1]);
            mutate(next, 0);
            swap_to(r, shapes[age] = next);
            types[age] = present_type;
        }
        for (unsigned age = 3; age-- > 0;) {
            present_shape = shapes[age];
            present_type = types[age];
            ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_REVERT, .name = "holder")));
            check_held(r);
        }
        rig_stop(r);
    }
}
