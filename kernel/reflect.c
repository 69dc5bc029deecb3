#include "reflect.h"

#include "hash.h"
#include "kernel.h"
#include "number.h"
#include "setting.h"
#include "table.h"
#include "tape.h"

#include <string.h>

static orr_status reach(const orr_reflect *reflect, orr_kernel **kernel)
{
    *kernel = orr_kernel_of(reflect->slot.provider);
    return orr_kernel_check_thread(*kernel, "reflect");
}

void orr_reflect_show(const orr_instance *instance, orr_plugin_visitor *visit, void *user)
{
    const orr_build *build = instance->member ? instance->member->builds[0].build : NULL;
    const orr_plugin_view view = {.size = sizeof view,
                                  .is_running = instance->life.running,
                                  .path = build ? build->path : "",
                                  .plugin = &instance->plugin,
                                  .build = build ? build->label : "",
                                  .came_late = build && instance->member->builds[0].roster > 1,
                                  .went_back = orr_goes_back(instance),
                                  .is_paused = instance->paused,
                                  .inode = build ? build->image.inode : 0,
                                  .modified_ns = build ? build->image.modified_ns : 0};
    visit(user, &view);
}

static orr_status visit_plugins(const orr_reflect *reflect, orr_plugin_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    ORR_EACH_LOADED (instance, kernel)
        orr_reflect_show(instance, visit, user);
    return ORR_OK;
}

static orr_status visit_turns(const orr_reflect *reflect, orr_phase phase,
                              orr_plugin_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    if (phase >= ORR_PHASE_COUNT)
        return ORR_FAIL(ORR_INVALID, "there is no phase %u", phase);
    if (phase == ORR_PHASE_SERVICING && !kernel->settings.enable_servicing)
        return ORR_FAIL(ORR_CLOSED, "Servicing is skipped, as [kernel] enable_servicing is off");
    ORR_EACH_MEMBER (member, &kernel->roster->turns[phase])
        orr_reflect_show(kernel->instances[member->rank], visit, user);
    orr_hook_show_listeners(&kernel->hooks.own[phase], visit, user);
    return ORR_OK;
}

static orr_status visit_listeners(const orr_reflect *reflect, const orr_hook *hook,
                                  orr_plugin_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    if (!hook)
        return ORR_FAIL(ORR_GONE, "the hook is null");
    orr_hook_show_listeners((const orr_keyed_hook *)hook, visit, user);
    return ORR_OK;
}

static orr_status visit_blocks(const orr_reflect *reflect, orr_block_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        orr_block_info info = block->rows.info;
        info.type = orr_type_checked(info.type)->declared;
        const orr_block_view view = {sizeof view,
                                     block->claim.owner->name,
                                     &info,
                                     &block->rows.view,
                                     block->kept ? &block->kept->type : NULL,
                                     block->kept ? block->kept->claim.owner->name : NULL};
        if (!block->is_retired)
            visit(user, &view);
    }
    return ORR_OK;
}

static orr_metric read_metric(const orr_field *field, const void *value)
{
    const long double number = orr_number_read(field->kind, value);
    orr_metric metric = {
        .size = sizeof metric, .field = field, .is_real = orr_number_is_real(field->kind)};
    if (metric.is_real)
        metric.real = (double)number;
    else
        metric.integer = number > INT64_MAX ? INT64_MAX : (int64_t)number;
    return metric;
}

static orr_status call_measure(void *data)
{
    orr_instance *instance = data;
    return orr_instance_call(instance, instance->plugin.measure, "measure");
}

/* Looking must change nothing, so `measure` runs with no rights. Random draws cannot be refused, so
 * they are taken back: also those of the plugins that it calls. */
