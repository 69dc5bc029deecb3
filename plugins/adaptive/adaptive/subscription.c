#include "subscription.h"

#include "hosting.h"
#include "nursery.h"
#include "read.h"
#include "runner.h"

#include <stdlib.h>

const char subscription_seal[] = "a subscription";

typedef struct source {
    char key[MAX_NAME + 1];
    orr_subscription info;
    void *handle;
    bool is_attached;
} source;

static orr_status project(orr_compute *compute, void *value)
{
    (void)value;
    runner *r = graph_of(compute->graph)->runner;
    subscription_table *table = &r->subscriptions;
    table->wanted.used = table->by_key.used = 0;
    table->is_projected = true;
    return r->program.subscriptions(&r->view, compute);
}

orr_status subscription_add_projection(runner *r)
{
    if (!r->program.subscriptions)
        return ORR_OK;
    return nursery_add(&r->graph->view, ORR_COMPUTED("subscriptions", project),
                       &r->subscriptions.projection);
}

/* Gives the wanted one of that key; or null, and where in `by_key` it would go. */
static source *find(const subscription_table *table, const char *key, size_t *place)
{
    size_t end = BUFFER_COUNT(uint16_t, &table->by_key);
    for (*place = 0; *place < end;) {
        const size_t middle = (*place + end) / 2;
        source *wanted =
            BUFFER_AT(source, &table->wanted, *BUFFER_AT(uint16_t, &table->by_key, middle));
        const int order = strcmp(wanted->key, key);
        if (order == 0)
            return wanted;
        *(order < 0 ? place : &end) = middle + (order < 0);
    }
    return NULL;
}

static orr_status want(orr_context *orr, subscription_table *table, const orr_subscription *info)
{
    const size_t count = BUFFER_COUNT(uint16_t, &table->by_key);
    size_t place = 0;
    ORR_TRY(base_check_name(orr, info->key));
    if (!info->attach)
        return FAIL(orr, ORR_INVALID, "it has no function to attach it");
    if (find(table, info->key, &place))
        return FAIL(orr, ORR_INVALID, "the projection has that key twice");
    if (count == MAX_SUBSCRIPTIONS)
        return FAIL(orr, ORR_LIMIT, "a program has at most %d subscriptions", MAX_SUBSCRIPTIONS);

    table->wanted.used = count * sizeof(source);
    source *wanted = buffer_extend(orr, &table->wanted, sizeof *wanted);
    if (!wanted || !buffer_extend(orr, &table->by_key, sizeof(uint16_t)))
        return ORR_NO_MEMORY;
    *wanted = (source){.info = *info};
    memcpy(wanted->key, info->key, strlen(info->key));
    uint16_t *sorted = BUFFER_AT(uint16_t, &table->by_key, place);
    memmove(sorted + 1, sorted, (count - place) * sizeof *sorted);
    *sorted = (uint16_t)count;
    return ORR_OK;
}

orr_status subscription_want(orr_runner *view, const orr_subscription *subscription)
{
    runner *r = runner_of(view);
    orr_subscription info;
    provider_copy_sized(&info, sizeof info, subscription);
    ORR_TRY(runner_check_thread(r));
    const node *computed = r->graph ? r->graph->running->node : NULL;
    if (!computed || computed->compute != project)
        return FAIL(view->orr, ORR_WRONG_PHASE, "only the program's .subscriptions may subscribe");
    TRY_WITHIN(view->orr, want(view->orr, &r->subscriptions, &info), "subscription \"%.64s\"",
               or_empty(info.key));
    return ORR_OK;
}

/* Each is marked before its code runs, so a fault in that leaves the table true. */
static void detach_unwanted(subscription_table *table)
{
    source *attached = table->attached.items;
    const size_t count = BUFFER_COUNT(source, &table->attached);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        source old = attached[i];
        source *wanted = old.is_attached ? find(table, old.key, &(size_t){0}) : NULL;
        attached[i].is_attached = false;
        if (wanted) {
            wanted->is_attached = true;
            attached[kept++] = old;
        } else if (old.is_attached && old.info.detach) {
            old.info.detach(old.handle);
        }
    }
    table->attached.used = kept * sizeof *attached;
}

static orr_status attach_new(runner *r)
{
    orr_context *orr = r->view.orr;
    subscription_table *table = &r->subscriptions;
    for (size_t i = 0; i < BUFFER_COUNT(uint16_t, &table->by_key); i++) {
        const source *wanted = BUFFER_AT(source, &table->wanted, i);
        if (wanted->is_attached)
            continue;
        source *fresh = buffer_extend(orr, &table->attached, sizeof *fresh);
        if (!fresh)
            return ORR_NO_MEMORY;
        *fresh = *wanted;
        TRY_WITHIN(orr,
                   fresh->info.attach(&r->view, fresh->key, fresh->info.argument, &fresh->handle),
                   "subscription \"%s\"", fresh->key);
        fresh->is_attached = true;
    }
    return ORR_OK;
}

orr_status subscription_compare(runner *r)
{
    subscription_table *table = &r->subscriptions;
    if (table->projection)
        ORR_TRY(read_get(&r->graph->view, table->projection, &(int64_t){0}, sizeof(int64_t)));
    /* What they have sent is on the tape, so they wait until the run is live. */
    bool is_playing = false;
    if (table->is_projected && r->hosting)
        ORR_TRY(r->hosting->recording->is_playing(r->hosting->recording, &is_playing));
    if (!table->is_projected || is_playing)
        return ORR_OK;
    table->is_projected = false;

    /* They are attached again after a swap, so what they wrote would be written twice. */
    r->graph->sealed = subscription_seal;
    detach_unwanted(table);
    const orr_status status = attach_new(r);
    read_unseal(r->graph);
    return status;
}

void subscription_detach_all(runner *r)
{
    if (!r->subscriptions.attached.used)
        return;
    r->subscriptions.by_key.used = 0;
    r->graph->sealed = subscription_seal;
    detach_unwanted(&r->subscriptions);
    r->graph->sealed = NULL;
}

void subscription_free(subscription_table *table)
{
    free(table->wanted.items);
    free(table->by_key.items);
    free(table->attached.items);
}
