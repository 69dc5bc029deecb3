#include "sight.h"

bool sight_is_hashed(const orr_block_view *view)
{
    return view->info->state_class <= ORR_CLASS_DERIVED;
}

sight sight_of_block(orr_context *orr, const orr_block_view *view)
{
    const orr_block *block = view->block;
    return (sight){orr, view->info->type, block->rows, block->count,
                   view->info->layout == ORR_LAYOUT_COLUMNS ? block->capacity : 0};
}

sight sight_within(orr_context *orr, const orr_field *field, char *place)
{
    if (field->kind == ORR_STRUCT)
        return (sight){orr, field->type, place, 1, 0};
    const orr_list list = *(const orr_list *)(void *)place;
    char *items = (char *)orr->list_items(orr, list);
    return (sight){orr, field->type, items, items ? list.bytes / field->type->row_bytes : 0, 0};
}

void sight_put_value(FILE *out, orr_context *orr, const orr_field *field, char *place)
{
    if (field->kind != ORR_STRUCT && field->kind != ORR_LIST) {
        value_print(orr, out, (value){field->kind, value_bytes(field), place}, VALUE_JSON);
        return;
    }
    const sight inner = sight_within(orr, field, place);
    fputs(field->kind == ORR_LIST ? "[" : "", out);
    for (uint32_t row = 0; row < inner.count; row++) {
        fputs(row ? ", " : "", out);
        sight_put_row(out, &inner, row);
    }
    fputs(field->kind == ORR_LIST ? "]" : "", out);
}

void sight_put_row(FILE *out, const sight *s, uint32_t row)
{
    fputc('{', out);
    ORR_EACH_ENTRY (orr_field, field, s->type->fields) {
        const bool is_array = field->bytes > value_bytes(field);
        fprintf(out, "%s\"%s\": %s", field == s->type->fields ? "" : ", ", field->name,
                is_array ? "[" : "");
        for (uint32_t at = 0; at < field->bytes; at += value_bytes(field)) {
            fputs(at ? ", " : "", out);
            sight_put_value(out, s->orr, field, sight_place(s, field, row) + at);
        }
        fputs(is_array ? "]" : "", out);
    }
    fputc('}', out);
}
