#include "hook.h"

#include "hash.h"
#include "kernel.h"
#include "name.h"

#include <string.h>

struct orr_listener {
    orr_listener *next;
    const orr_named_callback *callback;
    int32_t priority;
    uint64_t number; /* in the order of adding */
    bool once;
    bool lasts_with_image; /* added in `attach`, so it stays linked even when removed */
    bool removed;
};

static void link_hook(orr_hook_dispatcher *hooks, orr_keyed_hook *hook, const char *key)
{
    hook->view = (orr_hook){.size = sizeof hook->view, .key = key};
    hook->id = orr_name_hash(ORR_NAME_HASH, key);
    hook->next = hooks->first;
    hooks->first = hook;
    hooks->count++;
}

void orr_hook_init(orr_hook_dispatcher *hooks)
{
    static const char *const keys[ORR_KERNEL_HOOK_END] = {
        [ORR_KERNEL_HOOK_INIT] = ORR_HOOK_INIT,
        [ORR_KERNEL_HOOK_SERVICING] = ORR_HOOK_SERVICING,
        [ORR_KERNEL_HOOK_ACTIVE] = ORR_HOOK_ACTIVE,
        [ORR_KERNEL_HOOK_AGGREGATION] = ORR_HOOK_AGGREGATION,
        [ORR_KERNEL_HOOK_CLEANUP] = ORR_HOOK_CLEANUP,
        [ORR_KERNEL_HOOK_SOFT_CLOSE] = ORR_HOOK_SOFT_CLOSE,
        [ORR_KERNEL_HOOK_HARD_CLOSE] = ORR_HOOK_HARD_CLOSE,
        [ORR_KERNEL_HOOK_COMMIT] = ORR_HOOK_COMMIT,
        [ORR_KERNEL_HOOK_SCOPE_OPENED] = ORR_HOOK_SCOPE_OPENED,
        [ORR_KERNEL_HOOK_SCOPE_CLOSING] = ORR_HOOK_SCOPE_CLOSING,
        [ORR_KERNEL_HOOK_PLUGIN_STOPPED] = ORR_HOOK_PLUGIN_STOPPED,
    };
    for (int i = ORR_KERNEL_HOOK_INIT; i < ORR_KERNEL_HOOK_END; i++)
        link_hook(hooks, &hooks->own[i], keys[i]);
}

/* Any key may be invented, so a misspelt one would never be called. These are the ones that must be
 * mistakes. */
static orr_status check_new_key(const orr_kernel *kernel, const char *key)
{
    if (orr_event_exists(kernel, key))
        return ORR_FAIL(ORR_INVALID, "\"%s\" is an event, not a hook; subscribe to it", key);
    orr_suggestion suggestion = {.typed = key};
    bool is_reserved = false;
    for (int i = ORR_KERNEL_HOOK_INIT; i < ORR_KERNEL_HOOK_END; i++) {
        const char *own = kernel->hooks.own[i].view.key;
        is_reserved |= strncmp(key, own, strcspn(own, ".") + 1) == 0;
        orr_name_suggest(&suggestion, own);
    }
    if (is_reserved)
        return ORR_FAIL(ORR_INVALID, "the kernel has no hook \"%s\", and that prefix is its own%s",
                        key, suggestion.hint);
    return ORR_OK;
}

