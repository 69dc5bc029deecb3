#include "write.h"

#include "edge.h"
#include "holder.h"
#include "mail.h"
#include "map.h"

static void write_word(node *root, uint64_t word)
{
    if (root->memo.word != word) {
        root->memo.word = word;
        edge_mark_readers(root);
    }
}

static orr_status write_holder(graph *g, node *root, const void *value)
{
    bool has_changed = false;
    ORR_TRY(store_may_write(&root->detail->store));
    g->sealed = "an equality";
    const orr_status status = holder_offer(root->detail, value, &has_changed);
    g->sealed = NULL;
    if (status == ORR_OK && has_changed) {
        holder_publish(root->detail);
        edge_mark_readers(root);
    }
    return status;
}

static __attribute__((noinline)) orr_status set_anything(graph *g, orr_node handle,
                                                         const void *value, uint32_t bytes)
{
    orr_context *orr = g->view.orr;
    node *root = NULL;
    ORR_TRY(graph_admit_write(g));
    ORR_TRY(graph_find(g, handle, &root));
    if (!node_has(root, NODE_ROOT))
        return FAIL(orr, ORR_INVALID, "%s takes no `set`: it is %s", node_label_of(root).text,
                    root->compute ? "computed" : "a collection; use `put`");
    if (handle == g->time)
        return FAIL(orr, ORR_REFUSED, "only the runner writes the time");
    ORR_TRY(graph_check_bytes(g, root, value, bytes));
    if (node_has(root, NODE_DETAILED))
        return write_holder(g, root, value);
    uint64_t word;
    memcpy(&word, value, sizeof word);
    write_word(root, node_has(root, NODE_REAL) ? shape_tidy_double(word) : word);
    return ORR_OK;
}

orr_status write_set(orr_graph *view, orr_node handle, const void *value, uint32_t bytes)
{
    graph *g = graph_of(view);
    node *root = graph_is_open(g) ? graph_node_for(g, handle) : NULL;
    uint64_t word;
    if (UNLIKELY(!root || root->memo.ready != handle || (uint8_t)handle != NODE_ROOT ||
                 bytes != sizeof word || !value || graph_is_being_read(g) || g->sealed))
        return set_anything(g, handle, value, bytes);
    memcpy(&word, value, sizeof word);
    write_word(root, word);
    return ORR_OK;
}

orr_status write_time(graph *g, const orr_game_time *time)
{
    return write_holder(g, graph_node_for(g, g->time), time);
}

/* The nodes are another thread's to look at, so most mistakes come to light only in `pump`. */
static orr_status post(orr_graph *view, letter head, const void *value)
{
    graph *g = graph_of(view);
    if (!head.target)
        return graph_refuse_handle(g, 0);
    if (head.bytes > MAX_VALUE_BYTES || (head.bytes && !value))
        return FAIL(view->orr, ORR_INVALID, "a posted value is null, or of more than %d bytes",
                    MAX_VALUE_BYTES);
    return g->hosting ? mail_post(g->hosting, head, value) : lane_push(&g->posts, head, value);
}

orr_status write_post_set(orr_graph *view, orr_node root, const void *value, uint32_t bytes)
{
    return post(view, (letter){root, bytes, ROUTE_SET, 0}, value);
}

orr_status write_post_put(orr_graph *view, orr_node map, uint64_t key, const void *value,
                          uint32_t bytes)
{
    return post(view, (letter){map, bytes, ROUTE_PUT, key}, value);
}

orr_status write_post_erase(orr_graph *view, orr_node map, uint64_t key)
{
    return post(view, (letter){map, 0, ROUTE_ERASE, key}, NULL);
}

static orr_status deliver(orr_graph *view, const letter *posted)
{
    const uint32_t bytes = (uint32_t)posted->bytes;
    if (posted->route == ROUTE_SET)
        return write_set(view, posted->target, letter_payload(posted), bytes);
    if (posted->route == ROUTE_PUT)
        return map_put(view, posted->target, posted->key, letter_payload(posted), bytes);
    return map_erase(view, posted->target, posted->key);
}

orr_status write_pump(orr_graph *view)
{
    graph *g = graph_of(view);
    orr_context *orr = view->orr;
    ORR_TRY(graph_admit_write(g));
    const buffer *letters = lane_take(&g->posts);
    EACH_LETTER (posted, letters)
        if (deliver(view, posted) != ORR_OK)
            orr->log(orr, ORR_LOG_WARNING, "a posted write failed: %s", orr->error(orr));
    return ORR_OK;
}
