#include "callback.h"

#include "hash.h"
#include "kernel.h"
#include "layout.h"
#include "name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PLACE_COUNT ((size_t)2 * ORR_MAX_CALLBACKS)

/* A handle does not tell its name. But a misspelt one is nearly always used at once, so the latest
 * name that each thread asked for is enough to explain it. */
static _Thread_local char latest_name[ORR_MAX_NAME + 1 + ORR_MAX_KEY + 1];

orr_callback orr_callback_handle(orr_context *orr, const char *name)
{
    if (!name)
        return 0;
    char *own = strchr(name, '.') ? latest_name : stpcpy(stpcpy(latest_name, orr->name), ".");
    const size_t length = strnlen(name, sizeof latest_name - 1 - (size_t)(own - latest_name));
    *(char *)mempcpy(own, name, length) = '\0';
    return orr_name_hash(ORR_NAME_HASH, latest_name);
}

/* Where the handle is, or else the free place in which it would be. */
static size_t place_of(const orr_callback_table *table, orr_callback handle)
{
    size_t place = orr_hash_scramble(handle) % PLACE_COUNT;
    while (table->places[place] && table->places[place]->handle != handle)
        place = (place + 1) % PLACE_COUNT;
    return place;
}

static orr_status declare(orr_instance *owner, orr_named_callback fresh)
{
    orr_kernel *kernel = owner->kernel;
    const orr_callback_info *info = &fresh.info;
    orr_callback_table *table = &kernel->callbacks;
    ORR_TRY(orr_name_check_key("a callback", info->name));
    if (strchr(info->name, '.') || !(info->function || fresh.closure || orr_is_absent(owner)))
        return ORR_FAIL(ORR_INVALID, "callback \"%s\" needs a function, and a name with no dot",
                        info->name);
    const orr_type *payload = NULL;
    if (info->payload)
        ORR_TRY(ORR_WITHIN(
            orr_type_copy(kernel, info->payload, ORR_TYPE_WHOLE | ORR_TYPE_FLAT, &payload),
            "callback \"%s\"", info->name));

    const orr_callback handle = orr_callback_handle(&owner->context, info->name);
    orr_named_callback **place = &table->places[place_of(table, handle)];
    if (*place && (orr_claim_holds((*place)->claim) || (*place)->claim.owner != owner))
        return ORR_FAIL(ORR_INVALID, "callback \"%s\" clashes with \"%s.%s\"", info->name,
                        (*place)->claim.owner->name, (*place)->info.name);
    if (!*place && table->count == ORR_MAX_CALLBACKS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d callbacks", ORR_MAX_CALLBACKS);
    const char *name =
        *place ? (*place)->info.name : orr_arena_copy_text(&kernel->arena, info->name);
    orr_named_callback *callback =
        *place ? *place : orr_arena_new(&kernel->arena, sizeof *callback);
    if (!callback || !name)
        return ORR_NO_MEMORY;
    if (callback->info.payload && payload)
        orr_layout_describe(owner, name, callback->info.payload, payload);
    table->count += !*place;
    *place = callback;
    *callback = (orr_named_callback){handle, orr_claim_by(owner), *info, fresh.closure, fresh.data};
    callback->info.name = name;
    callback->info.payload = payload;
    if (orr_is_absent(owner))
        callback->claim.attachment = 0;
    return ORR_OK;
}

orr_status orr_callback_declare(orr_instance *owner, const orr_callback_info *info)
{
    return declare(owner, (orr_named_callback){.info = *info});
}

orr_status orr_callback_add(orr_context *orr, const char *name, const orr_type *payload,
                            orr_closure *function, void *data)
{
    const orr_callback_info info = {.size = sizeof info, .name = name, .payload = payload};
    ORR_TRY(orr_instance_check_attaching(orr_instance_of(orr), "add a callback"));
    return declare(orr_instance_of(orr),
                   (orr_named_callback){.info = info, .closure = function, .data = data});
}

static void explain_name(const orr_callback_table *table, const char *name)
{
    orr_suggestion suggestion = {.typed = name};
    for (size_t place = 0; place < PLACE_COUNT; place++) {
        const orr_named_callback *known = table->places[place];
        char known_name[sizeof latest_name];
        if (!known || !orr_claim_holds(known->claim))
            continue;
        snprintf(known_name, sizeof known_name, "%s.%s", known->claim.owner->name,
                 known->info.name);
        orr_name_suggest(&suggestion, known_name);
    }
    orr_error_format("callback \"%s\" is gone, or is not among its plugin's .callbacks%s", name,
                     suggestion.hint);
}

orr_status orr_callback_find(const orr_kernel *kernel, orr_callback handle,
                             const orr_named_callback **callback)
{
    const orr_named_callback *found = orr_callback_recall(kernel, handle);
    *callback = found && orr_claim_holds(found->claim) ? found : NULL;
    if (*callback)
        return ORR_OK;
    if (found)
        orr_error_format("callback \"%s.%s\" is gone: %s", found->claim.owner->name,
                         found->info.name,
                         found->claim.owner->member ? "this build does not have it"
                                                    : "its plugin is not loaded");
    else if (handle == orr_name_hash(ORR_NAME_HASH, latest_name))
        explain_name(&kernel->callbacks, latest_name);
    else
        orr_error_format(
            "callback %016" PRIx64 " is gone: no plugin has its name among its .callbacks", handle);
    return ORR_GONE;
}

const orr_named_callback *orr_callback_recall(const orr_kernel *kernel, orr_callback handle)
{
    return kernel->callbacks.places[place_of(&kernel->callbacks, handle)];
}

const orr_named_callback *orr_callback_of_state(const orr_kernel *kernel, orr_callback handle)
{
    const orr_named_callback *found = orr_callback_recall(kernel, handle);
    if (!found || orr_instance_is_observer(found->claim.owner))
        return NULL;
    return orr_claim_holds(found->claim) || orr_is_absent(found->claim.owner) ? found : NULL;
}

void orr_callback_encode(orr_sink *sink, const orr_kernel *kernel)
{
    for (size_t place = 0; place < PLACE_COUNT; place++) {
        const orr_named_callback *callback = kernel->callbacks.places[place];
        if (!callback || !orr_callback_of_state(kernel, callback->handle))
            continue;
        orr_sink_put_text(sink, callback->claim.owner->name);
        orr_sink_put_text(sink, callback->info.name);
        orr_sink_put_number(sink, callback->info.always, sizeof(uint8_t));
    }
    orr_sink_put_text(sink, "");
}

orr_status orr_callback_decode(orr_source *source, orr_instance *owner)
{
    orr_callback_info info = {.size = sizeof info};
    uint32_t always = 0;
    ORR_TRY(orr_source_take_text(source, &info.name));
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &always));
    info.always = always;
    return orr_is_absent(owner) ? orr_callback_declare(owner, &info) : ORR_OK;
}

