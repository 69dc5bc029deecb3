/* inih knows the syntax, but splits long lines, joins indented ones to the line before, keeps
 * quotes and "#" comments, and says nothing of an empty section. So it is fed through a reader that
 * hands it only the head of each line, and values are taken from the whole line. */
#include "config.h"

#include "hash.h"
#include "kernel.h"
#include "text.h"

#include <ini.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Made up after each [section] line, so that inih reports the section. */
#define SECTION_PROBE "="

enum {
    BUCKET_COUNT = ORR_MAX_CONFIG_ENTRIES / 8
};

typedef struct parser {
    orr_config *config;
    const char *path;
    const char *directory;
    char *unread;
    char *line; /* the one in hand, until inih has made sense of it */
    uint32_t line_number;
    bool probe_next;
    orr_status status;
} parser;

/* Sections and keys mean the same in any case, and with blanks around them. */
static const char *fold(orr_config *config, const char *text, size_t length)
{
    char *copy = orr_arena_print(config->arena, "%.*s", (int)length, text);
    if (!copy)
        return NULL;
    for (char *letter = copy; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter = (char)(*letter - 'A' + 'a');
    return orr_text_trim(copy);
}

static bool is_entry(const orr_config_entry *entry, const char *section, const char *key)
{
    return strcmp(entry->key, key) == 0 && strcmp(entry->section, section) == 0;
}

static orr_config_entry **bucket_of(const orr_config *config, const char *section, const char *key)
{
    const uint64_t hash = orr_name_hash(orr_name_hash(ORR_NAME_HASH, section), key);
    return &config->buckets[orr_hash_scramble(hash) % BUCKET_COUNT];
}

/* Where the entry is in its bucket, or else that bucket's end. */
static orr_config_entry **place_of(const orr_config *config, const char *section, const char *key)
{
    orr_config_entry **link = bucket_of(config, section, key);
    while (*link && !is_entry(*link, section, key))
        link = &(*link)->next_in_bucket;
    return link;
}

typedef struct key_list {
    orr_config_entry *first;
    orr_config_entry *last;
} key_list;

static orr_status join_section(orr_config *config, orr_config_entry *entry, bool goes_last)
{
    key_list *keys = orr_index_find(config->sections, entry->section);
    if (!keys) {
        if (!(keys = orr_arena_new(config->arena, sizeof *keys)))
            return ORR_NO_MEMORY;
        ORR_TRY(orr_index_put(&config->sections, config->arena, entry->section, keys));
    }
    orr_config_entry **link = goes_last && keys->first ? &keys->last->next_key : &keys->first;
    entry->next_key = *link;
    *link = entry;
    keys->last = entry->next_key ? keys->last : entry;
    return ORR_OK;
}

static void leave_section(const orr_config *config, const orr_config_entry *gone)
{
    key_list *keys = orr_index_find(config->sections, gone->section);
    orr_config_entry *before = NULL;
    for (orr_config_entry *entry = keys->first; entry != gone; entry = entry->next_key)
        before = entry;
    *(before ? &before->next_key : &keys->first) = gone->next_key;
    keys->last = gone->next_key ? keys->last : before;
}

/* Puts it last, or else first. */
static orr_status insert(orr_config *config, orr_config_entry fresh, bool goes_last)
{
    if (!config->buckets)
        config->buckets = orr_arena_new(config->arena, BUCKET_COUNT * sizeof(orr_config_entry *));
    orr_config_entry *added = orr_arena_new(config->arena, sizeof *added);
    if (!config->buckets || !added)
        return ORR_NO_MEMORY;
    *added = fresh;
    ORR_TRY(fresh.key[0] ? join_section(config, added, goes_last) : ORR_OK);
    orr_config_entry **link = goes_last && config->last ? &config->last->next : &config->entries;
    orr_config_entry **bucket = bucket_of(config, fresh.section, fresh.key);
    added->next = *link;
    added->next_in_bucket = *bucket;
    *link = *bucket = added;
    config->last = added->next ? config->last : added;
    config->count++;
    return ORR_OK;
}

/* An entry from the command line beats any other. Two in the file are a mistake. */
static orr_status add_entry(orr_config *config, orr_config_entry fresh)
{
    if (!fresh.section || !fresh.key || !fresh.value || !fresh.place)
        return ORR_NO_MEMORY;
    orr_config_entry *old = config->buckets ? *place_of(config, fresh.section, fresh.key) : NULL;
    if (!old && config->count >= ORR_MAX_CONFIG_ENTRIES)
        return ORR_FAIL(ORR_INVALID, "more than %d keys and sections", ORR_MAX_CONFIG_ENTRIES);
    if (!old)
        return insert(config, fresh, true);
    if (old->line && fresh.line && fresh.key[0])
        return ORR_FAIL(ORR_INVALID, "\"%s\" in [%s] was already set on line %u", fresh.key,
                        fresh.section, old->line);
    if (fresh.line) {
        old->overruled = old->line ? NULL : fresh.value;
        return ORR_OK;
    }
    fresh.overruled = old->line ? old->value : old->overruled;
    fresh.next = old->next;
    fresh.next_in_bucket = old->next_in_bucket;
    fresh.next_key = old->next_key;
    *old = fresh;
    return ORR_OK;
}

static bool is_comment_or_end(const char *text)
{
    return strchr(";#", text[orr_text_blanks(text)]) != NULL;
}

/* Plugins take values apart at blanks, and know only the plain ones. */
static char *plain_spaces(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        const bool is_no_break = strncmp(in, "\u00a0", 2) == 0;
        in += is_no_break;
        *out++ = (char)(is_no_break ? ' ' : *in);
    }
    *out = '\0';
    return text;
}

