#include "reflect.h"

#include "hash.h"
#include "kernel.h"

static orr_status reach(const orr_reflect *reflect, orr_kernel **kernel)
{
    *kernel = orr_kernel_of(reflect->slot.provider);
    return orr_kernel_check_thread(*kernel, "reflect");
}

void orr_reflect_show(const orr_instance *instance, orr_plugin_visitor *visit, void *user)
{
    const orr_plugin_view view = {
        sizeof view, instance->running, instance->path, &instance->plugin, "", false};
    visit(user, &view);
}

static orr_status visit_plugins(const orr_reflect *reflect, orr_plugin_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        orr_reflect_show(kernel->instances[i], visit, user);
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
    const orr_phase_plan *plan = &kernel->frames.phases[phase];
    for (uint32_t i = 0; i < plan->order_count; i++)
        orr_reflect_show(plan->order[i], visit, user);
    return ORR_OK;
}

static orr_status visit_blocks(const orr_reflect *reflect, orr_block_visitor *visit, void *user)
{
    orr_kernel *kernel = NULL;
    ORR_TRY(reach(reflect, &kernel));
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        const orr_block_view view = {sizeof view, block->owner->plugin.name, &block->info,
                                     &block->view};
        visit(user, &view);
    }
    return ORR_OK;
}

static int64_t read_integer(orr_kind kind, const void *value)
{
    switch (kind) {
    case ORR_I8:
        return *(const int8_t *)value;
    case ORR_I16:
        return *(const int16_t *)value;
    case ORR_I32:
        return *(const int32_t *)value;
    case ORR_I64:
        return *(const int64_t *)value;
    case ORR_U16:
        return *(const uint16_t *)value;
    case ORR_U32:
        return *(const uint32_t *)value;
    case ORR_U64:
        return *(const uint64_t *)value > INT64_MAX ? INT64_MAX : *(const int64_t *)value;
    default:
        return *(const uint8_t *)value;
    }
}

static orr_metric read_metric(const orr_field *field, const void *value)
{
    orr_metric metric = {.size = sizeof metric, .field = field, .is_real = true};
    if (field->kind == ORR_F32) {
        metric.real = (double)*(const float *)value;
    } else if (field->kind == ORR_F64) {
        metric.real = *(const double *)value;
    } else if (field->kind == ORR_FIXED) {
        metric.real = *(const orr_fixed *)value / (double)ORR_FIXED_ONE;
    } else {
        metric.is_real = false;
        metric.integer = read_integer(field->kind, value);
    }
    return metric;
}

/* Looking must change nothing, so `measure` runs with no rights. Random draws cannot be refused, so
 * they are taken back: also those of the plugins that it calls. */
static orr_status measure(orr_instance *instance)
{
    orr_kernel *kernel = instance->kernel;
    if (!instance->plugin.measure || !instance->entered || kernel->frames.measuring)
        return ORR_OK;
    const orr_rights rights = kernel->guard.rights;
    uint64_t random_draws[ORR_MAX_PLUGINS];
    const uint32_t count = kernel->instance_count;
    for (uint32_t i = 0; i < count; i++)
        random_draws[i] = kernel->instances[i]->random_draws;
    orr_kernel *before = orr_guard_enter(kernel);
    orr_guard_set(kernel, ORR_RIGHTS_NONE);
    kernel->frames.measuring = true;
    const orr_status status = orr_instance_call(instance, instance->plugin.measure, "measure");
    kernel->frames.measuring = false;
    for (uint32_t i = 0; i < count; i++)
        kernel->instances[i]->random_draws = random_draws[i];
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
    if (!instance || !instance->running)
        return ORR_FAIL(ORR_NOT_FOUND, "no plugin \"%.80s\" is running", plugin);
    ORR_TRY(measure(instance));
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        if (block->owner != instance || block->info.layout != ORR_LAYOUT_SINGLE ||
            !block->view.open)
            continue;
        ORR_EACH_ENTRY (orr_field, field, block->info.type->fields) {
            if (orr_type_is_metric(field)) {
                const orr_metric metric = read_metric(field, orr_block_values(block, field).first);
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

const orr_reflect orr_reflect_interface = {
    .plugins = visit_plugins,
    .turns = visit_turns,
    .blocks = visit_blocks,
    .metrics = visit_metrics,
    .hash = hash_state,
    .hash_block = hash_block,
};
