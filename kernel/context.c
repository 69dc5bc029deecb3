#include "context.h"

#include "hash.h"
#include "kernel.h"
#include "setting.h"

ORR_PRINTF(3) static orr_status fail(orr_context *orr, orr_status status, const char *format, ...)
{
    (void)orr;
    va_list arguments;
    va_start(arguments, format);
    orr_error_vformat(format, arguments);
    va_end(arguments);
    return status;
}

static const char *last_error(orr_context *orr)
{
    (void)orr;
    return orr_last_error();
}

/* SplitMix64, whose whole state is a count of draws. Scaling to `bound` by multiplication is off
 * from even by at most bound / 2^64. */
static uint64_t draw_random(orr_context *orr, uint64_t bound)
{
    orr_instance *instance = orr_instance_of(orr);
    const uint64_t stream =
        orr_hash_word(instance->context.id, (uint64_t)instance->kernel->settings.seed);
    const uint64_t draw = instance->kernel->faults.is_committing ? --instance->commit_draws
                                                                 : ++instance->life.random_draws;
    const uint64_t bits = orr_hash_scramble(stream + draw * ORR_HASH_STEP);
    return bound ? (uint64_t)(__extension__(unsigned __int128) bits * bound >> 64) : bits;
}

void orr_context_init(orr_instance *instance)
{
    instance->context = (orr_context){
        .size = sizeof(orr_context),
        .name = instance->name,
        .id = orr_name_hash(ORR_NAME_HASH, instance->name),
        .frame = &instance->kernel->frame,

        .log = orr_log_write,
        .fail = fail,
        .reject = orr_setting_reject,
        .error = last_error,

        .take_budget = orr_frame_take_budget,
        .random = draw_random,
        .scope_time_ns = orr_scope_time,
        .scratch = orr_frame_scratch,
        .run_job = orr_trap_run_job,

        .may_write = orr_block_may_write,
        .resize = orr_block_resize,
        .make_block = orr_block_make,
        .keep_type = orr_kept_keep,
        .bind_field = orr_kept_bind,
        .store_list = orr_list_store,
        .list_items = orr_list_items,

        .emit = orr_event_emit,
        .subscribe = orr_event_subscribe,
        .read = orr_event_read,

        .callback = orr_callback_handle,
        .check_callback = orr_callback_check_handle,
        .call = orr_callback_call,
        .defer = orr_post_defer,
        .post = orr_post_send,

        .hook = orr_hook_find,
        .listen = orr_hook_listen,
        .unlisten = orr_hook_unlisten,
        .fire = orr_hook_fire,

        .lookup = orr_slot_lookup,

        .add_callback = orr_callback_add,
        .after_detach = orr_instance_after_detach,
    };
}
