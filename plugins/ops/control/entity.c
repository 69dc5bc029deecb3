/* The part of a walk that finds components by entity. An entity's row in "Entities/KEY" is its row
 * in each "COMPONENT/KEY". It reads blocks and calls no plugin, so it works while `world` is paused
 * after a fault. */
#include "hint.h"
#include "path.h"

#include <orrery/api/world.h>

#include <inttypes.h>
#include <string.h>

#define HANDLES "Entities/"

typedef struct entity_search {
    walk *walk;
    const char *plugin;
    const char *rest;
    size_t length; /* of the walk's path, up to "entity" */
    span wanted;
    orr_status status;
    int64_t count; /* of those that were entered */

    /* The entity in hand. */
    const char *table; /* "/KEY" */
    uint32_t row;
    orr_entity entity;
    bool has_component;
    hint hint;
} entity_search;

static bool holds_handles(const orr_block_view *view, const char *plugin)
{
    const orr_type *type = view->info->type;
    return strcmp(view->plugin, plugin) == 0 &&
           strncmp(view->info->name, HANDLES, strlen(HANDLES)) == 0 &&
           type->row_bytes == sizeof(orr_entity) && type->fields->kind == ORR_HANDLE;
}

static void count_table(void *user, const orr_block_view *view)
{
    entity_search *s = user;
    if (holds_handles(view, s->plugin))
        s->count = (s->count < 0 ? 0 : s->count) + view->block->count;
}

int64_t entity_count(const walk *w, const char *plugin)
{
    entity_search s = {.plugin = plugin, .count = -1};
    w->reflect->blocks(w->reflect, count_table, &s);
    return s.count;
}

static void enter_component(void *user, const orr_block_view *view)
{
    entity_search *s = user;
    const char *slash = strchr(view->info->name, '/');
    if (s->status != ORR_OK || !slash || strcmp(slash, s->table) != 0 ||
        strcmp(view->plugin, s->plugin) != 0 || s->row >= view->block->count)
        return;
    char name[MAX_NAME_BYTES + 1];
    const bool is_handle = holds_handles(view, s->plugin);
    snprintf(name, sizeof name, "%.*s", (int)(slash - view->info->name), view->info->name);
    const char *rest = s->rest[0] ? path_after(s->rest + 1, name) : "";
    if (!rest && !is_handle && s->count == 0)
        hint_consider(&s->hint, name);
    if (!rest || is_handle)
        return;
    path_extend(s->walk, s->length, "[%u].%s", orr_entity_index(s->entity), name);
    s->has_component = true;
    s->status = field_walk_row(s->walk, view, s->row, rest);
}

/* A handle's generation is never 0, so a small number is an index. */
static bool is_wanted(const entity_search *s, orr_entity entity)
{
    const uint64_t number = s->wanted.first > UINT32_MAX ? entity : orr_entity_index(entity);
    return s->wanted.is_given ? number >= s->wanted.first && number <= s->wanted.last
                              : s->count < ROWS_UNASKED;
}

static void enter_table(void *user, const orr_block_view *view)
{
    entity_search *s = user;
    if (!holds_handles(view, s->plugin))
        return;
    const orr_entity *entities = view->block->rows;
    s->table = strchr(view->info->name, '/');
    for (uint32_t row = 0; row < view->block->count && s->status == ORR_OK; row++) {
        if (!is_wanted(s, entities[row]))
            continue;
        s->row = row;
        s->entity = entities[row];
        s->has_component = false;
        s->walk->reflect->blocks(s->walk->reflect, enter_component, s);
        if (!s->has_component) /* and neither has the rest of its table */
            return;
        s->count++;
    }
}

orr_status entity_walk(walk *w, const char *plugin, const char *rest)
{
    entity_search s = {.walk = w, .plugin = plugin, .length = w->length};
    ORR_TRY(path_take_span(w, &rest, &s.wanted));
    if (rest[0] == '[')
        return path_refuse(w, "row", rest, "");
    s.rest = rest;
    s.hint.typed = rest[0] ? rest + 1 : rest;
    w->is_listing |= !rest[0];
    ORR_TRY(w->reflect->blocks(w->reflect, enter_table, &s));
    ORR_TRY(s.status);

    path_extend(w, s.length, "%s", "");
    if (s.wanted.is_given && !s.entity)
        return w->orr->fail(w->orr, ORR_INVALID, "%s[%" PRIu64 "] is no living entity", w->path,
                            s.wanted.first);
    if (s.entity && s.count == 0 && rest[0]) {
        path_extend(w, s.length, "[%u]", orr_entity_index(s.entity));
        return path_refuse(w, "component", s.hint.typed, s.hint.text);
    }
    const int64_t living = s.wanted.is_given ? s.count : entity_count(w, plugin);
    return living > s.count || living == 0 ? w->on_rows(w, (uint64_t)living) : ORR_OK;
}
