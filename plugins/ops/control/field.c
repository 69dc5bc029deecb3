/* The part of a walk that goes through a block: rows, fields, arrays, structs and lists. */
#include "hint.h"
#include "path.h"

#include <inttypes.h>
#include <string.h>

/* Things that have numbers: the rows of a block or of a list, or the values of an array. */
typedef struct series {
    uint32_t count;
    char *first;
    const orr_type *type;     /* of rows */
    const orr_block *columns; /* of rows that are stored by column, in place of `first` */
    const orr_field *array;   /* in place of `type` */
} series;

static orr_status walk_field(walk *w, const orr_field *field, char *place, const char *rest);
static orr_status walk_value(walk *w, const orr_field *field, char *place, const char *rest);

static orr_status enter_field(walk *w, const series *rows, uint32_t row, const orr_field *field,
                              size_t length, const char *rest)
{
    char *place = rows->columns ? (char *)orr_column(rows->columns, field->offset) +
                                      (size_t)row * field->bytes
                                : rows->first + (size_t)row * rows->type->row_bytes + field->offset;
    path_extend(w, length, ".%s", field->name);
    return walk_field(w, field, place, rest);
}

/* A field's name may hold dots, so the longest that fits is the one that is meant. */
static orr_status walk_row(walk *w, const series *rows, uint32_t row, const char *rest)
{
    const size_t length = w->length;
    if (!rest[0]) {
        w->is_listing = true;
        ORR_EACH_ENTRY (orr_field, field, rows->type->fields)
            ORR_TRY(enter_field(w, rows, row, field, length, ""));
        return ORR_OK;
    }
    if (rest[0] != '.')
        return path_refuse(w, "row", rest, "");

    const orr_field *found = NULL;
    ORR_EACH_ENTRY (orr_field, field, rows->type->fields)
        if (path_after(rest + 1, field->name) &&
            (!found || strlen(field->name) > strlen(found->name)))
            found = field;
    if (found)
        return enter_field(w, rows, row, found, length, rest + 1 + strlen(found->name));
    hint nearest = {.typed = rest + 1};
    ORR_EACH_ENTRY (orr_field, field, rows->type->fields)
        hint_consider(&nearest, field->name);
    return path_refuse(w, "field", rest + 1, nearest.text);
}

static orr_status walk_series(walk *w, const series *items, const char *rest)
{
    const size_t length = w->length;
    span wanted;
    ORR_TRY(path_take_span(w, &rest, &wanted));
    if (wanted.is_given && wanted.first >= items->count)
        return w->orr->fail(w->orr, ORR_INVALID, "there is no %s[%" PRIu64 "]: it has %u %s",
                            w->path, wanted.first, items->count, items->array ? "values" : "rows");
    for (uint32_t i = (uint32_t)wanted.first; i <= wanted.last && i < items->count; i++) {
        path_extend(w, length, "[%u]", i);
        ORR_TRY(items->array
                    ? walk_value(w, items->array,
                                 items->first + (size_t)i * value_bytes(items->array), rest)
                    : walk_row(w, items, i, rest));
    }
    path_extend(w, length, "%s", "");
    const bool has_more = items->count == 0 || items->count > ROWS_UNASKED;
    return !wanted.is_given && has_more ? w->on_rows(w, items->count) : ORR_OK;
}

static orr_status walk_list(walk *w, const orr_type *type, orr_list *list, const char *rest)
{
    char *items = (char *)w->orr->list_items(w->orr, *list);
    w->around.list = list;
    const orr_status status = walk_series(
        w, &(series){.count = items ? list->bytes / type->row_bytes : 0, items, type}, rest);
    w->around.list = NULL;
    return status;
}

static orr_status walk_value(walk *w, const orr_field *field, char *place, const char *rest)
{
    if (field->type && !field->type->fields->size) { /* local state need not be described */
        w->is_listing = true;
        return w->on_rows(w, 0);
    }
    if (field->type && field->kind == ORR_LIST)
        return walk_list(w, field->type, (orr_list *)(void *)place, rest);
    if (field->type)
        return walk_row(w, &(series){.count = 1, place, field->type}, 0, rest);
    if (rest[0])
        return w->orr->fail(w->orr, ORR_INVALID, "%s is one value, with no \"%.80s\" in it",
                            w->path, rest);
    leaf found = w->around;
    found.value = (value){field->kind, value_bytes(field), place};
    return w->on_leaf(w, &found);
}

/* An array of one is described just as a lone value is, so that may have an index too. */
static orr_status walk_field(walk *w, const orr_field *field, char *place, const char *rest)
{
    const series values = {field->bytes / value_bytes(field), place, .array = field};
    const bool may_be_array = field->kind != ORR_LIST && field->kind != ORR_CHAR;
    return values.count > 1 || (rest[0] == '[' && may_be_array) ? walk_series(w, &values, rest)
                                                                : walk_value(w, field, place, rest);
}

static series enter_block(walk *w, const orr_block_view *view)
{
    w->around.is_cache = view->info->state_class == ORR_CLASS_CACHE;
    return (series){view->block->count, view->block->rows, view->info->type,
                    .columns = view->info->layout == ORR_LAYOUT_COLUMNS ? view->block : NULL};
}

orr_status field_walk_row(walk *w, const orr_block_view *view, uint32_t row, const char *rest)
{
    const series rows = enter_block(w, view);
    return walk_row(w, &rows, row, rest);
}

orr_status field_walk_block(walk *w, const orr_block_view *view, const char *rest)
{
    const series rows = enter_block(w, view);
    if (!view->info->type->fields->size)
        return w->orr->fail(w->orr, ORR_INVALID, "%s has no described field", w->path);
    if (!view->block->is_open)
        return w->orr->fail(w->orr, ORR_CLOSED, "%s is empty while its scope is closed", w->path);
    return view->info->layout == ORR_LAYOUT_SINGLE && rest[0] != '[' ? walk_row(w, &rows, 0, rest)
                                                                     : walk_series(w, &rows, rest);
}
