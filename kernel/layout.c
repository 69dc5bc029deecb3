#include "layout.h"

#include "kernel.h"

#include <stdio.h>
#include <string.h>

/* The retired fields of one name are a stack: "~hp" is what the latest swap to alter `hp` lost of
 * it, and "~~hp" what the one before lost. No plugin can put this mark in a name. */
#define RETIRED_MARK "~"
#define LONGEST_NAME (ORR_MAX_EARLIER_BUILDS + ORR_MAX_KEY)

/* A `was` can stay in the source: it counts only in the swap that brings it. */
static const orr_field *renamed_from(const orr_field *field, const orr_type *older)
{
    const orr_field *namesake = field->was[0] ? orr_type_field(older, field->name) : NULL;
    if (!field->was[0] || (namesake && strcmp(namesake->was, field->was) == 0))
        return NULL;
    return orr_type_field(older, field->was);
}

static const orr_field *renamed_to(const orr_field *field, const orr_type *older,
                                   const orr_type *newer)
{
    ORR_EACH_ENTRY (orr_field, candidate, newer->fields)
        if (renamed_from(candidate, older) == field)
            return candidate;
    return NULL;
}

static const orr_field *forerunner(const orr_field *field, const orr_type *newer,
                                   const orr_type *older)
{
    const orr_field *renamed = renamed_from(field, older);
    const orr_field *namesake = orr_type_field(older, field->name);
    return renamed || !namesake || renamed_to(namesake, older, newer) ? renamed : namesake;
}

static const orr_field *heir(const orr_field *field, const orr_type *older, const orr_type *newer)
{
    const orr_field *renamed = renamed_to(field, older, newer);
    const orr_field *namesake = orr_type_field(newer, field->name);
    return renamed || !namesake || renamed_from(namesake, older) ? renamed : namesake;
}

const orr_field *orr_layout_source(const orr_instance *owner, const orr_field *field,
                                   const orr_type *to, const orr_type *from)
{
    return orr_goes_back(owner) ? heir(field, to, from) : forerunner(field, to, from);
}

static const orr_field *destination(const orr_instance *owner, const orr_field *field,
                                    const orr_type *from, const orr_type *to)
{
    return orr_goes_back(owner) ? forerunner(field, from, to) : heir(field, from, to);
}

static size_t marks_of(const orr_field *field)
{
    return strspn(field->name, RETIRED_MARK);
}

/* Whether the swap between these layouts, which is being made or taken back, retires the live field
 * of that name: whether the newer one might not hold all that it held. */
static bool is_lost(const orr_instance *owner, const orr_field *named, const orr_type *to,
                    const orr_type *from)
{
    const orr_type *older = orr_goes_back(owner) ? to : from;
    const orr_type *newer = orr_goes_back(owner) ? from : to;
    const orr_field *field = orr_type_field(older, named->name + marks_of(named));
    const orr_field *next = field ? heir(field, older, newer) : NULL;
    return field && (!next || next->kind != field->kind || next->bytes < field->bytes ||
                     (field->type && !orr_type_matches(field->type, next->type)));
}

const orr_field *orr_layout_retired_source(const orr_instance *owner, const orr_field *field,
                                           const orr_type *to, const orr_type *from)
{
    char name[LONGEST_NAME + 2];
    snprintf(name, sizeof name, RETIRED_MARK "%s", field->name);
    if (!is_lost(owner, field, to, from))
        return marks_of(field) ? orr_type_field(from, field->name) : NULL;
    if (orr_goes_back(owner))
        return orr_type_field(from, name);
    return marks_of(field) ? orr_type_field(from, field->name + 1) : NULL;
}

