#include "hosting.h"

#include "mail.h"
#include "nursery.h"
#include "step.h"

#include <orrery/plugin.h>

bool hosting_is_frame_thread(const hosting *h)
{
    orr_context *orr = h->runner.view.orr;
    return runner_is_here(&h->runner) || orr->may_write(orr, ORR_CLASS_CACHE) == ORR_OK;
}

orr_status hosting_wake(hosting *h)
{
    orr_context *orr = h->runner.view.orr;
    if (h->canary->count)
        return ORR_OK;
    if (!h->canary->is_open)
        return FAIL(orr, ORR_CLOSED,
                    "the program of plugin \"%s\" has no state while its scope is closed",
                    orr->name);
    ORR_TRY(nursery_reload(h->runner.graph));
    return orr->resize(orr, h->canary, 1);
}

static bool is_name_taken(const hosting *h, const char *name)
{
    for (size_t i = 0; i < BUFFER_COUNT(const char *, &h->names); i++)
        if (strcmp(*BUFFER_AT(const char *, &h->names, i), name) == 0)
            return true;
    ORR_EACH_ENTRY (orr_block_info, block, h->declared)
        if (strcmp(block->name, name) == 0)
            return true;
    return false;
}

orr_status hosting_keep(hosting *h, store *s, orr_block_info info)
{
    orr_context *orr = h->runner.view.orr;
    if (!h->is_building)
        return FAIL(orr, ORR_WRONG_PHASE,
                    "it is state, so only `build` may add it, as each new build must");
    TRY_WITHIN(orr, base_check_name(orr, info.name), "it is state, and is kept under its name");
    if (is_name_taken(h, info.name))
        return FAIL(orr, ORR_INVALID, "plugin \"%s\" has other state called \"%s\"; rename one",
                    orr->name, info.name);
    if (BUFFER_COUNT(const char *, &h->names) == OWN_KEPT_BLOCKS + MAX_KEPT_NODES)
        return FAIL(orr, ORR_LIMIT, "more than %d nodes are state; use a map", MAX_KEPT_NODES);
    info.size = sizeof info;
    info.scope = h->scope;
    ORR_TRY(orr->make_block(orr, &info, &s->block));
    s->state_class = info.state_class;
    const char **name = buffer_extend(orr, &h->names, sizeof *name);
    if (!name)
        return ORR_NO_MEMORY;
    *name = info.name;
    return ORR_OK;
}

orr_status hosting_keep_node(hosting *h, detail *head, const orr_type *row, orr_layout layout)
{
    const bool is_root = head->form != ORR_NODE_COMPUTED;
    ORR_TRY(hosting_keep(
        h, &head->store,
        (orr_block_info){.name = head->name,
                         .layout = layout,
                         .type = row,
                         .state_class = is_root ? ORR_CLASS_WORLD : ORR_CLASS_DERIVED}));
    head->is_kept = true;
    const bool is_time = !h->runner.view.time;
    return is_root && !is_time ? mail_open_for_root(h, head) : ORR_OK;
}

static void open_turn(hosting *h, const void *thread)
{
    atomic_store_explicit(&h->runner.thread, thread, memory_order_relaxed);
    graph_open_to(h->runner.graph, thread);
}

/* A fault may have ended any call into the graph, and not every fault leads to a restore. */
static void mend(hosting *h)
{
    graph *g = h->runner.graph;
    if (!graph_is_being_read(g) && !g->barred && !g->sealed)
        return;
    graph_abandon_calls(g);
    g->view.orr->resize(g->view.orr, h->canary, 0);
}

void hosting_forget(hosting *h)
{
    open_turn(h, NULL);
    mend(h);
    mail_clear(h);
    task_stop_all(&h->runner.pool);
    /* A greeting has gone with its frame, and only attaching again brings another. */
    if (h->has_greeting || !h->canary->is_open)
        subscription_detach_all(&h->runner);
    h->has_greeting = false;
    h->quits_at_commit = false;
}

orr_status hosting_quit(hosting *h)
{
    if (hosting_is_frame_thread(h) && h->runner.view.orr->frame->phase != ORR_PHASE_IDLE) {
        h->quits_at_commit = true;
        return ORR_OK;
    }
    h->runner.should_quit = true;
    return h->clock->stop(h->clock);
}

/* The listeners. */

static orr_status take_turn(void *data, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    hosting *h = data;
    runner *r = &h->runner;
    const orr_frame *frame = r->view.orr->frame;
    mend(h);
    ORR_TRY(hosting_wake(h));
    open_turn(h, this_thread());
    const orr_status status = frame->phase == ORR_PHASE_ACTIVE ? step_advance(r, frame->delta_ns)
                              : frame->phase == ORR_PHASE_AGGREGATION ? step_force(r)
                                                                      : step_notify(r);
    open_turn(h, NULL);
    return status;
}

static orr_status park(void *data, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    hosting *h = data;
    /* The kernel drops the posts to a paused plugin, so after a pause its tasks begin again. */
    if (h->parked_in && h->parked_in + 1 != h->runner.view.orr->frame->id)
        task_stop_all(&h->runner.pool);
    return mail_park(h);
}

static orr_status commit(void *data, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    hosting *h = data;
    h->has_greeting = false;
    if (h->quits_at_commit) {
        h->runner.should_quit = true;
        h->quits_at_commit = false;
        ORR_TRY(h->clock->stop(h->clock));
    }
    return task_launch(&h->runner, &h->runner.started.taken);
}

/* The outcomes of tasks are on the tape, and a run that is resumed is not to quit again. */
static orr_status discard(void *data, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    hosting *h = data;
    h->has_greeting = false;
    h->quits_at_commit = false;
    return ORR_OK;
}

static orr_status close_scope(void *data, void *scope, uint32_t bytes)
{
    hosting *h = data;
    if (bytes == sizeof(orr_scope) && *(const orr_scope *)scope == h->scope) {
        hosting_forget(h);
        subscription_detach_all(&h->runner);
    }
    return ORR_OK;
}

static const struct listener {
    const char *hook;
    const char *name;
    orr_closure *function;
} listeners[] = {
    {ORR_HOOK_ACTIVE, "program_step", take_turn},
    {ORR_HOOK_AGGREGATION, "program_force", take_turn},
    {ORR_HOOK_CLEANUP, "program_notify", take_turn},
    {ORR_HOOK_HARD_CLOSE, "program_park", park},
    {ORR_HOOK_COMMIT, "program_commit", commit},
    {ORR_HOOK_DISCARD, "program_discard", discard},
    {ORR_HOOK_SCOPE_CLOSING, "program_close", close_scope},
};

orr_status hosting_connect(hosting *h)
{
    orr_context *orr = h->runner.view.orr;
    for (uint32_t i = 0; i < h->runner.intents.count; i++) {
        const orr_intent_info *intent = &h->runner.intents.items[i].intent;
        if (intent->event)
            TRY_WITHIN(orr,
                       orr->subscribe(orr, intent->event, intent->payload,
                                      intent->flags & ORR_OPTIONAL, &h->readers[i]),
                       "intent \"%s\"", intent->name);
    }
    for (const struct listener *l = listeners; l < listeners + sizeof listeners / sizeof *l; l++) {
        ORR_TRY(orr->add_callback(orr, l->name, NULL, l->function, h));
        ORR_TRY(orr->listen(orr, l->hook, orr->callback(orr, l->name), 0, 0));
    }
    return ORR_OK;
}

orr_status hosting_check_running(const hosting *h)
{
    orr_context *orr = h->runner.view.orr;
    return orr->check_callback(orr, orr->callback(orr, listeners[0].name));
}
