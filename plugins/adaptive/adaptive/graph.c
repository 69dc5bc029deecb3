#include "graph.h"

#include "collection.h"
#include "dump.h"
#include "edge.h"
#include "hosting.h"
#include "map.h"
#include "nursery.h"
#include "read.h"
#include "write.h"

#include <stdlib.h>

orr_status graph_check_thread(graph *g)
{
    orr_context *orr = g->view.orr;
    if (g->hosting ? hosting_is_frame_thread(g->hosting) : g->thread == this_thread())
        return ORR_OK;
    return FAIL(orr, ORR_WRONG_THREAD, "the graph belongs to another thread; this one can post");
}

orr_status graph_admit(graph *g)
{
    if (graph_is_open(g))
        return ORR_OK;
    ORR_TRY(graph_check_thread(g));
    if (g->barred)
        return FAIL(g->view.orr, ORR_WRONG_PHASE, "%s may not read or write the graph", g->barred);
    return g->hosting ? hosting_wake(g->hosting) : ORR_OK;
}

orr_status graph_admit_write(graph *g)
{
    orr_context *orr = g->view.orr;
    ORR_TRY(graph_admit(g));
    if (g->running->node)
        return FAIL(orr, ORR_WRONG_PHASE,
                    "a compute only reads; write in `update`, or in an intent");
    if (g->visits || g->sealed)
        return FAIL(orr, ORR_WRONG_PHASE, "%s only reads; post the write",
                    g->visits ? "a visit of `each`" : g->sealed);
    return ORR_OK;
}

void graph_abandon_calls(graph *g)
{
    for (computing *level = g->running = &g->base; level; level = level->inner) {
        level->failure = ORR_OK;
        level->is_failure_named = false;
    }
    g->visits = 0;
    g->barred = g->sealed = NULL;
}

orr_status graph_refuse_handle(const graph *g, orr_node handle)
{
    return FAIL(g->view.orr, ORR_GONE, "%s",
                handle ? "the node has been removed, or is another graph's"
                       : "the node is null; was it added?");
}

orr_status graph_check_bytes(const graph *g, const node *n, const void *value, uint32_t bytes)
{
    const uint32_t own = node_has(n, NODE_DETAILED) ? n->detail->shape.bytes : sizeof(uint64_t);
    if (bytes != own)
        return FAIL(g->view.orr, ORR_INVALID, "a value of %s has %u bytes, not %u",
                    node_label_of(n).text, own, bytes);
    if (bytes && !value)
        return FAIL(g->view.orr, ORR_INVALID, "the value for %s is null", node_label_of(n).text);
    return ORR_OK;
}

static orr_status tell_totals(orr_graph *view, orr_graph_totals *totals)
{
    graph *g = graph_of(view);
    ORR_TRY(graph_check_thread(g));
    const orr_graph_totals now = {.nodes = g->node_count, .edges = g->edge_count};
    return provider_answer(view->orr, totals, &now, sizeof now);
}

static orr_status dispose(orr_graph *view)
{
    graph *g = graph_of(view);
    ORR_TRY(graph_check_thread(g));
    if (!g->loan)
        return FAIL(view->orr, ORR_REFUSED, "this graph goes with its runner");
    if (graph_is_being_read(g) || g->barred || g->sealed)
        return FAIL(view->orr, ORR_WRONG_PHASE,
                    "a graph cannot be disposed of from its own callbacks");
    loan_return(g->loan);
    graph_free(g);
    return ORR_OK;
}

orr_status graph_create(orr_context *orr, void *data, struct hosting *host, uint32_t serial,
                        graph **made)
{
    graph *g = *made = calloc(1, sizeof *g);
    if (!g)
        return OUT_OF_MEMORY(orr);
    g->view = (orr_graph){
        .size = sizeof g->view,
        .orr = orr,
        .add = nursery_add,
        .remove = nursery_remove,
        .get = read_get,
        .set = write_set,
        .put = map_put,
        .erase = map_erase,
        .find = collection_find,
        .each = collection_each,
        .post_set = write_post_set,
        .post_put = write_post_put,
        .post_erase = write_post_erase,
        .pump = write_pump,
        .totals = tell_totals,
        .dump = dump_graph,
        .dispose = dispose,
        .nodes = dump_nodes,
    };
    g->base.view = (orr_compute){
        .size = sizeof(orr_compute), .graph = &g->view, .data = data, .get_word = read_word};
    g->outermost = (computing){.view = g->base.view, .depth = 1, .outer = &g->base};
    g->base.inner = &g->outermost;
    g->running = &g->base;
    g->hosting = host;
    g->open_to = g->thread = host ? NULL : this_thread();
    g->first_generation = serial * UINT32_C(0x9e3779b9);
    lane_init(&g->posts, orr, !host);
    return ORR_OK;
}

void graph_free(graph *g)
{
    if (!g)
        return;
    nursery_free_all(g);
    edge_free_all(g);
    for (computing *level = g->outermost.inner, *inner; level; level = inner) {
        inner = level->inner;
        free(level);
    }
    lane_free(&g->posts);
    free(g);
}