bool orr_callback_is_open(const orr_named_callback *callback)
{
    const orr_instance *owner = callback->claim.owner;
    const bool is_absent = orr_is_absent(owner);
    const orr_scope scope = is_absent ? owner->absence.scope : owner->plugin.scope;
    return (is_absent ? orr_absence_life(owner).running : owner->life.running) &&
           (callback->info.always || orr_scope_is_open(&owner->kernel->scopes, scope));
}

static orr_status check_open(const orr_named_callback *callback)
{
    const orr_plugin *plugin = &callback->claim.owner->plugin;
    if (orr_callback_is_open(callback))
        return ORR_OK;
    if (!callback->claim.owner->life.running)
        return ORR_FAIL(ORR_GONE, "callback \"%s.%s\" is gone: its plugin is not running",
                        plugin->name, callback->info.name);
    return ORR_FAIL(ORR_CLOSED, "callback \"%s.%s\" needs the %s scope, which is closed",
                    plugin->name, callback->info.name, orr_scope_name(plugin->scope));
}

static orr_status check_not_paused(const orr_named_callback *callback)
{
    if (!callback->claim.owner->paused)
        return ORR_OK;
    return ORR_FAIL(ORR_FAULTED, "callback \"%s.%s\" waits: its plugin is paused after a fault",
                    callback->claim.owner->name, callback->info.name);
}

orr_status orr_callback_check(const orr_named_callback *callback, const void *payload,
                              uint32_t bytes)
{
    const char *plugin = callback->claim.owner->plugin.name;
    const orr_type *type = callback->info.payload;
    ORR_TRY(check_open(callback));
    if (!orr_instance_is_observer(callback->claim.owner))
        ORR_TRY(orr_kernel_check_not_observing(callback->claim.owner->kernel));
    if (bytes && !payload)
        return ORR_FAIL(ORR_INVALID, "the payload for \"%s.%s\" is null", plugin,
                        callback->info.name);
    if (type && (bytes == 0 || bytes % type->row_bytes))
        return ORR_FAIL(ORR_INVALID, "callback \"%s.%s\" takes rows of %u bytes, and got %u bytes",
                        plugin, callback->info.name, type->row_bytes, bytes);
    return ORR_OK;
}

orr_status orr_callback_invoke(const orr_named_callback *callback, void *payload, uint32_t bytes)
{
    orr_instance *owner = callback->claim.owner;
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_callback_check(callback, payload, bytes));
    ORR_TRY(check_not_paused(callback));
    if (kernel->callbacks.depth == ORR_MAX_CALL_DEPTH)
        return ORR_FAIL(ORR_LIMIT, "callbacks nest more than %d deep, at \"%s.%s\"",
                        ORR_MAX_CALL_DEPTH, owner->plugin.name, callback->info.name);

    orr_instance *outer = kernel->current;
    kernel->current = owner;
    kernel->callbacks.depth++;
    owner->open_calls++;
    const orr_status status = callback->closure
                                  ? callback->closure(callback->data, payload, bytes)
                                  : callback->info.function(&owner->context, payload, bytes);
    owner->open_calls--;
    kernel->callbacks.depth--;
    kernel->current = outer;
    orr_fault_note_return(&kernel->faults, outer, owner, status);

    /* A long chain of callers would push the cause off the end of the message. */
    if (status == ORR_OK || kernel->callbacks.depth > 4)
        return status;
    if (callback->closure) /* its name is a provider's, and means nothing to the plugin's author */
        return ORR_WITHIN(status, "plugin \"%s\"", owner->plugin.name);
    return ORR_WITHIN(status, "callback \"%s.%s\"", owner->plugin.name, callback->info.name);
}

orr_status orr_callback_check_handle(orr_context *orr, orr_callback handle)
{
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "check a callback"));
    const orr_named_callback *callback = orr_callback_recall(orr_kernel_of(orr), handle);
    if (callback && orr_is_absent(callback->claim.owner) && orr_callback_is_open(callback))
        return ORR_FAIL(ORR_FAULTED, "callback \"%s.%s\" waits until its plugin is enabled again",
                        callback->claim.owner->name, callback->info.name);
    ORR_TRY(orr_callback_find(orr_kernel_of(orr), handle, &callback));
    ORR_TRY(check_open(callback));
    return check_not_paused(callback);
}

orr_status orr_callback_call(orr_context *orr, orr_callback handle, void *payload, uint32_t bytes)
{
    const orr_named_callback *callback = NULL;
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "call a callback"));
    ORR_TRY(orr_callback_find(orr_kernel_of(orr), handle, &callback));
    return orr_callback_invoke(callback, payload, bytes);
}
