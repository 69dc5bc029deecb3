/* /api/graphs. A graph keeps no history, so what has changed is found by comparing two looks. */
#include "route.h"
#include "words.h"

enum {
    MAX_NODES = 500,
};

typedef struct sighting {
    orr_node node; /* no two graphs share a handle */
    uint64_t version;
} sighting;

typedef struct tour {
    const inspector_self *self;
    wire_writer *out;
    wire_writer sightings;
    size_t place; /* in the look before, which most likely had the same order */
    uint32_t node_count;
} tour;

static bool has_changed(tour *t, const orr_node_view *view)
{
    const sighting *before = (const sighting *)(const void *)t->self->sightings.bytes;
    const size_t count = t->self->sightings.count / sizeof *before;
    wire_put_raw(&t->sightings, &(sighting){view->node, view->version}, sizeof(sighting));
    for (size_t i = 0; i < count; i++) {
        const sighting *s = &before[t->place++ % count];
        if (s->node == view->node)
            return s->version != view->version;
    }
    return false;
}

static bool put_node(void *user, const orr_node_view *view)
{
    tour *t = user;
    wire_writer *out = t->out;
    json_open(out, NULL, '{');
    json_count(out, "id", view->index);
    json_text(out, "name", view->name ? view->name : "");
    json_text(out, "form", words_node(view->form));
    json_count(out, "runs", view->runs);
    json_bool(out, "changed", has_changed(t, view));
    json_open(out, "sources", '[');
    for (uint32_t i = 0; i < view->source_count; i++)
        json_count(out, NULL, view->sources[i]);
    json_close(out, ']');
    json_close(out, '}');
    return ++t->node_count < MAX_NODES;
}

static void put_graph(void *user, const orr_plugin_view *view)
{
    tour *t = user;
    const orr_adaptive *adaptive = t->self->adaptive;
    orr_runner *runner = NULL;
    orr_graph_totals totals = {.size = sizeof totals};
    if (adaptive->find(adaptive, view->plugin->name, &runner) != ORR_OK ||
        runner->graph->totals(runner->graph, &totals) != ORR_OK)
        return;
    json_open(t->out, NULL, '{');
    json_text(t->out, "plugin", view->plugin->name);
    json_count(t->out, "node_count", totals.nodes);
    json_count(t->out, "edge_count", totals.edges);
    json_open(t->out, "nodes", '[');
    t->node_count = 0;
    runner->graph->nodes(runner->graph, put_node, t);
    json_close(t->out, ']');
    json_close(t->out, '}');
}

void graphs_gather(orr_context *orr, const char *argument, reply *r)
{
    (void)argument;
    inspector_self *self = orr->self;
    tour t = {.self = self, .out = &r->body};
    json_begin(t.out);
    json_open(t.out, "graphs", '[');
    self->reflect->plugins(self->reflect, put_graph, &t);
    json_close(t.out, ']');
    json_close(t.out, '}');
    wire_free(&self->sightings);
    self->sightings = t.sightings;
}
