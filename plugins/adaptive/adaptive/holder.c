#include "holder.h"

#include "hosting.h"

#include <stdlib.h>

typedef struct holder {
    detail head;
    orr_compute_function *compute;
    bool (*equal)(const void *old, const void *fresh);
    void *computed; /* room for a value as the compute leaves it */
    void *tidied;
} holder;

const size_t holder_bytes = sizeof(holder);

orr_status holder_offer(detail *head, const void *value, bool *has_changed)
{
    const holder *h = (const holder *)head;
    const uint32_t bytes = head->shape.bytes;
    const void *old = head->store.block->count ? head->store.block->rows : NULL;
    shape_tidy(&head->shape, h->tidied, value);
    *has_changed =
        !old || (memcmp(old, h->tidied, bytes) != 0 && !(h->equal && h->equal(old, h->tidied)));
    if (!*has_changed)
        return ORR_OK;
    ORR_TRY(old ? store_may_write(&head->store) : store_resize(&head->store, 1));
    memcpy(head->store.block->rows, h->tidied, bytes);
    head->changes++;
    return ORR_OK;
}

void holder_publish(const detail *head)
{
    node *n = head->node;
    if (node_has(n, NODE_WIDE))
        n->memo.word = head->changes;
    else if (head->store.block->count)
        shape_tidy(&head->shape, &n->memo.word, head->store.block->rows);
}

static orr_status compute_holder(orr_compute *view, void *word)
{
    (void)word;
    const computing *c = (const computing *)view;
    holder *h = (holder *)c->node->detail;
    bool has_changed = false;
    ORR_TRY(h->compute(view, memset(h->computed, 0, h->head.shape.bytes)));
    ORR_TRY(c->failure);
    ORR_TRY(holder_offer(&h->head, h->computed, &has_changed));
    holder_publish(&h->head);
    return ORR_OK;
}

/* A root's block is one struct, so that it has its initial values, and may have metrics. A computed
 * node's has no row until it is first read. */
static orr_status keep(const graph *g, detail *head, const orr_node_info *info)
{
    row_type number = {0};
    row_type_add(&number, "value", head->shape);
    number.fields[0].initial = info->initial;
    const bool is_root = head->form == ORR_NODE_ROOT;
    return hosting_keep_node(g->hosting, head, info->type ? info->type : &number.type,
                             is_root ? ORR_LAYOUT_SINGLE : ORR_LAYOUT_ROWS);
}

orr_status holder_make(graph *g, detail *head, const orr_node_info *info)
{
    orr_context *orr = g->view.orr;
    holder *h = (holder *)head;
    h->equal = info->equal;
    store_init(&head->store, orr, head->shape.bytes);
    ORR_TRY(base_grow(orr, &h->tidied, 0, head->shape.bytes));
    if (head->form == ORR_NODE_COMPUTED) {
        h->compute = info->compute;
        head->node->compute = compute_holder;
        ORR_TRY(base_grow(orr, &h->computed, 0, head->shape.bytes));
        return g->hosting && info->equal ? keep(g, head, info) : ORR_OK;
    }
    if (g->hosting)
        return keep(g, head, info);
    ORR_TRY(store_resize(&head->store, 1));
    shape_initialize(&head->shape, head->store.block->rows, info->initial);
    holder_publish(head);
    return ORR_OK;
}

void holder_free(detail *head)
{
    free(((holder *)head)->computed);
    free(((holder *)head)->tidied);
}
