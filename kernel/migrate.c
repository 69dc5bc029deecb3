#include "migrate.h"

#include "kernel.h"
#include "layout.h"
#include "number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each field makes a pass over the rows, so they go in batches that stay in the nearest cache. */
#define BATCH_BYTES (16 * ORR_KIB)

/* One of the new layout's own fields, with whatever is nested in it. */
typedef struct passage {
    const orr_field *source;
    const orr_field *retired; /* goes underneath `source` */

    /* The first value that could not be carried over, unless `migrate` has seen to it. */
    const orr_field *refused_to;
    const orr_field *refused_from;
    long double refused_number;
} passage;

typedef struct migration {
    orr_migration view; /* first, so that a plugin's pointer leads back here */
    orr_instance *owner;
    const orr_instance *lineage; /* whose builds say which layout is the older */
    const orr_rows *to;
    const orr_rows *from;
    passage *passages;
    passage *passing;
} migration;

/* One field in each of some rows, on both sides. */
typedef struct transfer {
    const orr_field *to_field;
    const orr_field *from_field;
    orr_strided to;
    orr_strided from;
    size_t rows;
} transfer;

static orr_status carry(migration *m, transfer t);

static void refuse(const migration *m, transfer t, long double number)
{
    if (m->passing->refused_to)
        return;
    m->passing->refused_to = t.to_field;
    m->passing->refused_from = t.from_field;
    m->passing->refused_number = number;
}

static void carry_text(const migration *m, transfer t)
{
    for (size_t row = 0; row < t.rows; row++) {
        const char *text = orr_strided_skip(t.from, row).first;
        const size_t length = strnlen(text, t.from_field->bytes);
        if (length < t.to_field->bytes)
            *(char *)mempcpy(orr_strided_skip(t.to, row).first, text, length) = '\0';
        else
            refuse(m, t, 0);
    }
}

static void carry_numbers(const migration *m, transfer t)
{
    const orr_kind to = t.to_field->kind;
    const orr_kind from = t.from_field->kind;
    if (orr_number_widen(to, t.to, from, t.from, t.rows))
        return;
    for (size_t row = 0; row < t.rows; row++) {
        const long double number = orr_number_read(from, orr_strided_skip(t.from, row).first);
        if (!orr_number_write(to, orr_strided_skip(t.to, row).first, number))
            refuse(m, t, number);
    }
}

static orr_status carry_members(migration *m, transfer t)
{
    const orr_type *type = t.to_field->type;
    ORR_EACH_ENTRY (orr_field, field, type->fields) {
        const orr_field *source = orr_layout_source(m->lineage, field, type, t.from_field->type);
        if (source)
            ORR_TRY(carry(m, (transfer){field, source, orr_strided_within(t.to, field->offset),
                                        orr_strided_within(t.from, source->offset), t.rows}));
    }
    return ORR_OK;
}

static orr_status carry_list(migration *m, transfer t, orr_list *to, orr_list from)
{
    orr_context *orr = &m->owner->context;
    const void *items = orr_list_items(orr, from);
    const size_t count = items ? from.bytes / t.from_field->type->row_bytes : 0;
    const size_t bytes = count * t.to_field->type->row_bytes;
    char *converted = calloc(bytes + 1, 1);
    if (!converted)
        return ORR_OUT_OF_MEMORY();
    const orr_rows fresh = orr_rows_over(t.to_field->type, converted, count);
    t.to = (orr_strided){converted, t.to_field->type->row_bytes};
    t.from = (orr_strided){(char *)items, t.from_field->type->row_bytes};
    t.rows = count;
    orr_rows_initialize(&fresh, 0, count);
    const void *retired = orr_list_items(orr, *to); /* going back, the list from before the swap */
    memcpy(converted, retired, to->bytes < bytes ? to->bytes : bytes);
    orr_status status = count ? carry_members(m, t) : ORR_OK;
    if (status == ORR_OK)
        status = orr_list_store(orr, converted, bytes, to);
    free(converted);
    return status;
}

/* One value in each row: the field's only one, or an element of its array. */
static orr_status carry_element(migration *m, transfer t)
{
    const orr_kind kind = t.to_field->kind;
    if (orr_number_is_kind(kind) && orr_number_is_kind(t.from_field->kind))
        carry_numbers(m, t);
    else if (kind != t.from_field->kind)
        refuse(m, t, 0);
    else if (kind == ORR_STRUCT)
        return carry_members(m, t);
    else
        for (size_t row = 0; row < t.rows; row++)
            ORR_TRY(carry_list(m, t, (orr_list *)(void *)orr_strided_skip(t.to, row).first,
                               *(orr_list *)(void *)orr_strided_skip(t.from, row).first));
    return ORR_OK;
}

static orr_status carry(migration *m, transfer t)
{
    const orr_field *to = t.to_field;
    const orr_field *from = t.from_field;
    if (to->kind == ORR_CHAR && from->kind == ORR_CHAR && to->bytes != from->bytes) {
        carry_text(m, t);
        return ORR_OK;
    }
    if (to->kind == from->kind && (!to->type || orr_type_matches(to->type, from->type))) {
        orr_strided_copy(t.to, t.from, t.rows, to->bytes < from->bytes ? to->bytes : from->bytes);
        return ORR_OK;
    }
    for (uint32_t i = 0; i < orr_field_count(to) && i < orr_field_count(from); i++) {
        ORR_TRY(carry_element(m, t));
        t.to.first += orr_type_value_bytes(to);
        t.from.first += orr_type_value_bytes(from);
    }
    return ORR_OK;
}