orr_status orr_layout_succeed(const orr_instance *owner, const orr_type *stored,
                              const orr_type *declared, const orr_type **successor)
{
    const orr_type *old = orr_type_checked(stored)->declared;
    *successor = old == declared ? stored : declared;
    if (old == declared || !orr_fault_recovers(owner->kernel))
        return ORR_OK;

    /* Live fields come first in the table, so it is the longest retired that find no room. */
    orr_field retired[ORR_MAX_RETIRED_FIELDS + 1] = {{0}};
    char names[ORR_MAX_RETIRED_FIELDS][LONGEST_NAME + 1];
    size_t count = 0;
    ORR_EACH_ENTRY (orr_field, field, stored->fields) {
        const int step = orr_goes_back(owner) ? -1 : 1;
        const int marks =
            (int)marks_of(field) + (is_lost(owner, field, declared, stored) ? step : 0);
        if (marks < 1 || marks > ORR_MAX_EARLIER_BUILDS || count == ORR_MAX_RETIRED_FIELDS)
            continue;
        memset(names[count], RETIRED_MARK[0], (size_t)marks);
        snprintf(names[count] + marks, ORR_MAX_KEY + 1, "%s", field->name + marks_of(field));
        retired[count] = *field;
        retired[count].name = names[count];
        retired[count].was = "";
        retired[count++].flags = ORR_RETIRED | (field->flags & ORR_CONVERTED);
    }
    return count ? orr_type_extend(owner->kernel, declared, retired, successor) : ORR_OK;
}

void orr_layout_mark_converted(const orr_instance *owner, const orr_field *source,
                               const orr_type *to)
{
    ORR_EACH_ENTRY (orr_field, field, source && !orr_goes_back(owner) ? to->fields : NULL)
        if (marks_of(field) == 1 && strcmp(field->name + 1, source->name) == 0)
            ((orr_field *)field)->flags |= ORR_CONVERTED;
}

orr_shape orr_layout_shape(const orr_field *field)
{
    orr_shape shape;
    const char *kind = orr_kind_name(field->kind);
    if (orr_field_count(field) == 1)
        snprintf(shape.text, sizeof shape.text, "%s", kind);
    else
        snprintf(shape.text, sizeof shape.text, "%s[%u]", kind, orr_field_count(field));
    return shape;
}

static void describe_fields(const orr_instance *owner, const char *place, const orr_type *from,
                            const orr_type *to)
{
    orr_change *change = owner->kernel->change;
    ORR_EACH_ENTRY (orr_field, field, to->fields) {
        const orr_field *old = orr_layout_source(owner, field, to, from);
        const orr_shape shape = orr_layout_shape(field);
        char path[ORR_MAX_MESSAGE / 2];
        snprintf(path, sizeof path, "%s.%s", place, field->name);
        if (!old && orr_goes_back(owner))
            orr_change_note(change, "%s is back", path);
        else if (!old)
            orr_change_note(change, "%s is added: %s, starting at %g", path, shape.text,
                            field->initial);
        if (!old && field->was[0] && !orr_goes_back(owner))
            orr_change_warn(change, "%s has no field \"%s\" for it to take over", place,
                            field->was);
        if (!old)
            continue;
        if (strcmp(old->name, field->name) != 0)
            orr_change_note(change, "%s is renamed, from %s", path, old->name);
        if (strcmp(orr_layout_shape(old).text, shape.text) != 0)
            orr_change_note(change, "%s goes from %s to %s", path, orr_layout_shape(old).text,
                            shape.text);
        if (field->type && old->kind == field->kind)
            describe_fields(owner, path, old->type, field->type);
    }
    ORR_EACH_ENTRY (orr_field, field, from->fields)
        if (!destination(owner, field, from, to))
            (orr_goes_back(owner) ? orr_change_note : orr_change_warn)(change, "%s.%s is removed",
                                                                       place, field->name);
}

void orr_layout_describe(const orr_instance *owner, const char *name, const orr_type *from,
                         const orr_type *to)
{
    orr_change *change = owner->kernel->change;
    if (!change || orr_type_matches(from, to))
        return;
    char place[ORR_MAX_NAME + 1 + ORR_MAX_KEY + 1];
    snprintf(place, sizeof place, "%s.%s", owner->name, name);
    orr_change_note(change, "%s is migrated, from rows of %u bytes to rows of %u", place,
                    from->row_bytes, to->row_bytes);
    describe_fields(owner, place, from, to);
}

void orr_layout_warn_of_loss(const orr_instance *owner, const char *name, const orr_type *saved,
                             const orr_type *to)
{
    ORR_EACH_ENTRY (orr_field, field, saved->fields) {
        const orr_field *next = heir(field, saved, to);
        char path[ORR_MAX_MESSAGE / 2];
        snprintf(path, sizeof path, "%s.%s", name, field->name);
        if (!next)
            orr_log_write(&owner->kernel->host.context, ORR_LOG_WARNING,
                          "%s.%s is removed, with its values", owner->name, path);
        else if (field->type && next->kind == field->kind)
            orr_layout_warn_of_loss(owner, path, field->type, next->type);
    }
}
