/* enable, disable, swap, and `set` of a setting: each is one transaction of the kernel's. */
#include "command.h"
#include "failure.h"
#include "path.h"
#include "quote.h"
#include "self.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_REPORT_BYTES = 65536,
};

/* A table of edits, which owns their texts. */
typedef struct draft {
    command *call;
    uint32_t count;
    orr_edit edits[MAX_WORDS + 1];
} draft;

ORR_PRINTF(3) static orr_status write_text(const draft *d, orr_edit *edit, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    edit->text = length < 0 ? NULL : text;
    return edit->text ? ORR_OK : OUT_OF_MEMORY(d->call->orr);
}

static orr_edit *add_edit(draft *d, orr_edit_kind kind, const char *name)
{
    d->edits[d->count] = (orr_edit)ORR_EDIT(kind, .name = name);
    return &d->edits[d->count++];
}

/* What goes before a path of the client's, with the "/" that `*joint` gets. */
static const char *base_of(const draft *d, const char *path, const char **joint)
{
    const char *directory = d->call->request.directory;
    const bool is_relative = directory && directory[0] && path[0] && path[0] != '/';
    *joint = is_relative ? "/" : "";
    return is_relative ? directory : "";
}

/* The kernel says nothing of an edit that leaves the config's text as it was. */
static void put_report(const draft *d, char *report)
{
    const command *call = d->call;
    const bool is_json = call->request.is_json;
    const bool is_dry_run = call->request.has_option;
    if (is_json)
        fprintf(call->out, "{\"dry_run\": %s, \"report\": [", is_dry_run ? "true" : "false");
    for (uint32_t i = 0; !is_json && !report[0] && i < d->count && d->edits[i].text; i++) {
        quote_bytes(call->out, d->edits[i].text, strlen(d->edits[i].text), false);
        fputs(" is in force\n", call->out);
    }
    for (const char *line = NULL; (line = strsep(&report, "\n")) && report;) {
        quote_bytes(call->out, line, strlen(line), is_json);
        fputs(!is_json ? "\n" : report[0] ? ", " : "", call->out);
    }
    fputs(is_json ? "]}\n" : is_dry_run ? "that was a dry run: nothing changed\n" : "", call->out);
}

static orr_status apply(const draft *d)
{
    orr_context *orr = d->call->orr;
    const request *asked = &d->call->request;
    const orr_changes *changes = ((const control_self *)orr->self)->changes;
    char report[MAX_REPORT_BYTES];
    const orr_status status = changes->apply(changes, d->edits, asked->has_option ? ORR_DRY_RUN : 0,
                                             report, sizeof report);
    if (status == ORR_OK) {
        put_report(d, report);
        return ORR_OK;
    }
    char cause[MAX_MESSAGE_BYTES];
    snprintf(cause, sizeof cause, "%s", orr->error(orr));
    orr->log(orr, ORR_LOG_WARNING, "%s%s is refused: %s", asked->has_option ? "a dry run of " : "",
             verb_forms[asked->verb].name, cause);

    if (status == ORR_CLOSED) /* if this plugin is stopping, the commit may have been under way */
        return orr->fail(orr, status, "%s", cause);

    /* What is wrong with a build is not the fault of the words that asked for it. */
    return orr->fail(orr, asked->verb == VERB_SWAP ? ORR_REFUSED : status, "nothing changed: %s",
                     cause);
}

/* Applies the draft if `status` says that it is whole, and frees it. */
static orr_status conclude(draft *d, orr_status status)
{
    if (status == ORR_OK)
        status = apply(d);
    for (uint32_t i = 0; i < d->count; i++)
        free((char *)d->edits[i].text);
    return status;
}

static orr_status add_switch(draft *d, const char *name, const char *text)
{
    orr_context *orr = d->call->orr;
    if (!name[0] || name[strcspn(name, "=./ \t")])
        return orr->fail(orr, ORR_INVALID, "\"%.80s\" is not the name of a plugin", name);
    if (strcasecmp(name, orr->name) == 0 && strcmp(text, "on") != 0)
        return orr->fail(orr, ORR_REFUSED, "%s cannot disable itself, as it could not answer",
                         name);
    return write_text(d, add_edit(d, ORR_EDIT_SET, NULL), SWITCHES ".%s=%s", name, text);
}

orr_status change_setting(command *call, const char *key, const char *text, bool is_path)
{
    draft d = {.call = call};
    if (strncmp(key, SWITCHES ".", strlen(SWITCHES ".")) == 0)
        return conclude(&d, add_switch(&d, key + strlen(SWITCHES "."), text));
    const char *joint = "";
    const char *base = is_path ? base_of(&d, text, &joint) : "";
    return conclude(
        &d, write_text(&d, add_edit(&d, ORR_EDIT_SET, NULL), "%s=%s%s%s", key, base, joint, text));
}

/* A plugin may not be able to start without a setting, so those can come along. */
orr_status change_enable(command *call)
{
    draft d = {.call = call};
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < call->request.count && status == ORR_OK; i++) {
        const char *word = call->request.operands[i];
        const bool is_setting = strchr(word, '=') && !path_after(word, SWITCHES);
        status = is_setting ? write_text(&d, add_edit(&d, ORR_EDIT_SET, NULL), "%s", word)
                            : add_switch(&d, word, "on");
    }
    return conclude(&d, status);
}

orr_status change_disable(command *call)
{
    draft d = {.call = call};
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < call->request.count && status == ORR_OK; i++)
        status = add_switch(&d, call->request.operands[i], "off");
    return conclude(&d, status);
}

/* No plugin's name has a dot or a slash, so a word that has is the file for the name before it. */
static orr_status add_swap_word(draft *d, const char *word)
{
    orr_context *orr = d->call->orr;
    if (!strpbrk(word, "./")) {
        for (uint32_t i = 0; i < d->count; i++)
            if (strcmp(d->edits[i].name, word) == 0)
                return orr->fail(orr, ORR_INVALID, "\"%.80s\" is named twice", word);
        add_edit(d, ORR_EDIT_SWAP, word);
        return ORR_OK;
    }
    orr_edit *swap = d->count ? &d->edits[d->count - 1] : NULL;
    if (!swap || swap->text)
        return orr->fail(orr, ORR_INVALID, "put the plugin's name before its file, %.400s", word);
    const char *joint = "";
    const char *base = base_of(d, word, &joint);
    ORR_TRY(write_text(d, swap, "%s%s%s", base, joint, word));
    if (swap->text && access(swap->text, R_OK) != 0)
        return orr->fail(orr, ORR_INVALID, "cannot read %.800s: %s", swap->text, strerror(errno));
    return ORR_OK;
}

static orr_status check_names(orr_context *orr, void *data)
{
    const draft *d = data;
    for (uint32_t i = 0; i < d->count; i++)
        ORR_TRY(path_check_plugin(orr, d->edits[i].name));
    return ORR_OK;
}

orr_status change_swap(command *call)
{
    draft d = {.call = call};
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < call->request.count && status == ORR_OK; i++)
        status = add_swap_word(&d, call->request.operands[i]);
    return conclude(&d, status == ORR_OK ? errand_run(call->orr, check_names, &d) : status);
}