static orr_status measure(orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    if (!instance->plugin.measure || !instance->life.entered || kernel->frames.measuring)
        return ORR_OK;
    const orr_rights rights = kernel->guard.rights;
    uint64_t random_draws[ORR_MAX_PLUGINS];
    const uint32_t count = kernel->instance_count;
    for (uint32_t i = 0; i < count; i++)
        random_draws[i] = kernel->instances[i]->life.random_draws;
    orr_kernel *before = orr_guard_enter(kernel);
    orr_guard_set(kernel, ORR_RIGHTS_NONE);
    kernel->frames.measuring = true;
    const orr_status status = orr_fault_try_alone(kernel, call_measure, instance);
    if (status == ORR_FAULTED) /* it has harmed no state, and is not asked again in this build */
        instance->plugin.measure = NULL;
    kernel->frames.measuring = false;
    for (uint32_t i = 0; i < count; i++)
        kernel->instances[i]->life.random_draws = random_draws[i];
    orr_guard_set(kernel, rights);
    orr_guard_leave(before);
    return status;
}

static orr_status visit_metrics(const orr_reflect *reflect, const char *plugin,
                                orr_metric_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    orr_instance *instance = orr_instance_find(kernel, plugin);
    if (!instance || !instance->life.running)
        return ORR_FAIL(ORR_NOT_FOUND, "no plugin \"%.80s\" is running", plugin);
    ORR_TRY(measure(instance));
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        const orr_rows *rows = &block->rows;
        if (block->claim.owner != instance || rows->info.layout != ORR_LAYOUT_SINGLE ||
            !rows->view.is_open || block->is_retired)
            continue;
        ORR_EACH_ENTRY (orr_field, field, rows->info.type->fields) {
            if (orr_type_is_metric(field)) {
                const orr_metric metric = read_metric(field, orr_rows_values(rows, field).first);
                visit(user, &metric);
            }
        }
    }
    return ORR_OK;
}

static orr_status hash_state(const orr_reflect *reflect, uint64_t *hash)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    *hash = orr_hash_state(kernel);
    return ORR_OK;
}

static orr_status hash_block(const orr_reflect *reflect, const orr_block *block, uint64_t *hash)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    *hash = orr_hash_block((const orr_stored_block *)block);
    return ORR_OK;
}

static orr_status visit_settings(const orr_reflect *reflect, const char *plugin,
                                 orr_setting_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    const orr_instance *instance =
        strcmp(plugin, kernel->host.name) == 0 ? &kernel->host : orr_instance_find(kernel, plugin);
    if (!instance)
        return ORR_FAIL(ORR_NOT_FOUND, "no plugin \"%.80s\" is loaded", plugin);
    orr_setting_show(&kernel->roster->config, &instance->plugin, visit, user);
    return ORR_OK;
}

static orr_status get_totals(const orr_reflect *reflect, orr_totals *totals)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    const orr_totals now = {sizeof now, kernel->swaps, kernel->faults.count};
    return orr_table_answer(totals, &now, sizeof now, "orr_totals");
}

static orr_status write_state(const orr_reflect *reflect, void *place, const void *value,
                              size_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(reflect->slot.provider);
    orr_block_place found;
    ORR_TRY(orr_frame_check_change(kernel, "write state"));
    if (kernel->frame.phase != ORR_PHASE_IDLE)
        return ORR_FAIL(ORR_WRONG_PHASE, "state is written in Idle, not in %s; post the call",
                        orr_phase_name(kernel->frame.phase));
    if (!orr_block_locate(kernel, place, &found) || found.row >= found.block->rows.view.count ||
        bytes > found.field_bytes_left)
        return ORR_FAIL(ORR_INVALID, "those bytes are not within one field of a live row");
    memmove(place, value, bytes);
    orr_tape_add_write(kernel, &found);
    return orr_block_drop_caches(kernel);
}

static orr_status visit_loose_ends(const orr_reflect *reflect, orr_loose_end_visitor *visit,
                                   void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    orr_hash_loose_ends(kernel, &(orr_onlooker){visit, user});
    return ORR_OK;
}

static orr_status is_dev(const orr_reflect *reflect, bool *answer)
{
    *answer = orr_kernel_of(reflect->slot.provider)->options.is_dev;
    return ORR_OK;
}

const orr_reflect orr_reflect_interface = {
    .plugins = visit_plugins,
    .turns = visit_turns,
    .blocks = visit_blocks,
    .metrics = visit_metrics,
    .hash = hash_state,
    .hash_block = hash_block,
    .settings = visit_settings,
    .totals = get_totals,
    .write = write_state,
    .listeners = visit_listeners,
    .loose_ends = visit_loose_ends,
    .is_dev = is_dev,
};
