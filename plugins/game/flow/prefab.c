#include "prefab.h"

#include "kind.h"
#include "name_list.h"
#include "scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum {
    MAX_TEXT = 1024
};

/* Of each kind of number; null where it is that of an int64_t, or the kind is no integer. */
static const struct {
    const char *min;
    const char *max;
} bounds[ORR_FIXED + 1] = {
    [ORR_I8] = {"-128", "127"},
    [ORR_I16] = {"-32768", "32767"},
    [ORR_I32] = {"-2147483648", "2147483647"},
    [ORR_U8] = {"0", "255"},
    [ORR_U16] = {"0", "65535"},
    [ORR_U32] = {"0", "4294967295"},
    [ORR_U64] = {"0", NULL},
};

/* As INI keys are, a field's name is taken in any case. */
orr_status prefab_find_field(const flow_self *self, const construct_type *t, const char *name,
                             const orr_field **field)
{
    const orr_field *fields = t->info.state ? t->info.state->fields : NULL;
    ORR_EACH_ENTRY (orr_field, own, name ? fields : NULL)
        if (strcasecmp((*field = own)->name, name) == 0)
            return ORR_OK;
    name_list known = {0};
    ORR_EACH_ENTRY (orr_field, own, fields)
        name_list_add(&known, own->name);
    return FAIL(self->orr, ORR_NOT_FOUND, "a \"%s\" has no field \"%.80s\"; it has: %s",
                t->head.name, name ? name : "", name_list_text(&known));
}

static orr_status read_real(const flow_self *self, orr_kind which, const char *text, void *value)
{
    char *end = NULL;
    const double real = strtod(text, &end);
    const float single = strtof(text, NULL);
    if (end == text || *end || !(which == ORR_F32 ? isfinite(single) : isfinite(real)))
        return FAIL(self->orr, ORR_INVALID, "\"%.60s\" is no number that fits; write one like 1.5",
                    text);
    memcpy(value, which == ORR_F32 ? (const void *)&single : (const void *)&real,
           kind_bytes(which));
    return ORR_OK;
}

static bool is_duration(const orr_field *field)
{
    const size_t length = strlen(field->name);
    return field->kind == ORR_I64 && length > 3 && strcmp(field->name + length - 3, "_ns") == 0;
}

/* `value` has room for any number. */
static orr_status read_number(const flow_self *self, const orr_field *field, const char *text,
                              int64_t *value)
{
    orr_setting as = {.size = sizeof as,
                      .kind = ORR_SETTING_INT,
                      .min = bounds[field->kind].min,
                      .max = bounds[field->kind].max};
    if (field->kind == ORR_F32 || field->kind == ORR_F64)
        return read_real(self, field->kind, text, value);
    if (field->kind == ORR_BOOL || field->kind == ORR_FIXED)
        as.kind = field->kind == ORR_BOOL ? ORR_SETTING_BOOL : ORR_SETTING_FIXED;
    else if (is_duration(field))
        as.kind = ORR_SETTING_DURATION;
    return self->assets->parse(self->assets, &as, text, value);
}

static orr_status set_numbers(const flow_self *self, const orr_field *field, char *text,
                              char *place)
{
    const uint32_t bytes = kind_bytes(field->kind);
    const uint32_t count = field->bytes / bytes;
    for (uint32_t i = 0; i < count; i++) {
        const char *word = count == 1 ? text : scan_word(&text, "," SCAN_BLANKS);
        int64_t value = 0;
        if (!word || (count > 1 && i == count - 1 && scan_word(&text, "," SCAN_BLANKS)))
            return FAIL(self->orr, ORR_INVALID, "it takes %u values, with blanks between them",
                        count);
        ORR_TRY(read_number(self, field, word, &value));
        if (place)
            memcpy(place + i * bytes, &value, bytes); /* its low bytes, which come first */
    }
    return ORR_OK;
}

static orr_status set_value(const flow_self *self, const orr_field *field, const char *text,
                            char *place)
{
    char copy[MAX_TEXT];
    const size_t length = strlen(text);
    const size_t room = field->kind == ORR_CHAR ? field->bytes : sizeof copy;
    if (field->kind > ORR_FIXED && field->kind != ORR_CHAR)
        return FAIL(self->orr, ORR_INVALID,
                    "only numbers, switches and arrays of char can be set from text");
    if (length >= room)
        return FAIL(self->orr, ORR_INVALID, "its text has %zu bytes, and may have %zu", length,
                    room - 1);
    if (field->kind != ORR_CHAR)
        return set_numbers(self, field, memcpy(copy, text, length + 1), place);
    if (place)
        memcpy(place, text, length + 1);
    return ORR_OK;
}

