#include "hand.h"
#include "hosting.h"
#include "program.h"

#include <orrery/plugin.h>

static orr_status create_graph(const orr_adaptive *adaptive, void *data, orr_graph **made)
{
    loan *lent = service_of(adaptive)->loan;
    graph *g = NULL;
    const orr_status status = graph_create(adaptive->slot.caller, data, NULL, loan_take(lent), &g);
    if (status != ORR_OK) {
        loan_return(lent);
        return status;
    }
    g->loan = lent;
    *made = &g->view;
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    service *self = orr->self;
    return (self->loan = loan_open()) ? ORR_OK : OUT_OF_MEMORY(orr);
}

static orr_status detach(orr_context *orr)
{
    loan_close(((service *)orr->self)->loan);
    return ORR_OK;
}

static orr_status forget(orr_context *orr)
{
    for (hosting *h = ((service *)orr->self)->programs; h; h = h->next)
        hosting_forget(h);
    return ORR_OK;
}

static const orr_adaptive functions = {
    .attach = program_attach,
    .find = program_find,
    .create_runner = hand_create,
    .create_graph = create_graph,
};

ORR_PLUGIN(.name = "adaptive", .version = "1.0",
           .help = "An incremental graph, and the runner of programs that are built on one.",
           .self_bytes = sizeof(service),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, ORR_ADAPTIVE_ID,
                                                          .always = true, .lends_code = true)),
           .attach = attach, .detach = detach, .restored = forget);
