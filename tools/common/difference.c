#include "difference.h"

#include "sight.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Values. */

static char *print_value(orr_context *orr, const orr_field *field, char *place)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){0});
    if (out) {
        sight_put_value(out, orr, field, place);
        fclose(out);
    }
    return text;
}

static char *print_row(const sight *s, uint32_t row)
{
    char *text = NULL;
    FILE *out = row < s->count ? open_memstream(&text, &(size_t){0}) : NULL;
    if (out) {
        sight_put_row(out, s, row);
        fclose(out);
    }
    return text;
}

static bool is_same_string(const sight s[2], char *places[2])
{
    const orr_list *lists[] = {(void *)places[0], (void *)places[1]};
    return lists[0]->bytes == lists[1]->bytes &&
           (!lists[0]->bytes ||
            memcmp(s[0].orr->list_items(s[0].orr, *lists[0]),
                   s[1].orr->list_items(s[1].orr, *lists[1]), lists[0]->bytes) == 0);
}

static void forget_values(difference *d)
{
    free(d->values[0]);
    free(d->values[1]);
    d->values[0] = d->values[1] = NULL;
}

static bool is_same_chars(const orr_field *fields[2], char *places[2])
{
    const size_t length = strnlen(places[0], fields[0]->bytes);
    return length == strnlen(places[1], fields[1]->bytes) &&
           memcmp(places[0], places[1], length) == 0;
}

/* The same number may have other bytes, in another kind or as a NaN. So how it prints decides. Not
 * so for a text, which prints with its end cut off and its malformed bytes all alike. */
static bool values_differ(const sight s[2], const orr_field *fields[2], char *places[2],
                          difference *d)
{
    const uint32_t bytes = value_bytes(fields[0]);
    const orr_kind kind = fields[0]->kind == fields[1]->kind ? fields[0]->kind : 0;
    if (kind == ORR_STRING ? is_same_string(s, places)
        : kind == ORR_CHAR ? is_same_chars(fields, places)
                           : kind && kind < ORR_CHAR && bytes == value_bytes(fields[1]) &&
                                 memcmp(places[0], places[1], bytes) == 0)
        return false;
    char *one = print_value(s[0].orr, fields[0], places[0]);
    char *other = print_value(s[1].orr, fields[1], places[1]);
    const bool differ =
        kind == ORR_STRING || kind == ORR_CHAR || !one || !other || strcmp(one, other) != 0;
    if (!differ) {
        free(one);
        free(other);
        return false;
    }
    forget_values(d);
    d->values[0] = one;
    d->values[1] = other;
    return true;
}

/* Rows. The path of a field is put together on the way back out. */

static void prefix_field(difference *d, const char *name, bool has_index, uint32_t index)
{
    char rest[sizeof d->field];
    char brackets[16] = "";
    memcpy(rest, d->field, sizeof rest);
    if (has_index)
        snprintf(brackets, sizeof brackets, "[%u]", index);
    snprintf(d->field, sizeof d->field, "%.127s%s%s%.140s", name, brackets,
             *rest && *rest != '[' ? "." : "", rest);
}

static bool rows_differ(const sight s[2], difference *d);

static bool cells_differ(const sight s[2], const orr_field *fields[2], uint32_t row, difference *d)
{
    const orr_kind kind = fields[0]->kind;
    const bool nests = kind == fields[1]->kind && (kind == ORR_STRUCT || kind == ORR_LIST);
    const uint32_t steps[] = {value_bytes(fields[0]), value_bytes(fields[1])};
    for (uint32_t i = 0; i < fields[0]->bytes / steps[0] && i < fields[1]->bytes / steps[1]; i++) {
        char *places[] = {sight_place(&s[0], fields[0], row) + (size_t)i * steps[0],
                          sight_place(&s[1], fields[1], row) + (size_t)i * steps[1]};
        if (nests ? !rows_differ((const sight[]){sight_within(s[0].orr, fields[0], places[0]),
                                                 sight_within(s[1].orr, fields[1], places[1])},
                                 d)
                  : !values_differ(s, fields, places, d))
            continue;
        if (!nests)
            *d->field = '\0';
        else if (kind == ORR_LIST)
            prefix_field(d, "", true, d->row);
        prefix_field(d, fields[0]->name, fields[0]->bytes > steps[0], i);
        return true;
    }
    return false;
}

