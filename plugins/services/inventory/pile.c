#include "pile.h"

orr_status pile_reserve(orr_context *orr, const orr_block *pool)
{
    const pile_stack *before = pool->rows;
    if (before[0].rest)
        return ORR_OK;
    ORR_TRY(orr->resize(orr, pool, pool->count + 1));
    pile_stack *stacks = pool->rows;
    stacks[0].rest = pool->count - 1;
    return ORR_OK;
}

/* The link to the stack of that kind, or else the one that ends the pile. */
static item_pile *link_to(pile_stack *stacks, item_pile *link, orr_item_kind kind)
{
    while (*link && stacks[*link].kind != kind)
        link = &stacks[*link].rest;
    return link;
}

static void release(pile_stack *stacks, item_pile *link)
{
    const uint32_t row = *link;
    *link = stacks[row].rest;
    stacks[row] = (pile_stack){.rest = stacks[0].rest};
    stacks[0].rest = row;
}

void pile_add(const orr_block *pool, item_pile *pile, orr_item_stack stack)
{
    pile_stack *stacks = pool->rows;
    item_pile *link = link_to(stacks, pile, stack.kind);
    if (*link) {
        stack.count += stacks[*link].count;
        release(stacks, link);
        link = link_to(stacks, link, stack.kind);
    }
    const uint32_t row = stacks[0].rest;
    stacks[0].rest = stacks[row].rest;
    stacks[row] = (pile_stack){.kind = stack.kind, .count = stack.count};
    *link = row;
}

void pile_take(const orr_block *pool, item_pile *pile, orr_item_stack stack)
{
    pile_stack *stacks = pool->rows;
    item_pile *link = link_to(stacks, pile, stack.kind);
    stacks[*link].count -= stack.count;
    if (stacks[*link].count == 0)
        release(stacks, link);
}

uint32_t pile_count(const orr_block *pool, item_pile pile, orr_item_kind kind)
{
    pile_stack *stacks = pool->rows;
    const uint32_t row = *link_to(stacks, &pile, kind);
    return row ? stacks[row].count : 0;
}

orr_item_stack pile_first(const orr_block *pool, item_pile pile)
{
    const pile_stack *stacks = pool->rows;
    return (orr_item_stack){stacks[pile].kind, stacks[pile].count};
}

orr_status pile_list(orr_context *orr, const orr_block *pool, item_pile pile, orr_items *items)
{
    const pile_stack *stacks = pool->rows;
    uint32_t count = 0;
    for (uint32_t row = pile; row; row = stacks[row].rest)
        count++;
    orr_item_stack *copies = count ? orr->scratch(orr, count * sizeof *copies) : NULL;
    if (count && !copies)
        return ORR_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++, pile = stacks[pile].rest)
        copies[i] = pile_first(pool, pile);
    *items = (orr_items){copies, count};
    return ORR_OK;
}
