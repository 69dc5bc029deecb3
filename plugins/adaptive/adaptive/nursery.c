#include "nursery.h"

#include "collection.h"
#include "edge.h"
#include "holder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

node_label node_label_of(const node *n)
{
    node_label label;
    const char *name = node_name(n);
    const int used = name ? sprintf(label.text, "\"%.64s\"", name)
                          : sprintf(label.text, "#%u", node_index(n->memo.ready));
    if (n->argument)
        sprintf(label.text + used, " (%" PRIu64 ")", n->argument);
    return label;
}

static bool is_free(const node *n)
{
    return !n->first.reader;
}

static void release(graph *g, node *n, uint32_t generation, uint32_t index)
{
    const uint64_t high = generation ? generation : 1;
    *n = (node){.memo.ready = high << 32 | index << NODE_INDEX_SHIFT | NODE_GONE | NODE_WIDE,
                .next = g->free_nodes};
    g->free_nodes = n;
}

static orr_status add_chunk(graph *g)
{
    orr_context *orr = g->view.orr;
    if (g->node_end == MAX_NODES)
        return FAIL(orr, ORR_LIMIT, "the graph has more than %d nodes", MAX_NODES);
    node *chunk = malloc(CHUNK * sizeof *chunk);
    node **place = chunk ? buffer_extend(orr, &g->node_chunks, sizeof(node *)) : NULL;
    if (!place) {
        free(chunk);
        return OUT_OF_MEMORY(orr);
    }
    *place = chunk;
    for (uint32_t i = CHUNK; i-- > 0;)
        release(g, &chunk[i], g->first_generation, g->node_end + i);
    g->node_end += CHUNK;
    return ORR_OK;
}

static bool is_holder(orr_node_form form)
{
    return form <= ORR_NODE_COMPUTED;
}

static void free_detail(node *n)
{
    if (!node_has(n, NODE_DETAILED))
        return;
    if (is_holder(n->detail->form))
        holder_free(n->detail);
    else
        collection_free(n->detail);
    store_free(&n->detail->store);
    free(n->detail);
}

static void bury(graph *g, node *n)
{
    edge_mark_readers(n);
    while (n->readers)
        edge_cut_all(g, n->readers->reader);
    edge_cut_all(g, n);
    free_detail(n);
    release(g, n, (uint32_t)(n->memo.ready >> 32) + 1, node_index(n->memo.ready));
}

static orr_status check_info(orr_context *orr, const orr_node_info *info)
{
    const orr_node_form form = info->form;
    if (form < ORR_NODE_ROOT || form > ORR_NODE_TOP)
        return FAIL(orr, ORR_INVALID, "there is no form %u; use ORR_ROOT or one of its kin", form);
    if (!info->compute != (form != ORR_NODE_COMPUTED) || !info->map != (form != ORR_NODE_MAPPED) ||
        !info->keep != (form != ORR_NODE_FILTERED))
        return FAIL(orr, ORR_INVALID,
                    "a computed node has a .compute, a mapped one a .map and a "
                    "filtered one a .keep, and no other node has any");
    if (info->equal && form > ORR_NODE_MAP)
        return FAIL(orr, ORR_INVALID, "only a root, a map or a computed node has an .equal");
    if (info->parameter && !info->map && !info->keep)
        return FAIL(orr, ORR_INVALID, "only a mapped or a filtered collection has a .parameter");
    if (info->source && form <= ORR_NODE_SET)
        return FAIL(orr, ORR_INVALID, "only a node that follows a collection has a .source");
    if (info->rows && form != ORR_NODE_TOP)
        return FAIL(orr, ORR_INVALID, "only an ORR_TOP has .rows");
    if (info->initial != 0 && (form != ORR_NODE_ROOT || info->type))
        return FAIL(orr, ORR_INVALID, "only a root that is a number has an .initial");
    if ((info->kind || info->type) && form > ORR_NODE_MAP && form != ORR_NODE_MAPPED)
        return FAIL(orr, ORR_INVALID,
                    "its form settles what it holds, so it has no .kind or .type");
    return ORR_OK;
}

