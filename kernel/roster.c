#include "roster.h"

#include "descriptor.h"
#include "kernel.h"

#include <stdlib.h>
#include <string.h>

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

orr_member *orr_roster_find(const orr_roster *roster, const char *name)
{
    ORR_EACH_MEMBER (member, &roster->members)
        if (member->plugin.name[0] == name[0] && strcmp(member->plugin.name, name) == 0)
            return member;
    return NULL;
}

orr_member *orr_roster_provider(const orr_roster *roster, const char *id)
{
    ORR_EACH_MEMBER (member, &roster->members)
        if (orr_descriptor_provided(&member->plugin, id))
            return member;
    return NULL;
}