static orr_status check_encoding(const char *value)
{
    for (size_t bytes = 0; *value; value += bytes)
        if (!(bytes = orr_text_character_bytes(value)))
            return ORR_FAIL(ORR_INVALID, "the value has the byte 0x%02x; save the file as UTF-8",
                            (unsigned char)*value);
    return ORR_OK;
}

/* Takes off quotes, or a comment that follows a blank. */
static orr_status unwrap_value(char *raw, char **value)
{
    char *start = raw + orr_text_blanks(raw);
    if (*start == '"' || *start == '\'') {
        char *closing = strchr(start + 1, *start);
        if (!closing)
            return ORR_FAIL(ORR_INVALID, "the value's closing %c is missing", *start);
        if (!is_comment_or_end(closing + 1))
            return ORR_FAIL(ORR_INVALID, "there is text after the value's closing %c", *start);
        *closing = '\0';
        *value = start + 1;
        return ORR_OK;
    }
    if (strncmp(start, "\u201c", 3) == 0 || strncmp(start, "\u2018", 3) == 0 ||
        strncmp(start, "\u201e", 3) == 0)
        return ORR_FAIL(ORR_INVALID, "the value starts with the curly quote %.3s; use \" instead",
                        start);
    for (char *at = raw; *at;) {
        const size_t blanks = orr_text_blanks(at);
        at += blanks ? blanks : 1;
        if (blanks && is_comment_or_end(at))
            *at = '\0';
    }
    *value = plain_spaces(orr_text_trim(raw));
    return ORR_OK;
}

static orr_status take_line(parser *p, const char *section, const char *key)
{
    orr_config *config = p->config;
    char *value = "";
    if (p->line[0] == '[') {
        if (!is_comment_or_end(strchr(p->line, ']') + 1))
            return ORR_FAIL(ORR_INVALID, "there is text after [%s]; give it a line of its own",
                            section);
    } else if (!key[0]) {
        return ORR_FAIL(ORR_INVALID, "the key is missing before \"%.40s\"", p->line);
    } else if (!section[0]) {
        return ORR_FAIL(ORR_INVALID, "\"%s\" is in no section; put a [section] line above it", key);
    } else {
        ORR_TRY(unwrap_value(strpbrk(p->line, "=:") + 1, &value));
        ORR_TRY(check_encoding(value));
    }
    return add_entry(config,
                     (orr_config_entry){
                         .section = fold(config, section, strlen(section)),
                         .key = fold(config, key, strlen(key)),
                         .value = orr_arena_copy_text(config->arena, value),
                         .place = orr_arena_print(config->arena, "%s:%u", p->path, p->line_number),
                         .directory = p->directory,
                         .line = p->line_number,
                     });
}

static int on_pair(void *user, const char *section, const char *key, const char *cut_value)
{
    parser *p = user;
    if (p->line && cut_value) {
        p->status = take_line(p, section, key);
        p->line = NULL;
    }
    return p->status == ORR_OK;
}

static char *feed_line(char *out, int room, void *user)
{
    parser *p = user;
    if (p->probe_next) {
        p->probe_next = false;
        snprintf(out, (size_t)room, SECTION_PROBE "\n");
        return out;
    }
    if (p->line)
        p->status =
            ORR_FAIL(ORR_INVALID, "expected [section] or key = value, not \"%.60s\"", p->line);
    while (p->status == ORR_OK && p->unread) {
        char *line = orr_text_trim(strsep(&p->unread, "\n"));
        p->line_number++;
        if (is_comment_or_end(line))
            continue;
        const int head = room - 3;
        const size_t closing = strcspn(line, "];");
        p->line = line;
        p->probe_next = line[0] == '[' && line[closing] == ']' && closing < (size_t)head;
        snprintf(out, (size_t)room, "%.*s\n", head, line);
        return out;
    }
    return NULL;
}

orr_status orr_config_parse(orr_config *config, const char *path, char *text)
{
    const char *slash = strrchr(path, '/');
    parser p = {.config = config, .path = path};
    p.directory = orr_arena_print(config->arena, "%.*s", slash ? (int)(slash - path) + 1 : 0, path);
    config->path = orr_arena_copy_text(config->arena, path);
    if (!p.directory || !config->path)
        return ORR_NO_MEMORY;
    p.unread = text;
    if (ini_parse_stream(feed_line, &p, on_pair, &p) != 0 && p.status == ORR_OK)
        p.status = ORR_FAIL(ORR_INVALID, "expected [section] or key = value");
    return ORR_WITHIN(p.status, "%s:%u", path, p.line_number);
}

