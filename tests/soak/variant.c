/* Linked with the objects of any plugin, this makes another build of it:
 *
 *     -DVARIANT=reshape   with one more field in each hashed block whose code needs no row size
 *     -DVARIANT=crash     that crashes as a frame ends, so that all of the frame has to be undone
 *     -DVARIANT=balk      that has the new fields, and crashes once it has attached
 */
#include <orrery/plugin.h>

#ifndef VARIANT
#define VARIANT reshape
#endif

enum {
    MAX_BLOCKS = 64,
    MAX_FIELDS = 64
};

/* The plugin's own entry, renamed. */
const orr_plugin *original_plugin(void);

static orr_plugin plugin;
static orr_block_info blocks[MAX_BLOCKS + 1];
static orr_type types[MAX_BLOCKS];
static orr_field fields[MAX_BLOCKS][MAX_FIELDS + 2];

static const orr_type *widen(const orr_type *narrow, size_t index)
{
    orr_field *next = fields[index];
    uint32_t flags = 0;
    ORR_EACH_ENTRY (orr_field, field, narrow->fields) {
        if (next == fields[index] + MAX_FIELDS)
            return narrow;
        *next++ = *field;
        flags |= field->flags & ORR_REPLICATED;
    }
    *next = (orr_field){.size = sizeof *next,
                        .name = "ballast",
                        .offset = (narrow->row_bytes + 7) & ~7U,
                        .bytes = 8,
                        .kind = ORR_U64,
                        .flags = flags,
                        .initial = 7};
    types[index] =
        (orr_type){sizeof *types, next->offset + next->bytes, narrow->name, fields[index]};
    return &types[index];
}

static void reshape(void)
{
    size_t count = 0;
    ORR_EACH_ENTRY (orr_block_info, block, plugin.blocks) {
        if (count == MAX_BLOCKS)
            return;
        blocks[count] = *block;
        if (block->state_class <= ORR_CLASS_DERIVED && block->layout != ORR_LAYOUT_ROWS)
            blocks[count].type = widen(block->type, count);
        count++;
    }
    plugin.blocks = blocks;
}

static orr_status stumble(orr_context *orr)
{
    orr_plugin_function *own = original_plugin()->on_frame_cleanup;
    if (orr->frame->id % 4 == 0)
        __builtin_trap();
    return own ? own(orr) : ORR_OK;
}

static void crash(void)
{
    plugin.on_frame_cleanup = stumble;
}

static orr_status fall(orr_context *orr)
{
    const orr_plugin *own = original_plugin();
    ORR_TRY(own->attach ? own->attach(orr) : ORR_OK);
    ORR_TRY(own->detach ? own->detach(orr) : ORR_OK); /* a crash would leave its threads behind */
    __builtin_trap();
}

static void balk(void)
{
    reshape();
    plugin.attach = fall;
}

ORR_EXPORT const orr_plugin *orrery_plugin(void);
const orr_plugin *orrery_plugin(void)
{
    (void)reshape, (void)crash, (void)balk;
    plugin = *original_plugin();
    VARIANT();
    return &plugin;
}
