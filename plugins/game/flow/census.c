/* Callbacks create and destroy as they please, so each walk is over a list that was made before it.
 */
#include "census.h"

#include "input.h"
#include "prefab.h"

/* Null if it has gone, or its type has. */
static const construct_type *type_of(const flow_self *self, orr_construct handle)
{
    const slot *s = construct_at(self, handle);
    return s ? construct_type_of(self, s) : NULL;
}

/* For one that has no type: whether it waits for its plugin, and is to outlive that scope. */
static bool waits_beyond(const flow_self *self, orr_construct handle, orr_scope scope)
{
    const slot *s = construct_at(self, handle);
    return s && s->lifetime < scope && construct_awaits_plugin(self, s);
}

static orr_status tick(const flow_self *self, orr_construct handle, const construct_type *t)
{
    const orr_soul driver = construct_at(self, handle)->soul;
    const void *input = NULL;
    ORR_TRY(driver && t->info.on_input && !self->now->is_paused ? input_of(self, driver, &input)
                                                                : ORR_OK);
    if (input)
        ORR_TRY(construct_tell(self, handle, "on_input",
                               (errand){.about_input = t->info.on_input, .data = input}));
    return construct_tell(self, handle, "on_tick", (errand){.about_construct = t->info.on_tick});
}

orr_status census_tick(const flow_self *self)
{
    orr_construct_list all;
    ORR_TRY(construct_list(self, NULL, &all));
    for (uint32_t i = 0; i < all.count; i++) {
        const construct_type *t = type_of(self, all.constructs[i]);
        if (!t && !waits_beyond(self, all.constructs[i], NO_SCOPE))
            ORR_TRY(construct_destroy(self, all.constructs[i], false));
        else if (t && (!self->now->is_paused || t->info.lifetime < ORR_SCOPE_WORLD))
            ORR_TRY(tick(self, all.constructs[i], t));
    }
    return ORR_OK;
}

orr_status census_sweep(const flow_self *self, orr_scope doomed, orr_scope closing)
{
    orr_construct_list all;
    ORR_TRY(construct_list(self, NULL, &all));
    for (uint32_t i = all.count; i-- > 0;) {
        const construct_type *t = type_of(self, all.constructs[i]);
        if (t ? t->info.lifetime >= doomed || t->head.member->orr->lifetime >= closing
              : !waits_beyond(self, all.constructs[i], doomed))
            ORR_TRY(construct_destroy(self, all.constructs[i], true));
    }
    return ORR_OK;
}

orr_status census_tear_down(const flow_self *self)
{
    orr_construct_list all;
    ORR_TRY(construct_list(self, NULL, &all));
    for (uint32_t i = all.count; i-- > 0;) {
        const construct_type *t = type_of(self, all.constructs[i]);
        ORR_TRY(construct_tell(self, all.constructs[i], "on_world_teardown",
                               (errand){.about_construct = t ? t->info.on_world_teardown : NULL}));
    }
    return ORR_OK;
}

orr_status census_initialize(const flow_self *self, orr_construct_list survivors)
{
    for (uint32_t i = 0; i < survivors.count; i++) {
        const construct_type *t = type_of(self, survivors.constructs[i]);
        ORR_TRY(
            construct_tell(self, survivors.constructs[i], "on_world_initialized",
                           (errand){.about_construct = t ? t->info.on_world_initialized : NULL}));
    }
    return ORR_OK;
}

void census_drop_views(const flow_self *self)
{
    for (uint32_t index = 0; index < self->slots->count; index++) {
        slot *s = construct_slot(self, index);
        s->view_count = 0;
        memset(s->views, 0, sizeof s->views);
    }
}

orr_status census_check_placements(const flow_self *self, const orr_placement *placements)
{
    ORR_EACH_ENTRY (orr_placement, placed, placements) {
        prefab p;
        TRY_WITHIN(self->orr, prefab_find(self, placed->type, &p), "%s", placed->place);
        ORR_TRY(prefab_check(self, &p, placed->values, placed->place));
        if (registry_is_paused(p.type->head.member))
            return FAIL(self->orr, ORR_REFUSED,
                        "%s: the plugin of a \"%s\" is paused after a fault", placed->place,
                        p.type->head.name);
    }
    return ORR_OK;
}

orr_status census_place(const flow_self *self, const orr_placement *placements)
{
    ORR_EACH_ENTRY (orr_placement, placed, placements) {
        const orr_point at = orr_cell_middle(placed->cell);
        TRY_WITHIN(self->orr, construct_create(self, placed->type, at, placed->values, NULL), "%s",
                   placed->place);
    }
    return ORR_OK;
}

orr_status census_forget_plugin(const flow_self *self, orr_context *stopped)
{
    const orr_callback door = registry_door(stopped);
    orr_construct_list all;
    ORR_TRY(construct_list(self, NULL, &all));
    for (uint32_t i = all.count; i-- > 0;) {
        const construct_type *t = type_of(self, all.constructs[i]);
        const slot *s = construct_at(self, all.constructs[i]);
        if (t ? t->head.member->orr == stopped : s && s->door == door)
            ORR_TRY(construct_destroy(self, all.constructs[i], false));
    }
    return ORR_OK;
}