orr_status orr_config_read(orr_config *config, const char *path)
{
    char *text = NULL;
    ORR_TRY(orr_text_read(path, ORR_MAX_CONFIG_BYTES, &text));
    const orr_status status = orr_config_parse(config, path, text);
    free(text);
    return status;
}

orr_status orr_config_read_again(orr_config *config)
{
    const orr_config old = *config;
    if (!old.path)
        return ORR_FAIL(ORR_INVALID, "this kernel has no config file");
    *config = (orr_config){.arena = old.arena};
    ORR_TRY(orr_config_read(config, old.path));
    ORR_EACH (const orr_config_entry, entry, old.entries) {
        if (entry->line && !config->entries)
            return ORR_FAIL(ORR_INVALID, "%s is empty; is it still being saved?", old.path);
        const orr_config_entry *saved = orr_config_find(config, entry->section, entry->key);
        if (!entry->line && orr_config_same_value(entry->overruled, saved ? saved->value : NULL))
            ORR_TRY(add_entry(config, *entry));
    }
    return ORR_OK;
}

orr_status orr_config_set(orr_config *config, const char *assignment, const char *origin,
                          const orr_config_entry **entry)
{
    const size_t dot = strcspn(assignment, ".=");
    const size_t equals = strcspn(assignment, "=");
    const size_t key_at = assignment[dot] ? dot + 1 + orr_text_blanks(assignment + dot + 1) : dot;
    if (orr_text_blanks(assignment) >= dot || key_at >= equals || !assignment[equals])
        return ORR_FAIL(ORR_INVALID, "%s %.80s: expected SECTION.KEY=VALUE, as in hob.count=10",
                        origin, assignment);
    char *value = orr_arena_copy_text(config->arena, assignment + equals + 1);
    const orr_config_entry fresh = {
        .section = fold(config, assignment, dot),
        .key = fold(config, assignment + dot + 1, equals - dot - 1),
        .value = value ? orr_text_trim(value) : NULL,
        .place = orr_arena_print(config->arena, "%s %.*s", origin, (int)equals, assignment),
        .directory = "",
    };
    ORR_TRY(add_entry(config, fresh));
    *entry = orr_config_find(config, fresh.section, fresh.key);
    return ORR_OK;
}

static orr_status copy_entry(orr_config *config, const orr_config_entry *entry, bool goes_last)
{
    orr_config_entry copy = *entry;
    const char **texts[] = {&copy.section, &copy.key,       &copy.value,
                            &copy.place,   &copy.directory, &copy.overruled};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (*texts[i] && !(*texts[i] = orr_arena_copy_text(config->arena, *texts[i])))
            return ORR_NO_MEMORY;
    return insert(config, copy, goes_last);
}

orr_status orr_config_add(orr_config *config, const orr_config_entry *entry)
{
    return copy_entry(config, entry, false);
}

void orr_config_remove(orr_config *config, const char *section, const char *key)
{
    const orr_config_entry *gone = orr_config_find(config, section, key);
    if (!gone)
        return;
    orr_config_entry *before = NULL;
    for (orr_config_entry *entry = config->entries; entry != gone; entry = entry->next)
        before = entry;
    *(before ? &before->next : &config->entries) = gone->next;
    *place_of(config, section, key) = gone->next_in_bucket;
    config->last = gone->next ? config->last : before;
    config->count--;
    if (key[0])
        leave_section(config, gone);
}

const orr_config_entry *orr_config_first_key(const orr_config *config, const char *section)
{
    const key_list *keys = orr_index_find(config->sections, section);
    return keys ? keys->first : NULL;
}

orr_status orr_config_take_section(orr_config *to, const char *section, const orr_config *from)
{
    ORR_EACH_KEY (entry, to, section)
        orr_config_remove(to, section, entry->key);
    ORR_EACH_KEY (entry, from, section)
        ORR_TRY(orr_config_add(to, entry));
    return ORR_OK;
}

orr_status orr_config_copy(orr_config *to, const orr_config *from)
{
    ORR_EACH (const orr_config_entry, entry, from->entries)
        ORR_TRY(copy_entry(to, entry, true));
    to->path = from->path ? orr_arena_copy_text(to->arena, from->path) : NULL;
    return from->path && !to->path ? ORR_NO_MEMORY : ORR_OK;
}

bool orr_config_same_value(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const orr_config_entry *orr_config_find(const orr_config *config, const char *section,
                                        const char *key)
{
    return config->buckets ? *place_of(config, section, key) : NULL;
}

const char *orr_config_path(orr_arena *arena, const orr_config_entry *entry, const char *path)
{
    const bool stands_alone = path[0] == '/' || path[0] == '\0';
    while (path[0] == '.' && path[1] == '/' && path[2] && path[2] != '/')
        path += 2;
    if (strcmp(path, ".") == 0 && entry->directory[0])
        path = "";
    return orr_arena_print(arena, "%s%s", stands_alone ? "" : entry->directory, path);
}
