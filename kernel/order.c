#include "order.h"

#include "kernel.h"

#include <stdlib.h>
#include <string.h>

/* The graph of needs. Until the order is known, a member's `rank` is the number of its node. */

typedef struct edge {
    const struct edge *next;
    uint32_t dependent;
} edge;

typedef struct node {
    orr_member *member;
    const edge *dependents;
    uint32_t needs;
    enum {
        UNSEEN,
        ON_TRAIL,
        LINKED
    } visit;
} node;

typedef struct graph {
    const orr_roster *roster;
    orr_arena arena;
    node nodes[ORR_MAX_PLUGINS]; /* by priority, and then by name */
} graph;

/* The chain of needs that a search is following. */
typedef struct trail {
    const struct trail *from;
    const orr_member *member;
} trail;

static orr_status refuse_cycle(const trail *end, const orr_member *start)
{
    orr_error_format("%s", start->plugin.name);
    for (const trail *step = end; step; step = step->member == start ? NULL : step->from)
        orr_error_format("%s -> %s", step->member->plugin.name, orr_last_error());
    return ORR_FAIL(ORR_INVALID, "plugins need each other in a cycle: %s", orr_last_error());
}

static orr_status link_needs(graph *g, const orr_member *member, const trail *from)
{
    node *own = &g->nodes[member->rank];
    if (own->visit != UNSEEN)
        return own->visit == LINKED ? ORR_OK : refuse_cycle(from, member);
    own->visit = ON_TRAIL;
    ORR_EACH_ENTRY (orr_need, need, member->plugin.needs) {
        const orr_member *provider = orr_roster_provider(g->roster, need->id);
        if (!provider)
            continue;
        ORR_TRY(link_needs(g, provider, &(trail){from, member}));
        edge *added = orr_arena_new(&g->arena, sizeof *added);
        if (!added)
            return ORR_NO_MEMORY;
        *added = (edge){g->nodes[provider->rank].dependents, member->rank};
        g->nodes[provider->rank].dependents = added;
        own->needs++;
    }
    own->visit = LINKED;
    return ORR_OK;
}

static int compare_nodes(const void *left, const void *right)
{
    const orr_plugin *a = &((const node *)left)->member->plugin;
    const orr_plugin *b = &((const node *)right)->member->plugin;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return strcmp(a->name, b->name);
}

static orr_status draw_graph(graph *g)
{
    const orr_member_list *members = &g->roster->members;
    for (uint32_t i = 0; i < members->count; i++)
        g->nodes[i].member = members->items[i];
    qsort(g->nodes, members->count, sizeof *g->nodes, compare_nodes);
    for (uint32_t i = 0; i < members->count; i++)
        g->nodes[i].member->rank = i;
    ORR_EACH_MEMBER (member, members)
        ORR_TRY(link_needs(g, member, NULL));
    return ORR_OK;
}

/* Sorting: of the nodes whose needs are all met, the lowest goes next. */

typedef struct sorter {
    const node *nodes;
    orr_phase phase; /* whose turns are being sorted; Idle stands for the order of starting */
    uint32_t met[ORR_MAX_PLUGINS];
    uint64_t ready[ORR_MAX_PLUGINS / 64];
} sorter;

static void make_ready(sorter *s, uint32_t number);

static void pass(sorter *s, const node *passed)
{
    ORR_EACH (const edge, e, passed->dependents)
        if (++s->met[e->dependent] == s->nodes[e->dependent].needs)
            make_ready(s, e->dependent);
}

/* One that has no turn is passed at once, so a dependency counts even where it runs through it. */
static void make_ready(sorter *s, uint32_t number)
{
    const node *ready = &s->nodes[number];
    if (s->phase == ORR_PHASE_IDLE || orr_frame_turn_of(&ready->member->plugin, s->phase))
        s->ready[number / 64] |= UINT64_C(1) << number % 64;
    else
        pass(s, ready);
}

static const node *take_lowest(sorter *s)
{
    for (size_t word = 0; word < ORR_MAX_PLUGINS / 64; word++) {
        const uint64_t bits = s->ready[word];
        s->ready[word] &= bits - 1;
        if (bits)
            return &s->nodes[word * 64 + (size_t)__builtin_ctzll(bits)];
    }
    return NULL;
}

static void sort(const graph *g, orr_phase phase, orr_member_list *sorted)
{
    sorter s = {.nodes = g->nodes, .phase = phase};
    for (uint32_t i = 0; i < g->roster->members.count; i++)
        if (g->nodes[i].needs == 0)
            make_ready(&s, i);
    sorted->count = 0;
    for (const node *next = NULL; (next = take_lowest(&s)); pass(&s, next))
        sorted->items[sorted->count++] = next->member;
}

static void sort_all(const graph *g, orr_roster *roster)
{
    sort(g, ORR_PHASE_IDLE, &roster->members);
    for (uint32_t i = 0; i < roster->members.count; i++)
        roster->members.items[i]->rank = i;
    for (orr_phase phase = ORR_PHASE_BEGINNING; phase < ORR_PHASE_COUNT; phase++)
        if (phase != ORR_PHASE_SERVICING || roster->settings.enable_servicing)
            sort(g, phase, &roster->turns[phase]);
}

orr_status orr_order_members(orr_roster *roster)
{
    graph g = {.roster = roster};
    const orr_status status = draw_graph(&g);
    if (status == ORR_OK)
        sort_all(&g, roster);
    orr_arena_free(&g.arena);
    return status;
}