static orr_status find_hook(orr_kernel *kernel, const char *key, orr_keyed_hook **found)
{
    ORR_TRY(orr_frame_check_change(kernel, "use a hook"));
    ORR_TRY(orr_name_check_key("a hook", key));
    const uint64_t id = orr_name_hash(ORR_NAME_HASH, key);
    ORR_EACH (orr_keyed_hook, hook, kernel->hooks.first) {
        if (hook->id == id && strcmp(hook->view.key, key) == 0) {
            *found = hook;
            return ORR_OK;
        }
    }
    ORR_TRY(check_new_key(kernel, key));
    if (kernel->hooks.count == ORR_MAX_HOOKS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d hooks", ORR_MAX_HOOKS);
    const char *copy = orr_arena_print(&kernel->arena, "%s", key);
    *found = orr_arena_new(&kernel->arena, sizeof **found);
    if (!copy || !*found)
        return ORR_NO_MEMORY;
    link_hook(&kernel->hooks, *found, copy);
    return ORR_OK;
}

orr_status orr_hook_find(orr_context *orr, const char *key, const orr_hook **view)
{
    orr_keyed_hook *hook = NULL;
    ORR_TRY(find_hook(orr_kernel_of(orr), key, &hook));
    *view = &hook->view;
    return ORR_OK;
}

static orr_listener *find_listener(const orr_keyed_hook *hook, orr_callback handle)
{
    ORR_EACH (orr_listener, listener, hook->listeners)
        if (!listener->removed && listener->callback->handle == handle)
            return listener;
    return NULL;
}

/* Ties go by the order in which plugins start, and then by the order of adding. */
static bool goes_before(const orr_listener *fresh, const orr_listener *old)
{
    if (fresh->priority != old->priority)
        return fresh->priority < old->priority;
    return fresh->callback->owner->rank < old->callback->owner->rank;
}

orr_status orr_hook_listen(orr_context *orr, const char *key, orr_callback handle, int32_t priority,
                           uint32_t flags)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    orr_hook_dispatcher *hooks = &kernel->hooks;
    orr_keyed_hook *hook = NULL;
    const orr_named_callback *callback = NULL;
    ORR_TRY(find_hook(kernel, key, &hook));
    ORR_TRY(ORR_WITHIN(orr_callback_find(kernel, handle, &callback), "hook \"%s\"", key));
    if (callback->owner != owner)
        return ORR_FAIL(ORR_INVALID, "hook \"%s\": a plugin listens with its own callbacks", key);
    if (find_listener(hook, handle))
        return ORR_FAIL(ORR_INVALID, "hook \"%s\": \"%s\" listens already", key,
                        callback->info.name);

    orr_listener *listener = hooks->spare_listeners;
    if (listener)
        hooks->spare_listeners = listener->next;
    else if (!(listener = orr_arena_new(&kernel->arena, sizeof *listener)))
        return ORR_NO_MEMORY;
    *listener = (orr_listener){.callback = callback,
                               .priority = priority,
                               .number = hooks->listeners_added++,
                               .once = flags & ORR_ONCE,
                               .lasts_with_image = !owner->attached};
    orr_listener **link = &hook->listeners;
    while (*link && !goes_before(listener, *link))
        link = &(*link)->next;
    listener->next = *link;
    *link = listener;
    return ORR_OK;
}

/* Unlinks removed listeners, unless a dispatch may be standing on one. */
static void sweep(orr_hook_dispatcher *hooks, orr_keyed_hook *hook)
{
    if (!hook->has_removed || hook->depth > 0)
        return;
    hook->has_removed = false;
    for (orr_listener **link = &hook->listeners; *link;) {
        orr_listener *listener = *link;
        if (listener->removed && !listener->lasts_with_image) {
            *link = listener->next;
            listener->next = hooks->spare_listeners;
            hooks->spare_listeners = listener;
        } else {
            link = &listener->next;
        }
    }
}

static void remove_listener(orr_keyed_hook *hook, orr_listener *listener)
{
    listener->removed = true;
    hook->has_removed = true;
}

orr_status orr_hook_unlisten(orr_context *orr, const char *key, orr_callback handle)
{
    const orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    orr_keyed_hook *hook = NULL;
    ORR_TRY(find_hook(kernel, key, &hook));
    orr_listener *listener = find_listener(hook, handle);
    if (!listener || listener->callback->owner != owner)
        return ORR_FAIL(ORR_GONE, "hook \"%s\" has no such listener of plugin \"%s\"", key,
                        orr->name);
    if (!owner->attached)
        listener->lasts_with_image = false; /* `attach` took it back, so it is not to return */
    remove_listener(hook, listener);
    sweep(&kernel->hooks, hook);
    return ORR_OK;
}

