#include "registry.h"

#include "name_list.h"

#include <stdio.h>
#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

bool registry_find(const world_self *self, uint64_t id, uint16_t *number)
{
    for (uint32_t i = 0; i < self->components->count; i++) {
        if (registry_component(self, i)->id == id) {
            *number = (uint16_t)i;
            return true;
        }
    }
    return false;
}

/* A callback's handle is a hash of its name that the ABI promises never to change. */
static uint64_t id_of(orr_context *orr, const char *name)
{
    return orr->callback(orr, name);
}

static orr_status append_component(orr_context *orr, const component *fresh)
{
    const world_self *self = orr->self;
    const uint32_t count = self->components->count;
    if (count == MAX_COMPONENTS)
        return orr->fail(orr, ORR_LIMIT, "component \"%s\" is one more than the limit of %d",
                         fresh->name, MAX_COMPONENTS);
    ORR_TRY(orr->resize(orr, self->components, count + 1));
    ((component *)self->components->rows)[count] = *fresh;
    return ORR_OK;
}

typedef struct search {
    orr_context *orr;
    component found;
} search;

static void describe_from_block(void *user, const orr_block_view *view)
{
    search *s = user;
    if (!view->kept || strcmp(view->plugin, s->orr->name) != 0 ||
        id_of(s->orr, view->kept->name) != s->found.id)
        return;
    s->found.type = view->kept;
    snprintf(s->found.name, sizeof s->found.name, "%s", view->kept->name);
    snprintf(s->found.owner, sizeof s->found.owner, "%s", view->keeper);
}

orr_status registry_recall(orr_context *orr, uint64_t id, uint16_t *number)
{
    const world_self *self = orr->self;
    search s = {orr, {.id = id}};
    if (registry_find(self, id, number))
        return ORR_OK;
    *number = (uint16_t)self->components->count;
    ORR_TRY(self->reflect->blocks(self->reflect, describe_from_block, &s));
    return append_component(orr, &s.found);
}

static orr_status check_name(orr_context *orr, const char *name)
{
    const size_t length = name ? strspn(name, NAME_LETTERS) : 0;
    if (length > 0 && length <= MAX_COMPONENT_NAME && name[length] == '\0')
        return ORR_OK;
    return orr->fail(orr, ORR_INVALID,
                     "\"%.80s\" cannot name a component: use 1 to %d lower-case letters, digits "
                     "and underscores",
                     name ? name : "", MAX_COMPONENT_NAME);
}

static orr_status declare_again(orr_context *orr, orr_context *owner, const component *old,
                                const char *name, const orr_type *type)
{
    if (*old->owner && strcmp(old->owner, owner->name) != 0)
        return orr->fail(orr, ORR_INVALID,
                         "component \"%s\" belongs to plugin \"%s\"; query it, or choose another "
                         "name",
                         old->name, old->owner);
    if (!type != !old->type)
        return orr->fail(
            orr, ORR_INVALID,
            "component \"%s\" is declared already, %s fields; to change that, give it a new name",
            name, old->type ? "with" : "without");
    const orr_type *kept = NULL;
    return type ? owner->keep_type(owner, name, type, &kept) : ORR_OK;
}

orr_status registry_add_component(orr_context *orr, orr_context *owner, const char *name,
                                  const orr_type *type)
{
    const world_self *self = orr->self;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_LOCAL));
    ORR_TRY(check_name(orr, name));
    component fresh = {.id = id_of(orr, name), .is_declared = true};
    uint16_t number = 0;
    snprintf(fresh.name, sizeof fresh.name, "%s", name);
    snprintf(fresh.owner, sizeof fresh.owner, "%s", owner->name);
    if (registry_find(self, fresh.id, &number)) {
        ORR_TRY(declare_again(orr, owner, registry_component(self, number), name, type));
        fresh.type = registry_component(self, number)->type;
        ((component *)self->components->rows)[number] = fresh;
        return ORR_OK;
    }
    const orr_status status = type ? owner->keep_type(owner, name, type, &fresh.type) : ORR_OK;
    if (status != ORR_OK)
        return orr->fail(orr, status, "component \"%s\": %s", name, orr->error(orr));
    return append_component(orr, &fresh);
}

orr_status registry_declare(const orr_world *world, const char *name, const orr_type *type)
{
    return registry_add_component(world->slot.provider, world->slot.caller, name, type);
}

static orr_status refuse_unknown(orr_context *orr, const char *name)
{
    const world_self *self = orr->self;
    name_list known = {0};
    for (uint32_t i = 0; i < self->components->count; i++)
        if (registry_component(self, i)->is_declared)
            name_list_add(&known, registry_component(self, i)->name);
    return orr->fail(orr, ORR_NOT_FOUND,
                     "no component \"%s\" has been declared; need the plugin that owns it, so that "
                     "it attaches first. There are: %s",
                     name, name_list_text(&known));
}

