/* /api/world, and its layers. */
#include "kind.h"
#include "look.h"
#include "route.h"

#include <inttypes.h>
#include <stdio.h>

/* A whole number for each cell. */
typedef struct layer {
    char name[MAX_ARGUMENT_BYTES];
    const orr_field *field;
    const uint8_t *first;
    size_t stride;
} layer;

typedef struct survey {
    orr_grid grid;
    void (*visit)(struct survey *s, const layer *found);
    const char *wanted;
    wire_writer *out;
} survey;

static void survey_block(void *user, const orr_block_view *view)
{
    survey *s = user;
    const orr_block_info *info = view->info;
    const orr_block *block = view->block;
    if (info->state_class > ORR_CLASS_DERIVED || block->count != s->grid.width * s->grid.height ||
        view->kept || block->rows == s->grid.terrain)
        return;
    const bool has_columns = info->layout == ORR_LAYOUT_COLUMNS;
    ORR_EACH_ENTRY (orr_field, field, info->type->fields) {
        if (field->kind > ORR_U64 || kind_count_in(field) != 1 || field->flags & ORR_RETIRED)
            continue;
        layer found = {.field = field,
                       .first = has_columns ? orr_column(block, field->offset)
                                            : (uint8_t *)block->rows + field->offset,
                       .stride = has_columns ? field->bytes : info->type->row_bytes};
        snprintf(found.name, sizeof found.name, "%s.%s.%s", view->plugin, info->name, field->name);
        s->visit(s, &found);
    }
}

static bool find_grid(const inspector_self *self, orr_grid *grid)
{
    *grid = (orr_grid){.size = sizeof *grid};
    return self->level->grid(self->level, grid) == ORR_OK;
}

/* The terrain comes through the interface, so it is there whichever plugin serves that. */
static void survey_layers(const inspector_self *self, survey *s)
{
    static const orr_field terrain = {.bytes = sizeof(orr_terrain),
                                      .kind = ORR_U8,
                                      .help = "0 is ground, 1 swamp, 2 water and 3 blocked."};
    s->visit(s, &(layer){"level.terrain.terrain", &terrain, s->grid.terrain, terrain.bytes});
    self->reflect->blocks(self->reflect, survey_block, s);
}

static void describe_layer(survey *s, const layer *found)
{
    json_open(s->out, NULL, '{');
    json_text(s->out, "name", found->name);
    json_text(s->out, "kind", kind_name(found->field->kind));
    json_text(s->out, "help", found->field->help ? found->field->help : "");
    json_close(s->out, '}');
}

/* A level that has no name of its own goes by that of its file. */
static void put_level_name(const inspector_self *self, wire_writer *out, const char *name)
{
    char path[PATH_MAX];
    if (!name[0]) {
        look_up_setting(self->reflect, self->level->slot.provider->name, "map", path);
        char *file = basename(path);
        file[strcspn(file, ".")] = '\0';
        name = file;
    }
    json_text(out, "name", name);
}

static void put_level(const inspector_self *self, wire_writer *out, const orr_grid *grid)
{
    orr_level_info info = {.size = sizeof info, .name = "", .uuid = ""};
    self->level->info(self->level, &info);
    char identity[80];
    snprintf(identity, sizeof identity, "%s/%" PRIu64, info.uuid, self->levels_opened);
    json_open(out, "level", '{');
    put_level_name(self, out, info.name);
    json_count(out, "width", grid->width);
    json_count(out, "height", grid->height);
    json_count(out, "revision", grid->revision);
    json_text(out, "identity", identity);
    json_open(out, "landmarks", '[');
    for (uint32_t i = 0; i < grid->landmark_count; i++) {
        json_open(out, NULL, '[');
        json_count(out, NULL, grid->landmarks[i].x);
        json_count(out, NULL, grid->landmarks[i].y);
        json_close(out, ']');
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void put_bodies(const inspector_self *self, wire_writer *out)
{
    const orr_soul_list list = look_at_souls(self);
    for (uint32_t i = 0; i < list.count; i++) {
        orr_soul_info soul = {.size = sizeof soul};
        self->souls->get(self->souls, list.souls[i], &soul);
        const orr_entity entity = look_at_body(self, &soul);
        if (!entity)
            continue;
        json_open(out, NULL, '{');
        json_count(out, "entity", orr_entity_index(entity));
        json_handle(out, "soul", list.souls[i]);
        json_text(out, "name", soul.name);
        json_count(out, "team", soul.team);
        json_close(out, '}');
    }
}

void world_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    const inspector_self *self = orr->self;
    wire_writer *out = &r->body;
    survey s = {.visit = describe_layer, .out = out};
    const bool has_level = find_grid(self, &s.grid);
    json_begin(out);
    json_count(out, "frame", orr->frame->id);
    if (has_level)
        put_level(self, out, &s.grid);
    else
        json_null(out, "level");
    json_open(out, "layers", '[');
    if (has_level)
        survey_layers(self, &s);
    json_close(out, ']');
    json_open(out, "bodies", '[');
    put_bodies(self, out);
    json_close(out, ']');
    json_close(out, '}');
}

static void copy_layer(survey *s, const layer *found)
{
    const size_t cells = (size_t)s->grid.width * s->grid.height;
    const uint32_t bytes = found->field->bytes;
    const uint32_t head[] = {s->grid.width, s->grid.height, bytes, 0};
    if (s->out->count || strcmp(found->name, s->wanted) != 0 ||
        !wire_reserve(s->out, sizeof head + cells * bytes))
        return;
    wire_put_raw(s->out, head, sizeof head);
    uint8_t *values = s->out->bytes + s->out->count;
    s->out->count += cells * bytes;
    if (found->stride == bytes) {
        memcpy(values, found->first, cells * bytes);
        return;
    }
    const uint8_t *first = found->first;
    const size_t stride = found->stride;
    for (size_t byte = 0; byte < bytes; byte++)
        for (size_t i = 0; i < cells; i++)
            values[i * bytes + byte] = first[i * stride + byte];
}

void layer_gather(orr_context *orr, const char *argument, reply *r)
{
    survey s = {.visit = copy_layer, .wanted = argument, .out = &r->body};
    if (find_grid(orr->self, &s.grid))
        survey_layers(orr->self, &s);
    if (!r->body.count && !r->body.has_failed)
        reply_fail(r, 404, "no layer has that name; /api/world lists those that there are");
}
