#include "dump.h"

#include "collection.h"
#include "edge.h"
#include "read.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct pen {
    orr_text_sink *write;
    void *user;
} pen;

ORR_PRINTF(2) static void print(const pen *out, const char *format, ...)
{
    char text[96];
    va_list arguments;
    va_start(arguments, format);
    const int bytes = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    out->write(out->user, text, (size_t)bytes);
}

/* Graphviz gives a meaning to quotes, backslashes and entities. */
static void print_name(const pen *out, const char *name)
{
    for (; *name; name++) {
        if (*name == '"' || *name == '\\')
            print(out, "\\%c", *name);
        else if (*name == '&')
            print(out, "&amp;");
        else
            print(out, "%c", (unsigned char)*name < ' ' ? ' ' : *name);
    }
}

static void print_value(const pen *out, const node *n)
{
    const detail *head = node_has(n, NODE_DETAILED) ? n->detail : NULL;
    double real;
    memcpy(&real, &n->memo.word, sizeof real);
    if (node_has(n, NODE_STALE))
        print(out, "stale");
    else if (head && node_is_collection(n))
        print(out, "entries: %u", ((const collection *)head)->count);
    else if (head && node_has(n, NODE_WIDE))
        print(out, "bytes: %u", head->shape.bytes);
    else if (head ? head->shape.kind == ORR_F64 : node_has(n, NODE_REAL))
        print(out, "%g", real);
    else
        print(out, "%" PRId64, (int64_t)n->memo.word);
}

static bool print_node(const void *out, const node *n, uint32_t index)
{
    const char *name = node_name(n);
    print(out, "    n%u [label=\"", index);
    if (name)
        print_name(out, name);
    else
        print(out, "#%u", index);
    if (n->argument)
        print(out, " (%" PRIu64 ")", n->argument);
    print(out, "\\n");
    print_value(out, n);
    print(out, "\"%s%s%s];\n", n->compute ? "" : ", shape=box",
          node_is_collection(n) ? ", peripheries=2" : "",
          node_has(n, NODE_STALE) ? ", style=dashed" : "");
    for (const edge *e = &n->first; edge_is_linked(e); e = edge_next(e))
        if (!node_has(edge_source(e), NODE_GONE))
            print(out, "    n%u -> n%u;\n", node_index(e->link.source->ready), index);
    return true;
}

/* Shows each node, with the graph closed to whoever is shown it. */
static orr_status tour(graph *g, bool (*show)(const void *to, const node *n, uint32_t index),
                       const void *to, const pen *frame)
{
    const char *sealed = g->sealed;
    const void *open_to = graph_open_to(g, NULL);
    g->barred = g->sealed = "a dump's function";
    if (frame)
        print(frame, "digraph adaptive {\n    rankdir=LR;\n");
    for (uint32_t index = 0; index < g->node_end; index++)
        if (!node_has(graph_node_at(g, index), NODE_GONE) &&
            !show(to, graph_node_at(g, index), index))
            break;
    if (frame)
        print(frame, "}\n");
    g->barred = NULL;
    g->sealed = sealed;
    graph_open_to(g, open_to);
    return read_end(g, ORR_OK);
}

orr_status dump_graph(orr_graph *view, orr_text_sink *write, void *user)
{
    const pen out = {write, user};
    ORR_TRY(graph_admit(graph_of(view)));
    if (!write)
        return FAIL(view->orr, ORR_INVALID, "`dump` needs a function");
    return tour(graph_of(view), print_node, &out, &out);
}

typedef struct visitor {
    orr_node_visitor *visit;
    void *user;
} visitor;

static bool show_node(const void *to, const node *n, uint32_t index)
{
    const visitor *v = to;
    uint32_t sources[256];
    orr_node_view view = {.size = sizeof view,
                          .form = node_form(n),
                          .node = node_handle(n),
                          .name = node_name(n),
                          .version = n->memo.word,
                          .runs = n->runs,
                          .index = index,
                          .sources = sources};
    for (const edge *e = &n->first; edge_is_linked(e); e = edge_next(e)) {
        if (view.source_count == sizeof sources / sizeof *sources)
            break;
        if (!node_has(edge_source(e), NODE_GONE))
            sources[view.source_count++] = node_index(e->link.source->ready);
    }
    return v->visit(v->user, &view);
}

orr_status dump_nodes(orr_graph *view, orr_node_visitor *visit, void *user)
{
    ORR_TRY(graph_admit(graph_of(view)));
    if (!visit)
        return FAIL(view->orr, ORR_INVALID, "`nodes` needs a function");
    return tour(graph_of(view), show_node, &(visitor){visit, user}, NULL);
}
