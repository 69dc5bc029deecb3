/* State that a plugin keeps for entities outside `world`: a block with a row for each entity index.
 * The block grows only as far as it is used, and a row is all zero until then. */
#ifndef COMMON_ENTITY_ROWS_H
#define COMMON_ENTITY_ROWS_H

#include <orrery/api/world.h>
#include <orrery/context.h>

/* All of a handle that is not its index. A plugin that is absent or paused hears of no entity's
 * end, so a row has to say whose it is. */
static inline uint32_t entity_rows_generation(orr_entity entity)
{
    return (uint32_t)(entity >> 32);
}

static inline bool entity_rows_has(const orr_block *block, orr_entity entity)
{
    return orr_entity_index(entity) < block->count;
}

/* Grows the block to have the row of a living entity. */
static inline orr_status entity_rows_reach(orr_context *orr, const orr_block *block,
                                           orr_entity entity)
{
    return entity_rows_has(block, entity) ? ORR_OK
                                          : orr->resize(orr, block, orr_entity_index(entity) + 1);
}

/* Has `callback` clear the rows of entities that are destroyed. It goes after other listeners, so
 * that they can still use what an entity owns, and cannot leave anything to the index's next user.
 */
static inline orr_status entity_rows_listen(orr_context *orr, const char *callback)
{
    return orr->listen(orr, ORR_HOOK_DESTROYING, orr->callback(orr, callback), INT32_MAX, 0);
}

#endif
