#include "roster.h"

#include "kernel.h"

#include <stdlib.h>

orr_status orr_roster_create(const orr_roster *base, orr_roster **roster)
{
    orr_roster *made = *roster = calloc(1, sizeof *made);
    if (!made)
        return ORR_OUT_OF_MEMORY();
    made->holders = 1;
    made->config.arena = made->catalog.arena = &made->arena;
    if (!base)
        return ORR_OK;
    made->number = base->number + 1;
    ORR_TRY(orr_config_copy(&made->config, &base->config));
    return orr_catalog_copy(&made->catalog, &base->catalog);
}

orr_roster *orr_roster_hold(orr_kernel *kernel)
{
    pthread_mutex_lock(&kernel->changes.lock);
    orr_roster *roster = kernel->roster;
    roster->holders++;
    pthread_mutex_unlock(&kernel->changes.lock);
    return roster;
}

void orr_roster_release(orr_roster *roster)
{
    if (!roster || --roster->holders > 0)
        return;
    for (uint32_t i = roster->members.count; i-- > 0;) {
        const orr_arrival *builds = roster->members.items[i]->builds;
        for (size_t age = 0; age <= ORR_MAX_EARLIER_BUILDS && builds[age].build; age++)
            orr_build_release(builds[age].build);
    }
    orr_arena_free(&roster->arena);
    free(roster);
}

orr_status orr_roster_add(orr_roster *roster, orr_member *member)
{
    roster->members.items[roster->members.count++] = member;
    ORR_EACH_ENTRY (orr_provide, provided, member->plugin.provides)
        if (!orr_roster_provider(roster, provided->id))
            ORR_TRY(orr_index_put(&roster->by_interface, &roster->arena, provided->id, member));
    return orr_index_put(&roster->by_name, &roster->arena, member->plugin.name, member);
}

orr_member *orr_roster_find(const orr_roster *roster, const char *name)
{
    return orr_index_find(roster->by_name, name);
}

orr_member *orr_roster_provider(const orr_roster *roster, const char *id)
{
    return orr_index_find(roster->by_interface, id);
}
