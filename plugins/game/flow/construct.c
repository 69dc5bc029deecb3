#include "construct.h"

#include "entity_rows.h"
#include "kind.h"
#include "prefab.h"
#include "soul.h"

ORR_TYPE(spare_type, slot_number, ORR_FIELD(slot_number, number, ORR_U32));

typedef struct no_state {
    uint8_t no_state;
} no_state;

ORR_TYPE(no_state_type, no_state, ORR_FIELD(no_state, no_state, ORR_U8));

slot *construct_at(const flow_self *self, orr_construct handle)
{
    const uint32_t index = construct_index(handle);
    return index && index < self->slots->count && construct_slot(self, index)->handle == handle
               ? construct_slot(self, index)
               : NULL;
}

orr_status construct_find(const flow_self *self, orr_construct handle, slot **found)
{
    ORR_TRY(self_may_read(self));
    *found = construct_at(self, handle);
    return *found ? ORR_OK
                  : FAIL(self->orr, ORR_GONE, "the construct is null, or has been destroyed");
}

const construct_type *construct_type_of(const flow_self *self, const slot *s)
{
    const construct_type *t = registry_find_id(self, CONSTRUCT_TYPES, s->type);
    return t && s->row < t->rows->count ? t : NULL;
}

bool construct_awaits_plugin(const flow_self *self, const slot *s)
{
    for (const member *m = self->members; m; m = m->next)
        if (m->door == s->door)
            return false;
    return self->orr->check_callback(self->orr, s->door) == ORR_FAULTED;
}

static void *row_of(const construct_type *t, uint32_t row)
{
    return (char *)t->rows->rows + (size_t)row * t->row_bytes;
}

static orr_construct_info describe(const slot *s, const construct_type *t,
                                   const orr_context *reader)
{
    return (orr_construct_info){
        .size = sizeof(orr_construct_info),
        .handle = s->handle,
        .type = t ? t->head.name : "",
        .state = t && t->info.state && t->head.member->orr == reader ? row_of(t, s->row) : NULL,
        .origin = s->at,
        .soul = s->soul,
        .view = s->views[0],
        .views = s->views,
        .view_count = s->view_count,
        .row = s->row,
        .block = t ? t->rows : NULL};
}

orr_status construct_tell(const flow_self *self, orr_construct handle, const char *what, errand e)
{
    const slot *s = e.about_construct || e.about_input ? construct_at(self, handle) : NULL;
    const construct_type *t = s ? construct_type_of(self, s) : NULL;
    if (!t)
        return ORR_OK;
    const slot copy = *s; /* so that its views stay where they are */
    const orr_construct_info it = describe(&copy, t, t->head.member->orr);
    e.it = &it;
    TRY_WITHIN(self->orr, registry_call(t->head.member, &e), "%s of a \"%s\"", what, t->head.name);
    return ORR_OK;
}

orr_status construct_list(const flow_self *self, const construct_type *t, orr_construct_list *list)
{
    orr_construct *found =
        self->orr->scratch(self->orr, (self->now ? self->now->constructs : 0) * sizeof *found);
    if (!found)
        return ORR_NO_MEMORY;
    *list = (orr_construct_list){found, 0};
    for (uint32_t at = self->now ? construct_slot(self, 0)->newer : 0; at;
         at = construct_slot(self, at)->newer)
        if (!t || construct_slot(self, at)->type == t->head.id)
            found[list->count++] = construct_slot(self, at)->handle;
    return ORR_OK;
}

/* Rows stay where they are, so destroying one construct moves no other's state. */
static orr_status take_row(const construct_type *t, uint32_t *row)
{
    const member *m = t->head.member;
    const uint32_t spare = t->spare->count;
    *row = spare ? ((const slot_number *)t->spare->rows)[spare - 1].number : t->rows->count;
    ORR_TRY(registry_reset_row(m, t->rows, t->row_bytes, *row));
    return spare ? m->orr->resize(m->orr, t->spare, spare - 1) : ORR_OK;
}

static orr_status give_back_row(const construct_type *t, uint32_t row)
{
    if (!t)
        return ORR_OK;
    orr_context *owner = t->head.member->orr;
    const uint32_t spare = t->spare->count + 1;
    if (spare == t->rows->count) {
        ORR_TRY(owner->resize(owner, t->rows, 0));
        return owner->resize(owner, t->spare, 0);
    }
    ORR_TRY(owner->resize(owner, t->spare, spare));
    ((slot_number *)t->spare->rows)[spare - 1].number = row;
    memset(row_of(t, row), 0, t->row_bytes);
    return ORR_OK;
}

