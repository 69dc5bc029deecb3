#include "hook.h"

#include "hash.h"
#include "kernel.h"
#include "name.h"
#include "reflect.h"
#include "table.h"

#include <string.h>

struct orr_listener {
    orr_listener *next;
    const orr_named_callback *callback;
    int32_t priority;
    uint64_t number; /* in the order of adding */
    bool once;
    bool is_from_attach; /* so it is part of the build, and stays linked even when removed */
    bool removed;
    bool supersedes; /* one that an earlier build added after `attach` */
    orr_claim claim;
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
        [ORR_KERNEL_HOOK_DISCARD] = ORR_HOOK_DISCARD,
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

static orr_keyed_hook *hook_of(orr_hook_dispatcher *hooks, const char *key)
{
    const uint64_t id = orr_name_hash(ORR_NAME_HASH, key);
    for (int i = ORR_KERNEL_HOOK_INIT; i < ORR_KERNEL_HOOK_END; i++)
        if (hooks->own[i].id == id && strcmp(hooks->own[i].view.key, key) == 0)
            return &hooks->own[i];
    return orr_index_find(hooks->by_key, key);
}

static orr_status find_hook(orr_kernel *kernel, const char *key, orr_keyed_hook **found)
{
    ORR_TRY(orr_frame_check_registration(kernel, "use a hook"));
    ORR_TRY(orr_name_check_key("a hook", key));
    if ((*found = hook_of(&kernel->hooks, key)))
        return ORR_OK;
    ORR_TRY(check_new_key(kernel, key));
    if (kernel->hooks.count == ORR_MAX_HOOKS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d hooks", ORR_MAX_HOOKS);
    const char *copy = orr_arena_copy_text(&kernel->arena, key);
    *found = orr_arena_new(&kernel->arena, sizeof **found);
    if (!copy || !*found)
        return ORR_NO_MEMORY;
    ORR_TRY(orr_index_put(&kernel->hooks.by_key, &kernel->arena, key, *found));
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

/* Listening. */

/* One from an earlier build's `attach` is linked until the change ends, for the next to look at. */
static bool is_listening(const orr_listener *listener)
{
    return !listener->removed && (!listener->is_from_attach || orr_claim_holds(listener->claim));
}

static orr_listener *find_listener(const orr_keyed_hook *hook, orr_callback handle)
{
    ORR_EACH (orr_listener, listener, hook->listeners)
        if (is_listening(listener) && listener->callback->handle == handle)
            return listener;
    return NULL;
}

static uint32_t rank_of(const orr_listener *listener)
{
    const orr_member *member = listener->claim.owner->member;
    return member ? member->rank : 0;
}

/* Ties go by the order in which plugins start, and then by the order of adding. */
static bool goes_before(const orr_listener *fresh, const orr_listener *old)
{
    if (fresh->priority != old->priority)
        return fresh->priority < old->priority;
    if (rank_of(fresh) != rank_of(old))
        return rank_of(fresh) < rank_of(old);
    return fresh->is_from_attach && !old->is_from_attach;
}

static void insert(orr_keyed_hook *hook, orr_listener *listener)
{
    orr_listener **link = &hook->listeners;
    while (*link && !goes_before(listener, *link))
        link = &(*link)->next;
    listener->next = *link;
    *link = listener;
}

static orr_status add_listener(orr_kernel *kernel, orr_keyed_hook *hook, orr_listener fresh)
{
    orr_listener *listener = kernel->hooks.spare_listeners;
    if (listener)
        kernel->hooks.spare_listeners = listener->next;
    else if (!(listener = orr_arena_new(&kernel->arena, sizeof *listener)))
        return ORR_NO_MEMORY;
    *listener = fresh;
    insert(hook, listener);
    return ORR_OK;
}

orr_status orr_hook_listen(orr_context *orr, const char *key, orr_callback handle, int32_t priority,
                           uint32_t flags)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    orr_keyed_hook *hook = NULL;
    ORR_TRY(orr_table_check_flags(flags, ORR_ONCE, "`listen`"));
    ORR_TRY(find_hook(kernel, key, &hook));
    orr_listener fresh = {.priority = priority,
                          .number = kernel->hooks.listeners_added++,
                          .once = flags & ORR_ONCE,
                          .is_from_attach = !owner->attached,
                          .claim = orr_claim_by(owner)};
    ORR_TRY(ORR_WITHIN(orr_callback_find(kernel, handle, &fresh.callback), "hook \"%s\"", key));
    if (fresh.callback->claim.owner != owner)
        return ORR_FAIL(ORR_INVALID, "hook \"%s\": a plugin listens with its own callbacks", key);

    ORR_EACH (const orr_listener, old, hook->listeners) {
        if (old->callback != fresh.callback)
            continue;
        if (!old->removed &&
            (orr_claim_holds(old->claim) || !(fresh.is_from_attach || old->is_from_attach)))
            return ORR_FAIL(ORR_INVALID, "hook \"%s\": \"%s\" listens already", key,
                            fresh.callback->info.name);
        /* What the last build's listener had spent, or taken back, stays so. */
        fresh.removed |= fresh.is_from_attach && old->is_from_attach && old->removed;
        fresh.supersedes |=
            fresh.is_from_attach && (old->is_from_attach ? old->supersedes : !old->removed);
    }
    return add_listener(kernel, hook, fresh);
}

/* Unlinks removed listeners, unless a dispatch may be standing on one. */
static void sweep(orr_hook_dispatcher *hooks, orr_keyed_hook *hook)
{
    if (!hook->has_removed || hook->depth > 0)
        return;
    hook->has_removed = false;
    for (orr_listener **link = &hook->listeners; *link;) {
        orr_listener *listener = *link;
        if (listener->removed && !listener->is_from_attach) {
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
    if (!listener || listener->callback->claim.owner != owner)
        return ORR_FAIL(ORR_GONE, "hook \"%s\" has no such listener of plugin \"%s\"", key,
                        orr->name);
    if (!owner->attached)
        listener->is_from_attach = false; /* `attach` took it back, so it is not to return */
    remove_listener(hook, listener);
    sweep(&kernel->hooks, hook);
    return ORR_OK;
}

/* Dispatching. */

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
    const bool is_commit = hook == &kernel->hooks.own[ORR_KERNEL_HOOK_COMMIT];
    orr_status status = ORR_OK;
    hook->view.fires++;
    hook->depth++;
    for (orr_listener *listener = hook->listeners; listener && status == ORR_OK;
         listener = listener->next) {
        const orr_named_callback *callback = listener->callback;
        if (!is_listening(listener) || listener->number >= added_before ||
            !orr_callback_is_ready(callback) ||
            (is_turn && !orr_frame_has_turn(callback->claim.owner)))
            continue;
        if (listener->once)
            remove_listener(hook, listener);
        hook->view.calls++;
        status = is_turn     ? orr_frame_take_hook_turn(callback)
                 : is_commit ? orr_frame_take_commit(kernel, callback)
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
        return ORR_FAIL(ORR_GONE, "the hook is null; get it with orr_context.hook, in attach");
    if (is_own(&kernel->hooks, hook, ORR_KERNEL_HOOK_END))
        return ORR_FAIL(ORR_INVALID, "only the kernel fires \"%s\"", view->key);
    return orr_hook_dispatch(kernel, hook, payload, bytes);
}

void orr_hook_show_listeners(const orr_keyed_hook *hook, orr_plugin_visitor *visit, void *user)
{
    bool is_shown[ORR_MAX_PLUGINS] = {0};
    ORR_EACH (const orr_listener, listener, hook->listeners) {
        const orr_instance *owner = listener->callback->claim.owner;
        if (is_listening(listener) && owner->member && !is_shown[owner->member->rank]) {
            is_shown[owner->member->rank] = true;
            orr_reflect_show(owner, visit, user);
        }
    }
}

/* Stops, changes and faults. */

void orr_hook_retire(const orr_instance *instance)
{
    orr_hook_dispatcher *hooks = &instance->kernel->hooks;
    ORR_EACH (orr_keyed_hook, hook, hooks->first) {
        ORR_EACH (orr_listener, listener, hook->listeners) {
            if (listener->callback->claim.owner != instance)
                continue;
            listener->is_from_attach &= instance->member != NULL;
            if (listener->is_from_attach)
                listener->removed = false;
            else
                remove_listener(hook, listener);
        }
        sweep(hooks, hook);
    }
}

/* One that was added after `attach`'s own was spent is not replaced by that, as it is spent still.
 */
static bool is_added_again(const orr_keyed_hook *hook, const orr_listener *listener)
{
    ORR_EACH (const orr_listener, other, hook->listeners)
        if (other->callback == listener->callback && other->is_from_attach &&
            orr_claim_holds(other->claim) && (listener->is_from_attach || !other->removed))
            return true;
    return false;
}

/* For a listener of an earlier `self`. Going back is to find listeners as they were: a spent one is
 * remembered, and one that had only moved into `attach` moves out again. */
static void settle_listener(orr_keyed_hook *hook, orr_listener *listener)
{
    const orr_instance *owner = listener->claim.owner;
    const bool is_replaced = is_added_again(hook, listener);
    if (!is_replaced && owner->member && (listener->removed || !listener->is_from_attach))
        return;
    listener->is_from_attach = false;
    if (is_replaced || !listener->supersedes || !orr_goes_back(owner))
        remove_listener(hook, listener);
}

void orr_hook_settle(orr_kernel *kernel)
{
    ORR_EACH (orr_keyed_hook, hook, kernel->hooks.first) {
        ORR_EACH (orr_listener, listener, hook->listeners)
            if (!orr_claim_holds(listener->claim) && !orr_is_absent(listener->claim.owner))
                settle_listener(hook, listener);
        sweep(&kernel->hooks, hook);

        /* The order in which plugins start may be another now. */
        orr_listener *rest = hook->listeners;
        hook->listeners = NULL;
        while (rest) {
            orr_listener *listener = rest;
            rest = listener->next;
            insert(hook, listener);
        }
    }
}

void orr_hook_unwind(orr_hook_dispatcher *hooks)
{
    ORR_EACH (orr_keyed_hook, hook, hooks->first)
        hook->depth = 0;
}

/* Snapshots. */

typedef struct saved_listener {
    orr_keyed_hook *hook;
    orr_listener listener;
    bool is_claimed;
} saved_listener;

orr_status orr_hook_save(const orr_kernel *kernel, orr_buffer *saved)
{
    ORR_EACH (orr_keyed_hook, hook, kernel->hooks.first)
        ORR_EACH (const orr_listener, listener, hook->listeners)
            ORR_TRY(orr_buffer_append(
                saved, &(saved_listener){hook, *listener, orr_claim_holds(listener->claim)},
                sizeof(saved_listener)));
    return ORR_OK;
}

orr_status orr_hook_load(orr_kernel *kernel, const orr_buffer *saved)
{
    ORR_EACH (orr_keyed_hook, hook, kernel->hooks.first) {
        ORR_EACH (orr_listener, listener, hook->listeners) {
            listener->is_from_attach = false;
            remove_listener(hook, listener);
        }
        sweep(&kernel->hooks, hook);
    }
    for (size_t at = 0; at < saved->used; at += sizeof(saved_listener)) {
        saved_listener entry = *(const saved_listener *)(const void *)(saved->bytes + at);
        /* A change that was undone has attached the same build again meanwhile. */
        if (entry.is_claimed)
            entry.listener.claim = orr_claim_by(entry.listener.claim.owner);
        ORR_TRY(add_listener(kernel, entry.hook, entry.listener));
    }
    return ORR_OK;
}

/* Saves, replay and the hash. */

static bool is_simulations(const orr_listener *listener)
{
    return !orr_instance_is_observer(listener->callback->claim.owner);
}

/* What `attach` set up is code. What has changed since then is state. */
static bool is_state(const orr_listener *listener)
{
    return listener->removed == listener->is_from_attach &&
           (!listener->is_from_attach || orr_claim_holds(listener->claim) ||
            orr_is_absent(listener->claim.owner)) &&
           is_simulations(listener);
}

static void encode_listeners(orr_sink *sink, const orr_keyed_hook *hook, bool removed)
{
    ORR_EACH (const orr_listener, listener, hook->listeners) {
        if (!is_state(listener) || listener->removed != removed)
            continue;
        orr_sink_put_text(sink, hook->view.key);
        orr_sink_put(sink, &listener->callback->handle, sizeof(orr_callback));
        orr_sink_put(sink, &listener->priority, sizeof listener->priority);
        orr_sink_put(sink, (uint8_t[]){listener->once, listener->removed}, 2);
    }
}

/* The spent ones go first, as a callback of one may have been added again. */
void orr_hook_encode(orr_sink *sink, const orr_kernel *kernel)
{
    ORR_EACH (const orr_keyed_hook, hook, kernel->hooks.first) {
        encode_listeners(sink, hook, true);
        encode_listeners(sink, hook, false);
    }
    orr_sink_put_text(sink, "");
}

static orr_status decode_listener(orr_source *source, orr_kernel *kernel, const char *key)
{
    orr_keyed_hook *hook = NULL;
    orr_callback handle = 0;
    orr_listener saved = {.number = kernel->hooks.listeners_added++};
    uint8_t facts[2];
    ORR_TRY(orr_source_copy(source, &handle, sizeof handle));
    ORR_TRY(orr_source_copy(source, &saved.priority, sizeof saved.priority));
    ORR_TRY(orr_source_copy(source, facts, sizeof facts));
    if (!(saved.callback = orr_callback_of_state(kernel, handle)))
        return ORR_OK;
    ORR_TRY(find_hook(kernel, key, &hook));
    saved.once = facts[0];
    saved.is_from_attach = saved.removed = facts[1];
    saved.claim = saved.callback->claim;
    orr_listener *own = find_listener(hook, handle);
    if (own && saved.removed)
        remove_listener(hook, own);
    return own || (saved.removed && !orr_is_absent(saved.claim.owner))
               ? ORR_OK
               : add_listener(kernel, hook, saved);
}

orr_status orr_hook_decode(orr_source *source, orr_kernel *kernel)
{
    ORR_EACH (const orr_instance, instance, kernel->every_instance)
        if (!orr_instance_is_observer(instance))
            orr_hook_retire(instance);
    for (;;) {
        const char *key = NULL;
        ORR_TRY(orr_source_take_text(source, &key));
        if (!*key)
            return ORR_OK;
        ORR_TRY(decode_listener(source, kernel, key));
    }
}

orr_status orr_hook_discard(orr_kernel *kernel)
{
    orr_keyed_hook *commit = &kernel->hooks.own[ORR_KERNEL_HOOK_COMMIT];
    ORR_EACH (orr_listener, listener, commit->listeners)
        if (listener->once && is_listening(listener) && is_simulations(listener) &&
            orr_callback_is_ready(listener->callback))
            remove_listener(commit, listener);
    sweep(&kernel->hooks, commit);
    return orr_hook_dispatch(kernel, &kernel->hooks.own[ORR_KERNEL_HOOK_DISCARD], NULL, 0);
}

uint64_t orr_hook_hash(const orr_kernel *kernel, const orr_onlooker *onlooker)
{
    uint64_t sum = 0;
    ORR_EACH (const orr_keyed_hook, hook, kernel->hooks.first) {
        uint64_t hash = hook->id;
        ORR_EACH (const orr_listener, listener, hook->listeners) {
            if (!is_state(listener))
                continue;
            hash = orr_hash_word(orr_hash_word(hash, listener->callback->handle),
                                 (uint64_t)listener->priority << 2 | (uint64_t)listener->once << 1 |
                                     listener->removed);
            orr_hash_show(onlooker, listener->callback->claim.owner->name, "listener",
                          hook->view.key, hash);
        }
        sum += hash - hook->id;
    }
    return sum;
}