/* The first row before `end` in which the bytes alone do not show that the field is the same. */
static uint32_t skip_equal(const sight s[2], const orr_field *fields[2], uint32_t row, uint32_t end)
{
    const size_t bytes = fields[0]->bytes;
    if (fields[0]->kind != fields[1]->kind || fields[0]->kind > ORR_CHAR ||
        bytes != fields[1]->bytes)
        return row;
    const bool are_packed = (s[0].column_rows || s[0].type->row_bytes == bytes) &&
                            (s[1].column_rows || s[1].type->row_bytes == bytes);
    for (uint32_t run = are_packed && !row ? end : 1; row < end; run = 1) {
        if (memcmp(sight_place(&s[0], fields[0], row), sight_place(&s[1], fields[1], row),
                   run * bytes) == 0)
            row += run;
        else if (run == 1)
            break;
    }
    return row;
}

static const orr_field *find_field(const orr_type *type, const orr_field *original)
{
    ORR_EACH_ENTRY (orr_field, field, type->fields)
        if (strcmp(field->name, original->name) == 0)
            return field;
    ORR_EACH_ENTRY (orr_field, field, type->fields)
        if (field->was && strcmp(field->was, original->name) == 0)
            return field;
    return NULL;
}

static bool rows_differ(const sight s[2], difference *d)
{
    const uint32_t shared = s[0].count < s[1].count ? s[0].count : s[1].count;
    uint32_t first = shared;
    ORR_EACH_ENTRY (orr_field, field, s[0].type->fields) {
        const orr_field *fields[] = {field, first ? find_field(s[1].type, field) : NULL};
        for (uint32_t row = 0; fields[1] && (row = skip_equal(s, fields, row, first)) < first;
             row++)
            first = cells_differ(s, fields, row, d) ? row : first;
    }
    if (first == shared && s[0].count == s[1].count)
        return false;
    if (first == shared) {
        forget_values(d);
        *d->field = '\0';
        d->values[0] = print_row(&s[0], first);
        d->values[1] = print_row(&s[1], first);
    }
    d->row = first;
    return true;
}

/* Kernels. */

/* A block; or else all the loose ends that have the same names. */
typedef struct part {
    const char *plugin;
    const char *kind; /* null for a block */
    const char *name;
    const char *keeper;
    sight rows;
    uint64_t hash;
    bool is_matched;
} part;

typedef struct survey {
    orr_context *orr;
    part *parts;
    size_t count;
    size_t room;
    bool has_failed;
} survey;

static part *find_part(const survey *s, const part *like, size_t likely)
{
    for (size_t i = 0; i < s->count; i++) {
        part *p = &s->parts[(likely + i) % s->count];
        if (strcmp(p->name, like->name) == 0 && strcmp(p->plugin, like->plugin) == 0 &&
            strcmp(p->kind ? p->kind : "", like->kind ? like->kind : "") == 0)
            return p;
    }
    return NULL;
}

static void add_part(survey *s, part added)
{
    if (s->count == s->room) {
        part *grown = reallocarray(s->parts, 2 * s->room + 256, sizeof *grown);
        s->has_failed |= !grown;
        if (!grown)
            return;
        s->parts = grown;
        s->room = 2 * s->room + 256;
    }
    s->parts[s->count++] = added;
}

static void add_block(void *user, const orr_block_view *view)
{
    survey *s = user;
    if (sight_is_hashed(view))
        add_part(s, (part){view->plugin, NULL, view->info->name,
                           view->keeper ? view->keeper : view->plugin,
                           .rows = sight_of_block(s->orr, view)});
}

