#include "registry.h"

#include "name_list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const nouns[SHELF_COUNT] = {[STATES] = "state",
                                               [MODES] = "mode",
                                               [MIXINS] = "mixin",
                                               [MESSAGES] = "message",
                                               [CONSTRUCT_TYPES] = "construct type"};

static orr_status run_errand(void *data, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    member *m = data;
    const errand *e = m->errand;
    m->errand = NULL;
    if (!e)
        return m->orr->fail(m->orr, ORR_INVALID, "only flow calls this");
    if (e->about_soul)
        return e->about_soul(m->orr, e->soul);
    if (e->about_body)
        return e->about_body(m->orr, e->soul, e->body);
    if (e->about_refusal)
        return e->about_refusal(m->orr, e->data);
    if (e->about_construct)
        return e->about_construct(m->orr, e->it);
    if (e->about_input)
        return e->about_input(m->orr, e->it, e->data);
    if (e->about_loadout)
        return e->about_loadout(m->orr, e->soul, e->data);
    if (e->about_request)
        return e->about_request(m->orr, e->data);
    return e->question ? e->question(m->orr, (void *)e->data) : e->plain(m->orr);
}

orr_status registry_call(member *m, const errand *e)
{
    const bool has_function = e->plain || e->about_soul || e->about_body || e->about_refusal ||
                              e->about_construct || e->about_input || e->about_loadout ||
                              e->about_request || e->question;
    if (!has_function || m->orr->check_callback(m->orr, m->door) != ORR_OK)
        return ORR_OK;
    m->errand = e;
    const orr_status status = m->orr->call(m->orr, m->door, NULL, 0);
    m->errand = NULL;
    return status;
}

bool registry_is_paused(const member *m)
{
    return m->orr->check_callback(m->orr, m->door) == ORR_FAULTED;
}

static void remove_entry(void *data)
{
    entry *gone = data;
    entry **link = &gone->member->flow->shelves[gone->where];
    while (*link && *link != gone)
        link = &(*link)->next;
    if (*link)
        *link = gone->next;
    free(gone);
}

static void remove_member(void *data)
{
    member *gone = data;
    member **link = &gone->flow->members;
    while (*link && *link != gone)
        link = &(*link)->next;
    if (*link)
        *link = gone->next;
    free(gone);
}

static void do_nothing(void *data)
{
    (void)data;
}

/* Memory that lasts until the plugin detaches, and is then handed to `release`. */
static orr_status lend(const flow_self *self, orr_context *orr, size_t bytes,
                       void (*release)(void *data), void **lent)
{
    if (!(*lent = calloc(1, bytes)))
        return OUT_OF_MEMORY(self->orr);
    const orr_status status = orr->after_detach(orr, release, *lent);
    if (status == ORR_OK)
        return ORR_OK;
    free(*lent);
    return status;
}

orr_status registry_enrol(const orr_slot *interface, member **found)
{
    flow_self *self = self_of(interface);
    orr_context *orr = interface->caller;
    ORR_TRY(self_may_read(self));
    if (orr->after_detach(orr, do_nothing, NULL) == ORR_WRONG_PHASE)
        return FAIL(self->orr, ORR_WRONG_PHASE,
                    "a plugin adds to flow in its `attach`, so that each new build does");
    for (*found = self->members; *found; *found = (*found)->next)
        if ((*found)->orr == orr)
            return ORR_OK;

    void *lent = NULL;
    ORR_TRY(provider_meet_borrower(interface, ORR_FLOW_ID, &(orr_plugin){0}));
    ORR_TRY(lend(self, orr, sizeof(member), remove_member, &lent));
    member *m = *found = lent;
    *m = (member){.flow = self, .orr = orr, .door = registry_door(orr)};
    ORR_TRY(orr->add_callback(orr, "flow", NULL, run_errand, m));
    m->next = self->members;
    self->members = m;
    return ORR_OK;
}

