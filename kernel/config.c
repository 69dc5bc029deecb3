/* inih knows the syntax, but splits long lines, joins indented ones to the line before, keeps
 * quotes and "#" comments, and says nothing of an empty section. So it is fed through a reader that
 * hands it only the head of each line, and values are taken from the whole line. */
#include "config.h"

#include "kernel.h"
#include "text.h"

#include <ini.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Made up after each [section] line, so that inih reports the section. */
#define SECTION_PROBE "="

typedef struct parser {
    orr_kernel *kernel;
    const char *path;
    const char *directory;
    char *unread;
    char *line; /* the one in hand, until inih has made sense of it */
    uint32_t line_number;
    bool probe_next;
    orr_status status;
} parser;

/* Sections and keys mean the same in any case, and with blanks around them. */
static const char *fold(orr_kernel *kernel, const char *text, size_t length)
{
    char *copy = orr_arena_print(&kernel->arena, "%.*s", (int)length, text);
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

/* An entry from the command line beats any other. Two in the file are a mistake. */
static orr_status add_entry(orr_kernel *kernel, orr_config_entry fresh)
{
    if (!fresh.section || !fresh.key || !fresh.value || !fresh.place)
        return ORR_NO_MEMORY;
    orr_config_entry **link = &kernel->config.entries;
    while (*link && !is_entry(*link, fresh.section, fresh.key))
        link = &(*link)->next;

    orr_config_entry *old = *link;
    if (old && old->line && fresh.line && fresh.key[0])
        return ORR_FAIL(ORR_INVALID, "\"%s\" in [%s] was already set on line %u", fresh.key,
                        fresh.section, old->line);
    if (old && fresh.line)
        return ORR_OK;
    if (!old) {
        if (++kernel->config.count > ORR_MAX_CONFIG_ENTRIES)
            return ORR_FAIL(ORR_INVALID, "more than %d keys and sections", ORR_MAX_CONFIG_ENTRIES);
        *link = orr_arena_new(&kernel->arena, sizeof fresh);
        if (!*link)
            return ORR_NO_MEMORY;
    }
    fresh.next = (*link)->next;
    **link = fresh;
    return ORR_OK;
}

static bool is_comment_or_end(const char *text)
{
    return strchr(";#", text[orr_text_blanks(text)]) != NULL;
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
    for (char *at = raw; *at;) {
        const size_t blanks = orr_text_blanks(at);
        at += blanks ? blanks : 1;
        if (blanks && is_comment_or_end(at))
            *at = '\0';
    }
    *value = orr_text_trim(raw);
    return ORR_OK;
}

static orr_status take_line(parser *p, const char *section, const char *key)
{
    orr_kernel *kernel = p->kernel;
    char *value = "";
    if (p->line[0] == '[') {
        if (!is_comment_or_end(strchr(p->line, ']') + 1))
            return ORR_FAIL(ORR_INVALID, "there is text after [%s]; give it a line of its own",
                            section);
    } else if (!key[0]) {
        return ORR_FAIL(ORR_INVALID, "the key is missing before \"%.40s\"", p->line);
    } else if (!section[0]) {
        return ORR_FAIL(ORR_INVALID, "\"%s\" is in no section; put a line like [kernel] above it",
                        key);
    } else {
        ORR_TRY(unwrap_value(strpbrk(p->line, "=:") + 1, &value));
    }
    return add_entry(kernel,
                     (orr_config_entry){
                         .section = fold(kernel, section, strlen(section)),
                         .key = fold(kernel, key, strlen(key)),
                         .value = orr_arena_print(&kernel->arena, "%s", value),
                         .place = orr_arena_print(&kernel->arena, "%s:%u", p->path, p->line_number),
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

static orr_status parse_file(orr_kernel *kernel, const char *path)
{
    const char *slash = strrchr(path, '/');
    parser p = {.kernel = kernel, .path = path};
    p.directory =
        orr_arena_print(&kernel->arena, "%.*s", slash ? (int)(slash - path) + 1 : 0, path);
    if (!p.directory)
        return ORR_NO_MEMORY;

    char *text = NULL;
    ORR_TRY(orr_text_read(path, ORR_MAX_CONFIG_BYTES, &text));
    p.unread = text;
    if (ini_parse_stream(feed_line, &p, on_pair, &p) != 0 && p.status == ORR_OK)
        p.status = ORR_FAIL(ORR_INVALID, "expected [section] or key = value");
    free(text);
    return ORR_WITHIN(p.status, "%s:%u", path, p.line_number);
}

orr_status orr_kernel_read_config(orr_kernel *kernel, const char *path)
{
    ORR_TRY(orr_kernel_check_new(kernel));
    if (kernel->config.has_file)
        return ORR_FAIL(ORR_INVALID, "%s: a kernel reads one config file", path);
    kernel->config.has_file = true;
    return orr_kernel_break_on(kernel, parse_file(kernel, path));
}

orr_status orr_kernel_set(orr_kernel *kernel, const char *assignment)
{
    ORR_TRY(orr_kernel_check_new(kernel));
    const size_t dot = strcspn(assignment, ".=");
    const size_t equals = strcspn(assignment, "=");
    const size_t key_at = assignment[dot] ? dot + 1 + orr_text_blanks(assignment + dot + 1) : dot;
    if (orr_text_blanks(assignment) >= dot || key_at >= equals || !assignment[equals])
        return ORR_FAIL(ORR_INVALID, "--set %.80s: expected SECTION.KEY=VALUE, as in hob.count=10",
                        assignment);
    char *value = orr_arena_print(&kernel->arena, "%s", assignment + equals + 1);
    return add_entry(
        kernel, (orr_config_entry){
                    .section = fold(kernel, assignment, dot),
                    .key = fold(kernel, assignment + dot + 1, equals - dot - 1),
                    .value = value ? orr_text_trim(value) : NULL,
                    .place = orr_arena_print(&kernel->arena, "--set %.*s", (int)equals, assignment),
                    .directory = "",
                });
}

const orr_config_entry *orr_config_find(const orr_config *config, const char *section,
                                        const char *key)
{
    ORR_EACH (const orr_config_entry, entry, config->entries)
        if (is_entry(entry, section, key))
            return entry;
    return NULL;
}

const char *orr_config_path(orr_kernel *kernel, const orr_config_entry *entry, const char *path)
{
    const bool stands_alone = path[0] == '/' || path[0] == '\0';
    while (path[0] == '.' && path[1] == '/' && path[2] && path[2] != '/')
        path += 2;
    return orr_arena_print(&kernel->arena, "%s%s", stands_alone ? "" : entry->directory, path);
}
