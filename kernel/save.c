/* The frame thread copies the blocks as they lie, and encodes the little else. */
#include "save.h"

#include "backlog.h"
#include "encoding.h"
#include "hash.h"
#include "kernel.h"

#include <stdlib.h>

/* What it points to lasts as long as the kernel, and never changes. */
typedef struct saved_block {
    orr_rows rows;
    bool is_saved;
    bool is_from_attach;
    uint64_t id;
    const char *plugin;
    const char *kept; /* the name of the type that it follows, and of that one's owner; or "" */
    const char *keeper;
} saved_block;

struct orr_save {
    orr_buffer before_blocks;
    orr_buffer after_blocks;
    orr_buffer blocks; /* a saved_block for each of the kernel's */
    orr_list_heap lists;
    uint64_t hash; /* of all but the blocks */
};

#define EACH_SAVED(block, save)                                                                    \
    for (saved_block *block = (void *)(save)->blocks.bytes;                                        \
         (block) && (char *)(block) < (save)->blocks.bytes + (save)->blocks.used; (block)++)

static void write_time(orr_sink *sink, const orr_kernel *kernel)
{
    const orr_scope_stack *scopes = &kernel->scopes;
    const uint64_t numbers[] = {
        (uint64_t)kernel->settings.seed,     kernel->frame.id,
        (uint64_t)kernel->frame.time_ns,     (uint64_t)kernel->frame.delta_ns,
        (uint64_t)kernel->clock.interval_ns, (uint64_t)kernel->roster->settings.interval};
    orr_sink_put_number(sink, ORR_SAVE_VERSION, sizeof(uint8_t));
    orr_sink_put(sink, numbers, sizeof numbers);
    orr_sink_put_number(sink, scopes->open_count, sizeof(uint8_t));
    for (orr_scope scope = 0; scope < scopes->open_count; scope++) {
        orr_sink_put_number(sink, scopes->paused[scope], sizeof(uint8_t));
        orr_sink_put(sink, &scopes->time_ns[scope], sizeof(int64_t));
    }
}

static void write_plugins(orr_sink *sink, const orr_kernel *kernel)
{
    ORR_EACH (const orr_instance, instance, kernel->every_instance) {
        const bool is_present = instance->member && !orr_instance_is_observer(instance);
        if (!is_present && !orr_is_absent(instance))
            continue;
        const orr_life life = orr_life_of(instance);
        orr_sink_put_text(sink, instance->name);
        orr_sink_put_number(sink,
                            (life.running ? ORR_SAVED_RUNNING : 0) |
                                (life.entered ? ORR_SAVED_ENTERED : 0) |
                                (life.in_world ? ORR_SAVED_IN_WORLD : 0),
                            sizeof(uint8_t));
        orr_sink_put_number(sink,
                            is_present ? instance->plugin.lifetime : instance->absence.lifetime,
                            sizeof(uint8_t));
        orr_sink_put_number(sink, is_present ? instance->plugin.scope : instance->absence.scope,
                            sizeof(uint8_t));
        orr_sink_put(sink, &life.random_draws, sizeof life.random_draws);
        orr_sink_put(sink, &life.owed_ns, sizeof life.owed_ns);
    }
    orr_sink_put_text(sink, "");
}

static orr_status copy_blocks(const orr_kernel *kernel, orr_save *save)
{
    ORR_TRY(orr_buffer_pad(&save->blocks, kernel->blocks.count * sizeof(saved_block)));
    saved_block *saved = (void *)save->blocks.bytes;
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        *saved = (saved_block){saved->rows,
                               orr_block_is_hashed(block),
                               block->is_from_attach,
                               block->id,
                               block->claim.owner->name,
                               block->kept ? block->kept->type.name : "",
                               block->kept ? block->kept->claim.owner->name : ""};
        if (saved->is_saved)
            ORR_TRY(orr_rows_copy(NULL, &saved->rows, &block->rows));
        else
            orr_rows_free(&saved->rows);
        saved++;
    }
    save->lists.heap.used = 0;
    return orr_buffer_append(&save->lists.heap, kernel->lists.heap.bytes, kernel->lists.heap.used);
}

orr_status orr_save_capture(orr_kernel *kernel, orr_save **save)
{
    if (!*save && !(*save = calloc(1, sizeof **save)))
        return ORR_OUT_OF_MEMORY();
    orr_sink before = orr_sink_into(&(*save)->before_blocks);
    orr_sink after = orr_sink_into(&(*save)->after_blocks);
    write_time(&before, kernel);
    write_plugins(&before, kernel);
    orr_callback_encode(&before, kernel);
    orr_backlog_encode(&after, kernel);
    orr_hook_encode(&after, kernel);
    orr_post_encode_deferred(&after, kernel);
    (*save)->hash = orr_hash_loose_ends(kernel, NULL);
    return before.has_failed || after.has_failed ? ORR_NO_MEMORY : copy_blocks(kernel, *save);
}

static void write_block(orr_sink *sink, const orr_save *save, const saved_block *block)
{
    const orr_block_info *info = &block->rows.info;
    const uint8_t facts[] = {(uint8_t)info->state_class, (uint8_t)info->scope,
                             (uint8_t)info->layout, block->is_from_attach,
                             block->rows.view.is_open};
    orr_sink_put_text(sink, block->plugin);
    orr_sink_put_text(sink, info->name);
    orr_sink_put_text(sink, block->keeper);
    orr_sink_put_text(sink, block->kept);
    orr_sink_put(sink, facts, sizeof facts);
    orr_sink_put_number(sink, info->rows, sizeof(uint32_t));
    orr_encoding_write(sink, &save->lists, &block->rows);
}

orr_status orr_save_encode(const orr_save *save, void *to, size_t room, size_t *bytes)
{
    orr_sink sink = {.bytes = to, .room = room};
    orr_sink_put(&sink, save->before_blocks.bytes, save->before_blocks.used);
    EACH_SAVED (block, save)
        if (block->is_saved)
            write_block(&sink, save, block);
    orr_sink_put_text(&sink, "");
    orr_sink_put(&sink, save->after_blocks.bytes, save->after_blocks.used);
    return orr_sink_finish(&sink, bytes);
}

uint64_t orr_save_hash(const orr_save *save)
{
    uint64_t sum = save->hash;
    EACH_SAVED (block, save)
        sum += block->is_saved ? orr_hash_block_rows(&save->lists, block->id, &block->rows) : 0;
    return sum;
}

void orr_save_release(orr_save *save)
{
    if (!save)
        return;
    EACH_SAVED (block, save)
        orr_rows_free(&block->rows);
    orr_buffer_free(&save->before_blocks);
    orr_buffer_free(&save->after_blocks);
    orr_buffer_free(&save->blocks);
    orr_list_free_all(&save->lists);
    free(save);
}
