/* A write only marks what lies downstream as stale. A read of a stale node then goes through that
 * node's edges in the order of reading, brings each source up to date, and computes the node at the
 * first that is not what the edge has seen. So nothing is computed that the node would not read
 * anyway: there are no glitches, and a dependency that has turned around is no cycle.
 *
 * That walk keeps its way back in the nodes, and takes no stack. Calls nest only where a compute
 * reads a stale node beyond the edge that had changed, or one that is new to it. */
#include "read.h"

#include "edge.h"
#include "nursery.h"

#include <stdio.h>
#include <stdlib.h>

#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define HOT inline __attribute__((always_inline))

enum {
    NAMES_IN_A_CYCLE = 8
};

/* The node that waits for a busy one. `*c` is the level that `n` was reached in, and follows. */
static const node *waiter_of(const node *n, const computing **c)
{
    if (n->way_back)
        return n->way_back->reader;
    *c = (*c)->outer;
    return (*c)->node;
}

/* `reader` needs `needed`, which waits for it. */
static COLD orr_status refuse_cycle(const graph *g, const computing *c, const node *reader,
                                    const node *needed)
{
    const node *path[NAMES_IN_A_CYCLE];
    size_t count = 0;
    for (const node *n = reader; n != needed; n = waiter_of(n, &c))
        path[count++ % NAMES_IN_A_CYCLE] = n;

    char text[NAMES_IN_A_CYCLE * (sizeof(node_label) + 16) + 48] = "";
    int used = 0;
    for (size_t i = 0; i < count && i < NAMES_IN_A_CYCLE; i++)
        used += sprintf(text + used, "%s, which reads ",
                        node_label_of(path[(count - 1 - i) % NAMES_IN_A_CYCLE]).text);
    if (count > NAMES_IN_A_CYCLE)
        sprintf(text + used, "%zu more, and then ", count - NAMES_IN_A_CYCLE);
    return FAIL(g->view.orr, ORR_INVALID, "there is a cycle: %s reads %s%s",
                node_label_of(needed).text, text, node_label_of(needed).text);
}

/* The nodes on the way back stay stale. */
static COLD orr_status give_up(graph *g, node *n, orr_status status)
{
    for (; n; n = n->way_back ? n->way_back->reader : NULL)
        n->memo.ready &= ~(uint64_t)NODE_BUSY;
    g->running = g->running->outer;
    g->running->is_failure_named = true;
    return status;
}

/* For a compute that failed, or that read less than before. A failure is never remembered. */
static COLD orr_status conclude(graph *g, computing *c, orr_status status)
{
    if (status == ORR_OK && c->failure == ORR_OK) {
        edge_cut_rest(g, c);
        return ORR_OK;
    }
    edge_cut_all(g, c->node);
    const bool is_named = c->is_failure_named;
    status = c->failure != ORR_OK ? c->failure : status;
    c->failure = ORR_OK;
    c->is_failure_named = false;
    return is_named ? status
                    : failure_within(g->view.orr, status, "node %s", node_label_of(c->node).text);
}

static HOT orr_status compute(graph *g, computing *c, node *n)
{
    c->node = n;
    c->view.argument = n->argument;
    c->view.expected = &n->first.link;
    n->memo.word = 0;
    n->runs++;
    const orr_status status = n->compute(&c->view, &n->memo.word);
    if (UNLIKELY(node_has(n, NODE_REAL)))
        n->memo.word = shape_tidy_double(n->memo.word);
    if (UNLIKELY(status != ORR_OK || c->view.expected != &edge_end.link))
        return conclude(g, c, status);
    return ORR_OK;
}

static NOINLINE orr_status settle(graph *g, computing *c, node *n)
{
    g->running = c;
    n->memo.ready |= NODE_BUSY;
    n->way_back = NULL;
    for (edge *e = &n->first;;) {
        node *source = edge_source(e);
        if (e->link.source->ready & NODE_STALE) {
            if (UNLIKELY(node_has(source, NODE_BUSY)))
                return give_up(g, n, refuse_cycle(g, c, n, source));
            n = source;
            n->memo.ready |= NODE_BUSY;
            n->way_back = e;
            e = &n->first;
            continue;
        }
        if (e->link.source->word != e->link.seen) {
            const orr_status status = compute(g, c, n);
            if (UNLIKELY(status != ORR_OK))
                return give_up(g, n, status);
        } else if ((e = edge_next(e)) != &edge_end) {
            continue;
        }
        n->memo.ready &= ~(uint64_t)(NODE_STALE | NODE_BUSY);
        if (!(e = n->way_back))
            break;
        n = edge_reader(e);
    }
    g->running = c->outer;
    return ORR_OK;
}

/* `settle`, with no walk for the usual case: the first thing that the node read has changed. */
static HOT orr_status refresh(graph *g, computing *c, node *n)
{
    const orr_graph_tie *first = &n->first.link;
    if (UNLIKELY(first->source->ready & NODE_STALE || first->source->word == first->seen))
        return settle(g, c, n);
    g->running = c;
    n->memo.ready |= NODE_BUSY;
    n->way_back = NULL;
    const orr_status status = compute(g, c, n);
    if (UNLIKELY(status != ORR_OK))
        return give_up(g, n, status);
    n->memo.ready &= ~(uint64_t)(NODE_STALE | NODE_BUSY);
    g->running = c->outer;
    return ORR_OK;
}