static orr_status take_slot(const flow_self *self, const construct_type *t, orr_point at,
                            orr_construct *handle)
{
    flow_now *now = self->now;
    uint32_t row = 0;
    if (now->constructs == MAX_CONSTRUCTS)
        return FAIL(self->orr, ORR_LIMIT, "there are %d constructs already", MAX_CONSTRUCTS);
    if (!now->free_slot) {
        ORR_TRY(self->orr->resize(self->orr, self->slots, self->slots->count + 1));
        now->free_slot = self->slots->count - 1;
    }
    ORR_TRY(take_row(t, &row));
    const uint32_t index = now->free_slot;
    slot *s = construct_slot(self, index);
    slot *ring = construct_slot(self, 0);
    now->free_slot = s->newer;
    *handle = ++now->serial << 24 | index;
    *s = (slot){.handle = *handle,
                .type = t->head.id,
                .door = t->head.member->door,
                .at = at,
                .row = row,
                .older = ring->older,
                .lifetime = (uint8_t)t->info.lifetime};
    construct_slot(self, ring->older)->newer = index;
    ring->older = index;
    now->constructs++;
    return ORR_OK;
}

/* One that was added as a World closed may have gone with it. */
static orr_status destroy_views(const flow_self *self, const slot *s)
{
    orr_entity living[MAX_VIEWS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->view_count; i++)
        if (self->world->check(self->world, s->views[i]) == ORR_OK)
            living[count++] = s->views[i];
    return count ? self->world->destroy(self->world, living, count) : ORR_OK;
}

static orr_status free_slot(const flow_self *self, uint32_t index)
{
    slot *s = construct_slot(self, index);
    const slot old = *s;
    ORR_TRY(destroy_views(self, &old));
    s = construct_slot(self, index);
    construct_slot(self, s->older)->newer = s->newer;
    construct_slot(self, s->newer)->older = s->older;
    *s = (slot){.newer = self->now->free_slot};
    self->now->free_slot = index;
    self->now->constructs--;
    return give_back_row(construct_type_of(self, &old), old.row);
}

static orr_status say_farewell(const flow_self *self, const slot *s, bool is_told)
{
    const orr_construct handle = s->handle;
    const construct_type *t = is_told ? construct_type_of(self, s) : NULL;
    ORR_TRY(s->soul ? soul_release_body(self, soul_at(self, s->soul)) : ORR_OK);
    return construct_tell(self, handle, "on_destroy",
                          (errand){.about_construct = t ? t->info.on_destroy : NULL});
}

/* It goes whether or not its callbacks succeed. */
orr_status construct_destroy(const flow_self *self, orr_construct handle, bool is_told)
{
    slot *s = construct_at(self, handle);
    if (!s || s->is_dying)
        return ORR_OK;
    s->is_dying = true;
    const orr_status farewell = say_farewell(self, s, is_told);
    const orr_status status = free_slot(self, construct_index(handle));
    if (status != ORR_OK && (s = construct_at(self, handle)))
        s->is_dying = false;
    return status != ORR_OK ? status : farewell;
}

static orr_status check_may_create(const flow_self *self, const construct_type *t)
{
    const member *m = t->head.member;
    const orr_scope lifetime =
        t->info.lifetime > m->orr->lifetime ? t->info.lifetime : m->orr->lifetime;
    if (!self_is_open(self, lifetime) || (self->now->doomed && lifetime + 1 >= self->now->doomed))
        return FAIL(self->orr, ORR_CLOSED,
                    "the scope of a \"%s\" is closed, or its constructs are being destroyed",
                    t->head.name);
    TRY_WITHIN(self->orr, m->orr->check_callback(m->orr, m->door), "no \"%s\" can be created now",
               t->head.name);
    return ORR_OK;
}

orr_status construct_create(const flow_self *self, const char *type, orr_point at,
                            const orr_level_value *values, orr_construct *made)
{
    prefab p;
    orr_construct handle = 0;
    ORR_TRY(self_may_write(self));
    ORR_TRY(prefab_find(self, type, &p));
    ORR_TRY(check_may_create(self, p.type));
    ORR_TRY(take_slot(self, p.type, at, &handle));
    void *row = row_of(p.type, construct_at(self, handle)->row);
    orr_status status = prefab_fill(self, &p, values, row);
    if (status == ORR_OK && p.type->info.check)
        status = p.type->info.check(p.type->head.member->orr, row);
    if (status == ORR_OK)
        status = construct_tell(self, handle, "on_create",
                                (errand){.about_construct = p.type->info.on_create});
    if (status != ORR_OK)
        construct_destroy(self, handle, false);
    else if (made)
        *made = handle;
    return status;
}

/* Views. */

static slot *viewer_of(const flow_self *self, orr_entity entity, uint32_t *place)
{
    const slot_number *viewers = self->viewers->rows;
    if (!entity_rows_has(self->viewers, entity))
        return NULL;
    slot *s = construct_slot(self, viewers[orr_entity_index(entity)].number);
    for (*place = 0; *place < s->view_count; ++*place)
        if (s->views[*place] == entity)
            return s;
    return NULL;
}

orr_status forget_views(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    const orr_entity *dying = payload;
    for (size_t i = 0; self->viewers->count && i < bytes / sizeof *dying; i++) {
        uint32_t place = 0;
        slot *s = viewer_of(self, dying[i], &place);
        if (s) {
            memmove(&s->views[place], &s->views[place + 1],
                    (--s->view_count - place) * sizeof *s->views);
            s->views[s->view_count] = 0;
        }
    }
    return ORR_OK;
}