static void add_loose_end(void *user, const orr_loose_end *end)
{
    survey *s = user;
    const part added = {end->plugin, end->kind, end->name, end->plugin, .hash = end->hash};
    part *known = find_part(s, &added, s->count - 1);
    if (known)
        known->hash += end->hash;
    else
        add_part(s, added);
}

static bool take_survey(orr_kernel *kernel, survey *s)
{
    s->orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = s->orr->lookup(s->orr, ORR_REFLECT_ID, sizeof *reflect);
    return reflect && reflect->blocks(reflect, add_block, s) == ORR_OK &&
           reflect->loose_ends(reflect, add_loose_end, s) == ORR_OK && !s->has_failed;
}

/* One of the two may be null. */
static void compare(const part *one, const part *other, bool have_same_builds, differences *found)
{
    const part *either = one ? one : other;
    if (found->count == MAX_DIFFERENCES)
        return;
    difference *d = &found->items[found->count];
    if (either->kind) {
        if (one && other && one->hash == other->hash)
            return;
        snprintf(d->field, sizeof d->field, "%s%s%s", either->kind, *either->name ? " " : "",
                 either->name);
    } else {
        const sight none = {.orr = either->rows.orr, .type = either->rows.type};
        if ((!(one && other) && !have_same_builds) ||
            !rows_differ((const sight[]){one ? one->rows : none, other ? other->rows : none}, d))
            return;
        snprintf(d->block, sizeof d->block, "%s.%s", either->plugin, either->name);
    }
    snprintf(d->plugin, sizeof d->plugin, "%s", either->keeper);
    found->count++;
}

orr_status difference_find(orr_kernel *one, orr_kernel *other, bool have_same_builds,
                           differences *found)
{
    survey first = {0};
    survey second = {0};
    const bool is_whole = take_survey(one, &first) && take_survey(other, &second);
    found->frame = first.orr->frame->id;
    for (size_t i = 0; is_whole && i < first.count; i++) {
        part *match = find_part(&second, &first.parts[i], i);
        if (match)
            match->is_matched = true;
        compare(&first.parts[i], match, have_same_builds, found);
    }
    for (size_t i = 0; is_whole && i < second.count; i++)
        if (!second.parts[i].is_matched)
            compare(NULL, &second.parts[i], have_same_builds, found);
    free(first.parts);
    free(second.parts);
    return is_whole ? ORR_OK : first.orr->fail(first.orr, ORR_NO_MEMORY, "out of memory");
}

void difference_free(differences *found)
{
    for (uint32_t i = 0; i < found->count; i++)
        forget_values(&found->items[i]);
    *found = (differences){0};
}

void difference_put_text(FILE *out, const differences *found, const char *in_one,
                         const char *in_other)
{
    for (const difference *d = found->items; d < found->items + found->count; d++) {
        if (!*d->block)
            fprintf(out, "  plugin %s: its %s\n", d->plugin, d->field);
        else
            fprintf(out, "  plugin %s: %s[%u]%s%s is %.300s %s, and %.300s %s\n", d->plugin,
                    d->block, d->row, *d->field ? "." : "", d->field,
                    d->values[0] ? d->values[0] : "not there", in_one,
                    d->values[1] ? d->values[1] : "not there", in_other);
    }
}

/* The kernel admits no name that JSON would have to escape. */
void difference_put_json(FILE *out, const differences *found)
{
    const difference *d = found->items;
    if (!found->count) {
        fputs("\"difference\": null", out);
        return;
    }
    fprintf(out, "\"difference\": {\"frame\": %" PRIu64 ", \"plugin\": \"%s\", \"field\": \"%s\"",
            found->frame, d->plugin, d->field);
    if (*d->block)
        fprintf(out, ", \"block\": \"%s\", \"row\": %u, \"values\": [%s, %s]", d->block, d->row,
                d->values[0] ? d->values[0] : "null", d->values[1] ? d->values[1] : "null");
    fputc('}', out);
}
