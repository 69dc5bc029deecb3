#include "program.h"

#include "hosting.h"
#include "mail.h"

#include <stdlib.h>

ORR_OPAQUE_TYPE(canary_type, char);

static orr_status meet_plugin(hosting *h, const orr_adaptive *adaptive)
{
    orr_context *orr = h->runner.view.orr;
    orr_plugin plugin;
    ORR_TRY(provider_meet_borrower(&adaptive->slot, ORR_ADAPTIVE_ID, &plugin));
    h->scope = plugin.scope;
    h->declared = plugin.blocks;
    h->clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *h->clock);
    h->recording = orr->lookup(orr, ORR_RECORDING_ID, sizeof *h->recording);
    return h->clock && h->recording ? ORR_OK : ORR_NO_MEMORY;
}

static orr_status build(hosting *h)
{
    orr_context *orr = h->runner.view.orr;
    store canary = {0};
    ORR_TRY(hosting_keep(
        h, &canary,
        (orr_block_info){.name = "graph", .type = &canary_type, .state_class = ORR_CLASS_CACHE}));
    h->canary = canary.block;
    ORR_TRY(h->canary->count ? orr->resize(orr, h->canary, 0) : ORR_OK);
    ORR_TRY(mail_open_for_routines(h));
    return runner_build(&h->runner);
}

/* The program's own code may crash as it is let go, and so this is a step of its own. */
static void let_go(void *data)
{
    hosting *h = data;
    if (h->runner.graph)
        graph_abandon_calls(h->runner.graph);
    runner_let_go(&h->runner);
}

static void free_hosting(void *data)
{
    hosting *h = data;
    if (h->place && (*h->place = h->next))
        h->next->place = h->place;
    let_go(h); /* for what a crash has left */
    mail_free(h);
    runner_finish(&h->runner);
    free(h->names.items);
    free(h);
}

static hosting *hosting_of(const orr_adaptive *adaptive, const char *plugin)
{
    hosting *h = service_of(adaptive)->programs;
    while (h && strcmp(h->runner.view.orr->name, plugin) != 0)
        h = h->next;
    return h;
}

orr_status program_attach(const orr_adaptive *adaptive, const orr_program *program,
                          const orr_runner_options *options, orr_runner **made)
{
    orr_context *orr = adaptive->slot.caller;
    hosting *h = calloc(1, sizeof *h);
    if (!h)
        return OUT_OF_MEMORY(orr);
    h->runner.hosting = h;
    orr_status status = runner_init(&h->runner, adaptive, program, options);
    if (status == ORR_OK && (status = orr->after_detach(orr, free_hosting, h)) == ORR_WRONG_PHASE)
        orr->fail(orr, status, "a program is attached in its plugin's `attach`, and nowhere else");
    if (status != ORR_OK) {
        free_hosting(h);
        return status;
    }
    ORR_TRY(orr->after_detach(orr, let_go, h));
    if (hosting_of(adaptive, orr->name))
        return FAIL(orr, ORR_REFUSED, "plugin \"%s\" has a program already, and can have one",
                    orr->name);

    ORR_TRY(meet_plugin(h, adaptive));
    h->is_building = true;
    status = build(h);
    h->is_building = false;
    ORR_TRY(status);
    ORR_TRY(hosting_connect(h));
    h->place = &service_of(adaptive)->programs;
    if ((h->next = *h->place))
        h->next->place = &h->next;
    *h->place = h;
    if (made)
        *made = &h->runner.view;
    return ORR_OK;
}

orr_status program_find(const orr_adaptive *adaptive, const char *plugin, orr_runner **found)
{
    orr_context *orr = adaptive->slot.caller;
    if (orr->may_write(orr, ORR_CLASS_CACHE) != ORR_OK)
        return FAIL(orr, ORR_WRONG_THREAD, "only the frame thread may find a program");
    hosting *h = hosting_of(adaptive, or_empty(plugin));
    if (!h)
        return FAIL(orr, ORR_NOT_FOUND, "no plugin \"%.64s\" has attached a program",
                    or_empty(plugin));
    TRY_WITHIN(orr, hosting_check_running(h), "the program of plugin \"%s\"", plugin);
    *found = &h->runner.view;
    return ORR_OK;
}