static orr_status fill_in(graph *g, node *n, const orr_node_info *info)
{
    orr_context *orr = g->view.orr;
    const bool is_root = info->form == ORR_NODE_ROOT;
    shape value;
    ORR_TRY(check_info(orr, info));
    ORR_TRY(shape_of_node(orr, info, &value));
    n->argument = info->argument;
    n->memo.ready |= is_root ? NODE_ROOT : 0;
    if (is_holder(info->form) && !info->type && !info->equal && !(is_root && g->hosting)) {
        n->memo.ready |= value.kind == ORR_F64 ? NODE_REAL : 0;
        n->name = info->name;
        n->compute = info->compute;
        shape_initialize(&value, &n->memo.word, info->initial);
        return ORR_OK;
    }

    n->detail = calloc(1, is_holder(info->form) ? holder_bytes : collection_bytes(info->form));
    if (!n->detail)
        return OUT_OF_MEMORY(orr);
    *n->detail = (detail){.node = n, .name = info->name, .form = info->form, .shape = value};
    const bool is_wide = info->type || !(is_holder(info->form) || info->form == ORR_NODE_COUNT ||
                                         info->form == ORR_NODE_SUM);
    n->memo.ready |= NODE_DETAILED | (is_wide ? NODE_WIDE : 0);
    return (is_holder(info->form) ? holder_make : collection_make)(g, n->detail, info);
}

orr_status nursery_add(orr_graph *view, const orr_node_info *given, orr_node *handle)
{
    graph *g = graph_of(view);
    orr_node_info info;
    provider_copy_sized(&info, sizeof info, given);
    ORR_TRY(graph_is_open(g) ? ORR_OK : graph_check_thread(g));
    if (!handle)
        return FAIL(view->orr, ORR_INVALID,
                    "node \"%.64s\": the place for its handle is null; if that is in a model, "
                    "give the program its .model_bytes",
                    or_empty(info.name));
    ORR_TRY(g->free_nodes ? ORR_OK : add_chunk(g));

    node *n = g->free_nodes;
    g->free_nodes = n->next;
    n->memo.ready &= ~(uint64_t)(NODE_GONE | NODE_WIDE);
    edge_init(n);
    const orr_status status = fill_in(g, n, &info);
    if (status != ORR_OK) {
        bury(g, n);
        return failure_within(view->orr, status, "node \"%.64s\"", or_empty(info.name));
    }
    n->memo.ready |= n->compute ? NODE_STALE : 0;
    g->node_count++;
    *handle = node_handle(n);
    return ORR_OK;
}

static orr_status compute_removed(orr_compute *compute, void *value)
{
    (void)value;
    return FAIL(compute->graph->orr, ORR_GONE, "it has been removed");
}

/* During a read the node may be on the way back, or be the very one that is computed. So it only
 * stops answering to its handle, and lets go of what its owner may now free. */
static orr_status remove_later(graph *g, node *n)
{
    node **place = buffer_extend(g->view.orr, &g->removed, sizeof(node *));
    if (!place)
        return ORR_NO_MEMORY;
    *place = n;
    n->memo.ready |= NODE_GONE;
    n->compute = n->compute ? compute_removed : NULL;
    *(node_has(n, NODE_DETAILED) ? &n->detail->name : &n->name) = NULL;
    return ORR_OK;
}

orr_status nursery_remove(orr_graph *view, orr_node handle)
{
    graph *g = graph_of(view);
    node *n = NULL;
    ORR_TRY(graph_is_open(g) ? ORR_OK : graph_check_thread(g));
    ORR_TRY(graph_find(g, handle, &n));
    if (handle == g->time || (node_has(n, NODE_DETAILED) && n->detail->is_kept))
        return FAIL(view->orr, ORR_REFUSED, "%s is the program's state, and lasts with it",
                    node_label_of(n).text);
    if (graph_is_being_read(g) || g->sealed)
        ORR_TRY(remove_later(g, n));
    else
        bury(g, n);
    g->node_count--;
    return ORR_OK;
}

void nursery_bury_removed(graph *g)
{
    while (g->removed.used) {
        g->removed.used -= sizeof(node *);
        bury(g, *BUFFER_AT(node *, &g->removed, BUFFER_COUNT(node *, &g->removed)));
    }
}

orr_status nursery_reload(graph *g)
{
    edge_reset_all(g);
    orr_status status = ORR_OK;
    for (uint32_t index = 0; index < g->node_end; index++) {
        node *n = graph_node_at(g, index);
        if (is_free(n))
            continue;
        n->readers = NULL;
        n->memo.ready = (n->memo.ready & ~(uint64_t)NODE_BUSY) | (n->compute ? NODE_STALE : 0);
        edge_init(n);
        if (node_has(n, NODE_DETAILED) && is_holder(n->detail->form))
            holder_publish(n->detail);
        else if (node_has(n, NODE_DETAILED) && status == ORR_OK)
            status = collection_reload(n->detail);
    }
    nursery_bury_removed(g);
    return status;
}

void nursery_free_all(graph *g)
{
    for (uint32_t index = 0; index < g->node_end; index++)
        free_detail(graph_node_at(g, index));
    for (size_t i = 0; i < BUFFER_COUNT(node *, &g->node_chunks); i++)
        free(*BUFFER_AT(node *, &g->node_chunks, i));
    free(g->node_chunks.items);
    free(g->removed.items);
}