/* For whatever stands in the way of computing `n` within `c`. */
static COLD orr_status prepare(const graph *g, computing *c, const node *n)
{
    orr_context *orr = g->view.orr;
    if (c->failure != ORR_OK)
        return c->failure;
    if (node_has(n, NODE_BUSY)) {
        c->is_failure_named = true;
        return refuse_cycle(g, c, c->node, n);
    }
    if (c->depth == MAX_NESTING)
        return FAIL(
            orr, ORR_LIMIT,
            "computes nest more than %d deep, at %s; read a long chain from its start first",
            MAX_NESTING, node_label_of(n).text);
    if (!(c->inner = malloc(sizeof *c->inner)))
        return OUT_OF_MEMORY(orr);
    *c->inner = (computing){.view = g->base.view, .depth = (uint16_t)(c->depth + 1), .outer = c};
    return ORR_OK;
}

static HOT orr_status use(graph *g, computing *c, node *n)
{
    if (node_has(n, NODE_STALE)) {
        if (UNLIKELY(c->failure != ORR_OK || node_has(n, NODE_BUSY) || !c->inner))
            ORR_TRY(prepare(g, c, n));
        ORR_TRY(refresh(g, c->inner, n));
    }
    if (!c->node)
        return ORR_OK;
    orr_graph_tie *link = c->view.expected;
    if (UNLIKELY(link->source != &n->memo))
        return edge_note_other(g, c, n);
    link->seen = n->memo.word;
    c->view.last = link;
    c->view.expected = link->next;
    return ORR_OK;
}

orr_status read_begin(graph *g, orr_node handle, node **found)
{
    ORR_TRY(graph_admit(g));
    ORR_TRY(graph_find(g, handle, found));
    return use(g, g->running, *found);
}

orr_status read_end(graph *g, orr_status status)
{
    if (status == ORR_WRONG_THREAD && graph_check_thread(g) != ORR_OK)
        return status;
    computing *c = g->running;
    if (c->node && status != ORR_OK && c->failure == ORR_OK) {
        c->failure = status;
        c->view.expected = (orr_graph_tie *)&edge_of_failure.link;
    }
    if (g->removed.used && !graph_is_being_read(g) && !g->sealed)
        nursery_bury_removed(g);
    return status;
}

void read_unseal(graph *g)
{
    g->sealed = NULL;
    read_end(g, ORR_OK);
}

static orr_status copy_value(graph *g, orr_node handle, void *value, uint32_t bytes)
{
    node *n = NULL;
    ORR_TRY(read_begin(g, handle, &n));
    if (node_is_collection(n))
        return FAIL(g->view.orr, ORR_INVALID, "%s is a collection; use `find` or `each`",
                    node_label_of(n).text);
    const orr_status status = graph_check_bytes(g, n, value, bytes);
    if (status == ORR_OK && value)
        memcpy(value, node_value(n), bytes);
    return status;
}

static NOINLINE orr_status get_anything(graph *g, orr_node handle, void *value, uint32_t bytes)
{
    return read_end(g, copy_value(g, handle, value, bytes));
}

/* This and read_word are `get_anything`, with short cuts for a plain number. */
orr_status read_get(orr_graph *view, orr_node handle, void *value, uint32_t bytes)
{
    graph *g = graph_of(view);
    if (UNLIKELY(!graph_is_open(g) || g->running != &g->base || node_index(handle) >= g->node_end ||
                 bytes != sizeof(uint64_t) || !value))
        return get_anything(g, handle, value, bytes);
    node *n = graph_node_at(g, node_index(handle));
    if (n->memo.ready == (handle | NODE_STALE)) {
        const orr_status status = refresh(g, &g->outermost, n);
        if (UNLIKELY(status != ORR_OK))
            return read_end(g, status);
    } else if (UNLIKELY(n->memo.ready != handle)) {
        return get_anything(g, handle, value, bytes);
    }
    memcpy(value, &n->memo.word, sizeof n->memo.word);
    return UNLIKELY(g->removed.used) ? read_end(g, ORR_OK) : ORR_OK;
}

/* For a node that the compute did not read at this point the last time. */
static NOINLINE orr_graph_word get_other_word(graph *g, computing *c, orr_node handle)
{
    node *n = graph_is_open(g) && c == g->running ? graph_node_for(g, handle) : NULL;
    uint64_t word = 0;
    if (UNLIKELY(!n || (n->memo.ready & ~(uint64_t)(NODE_STALE | NODE_BUSY)) != handle)) {
        const orr_status status = get_anything(g, handle, &word, sizeof word);
        return (orr_graph_word){word, status};
    }
    const orr_status status = use(g, c, n);
    return status == ORR_OK ? (orr_graph_word){n->memo.word, ORR_OK}
                            : (orr_graph_word){0, read_end(g, status)};
}

orr_graph_word read_word(orr_compute *view, orr_node handle)
{
    computing *c = (computing *)view;
    graph *g = graph_of(view->graph);
    node *n = (node *)view->expected->source;
    if (n->memo.ready != (handle | NODE_STALE) || UNLIKELY(!c->inner || !graph_is_open(g)))
        return get_other_word(g, c, handle);
    const orr_status status = refresh(g, c->inner, n);
    if (UNLIKELY(status != ORR_OK))
        return (orr_graph_word){0, read_end(g, status)};
    orr_graph_tie *link = view->expected;
    view->last = link;
    view->expected = link->next;
    return (orr_graph_word){link->seen = n->memo.word, ORR_OK};
}