static orr_status bind_term(orr_context *orr, orr_context *caller, const orr_term *term,
                            bound_term *bound)
{
    const world_self *self = orr->self;
    if (!term->name || term->access > ORR_WITHOUT)
        return orr->fail(orr, ORR_INVALID, "it needs a name, and one of the four kinds of access");
    const char *dot = strchrnul(term->name, '.');
    char name[MAX_COMPONENT_NAME + 2]; /* one more than fits, so a long name matches nothing */
    snprintf(name, sizeof name, "%.*s", (int)(dot - term->name), term->name);
    *bound = (bound_term){.is_required = term->access != ORR_WITHOUT};
    if (!registry_find(self, id_of(orr, name), &bound->component) ||
        !registry_component(self, bound->component)->is_declared)
        return refuse_unknown(orr, name);

    if (term->access >= ORR_WITH)
        return *dot ? orr->fail(orr, ORR_INVALID, "ORR_WITH and ORR_WITHOUT take no field")
                    : ORR_OK;
    const orr_type *type = registry_component(self, bound->component)->type;
    if (!type)
        return orr->fail(orr, ORR_INVALID, "\"%s\" is a tag, with no fields; use ORR_WITH", name);
    if (!*dot)
        return orr->fail(orr, ORR_INVALID, "name a field, as in \"%s.%s\", or use ORR_WITH", name,
                         type->fields->name);
    return caller->bind_field(caller, type, dot + 1, term->kind, term->count ? term->count : 1,
                              &bound->field);
}

/* Binds the next term of a query that is being built in `bound`. */
static orr_status append_term(const orr_world *world, const orr_term *term, bound_term *bound,
                              term_list *list)
{
    orr_context *orr = world->slot.provider;
    if (list->count == MAX_TERMS)
        return orr->fail(orr, ORR_LIMIT, "a query has at most %d terms", MAX_TERMS);
    bound_term *fresh = &bound[list->count];
    ORR_TRY(bind_term(orr, world->slot.caller, term, fresh));
    for (const bound_term *earlier = bound; earlier < fresh; earlier++)
        if (earlier->component == fresh->component && earlier->is_required != fresh->is_required)
            return orr->fail(orr, ORR_INVALID, "the component is both required and forbidden");
    list->count++;
    list->writes |= term->access == ORR_WRITE;
    return ORR_OK;
}

_Static_assert(MAX_QUERIES <= UINT16_MAX, "a query's children are handles");

static bound_query *query_of(const world_self *self, orr_query query)
{
    return (bound_query *)self->queries->rows + (query - 1);
}

static bool is_same_query(const world_self *self, const bound_query *old, term_list list)
{
    if (old->term_count != list.count || old->writes != list.writes)
        return false;
    for (uint32_t i = 0; i < list.count; i++) {
        const bound_term *term = (const bound_term *)self->terms->rows + old->first_term + i;
        if (term->component != list.items[i].component || term->field != list.items[i].field ||
            term->is_required != list.items[i].is_required)
            return false;
    }
    return true;
}

static uint64_t hash_terms(term_list list)
{
    uint64_t hash = list.writes;
    for (const bound_term *term = list.items; term < list.items + list.count; term++) {
        const uint64_t word = (uintptr_t)term->field ^ (term->component * 2U + term->is_required);
        hash = (hash ^ hash >> 32 ^ word) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    }
    return hash;
}

/* Equal queries share a handle, so a plugin that asks again in each Level costs nothing more. */
static orr_status intern_query(orr_context *orr, term_list list, orr_query *query)
{
    const world_self *self = orr->self;
    const uint32_t count = self->queries->count;
    uint32_t parent = 0;
    uint32_t branch = 0;
    uint64_t path = hash_terms(list);
    for (uint32_t known = count > 0; known; path <<= 2) {
        if (is_same_query(self, query_of(self, known), list)) {
            *query = known;
            return ORR_OK;
        }
        parent = known;
        branch = (uint32_t)(path >> 62);
        known = query_of(self, parent)->children[branch];
    }
    if (count == MAX_QUERIES)
        return orr->fail(orr, ORR_LIMIT, "there are more than %d different queries", MAX_QUERIES);
    const uint32_t first_term = self->terms->count;
    ORR_TRY(orr->resize(orr, self->terms, first_term + list.count));
    ORR_TRY(orr->resize(orr, self->queries, count + 1));
    for (uint32_t i = 0; i < list.count; i++)
        ((bound_term *)self->terms->rows)[first_term + i] = list.items[i];
    *query = count + 1;
    *query_of(self, *query) =
        (bound_query){.first_term = first_term, .term_count = list.count, .writes = list.writes};
    if (parent)
        query_of(self, parent)->children[branch] = (uint16_t)*query;
    return ORR_OK;
}

orr_status registry_query(const orr_world *world, const orr_term *terms, orr_query *query)
{
    orr_context *orr = world->slot.provider;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_LOCAL));
    bound_term bound[MAX_TERMS] = {0};
    term_list list = {.items = bound};
    ORR_EACH_ENTRY (orr_term, term, terms) {
        const orr_status status = append_term(world, term, bound, &list);
        if (status != ORR_OK)
            return orr->fail(orr, status, "query term \"%.130s\": %s", term->name ? term->name : "",
                             orr->error(orr));
    }
    return intern_query(orr, list, query);
}
