#include "order.h"

#include "kernel.h"

#include <stdio.h>
#include <string.h>

enum {
    SET_WORDS = ORR_MAX_PLUGINS / 64
};

static void add_to_set(uint64_t *set, const orr_instance *instance)
{
    set[instance->number / 64] |= UINT64_C(1) << instance->number % 64;
}

static bool is_in_set(const uint64_t *set, const orr_instance *instance)
{
    return set[instance->number / 64] >> instance->number % 64 & 1;
}

/* The chain of needs that a search is following. */
typedef struct trail {
    const struct trail *from;
    const orr_instance *instance;
} trail;

static orr_status refuse_cycle(const trail *end, const orr_instance *start)
{
    orr_error_format("%s", start->plugin.name);
    for (const trail *step = end;; step = step->from) {
        orr_error_format("%s -> %s", step->instance->plugin.name, orr_last_error());
        if (step->instance == start)
            return ORR_FAIL(ORR_INVALID, "plugins need each other in a cycle: %s",
                            orr_last_error());
    }
}

static orr_status find_dependencies(orr_instance *instance, const trail *from, uint64_t *done)
{
    for (const trail *step = from; step; step = step->from)
        if (step->instance == instance)
            return refuse_cycle(from, instance);
    if (is_in_set(done, instance))
        return ORR_OK;

    const trail here = {from, instance};
    ORR_EACH_ENTRY (orr_need, need, instance->plugin.needs) {
        orr_instance *provider = orr_slot_provider(instance->kernel, need->id);
        if (!provider || provider == &instance->kernel->host)
            continue;
        ORR_TRY(find_dependencies(provider, &here, done));
        add_to_set(instance->dependencies, provider);
        for (size_t word = 0; word < SET_WORDS; word++)
            instance->dependencies[word] |= provider->dependencies[word];
    }
    add_to_set(done, instance);
    return ORR_OK;
}

static bool goes_before(const orr_instance *a, const orr_instance *b)
{
    if (a->plugin.priority != b->plugin.priority)
        return a->plugin.priority < b->plugin.priority;
    return strcmp(a->plugin.name, b->plugin.name) < 0;
}

static bool waits_for_any(const orr_instance *instance, const uint64_t *set)
{
    for (size_t word = 0; word < SET_WORDS; word++)
        if (instance->dependencies[word] & set[word])
            return true;
    return false;
}

void orr_order_sort(orr_instance **instances, uint32_t count)
{
    for (uint32_t placed = 0; placed < count; placed++) {
        uint64_t unplaced[SET_WORDS] = {0};
        for (uint32_t i = placed; i < count; i++)
            add_to_set(unplaced, instances[i]);

        uint32_t best = placed;
        for (uint32_t i = placed + 1; i < count; i++)
            if (!waits_for_any(instances[i], unplaced) &&
                (waits_for_any(instances[best], unplaced) ||
                 goes_before(instances[i], instances[best])))
                best = i;
        orr_instance *next = instances[best];
        instances[best] = instances[placed];
        instances[placed] = next;
    }
}

orr_status orr_order_plugins(orr_kernel *kernel)
{
    uint64_t done[SET_WORDS] = {0};
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        kernel->instances[i]->number = i;
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        ORR_TRY(find_dependencies(kernel->instances[i], NULL, done));
    orr_order_sort(kernel->instances, kernel->instance_count);
    for (uint32_t i = 0; i < kernel->instance_count; i++)
        kernel->instances[i]->rank = i;
    return ORR_OK;
}
