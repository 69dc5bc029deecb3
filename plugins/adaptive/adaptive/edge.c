#include "edge.h"

#include <stdlib.h>

/* No handle is its `ready`. */
static const orr_graph_memo nothing = {.ready =
                                           UINT64_C(0x6e6f7468696e6700) | NODE_GONE | NODE_WIDE};

const edge edge_end = {.link = {(orr_graph_memo *)&nothing, .seen = 1}, .ordinal = UINT32_MAX};
const edge edge_of_failure = {.link = {(orr_graph_memo *)&nothing, .seen = 1}};

void edge_init(node *n)
{
    n->first = (edge){.link = edge_end.link, .reader = n};
    n->first.link.next = (orr_graph_tie *)&edge_end.link;
}

static void join(graph *g, edge *e, node *source)
{
    e->link.source = &source->memo;
    e->next_reader = source->readers;
    e->place = &source->readers;
    if (source->readers)
        source->readers->place = &e->next_reader;
    source->readers = e;
    g->edge_count++;
}

static void leave(graph *g, const edge *e)
{
    if (!edge_is_linked(e))
        return;
    *e->place = e->next_reader;
    if (e->next_reader)
        e->next_reader->place = e->place;
    g->edge_count--;
}

static void release(graph *g, edge *e)
{
    e->next_reader = g->free_edges;
    g->free_edges = e;
}

static void cut_after(graph *g, edge *last)
{
    for (edge *e = edge_next(last); e != &edge_end; e = edge_next(e)) {
        leave(g, e);
        release(g, e);
    }
    last->link.next = (orr_graph_tie *)&edge_end.link;
}

void edge_cut_all(graph *g, node *n)
{
    cut_after(g, &n->first);
    leave(g, &n->first);
    edge_init(n);
}

void edge_cut_rest(graph *g, const computing *c)
{
    if (c->view.expected == &c->node->first.link)
        edge_cut_all(g, c->node);
    else
        cut_after(g, (edge *)c->view.last);
}

static void release_chunk(graph *g, edge *chunk)
{
    for (size_t i = CHUNK; i-- > 0;)
        release(g, &chunk[i]);
}

static orr_status add_chunk(graph *g)
{
    orr_context *orr = g->view.orr;
    if (BUFFER_COUNT(edge *, &g->edge_chunks) == MAX_EDGES / CHUNK)
        return FAIL(orr, ORR_LIMIT, "the graph has more than %d edges", MAX_EDGES);
    edge *chunk = malloc(CHUNK * sizeof *chunk);
    edge **place = chunk ? buffer_extend(orr, &g->edge_chunks, sizeof(edge *)) : NULL;
    if (!place) {
        free(chunk);
        return OUT_OF_MEMORY(orr);
    }
    release_chunk(g, *place = chunk);
    return ORR_OK;
}

orr_status edge_note_other(graph *g, computing *c, node *source)
{
    edge *e = (edge *)c->view.expected;
    if (e == &edge_of_failure)
        return c->failure;

    /* So a loop that reads one node makes one edge. A repeat that is missed here is harmless. */
    const edge *latest = source->readers;
    if (latest && latest->reader == c->node && latest->ordinal < e->ordinal)
        return ORR_OK;

    if (e == &edge_end) {
        ORR_TRY(g->free_edges ? ORR_OK : add_chunk(g));
        edge *last = (edge *)c->view.last;
        e = g->free_edges;
        g->free_edges = e->next_reader;
        *e = (edge){.link.next = last->link.next, .reader = c->node, .ordinal = last->ordinal + 1};
        last->link.next = &e->link;
    } else {
        leave(g, e);
    }
    join(g, e, source);
    e->link.seen = source->memo.word;
    c->view.last = &e->link;
    c->view.expected = e->link.next;
    return ORR_OK;
}

/* It stops at a node that is stale already, so the cost is that of what has newly become so. */
void edge_mark_readers(node *changed)
{
    changed->runs++;
    node *waiting = NULL;
    const edge *e = changed->readers;
    while (e) {
        node *reader = edge_reader(e);
        e = e->next_reader;
        if (!node_has(reader, NODE_STALE)) {
            reader->memo.ready |= NODE_STALE;
            __builtin_prefetch(reader->first.link.source); /* for when it is read */
            __builtin_prefetch(reader->first.link.next);
            if (!e) {
                e = reader->readers;
            } else if (reader->readers) {
                reader->next = waiting;
                waiting = reader;
            }
        }
        if (!e && waiting) {
            e = waiting->readers;
            waiting = waiting->next;
        }
    }
}

void edge_reset_all(graph *g)
{
    g->free_edges = NULL;
    g->edge_count = 0;
    for (size_t i = BUFFER_COUNT(edge *, &g->edge_chunks); i-- > 0;)
        release_chunk(g, *BUFFER_AT(edge *, &g->edge_chunks, i));
}

void edge_free_all(graph *g)
{
    for (size_t i = 0; i < BUFFER_COUNT(edge *, &g->edge_chunks); i++)
        free(*BUFFER_AT(edge *, &g->edge_chunks, i));
    free(g->edge_chunks.items);
}
