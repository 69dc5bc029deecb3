/* For a plugin that serves an interface: questions about whoever is calling it. */
#ifndef COMMON_PROVIDER_H
#define COMMON_PROVIDER_H

#include <orrery/reflect.h>

#include <string.h>

/* Whether the call comes from outside the simulation: another thread, or an observer plugin. What
 * such a caller asks for has to be posted. `orr` is any context but an observer's. */
static inline bool provider_is_called_from_outside(orr_context *orr)
{
    const orr_status status = orr->may_write(orr, ORR_CLASS_WORLD);
    return status == ORR_WRONG_THREAD || status == ORR_INVALID;
}

static inline void provider_note_plugin(void *plugin, const orr_plugin_view *view)
{
    if (strcmp(view->plugin->name, ((orr_plugin *)plugin)->name) == 0)
        *(orr_plugin *)plugin = *view->plugin;
}

/* Before lending code to a caller, checks that it will be detached whenever the provider is; see
 * orr_provide.lends_code. `id` is the interface to name. Gives the caller's descriptor. */
static inline orr_status provider_meet_borrower(const orr_slot *slot, const char *id,
                                                orr_plugin *plugin)
{
    orr_context *orr = slot->caller;
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    *plugin = (orr_plugin){.name = orr->name};
    ORR_TRY(reflect ? reflect->plugins(reflect, provider_note_plugin, plugin) : ORR_NO_MEMORY);
    const size_t family = strcspn(id, "./");
    ORR_EACH_ENTRY (orr_need, need, plugin->needs)
        if (strcspn(need->id, "./") == family && strncmp(need->id, id, family) == 0)
            return ORR_OK;
    return orr->fail(orr, ORR_INVALID,
                     "the plugin needs an ORR_NEED of %s, so that it follows a swap of that", id);
}

/* Copies a struct that starts with its size, from any release, or gives zeroes for null. */
static inline void provider_copy_sized(void *to, size_t bytes, const void *from)
{
    const uint32_t size = from ? *(const uint32_t *)from : 0;
    memset(to, 0, bytes);
    if (size)
        memcpy(to, from, size < bytes ? size : bytes);
}

/* The other way: fills in as much of a caller's struct as the size at its start says that it has.
 */
static inline orr_status provider_answer(orr_context *orr, void *to, const void *from, size_t bytes)
{
    const uint32_t size = to ? *(const uint32_t *)to : 0;
    if (size < sizeof size)
        return orr->fail(orr, ORR_INVALID, "set the size of the struct that is to be filled in");
    memcpy((char *)to + sizeof size, (const char *)from + sizeof size,
           (size < bytes ? size : bytes) - sizeof size);
    return ORR_OK;
}

#endif