static orr_status carry_batch(migration *m, size_t first, size_t rows)
{
    orr_rows_initialize(m->to, first, rows);
    m->passing = m->passages;
    ORR_EACH_ENTRY (orr_field, field, m->to->info.type->fields) {
        const orr_strided to = orr_strided_skip(orr_rows_values(m->to, field), first);
        const orr_field *const sources[] = {m->passing->retired, m->passing->source};
        for (size_t i = 0; i < 2; i++) {
            if (!sources[i])
                continue;
            const orr_strided from = orr_strided_skip(orr_rows_values(m->from, sources[i]), first);
            ORR_TRY(carry(m, (transfer){field, sources[i], to, from, rows}));
        }
        m->passing++;
    }
    return ORR_OK;
}

static bool find_values(const orr_rows *rows, const char *name, orr_kind kind, orr_values *values)
{
    const orr_field *field = orr_type_field(rows->info.type, name);
    if (!field || field->kind != kind)
        return false;
    const orr_strided found = orr_rows_values(rows, field);
    *values = (orr_values){field, found.first, found.stride};
    return true;
}

static bool before(const orr_migration *view, const char *name, orr_kind kind, orr_values *values)
{
    return find_values(((const migration *)view)->from, name, kind, values);
}

static bool after(const orr_migration *view, const char *name, orr_kind kind, orr_values *values)
{
    const migration *m = (const migration *)view;
    if (!find_values(m->to, name, kind, values))
        return false;
    passage *passed = &m->passages[values->field - m->to->info.type->fields];
    passed->refused_to = NULL;
    orr_layout_mark_converted(m->lineage, passed->source, m->to->info.type);
    return true;
}

static orr_status ask_owner(migration *m)
{
    orr_instance *owner = m->owner;
    if (!owner->plugin.migrate)
        return ORR_OK;
    orr_instance *outer = owner->kernel->current;
    owner->kernel->current = owner;
    orr_error_clear();
    const orr_status status = owner->plugin.migrate(&owner->context, &m->view);
    owner->kernel->current = outer;
    return ORR_WITHIN(status, "migrate failed");
}

static orr_status explain_refusal(const passage *refused, const orr_field *field)
{
    const orr_field *to = refused->refused_to;
    const orr_field *from = refused->refused_from;
    char loss[48] = "its values";
    if (orr_number_is_kind(to->kind) && orr_number_is_kind(from->kind))
        snprintf(loss, sizeof loss, "the value %.*Lg", orr_number_is_real(from->kind) ? 9 : 20,
                 refused->refused_number);
    else if (to->kind == from->kind)
        snprintf(loss, sizeof loss, "a text by cutting it short");
    return ORR_FAIL(ORR_INVALID,
                    "field \"%s%s%s\" cannot go from %s to %s, which would alter %s; convert it in "
                    "a .migrate callback, or give it a new name to start it afresh",
                    field->name, to == field ? "" : ".", to == field ? "" : to->name,
                    orr_layout_shape(from).text, orr_layout_shape(to).text, loss);
}

static orr_status run(migration *m)
{
    const orr_type *to = m->to->info.type;
    const orr_type *from = m->from->info.type;
    const bool goes_back = orr_goes_back(m->lineage);
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        passage *way = &m->passages[field - to->fields];
        *way = (passage){.retired = orr_layout_retired_source(m->lineage, field, to, from)};
        if (field->flags & ORR_RETIRED)
            continue;
        if (way->retired && (way->retired->flags & ORR_CONVERTED))
            way->refused_to = field;
        else
            way->source = orr_layout_source(m->lineage, field, to, from);
    }

    const bool has_rows = m->to->info.layout != ORR_LAYOUT_COLUMNS;
    const size_t batch = has_rows ? BATCH_BYTES / to->row_bytes + 1 : BATCH_BYTES;
    for (size_t first = 0, count = m->view.count; first < count; first += batch)
        ORR_TRY(carry_batch(m, first, count - first < batch ? count - first : batch));
    ORR_TRY(ask_owner(m));

    /* Going back must not fail for a value that only the bad build could hold. */
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const passage *passed = &m->passages[field - to->fields];
        if (passed->refused_to && !goes_back)
            return explain_refusal(passed, field);
        if (passed->refused_to)
            orr_change_warn(
                m->owner->kernel->change,
                "%s.%s.%s: values that mean nothing to the earlier build are as they were "
                "before the swap",
                m->owner->name, m->view.name, field->name);
    }
    return ORR_OK;
}

static orr_status migrate(orr_instance *owner, const orr_instance *lineage, const char *name,
                          const orr_rows *to, const orr_rows *from)
{
    passage passages[ORR_MAX_TABLE + ORR_MAX_RETIRED_FIELDS];
    migration m = {
        .view = {sizeof m.view, from->view.count, name, before, after},
        .owner = owner,
        .lineage = lineage,
        .to = to,
        .from = from,
        .passages = passages,
    };
    if (m.view.count == 0)
        return ORR_OK;
    if (!to->info.type->fields->size && !owner->plugin.migrate)
        return ORR_FAIL(ORR_INVALID, "its opaque rows have changed, and nothing can carry them "
                                     "over; describe their fields, or give them a new name");
    return run(&m);
}

orr_status orr_migrate(orr_instance *owner, const char *name, const orr_rows *to,
                       const orr_rows *from)
{
    return migrate(owner, owner, name, to, from);
}

/* The host has no builds, so it never goes back. */
orr_status orr_migrate_forward(orr_instance *owner, const char *name, const orr_rows *to,
                               const orr_rows *from)
{
    return migrate(owner, &owner->kernel->host, name, to, from);
}