orr_status registry_take_name(const flow_self *self, const char *noun, const char *name, char *copy)
{
    const size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
    if (length == 0 || length >= NAME_BYTES || name[length])
        return FAIL(
            self->orr, ORR_INVALID,
            "\"%.80s\" cannot name a %s: use 1 to %d lower-case letters, digits and underscores",
            name ? name : "", noun, NAME_BYTES - 1);
    memcpy(copy, name, length + 1);
    return ORR_OK;
}

const char *registry_fold_name(char *copy, const char *text, size_t length)
{
    size_t at = 0;
    for (; at < length && at < TYPED_NAME_BYTES - 1; at++)
        copy[at] = (char)tolower((unsigned char)text[at]);
    copy[at] = '\0';
    return copy;
}

orr_status registry_make(const orr_slot *interface, shelf where, const char *name, size_t bytes,
                         entry **made)
{
    const flow_self *self = self_of(interface);
    member *m = NULL;
    uint32_t count = 0;
    ORR_TRY(registry_enrol(interface, &m));
    ORR_TRY(registry_take_name(self, nouns[where], name, (char[NAME_BYTES]){0}));
    const entry *namesake = where == MESSAGES ? NULL : registry_find(self, where, name);
    if (namesake)
        return FAIL(self->orr, ORR_INVALID,
                    "plugin \"%s\" has added a %s \"%s\" already; choose another name",
                    namesake->member->orr->name, nouns[where], name);
    for (const entry *e = self->shelves[where]; e; e = e->next)
        count++;
    if (count == MAX_ENTRIES)
        return FAIL(self->orr, ORR_LIMIT, "there are more than %d %ss", MAX_ENTRIES, nouns[where]);

    void *lent = NULL;
    ORR_TRY(lend(self, m->orr, bytes, remove_entry, &lent));
    *made = lent;
    **made = (entry){.member = m, .where = where, .name = name, .id = registry_id(self, name)};
    return ORR_OK;
}

/* In the order of names, so that the order of attaching shows nowhere. */
void registry_shelve(entry *made)
{
    entry **link = &made->member->flow->shelves[made->where];
    while (*link && strcmp((*link)->name, made->name) < 0)
        link = &(*link)->next;
    made->next = *link;
    *link = made;
}

void *registry_find(const flow_self *self, shelf where, const char *name)
{
    entry *e = name ? self->shelves[where] : NULL;
    while (e && strcmp(e->name, name) != 0)
        e = e->next;
    return e;
}

void *registry_find_id(const flow_self *self, shelf where, uint64_t id)
{
    entry *e = self->shelves[where];
    while (e && e->id != id)
        e = e->next;
    return e;
}

orr_status registry_refuse(const flow_self *self, shelf where, const char *name)
{
    name_list known = {0};
    for (const entry *e = self->shelves[where]; e; e = e->next)
        name_list_add(&known, e->name);
    return FAIL(self->orr, ORR_NOT_FOUND,
                "no enabled plugin has added the %s \"%.80s\"; there are: %s", nouns[where],
                name ? name : "", name_list_text(&known));
}

orr_status registry_make_block(const member *m, const char *name, const char *suffix,
                               const orr_type *type, uint32_t rows, const orr_block **block)
{
    char whole[2 * NAME_BYTES];
    snprintf(whole, sizeof whole, "%s%s", name, suffix);
    const orr_block_info info = {.size = sizeof info, .name = whole, .type = type, .rows = rows};
    return m->orr->make_block(m->orr, &info, block);
}

/* It copies a new row, and gives that back. `records/1` would check the type again in each call. */
orr_status registry_reset_row(const member *m, const orr_block *block, uint32_t row_bytes,
                              uint32_t row)
{
    const uint32_t count = block->count;
    if (row >= count)
        return m->orr->resize(m->orr, block, row + 1);
    ORR_TRY(m->orr->resize(m->orr, block, count + 1));
    char *rows = block->rows;
    memcpy(rows + (size_t)row * row_bytes, rows + (size_t)count * row_bytes, row_bytes);
    return m->orr->resize(m->orr, block, count);
}