static orr_status add_view(const orr_constructs *constructs, orr_construct handle,
                           orr_entity entity)
{
    const flow_self *self = self_of(&constructs->slot);
    slot *s = NULL;
    ORR_TRY(self_may_write(self));
    ORR_TRY(construct_find(self, handle, &s));
    ORR_TRY(self->world->check(self->world, entity));
    if (viewer_of(self, entity, &(uint32_t){0}))
        return FAIL(self->orr, ORR_REFUSED, "the entity is a construct's view already");
    if (s->view_count == MAX_VIEWS)
        return FAIL(self->orr, ORR_LIMIT, "a construct has at most %d views", MAX_VIEWS);
    ORR_TRY(entity_rows_reach(self->orr, self->viewers, entity));
    ((slot_number *)self->viewers->rows)[orr_entity_index(entity)].number = construct_index(handle);
    s->views[s->view_count++] = entity;
    return ORR_OK;
}

static orr_status find_viewer(const orr_constructs *constructs, orr_entity entity,
                              orr_construct *handle)
{
    const flow_self *self = self_of(&constructs->slot);
    ORR_TRY(self_may_read(self));
    const slot *s = viewer_of(self, entity, &(uint32_t){0});
    *handle = s ? s->handle : 0;
    return ORR_OK;
}

/* The rest of the interface. */

static orr_status add_type(const orr_constructs *constructs, const orr_construct_type *given)
{
    const flow_self *self = self_of(&constructs->slot);
    orr_construct_type info;
    entry *made = NULL;
    provider_copy_sized(&info, sizeof info, given);
    ORR_TRY(registry_make(&constructs->slot, CONSTRUCT_TYPES, info.name, sizeof(construct_type),
                          &made));
    if (info.lifetime > ORR_SCOPE_LEVEL)
        return FAIL(self->orr, ORR_INVALID,
                    "the lifetime of \"%s\" is none of the four ORR_SCOPE values", info.name);
    if (info.check && !info.state)
        return FAIL(self->orr, ORR_INVALID, "\"%s\" has a .check, and no .state", info.name);
    construct_type *t = (construct_type *)made;
    t->info = info;
    const orr_type *type = info.state ? info.state : &no_state_type;
    t->row_bytes = type->row_bytes;
    ORR_TRY(registry_make_block(made->member, info.name, "", type, 0, &t->rows));
    ORR_TRY(registry_make_block(made->member, info.name, "/spare", &spare_type, 0, &t->spare));
    ORR_TRY(prefab_check_all_of(self, t));
    registry_shelve(made);
    return ORR_OK;
}

static orr_status create(const orr_constructs *constructs, const char *type, orr_point at,
                         orr_construct *made)
{
    return construct_create(self_of(&constructs->slot), type, at, NULL, made);
}

static orr_status destroy(const orr_constructs *constructs, orr_construct handle)
{
    const flow_self *self = self_of(&constructs->slot);
    ORR_TRY(self_may_write(self));
    ORR_TRY(construct_find(self, handle, &(slot *){0}));
    return construct_destroy(self, handle, true);
}

static orr_status get(const orr_constructs *constructs, orr_construct handle,
                      orr_construct_info *info)
{
    const flow_self *self = self_of(&constructs->slot);
    slot *s = NULL;
    ORR_TRY(construct_find(self, handle, &s));
    const orr_construct_info known =
        describe(s, construct_type_of(self, s), constructs->slot.caller);
    return provider_answer(self->orr, info, &known, sizeof known);
}

static orr_status find_field(const orr_constructs *constructs, orr_construct handle,
                             const char *name, orr_kind wanted, void *value)
{
    const flow_self *self = self_of(&constructs->slot);
    const orr_field *field = NULL;
    slot *s = NULL;
    ORR_TRY(construct_find(self, handle, &s));
    const construct_type *t = construct_type_of(self, s);
    if (!t)
        return FAIL(self->orr, ORR_GONE, "the construct's type has gone");
    ORR_TRY(prefab_find_field(self, t, name, &field));
    if (field->kind != wanted)
        return FAIL(self->orr, ORR_INVALID,
                    "the field \"%s\" of a \"%s\" is of the kind %s, not %s", name, t->head.name,
                    kind_name(field->kind), kind_name(wanted));
    const void *address = (char *)row_of(t, s->row) + field->offset;
    memcpy(value, &address, sizeof address);
    return ORR_OK;
}

static orr_status list_constructs(const orr_constructs *constructs, const char *type,
                                  orr_construct_list *list)
{
    const flow_self *self = self_of(&constructs->slot);
    ORR_TRY(self_may_read(self));
    const construct_type *t = registry_find(self, CONSTRUCT_TYPES, type);
    return type && !t ? registry_refuse(self, CONSTRUCT_TYPES, type)
                      : construct_list(self, t, list);
}

const orr_constructs construct_interface = {
    .add_type = add_type,
    .create = create,
    .destroy = destroy,
    .get = get,
    .field = find_field,
    .list = list_constructs,
    .add_view = add_view,
    .of = find_viewer,
};
