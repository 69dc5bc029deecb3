#include "slot.h"

#include "descriptor.h"
#include "kernel.h"
#include "name.h"

#include <string.h>

/* Every function of an interface takes its slot first and returns a status, so on the platforms
 * that we support one stand-in can answer for any of them. */
typedef orr_status slot_function(const orr_slot *slot);

struct orr_slot_link {
    orr_slot_link *next;
    orr_slot_link *next_of_caller;
    orr_slot_link *next_of_interface;
    const char *id;
    orr_slot slot;
    slot_function *functions[];
};

_Static_assert(offsetof(orr_slot_link, functions) ==
                   offsetof(orr_slot_link, slot) + sizeof(orr_slot),
               "an interface's functions follow its head");

static const char *id_of(const orr_slot *slot)
{
    const char *link = (const char *)slot - offsetof(orr_slot_link, slot);
    return ((const orr_slot_link *)(const void *)link)->id;
}

static orr_status answer_closed(const orr_slot *slot)
{
    const orr_instance *instance = orr_instance_of(slot->provider);
    if (!instance || !orr_descriptor_provided(&instance->plugin, id_of(slot)))
        return ORR_FAIL(ORR_CLOSED, "no enabled plugin provides %s", id_of(slot));
    const orr_plugin *provider = &instance->plugin;
    if (instance->paused)
        return ORR_FAIL(ORR_CLOSED, "%s is not served, as plugin \"%s\" is paused after a fault",
                        id_of(slot), provider->name);
    return ORR_FAIL(ORR_CLOSED,
                    "%s is served only while plugin \"%s\" runs in an open %s scope; a caller with "
                    "that .scope can use it from on_scope_opened",
                    id_of(slot), provider->name, orr_scope_name(provider->scope));
}

static orr_status answer_unsupported(const orr_slot *slot)
{
    return ORR_FAIL(ORR_UNSUPPORTED, "plugin \"%s\" does not have this function of %s",
                    slot->provider->name, id_of(slot));
}

static size_t function_count(size_t bytes)
{
    return (bytes - sizeof(orr_slot)) / sizeof(slot_function *);
}

orr_status orr_slot_check(const char *id, size_t bytes)
{
    ORR_TRY(orr_name_check_key("an interface", id));
    const char *version = strchr(id, '/');
    if (!version || version == id || !version[1] || version[1 + strspn(version + 1, "0123456789")])
        return ORR_FAIL(ORR_INVALID, "interface \"%s\" needs a name and a version, as in world/1",
                        id);
    if (bytes < sizeof(orr_slot) || bytes % sizeof(slot_function *) ||
        function_count(bytes) > ORR_MAX_TABLE)
        return ORR_FAIL(ORR_INVALID, "interface %s must be an orr_slot, then at most %d functions",
                        id, ORR_MAX_TABLE);
    return ORR_OK;
}

orr_instance *orr_slot_provider(orr_kernel *kernel, const char *id)
{
    if (orr_descriptor_provided(&kernel->host.plugin, id))
        return &kernel->host;
    const orr_member *member =
        kernel->instance_count ? orr_roster_provider(kernel->roster, id) : NULL;
    return member ? kernel->instances[member->rank] : NULL;
}

static bool is_served(const orr_instance *provider, const orr_provide *provided)
{
    return provided && provider->attached && !provider->paused &&
           (provided->always || provider->life.entered);
}

static void fill(orr_slot_link *link, orr_instance *provider)
{
    const orr_provide *provided =
        provider ? orr_descriptor_provided(&provider->plugin, link->id) : NULL;
    const bool available = is_served(provider, provided);
    link->slot.provider = provider ? &provider->context : NULL;
    link->slot.is_available = available;

    for (size_t i = 0; i < function_count(link->slot.size); i++) {
        slot_function *function = available ? NULL : answer_closed;
        if (available && i < function_count(provided->bytes))
            memcpy(&function,
                   (const char *)provided->functions + sizeof(orr_slot) + i * sizeof function,
                   sizeof function);
        link->functions[i] = function ? function : answer_unsupported;
    }
}

static orr_slot_link *first_slot(const orr_kernel *kernel, const char *id)
{
    return orr_index_find(kernel->slots_by_interface, id);
}

/* Other threads may be calling through a slot that goes on being served, so that is left be. */
void orr_slot_refresh(orr_instance *provider)
{
    ORR_EACH_ENTRY (orr_provide, provided, provider->plugin.provides)
        for (orr_slot_link *link = first_slot(provider->kernel, provided->id); link;
             link = link->next_of_interface)
            if (!(link->slot.is_available && is_served(provider, provided)))
                fill(link, provider);
}

void orr_slot_settle(const orr_kernel *kernel)
{
    ORR_EACH (orr_slot_link, link, kernel->slots)
        if (!link->slot.is_available && link->slot.provider &&
            !orr_descriptor_provided(&orr_instance_of(link->slot.provider)->plugin, link->id))
            fill(link, NULL);
}

const void *orr_slot_lookup(orr_context *orr, const char *id, size_t bytes)
{
    orr_instance *caller = orr_instance_of(orr);
    orr_kernel *kernel = caller->kernel;
    if (orr_kernel_check_thread(kernel, "look up an interface") != ORR_OK ||
        orr_slot_check(id, bytes) != ORR_OK)
        return NULL;
    for (orr_slot_link *link = caller->slots; link; link = link->next_of_caller)
        if (link->slot.size >= bytes && strcmp(link->id, id) == 0)
            return &link->slot;

    orr_slot_link *link = orr_arena_new(&kernel->arena, offsetof(orr_slot_link, slot) + bytes);
    if (!link || !(link->id = orr_arena_copy_text(&kernel->arena, id)))
        return NULL;
    link->next_of_interface = first_slot(kernel, id);
    if (orr_index_put(&kernel->slots_by_interface, &kernel->arena, id, link) != ORR_OK)
        return NULL;
    link->slot = (orr_slot){.size = (uint32_t)bytes, .caller = orr};
    fill(link, orr_slot_provider(kernel, id));
    link->next = kernel->slots;
    link->next_of_caller = caller->slots;
    kernel->slots = caller->slots = link;
    return &link->slot;
}