static bool is_own(const orr_hook_dispatcher *hooks, const orr_keyed_hook *hook,
                   orr_kernel_hook end)
{
    return (uintptr_t)hook - (uintptr_t)hooks->own < end * sizeof *hook;
}

static orr_status dispatch(orr_kernel *kernel, orr_keyed_hook *hook, void *payload, uint32_t bytes,
                           bool goes_on)
{
    const uint64_t added_before = kernel->hooks.listeners_added;
    const bool is_turn = is_own(&kernel->hooks, hook, ORR_KERNEL_HOOK_SOFT_CLOSE);
    orr_status status = ORR_OK;
    hook->view.fires++;
    hook->depth++;
    for (orr_listener *listener = hook->listeners; listener && status == ORR_OK;
         listener = listener->next) {
        const orr_named_callback *callback = listener->callback;
        if (listener->removed || listener->number >= added_before ||
            !orr_callback_is_ready(callback) || (is_turn && !orr_frame_has_turn(callback->owner)))
            continue;
        if (listener->once)
            remove_listener(hook, listener);
        hook->view.calls++;
        status = is_turn ? orr_frame_take_hook_turn(callback)
                         : orr_callback_invoke(callback, payload, bytes);
        if (status != ORR_OK && goes_on) {
            orr_log_failure(kernel);
            status = ORR_OK;
        }
    }
    hook->depth--;
    sweep(&kernel->hooks, hook);
    return status;
}

orr_status orr_hook_dispatch(orr_kernel *kernel, orr_keyed_hook *hook, void *payload,
                             uint32_t bytes)
{
    return dispatch(kernel, hook, payload, bytes, false);
}

void orr_hook_announce(orr_kernel *kernel, orr_kernel_hook which, void *payload, uint32_t bytes)
{
    dispatch(kernel, &kernel->hooks.own[which], payload, bytes, true);
}

orr_status orr_hook_fire(orr_context *orr, const orr_hook *view, void *payload, uint32_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    orr_keyed_hook *hook = (orr_keyed_hook *)view;
    ORR_TRY(orr_frame_check_change(kernel, "fire a hook"));
    if (!hook)
        return ORR_FAIL(ORR_GONE, "the hook is null");
    if (is_own(&kernel->hooks, hook, ORR_KERNEL_HOOK_END))
        return ORR_FAIL(ORR_INVALID, "only the kernel fires \"%s\"", view->key);
    return orr_hook_dispatch(kernel, hook, payload, bytes);
}

void orr_hook_retire(const orr_instance *instance)
{
    orr_hook_dispatcher *hooks = &instance->kernel->hooks;
    ORR_EACH (orr_keyed_hook, hook, hooks->first) {
        ORR_EACH (orr_listener, listener, hook->listeners) {
            if (listener->callback->owner != instance)
                continue;
            if (listener->lasts_with_image)
                listener->removed = false;
            else
                remove_listener(hook, listener);
        }
        sweep(hooks, hook);
    }
}

/* What `attach` set up is code. What has changed since then is state. */
uint64_t orr_hook_hash(const orr_kernel *kernel)
{
    uint64_t sum = 0;
    ORR_EACH (const orr_keyed_hook, hook, kernel->hooks.first) {
        uint64_t hash = hook->id;
        ORR_EACH (const orr_listener, listener, hook->listeners)
            if (listener->removed == listener->lasts_with_image &&
                !orr_instance_is_observer(listener->callback->owner))
                hash = orr_hash_word(orr_hash_word(hash, listener->callback->handle),
                                     (uint64_t)listener->priority << 2 |
                                         (uint64_t)listener->once << 1 | listener->removed);
        sum += hash - hook->id;
    }
    return sum;
}
