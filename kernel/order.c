#include "order.h"

#include "kernel.h"

#include <stdio.h>
#include <string.h>

enum {
    SET_WORDS = ORR_MAX_PLUGINS / 64
};

static void add_to_set(uint64_t *set, const orr_member *member)
{
    set[member->number / 64] |= UINT64_C(1) << member->number % 64;
}

static bool is_in_set(const uint64_t *set, const orr_member *member)
{
    return set[member->number / 64] >> member->number % 64 & 1;
}

/* The chain of needs that a search is following. */
typedef struct trail {
    const struct trail *from;
    const orr_member *member;
} trail;

static orr_status refuse_cycle(const trail *end, const orr_member *start)
{
    orr_error_format("%s", start->plugin.name);
    for (const trail *step = end;; step = step->from) {
        orr_error_format("%s -> %s", step->member->plugin.name, orr_last_error());
        if (step->member == start)
            return ORR_FAIL(ORR_INVALID, "plugins need each other in a cycle: %s",
                            orr_last_error());
    }
}

static orr_status find_dependencies(const orr_roster *roster, orr_member *member, const trail *from,
                                    uint64_t *done)
{
    for (const trail *step = from; step; step = step->from)
        if (step->member == member)
            return refuse_cycle(from, member);
    if (is_in_set(done, member))
        return ORR_OK;

    const trail here = {from, member};
    ORR_EACH_ENTRY (orr_need, need, member->plugin.needs) {
        orr_member *provider = orr_roster_provider(roster, need->id);
        if (!provider)
            continue;
        ORR_TRY(find_dependencies(roster, provider, &here, done));
        add_to_set(member->dependencies, provider);
        for (size_t word = 0; word < SET_WORDS; word++)
            member->dependencies[word] |= provider->dependencies[word];
    }
    add_to_set(done, member);
    return ORR_OK;
}

static bool goes_before(const orr_member *a, const orr_member *b)
{
    if (a->plugin.priority != b->plugin.priority)
        return a->plugin.priority < b->plugin.priority;
    return strcmp(a->plugin.name, b->plugin.name) < 0;
}

static bool waits_for_any(const orr_member *member, const uint64_t *set)
{
    for (size_t word = 0; word < SET_WORDS; word++)
        if (member->dependencies[word] & set[word])
            return true;
    return false;
}

/* A dependency counts even where it runs through a plugin that is not in the list. */
static void sort(orr_member_list *list)
{
    orr_member **members = list->items;
    const uint32_t count = list->count;
    for (uint32_t placed = 0; placed < count; placed++) {
        uint64_t unplaced[SET_WORDS] = {0};
        for (uint32_t i = placed; i < count; i++)
            add_to_set(unplaced, members[i]);

        uint32_t best = placed;
        for (uint32_t i = placed + 1; i < count; i++)
            if (!waits_for_any(members[i], unplaced) &&
                (waits_for_any(members[best], unplaced) || goes_before(members[i], members[best])))
                best = i;
        orr_member *next = members[best];
        members[best] = members[placed];
        members[placed] = next;
    }
}

static void order_turns(orr_roster *roster)
{
    for (orr_phase phase = ORR_PHASE_BEGINNING; phase < ORR_PHASE_COUNT; phase++) {
        orr_member_list *turns = &roster->turns[phase];
        const bool is_skipped = phase == ORR_PHASE_SERVICING && !roster->settings.enable_servicing;
        ORR_EACH_MEMBER (member, &roster->members)
            if (!is_skipped && orr_frame_turn_of(&member->plugin, phase))
                turns->items[turns->count++] = member;
        sort(turns);
    }
}

orr_status orr_order_members(orr_roster *roster)
{
    orr_member_list *members = &roster->members;
    uint64_t done[SET_WORDS] = {0};
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i]->number = i;
    ORR_EACH_MEMBER (member, members)
        ORR_TRY(find_dependencies(roster, member, NULL, done));
    sort(members);
    for (uint32_t i = 0; i < members->count; i++)
        members->items[i]->rank = i;
    order_turns(roster);
    return ORR_OK;
}
