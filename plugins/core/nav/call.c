/* What every call starts with. */
#include "self.h"

#include <stdio.h>

ORR_OPAQUE_TYPE(byte_type, uint8_t);

orr_status nav_begin(orr_context *orr, nav_call *call)
{
    nav_self *self = orr->self;
    nav_cache *cache = self->cache;
    call->orr = orr;
    call->self = self;
    call->cache = cache;
    call->grid.size = sizeof call->grid;
    ORR_TRY(orr->may_write(orr, ORR_CLASS_CACHE));
    ORR_TRY(self->level->grid(self->level, &call->grid));
    if (cache->medium_revision != call->grid.medium_revision) {
        cache->medium_revision = call->grid.medium_revision;
        cache->has_moves = false;
        cache->has_regions = false;
        for (nav_layer layer = 0; layer < NAV_LAYERS; layer++)
            fields_drop(cache, layer);
    }
    return ORR_OK;
}

orr_status nav_reserve(const nav_call *call, const char *name, uint32_t number, size_t bytes,
                       const orr_block **block)
{
    orr_context *orr = call->orr;
    if (!*block) {
        char full_name[32];
        snprintf(full_name, sizeof full_name, "%s_%u", name, number);
        const orr_block_info info = {.size = sizeof info,
                                     .name = full_name,
                                     .type = &byte_type,
                                     .state_class = ORR_CLASS_CACHE,
                                     .scope = ORR_SCOPE_LEVEL};
        ORR_TRY(orr->make_block(orr, &info, block));
    }
    return (*block)->count >= bytes ? ORR_OK : orr->resize(orr, *block, (uint32_t)bytes);
}