static orr_status set_field(const flow_self *self, const construct_type *t, const char *key,
                            const char *text, char *row)
{
    const orr_field *field = NULL;
    ORR_TRY(prefab_find_field(self, t, key, &field));
    TRY_WITHIN(self->orr, set_value(self, field, text, row ? row + field->offset : NULL), "\"%s\"",
               key);
    return ORR_OK;
}

/* Cuts the next part off "type, field = value, field = value", without its blanks. */
static char *cut(char **rest, const char *separator)
{
    char *part = strsep(rest, separator);
    char *trimmed = part ? scan_line(&(scan_lines){.rest = part}) : NULL;
    return trimmed ? trimmed : part;
}

static orr_status set_prefab_fields(const flow_self *self, const prefab *p, char *row)
{
    char copy[MAX_TEXT];
    char *rest = copy;
    if (snprintf(copy, sizeof copy, "%s", p->entry->text) >= (int)sizeof copy)
        return FAIL(self->orr, ORR_INVALID, "it has more than %d bytes", MAX_TEXT - 1);
    char *head = cut(&rest, ",");
    const char *type = scan_word(&head, SCAN_BLANKS);
    if (scan_word(&head, SCAN_BLANKS))
        return FAIL(self->orr, ORR_INVALID,
                    "expected a comma after the type, as in %s, field = value", type);
    for (char *pair; (pair = cut(&rest, ","));) {
        const char *key = cut(&pair, "=");
        if (!pair && *key)
            return FAIL(
                self->orr, ORR_INVALID,
                "expected field = value, not \"%.60s\"; an array's values have blanks between them",
                key);
        ORR_TRY(pair ? set_field(self, p->type, key, cut(&pair, ""), row) : ORR_OK);
    }
    return ORR_OK;
}

orr_status prefab_fill(const flow_self *self, const prefab *p, const orr_level_value *values,
                       void *row)
{
    orr_context *orr = self->orr;
    if (p->entry && set_prefab_fields(self, p, row) != ORR_OK)
        return orr->reject(orr, p->entry->key, "%s", orr->error(orr)), ORR_INVALID;
    ORR_EACH_ENTRY (orr_level_value, value, values)
        TRY_WITHIN(self->orr, set_field(self, p->type, value->key, value->text, row), "%s",
                   value->place);
    return ORR_OK;
}

orr_status prefab_check(const flow_self *self, const prefab *p, const orr_level_value *values,
                        const char *place)
{
    const construct_type *t = p->type;
    if (!t->info.check)
        return prefab_fill(self, p, values, NULL);
    void *row = self->orr->scratch(self->orr, t->row_bytes);
    ORR_TRY(row ? self->records->initialize(self->records, t->info.state, row, 1) : ORR_NO_MEMORY);
    ORR_TRY(prefab_fill(self, p, values, row));
    TRY_WITHIN(self->orr, t->info.check(t->head.member->orr, row), "%s: this \"%s\" will not do",
               place, t->head.name);
    return ORR_OK;
}

static void fold_type(char *copy, const orr_entry *line)
{
    registry_fold_name(copy, line->text, strcspn(line->text, "," SCAN_BLANKS));
}

orr_status prefab_check_all_of(const flow_self *self, const construct_type *t)
{
    char type[TYPED_NAME_BYTES];
    ORR_EACH_ENTRY (orr_entry, line, self->prefab) {
        fold_type(type, line);
        if (strcmp(type, t->head.name) == 0)
            ORR_TRY(prefab_fill(self, &(prefab){t, line}, NULL, NULL));
    }
    return ORR_OK;
}

orr_status prefab_find(const flow_self *self, const char *name, prefab *found)
{
    orr_context *orr = self->orr;
    char type[TYPED_NAME_BYTES];
    *found = (prefab){0};
    registry_fold_name(type, name, name ? strlen(name) : 0);
    ORR_EACH_ENTRY (orr_entry, line, self->prefab)
        found->entry = strcmp(line->name, type) == 0 ? line : found->entry;
    if (found->entry)
        fold_type(type, found->entry);
    if ((found->type = registry_find(self, CONSTRUCT_TYPES, type)))
        return ORR_OK;
    registry_refuse(self, CONSTRUCT_TYPES, type);
    if (found->entry)
        orr->reject(orr, found->entry->key, "%s", orr->error(orr));
    return found->entry ? ORR_INVALID : ORR_NOT_FOUND;
}
