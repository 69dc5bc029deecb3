#include "block.h"

#include "kernel.h"
#include "name.h"
#include "table.h"

#include <string.h>

/* Blocks are mapped pages, in which AddressSanitizer would see no overrun unless told where the
 * live rows end. Outside such a build these two do nothing. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(address, bytes) ((void)(address), (void)(bytes))
#endif

enum {
    CACHE_LINE = 64
};

orr_strided orr_block_values(const orr_stored_block *block, const orr_field *field)
{
    if (block->info.layout == ORR_LAYOUT_COLUMNS)
        return (orr_strided){orr_column(&block->view, field->offset), field->bytes};
    return (orr_strided){(char *)block->view.rows + field->offset, block->info.type->row_bytes};
}

/* The packed arrays that make up a block: one for each field, or one of whole rows. */
static const orr_field *arrays_of(const orr_stored_block *block)
{
    return block->info.layout == ORR_LAYOUT_COLUMNS ? block->info.type->fields : block->whole_rows;
}

static void connect(orr_stored_block *block)
{
    const bool single = block->info.layout == ORR_LAYOUT_SINGLE;
    if (block->declared)
        orr_instance_connect(block->owner, block->info.self_offset,
                             single ? block->view.rows : &block->view);
}

static void unmap(const orr_stored_block *block)
{
    ASAN_UNPOISON_MEMORY_REGION(block->view.rows, block->mapped_bytes);
    orr_guard_unmap(block->view.rows, block->mapped_bytes);
}

/* Columns are an odd number of cache lines apart for each byte of field, so that walking several
 * side by side does not crowd the same cache sets. */
static size_t column_capacity(size_t rows)
{
    return orr_round_up(rows, CACHE_LINE) | CACHE_LINE;
}

static orr_status grow(orr_stored_block *block, uint32_t count)
{
    const size_t row_bytes = block->info.type->row_bytes;
    const size_t most =
        ORR_MAX_BLOCK_BYTES / row_bytes < INT32_MAX ? ORR_MAX_BLOCK_BYTES / row_bytes : INT32_MAX;
    if (count > most)
        return ORR_FAIL(ORR_LIMIT, "%u rows are more than the limit of %zu", count, most);
    const bool columns = block->info.layout == ORR_LAYOUT_COLUMNS;
    size_t capacity = (size_t)block->view.capacity * 3 / 2;
    capacity = capacity > count && capacity <= most ? capacity : count;
    capacity = columns ? column_capacity(capacity) : capacity;

    size_t bytes = capacity * row_bytes;
    void *rows = orr_guard_map(&block->owner->kernel->guard, block->info.state_class, &bytes);
    if (!rows)
        return ORR_NO_MEMORY;
    if (!columns && bytes / row_bytes <= most)
        capacity = bytes / row_bytes;

    ASAN_POISON_MEMORY_REGION(rows, bytes);
    const orr_block grown = {.rows = rows, .capacity = (uint32_t)capacity};
    ORR_EACH_ENTRY (orr_field, array, block->view.count ? arrays_of(block) : NULL) {
        const size_t live_bytes = (size_t)block->view.count * array->bytes;
        ASAN_UNPOISON_MEMORY_REGION(orr_column(&grown, array->offset), live_bytes);
        memcpy(orr_column(&grown, array->offset), orr_column(&block->view, array->offset),
               live_bytes);
    }
    unmap(block);
    block->view.rows = rows;
    block->view.capacity = grown.capacity;
    block->mapped_bytes = bytes;
    block->used_rows = block->view.count;
    return ORR_OK;
}

static orr_status set_count(orr_stored_block *block, uint32_t count)
{
    if (count > block->view.capacity)
        ORR_TRY(ORR_WITHIN(grow(block, count), "block \"%s.%s\"", block->owner->plugin.name,
                           block->info.name));
    const size_t old = block->view.count;
    const size_t dirty_end = count < block->used_rows ? count : block->used_rows;
    ORR_EACH_ENTRY (orr_field, array, count != old ? arrays_of(block) : NULL) {
        char *values = orr_column(&block->view, array->offset);
        const size_t bytes = array->bytes;
        if (count < old)
            ASAN_POISON_MEMORY_REGION(values + count * bytes, (old - count) * bytes);
        else
            ASAN_UNPOISON_MEMORY_REGION(values + old * bytes, (count - old) * bytes);
        if (dirty_end > old)
            memset(values + old * bytes, 0, (dirty_end - old) * bytes);
    }
    block->view.count = count;
    if (count > block->used_rows)
        block->used_rows = count;
    return ORR_OK;
}

static orr_status open_block(orr_stored_block *block)
{
    ORR_TRY(set_count(block, block->info.rows));
    block->view.open = true;
    connect(block);
    return ORR_OK;
}

static void close_block(orr_stored_block *block)
{
    unmap(block);
    block->view = (orr_block){.size = sizeof block->view};
    block->mapped_bytes = 0;
    block->used_rows = 0;
    connect(block);
}

static bool lasts_with_image(const orr_block_info *info)
{
    return info->state_class == ORR_CLASS_LOCAL && info->scope == ORR_SCOPE_PERSISTENT;
}

static uint64_t block_id(const orr_instance *owner, const char *name)
{
    return orr_name_hash(orr_name_hash(owner->context.id, "."), name);
}

static orr_stored_block *find_block(const orr_instance *owner, const char *name)
{
    const uint64_t id = block_id(owner, name);
    ORR_EACH (orr_stored_block, block, owner->kernel->blocks.first)
        if (block->id == id)
            return block;
    return NULL;
}

/* A block never outlives its plugin's instance, unless it lasts with the image. */
static orr_scope scope_in_force(const orr_instance *owner, const orr_block_info *info)
{
    const orr_scope lifetime = owner->plugin.lifetime;
    return lasts_with_image(info) || info->scope > lifetime ? info->scope : lifetime;
}

/* Metrics are reported by plugin and name, whichever block they are in. */
static orr_status check_metric(const orr_instance *owner, const orr_field *metric)
{
    ORR_EACH (const orr_stored_block, block, owner->kernel->blocks.first) {
        if (block->owner != owner || block->info.layout != ORR_LAYOUT_SINGLE)
            continue;
        ORR_EACH_ENTRY (orr_field, field, block->info.type->fields)
            if (orr_type_is_metric(field) && strcmp(field->name, metric->name) == 0)
                return ORR_FAIL(ORR_INVALID, "block \"%s\" has a metric \"%s\" too; rename one",
                                block->info.name, field->name);
    }
    return ORR_OK;
}

/* Checks a block's description, and replaces what it points to with copies. */
static orr_status adopt_info(orr_stored_block *block)
{
    orr_block_info *info = &block->info;
    orr_kernel *kernel = block->owner->kernel;
    if (info->state_class > ORR_CLASS_LOCAL || info->scope > ORR_SCOPE_LEVEL ||
        info->layout > ORR_LAYOUT_SINGLE)
        return ORR_FAIL(ORR_INVALID, "there is no such class, scope or layout");
    if (orr_block_is_hashed(block) && orr_instance_is_observer(block->owner))
        return ORR_FAIL(ORR_INVALID, "an observer's blocks are cache or local");
    if (info->layout == ORR_LAYOUT_SINGLE)
        info->rows = 1;
    info->scope = scope_in_force(block->owner, info);

    const bool whole = orr_block_is_hashed(block) || info->layout == ORR_LAYOUT_COLUMNS;
    ORR_TRY(orr_type_copy(kernel, info->type, whole ? ORR_TYPE_WHOLE : 0, &info->type));
    ORR_EACH_ENTRY (orr_field, field, info->type->fields)
        if (info->layout == ORR_LAYOUT_SINGLE && orr_type_is_metric(field))
            ORR_TRY(check_metric(block->owner, field));
    block->whole_rows[0] = (orr_field){.size = sizeof(orr_field), .bytes = info->type->row_bytes};
    info->name = orr_arena_print(&kernel->arena, "%s", info->name);
    return info->name ? ORR_OK : ORR_NO_MEMORY;
}

static orr_status add_block(orr_instance *owner, const orr_block_info *info, bool declared,
                            const orr_block **view)
{
    orr_kernel *kernel = owner->kernel;
    orr_block_store *store = &kernel->blocks;
    if (store->count == ORR_MAX_BLOCKS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d blocks", ORR_MAX_BLOCKS);
    orr_stored_block *block = orr_arena_new(&kernel->arena, sizeof *block);
    if (!block)
        return ORR_NO_MEMORY;
    *block = (orr_stored_block){.view.size = sizeof block->view,
                                .owner = owner,
                                .info = *info,
                                .id = block_id(owner, info->name),
                                .declared = declared};
    ORR_TRY(adopt_info(block));
    connect(block);
    if (lasts_with_image(&block->info) || orr_scope_is_open(&kernel->scopes, block->info.scope))
        ORR_TRY(open_block(block));

    *(store->last ? &store->last->next : &store->first) = block;
    store->last = block;
    store->count++;
    *view = &block->view;
    return ORR_OK;
}

orr_status orr_block_declare(orr_instance *owner, const orr_block_info *info)
{
    ORR_TRY(orr_name_check_key("a block", info->name));
    if (find_block(owner, info->name))
        return ORR_FAIL(ORR_INVALID, "block \"%s\" is declared twice", info->name);
    const orr_block *view = NULL;
    return ORR_WITHIN(add_block(owner, info, true, &view), "block \"%s\"", info->name);
}

orr_status orr_block_make(orr_context *orr, const orr_block_info *info, const orr_block **view)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_block_info given;
    orr_table_copy_entry(&given, sizeof given, info);
    ORR_TRY(orr_kernel_check_thread(owner->kernel, "make a block"));
    ORR_TRY(orr_name_check_key("a block", given.name));

    const orr_stored_block *old = find_block(owner, given.name);
    if (old) {
        if (old->info.state_class != given.state_class || old->info.layout != given.layout ||
            old->info.scope != scope_in_force(owner, &given) ||
            !orr_type_matches(old->info.type, given.type))
            return ORR_FAIL(ORR_INVALID, "block \"%s\" exists, with another class, scope or layout",
                            given.name);
        *view = &old->view;
        return ORR_OK;
    }
    ORR_TRY(orr_block_may_write(orr, given.state_class));
    return ORR_WITHIN(add_block(owner, &given, false, view), "block \"%s\"", given.name);
}

orr_status orr_block_may_write(orr_context *orr, orr_class state_class)
{
    const orr_kernel *kernel = orr_kernel_of(orr);
    const orr_phase phase = kernel->frame.phase;
    ORR_TRY(orr_kernel_check_thread(kernel, "change state"));
    if (state_class > ORR_CLASS_DERIVED)
        return ORR_OK;
    ORR_TRY(orr_kernel_check_not_observing(kernel));
    const bool is_derived_turn = state_class == ORR_CLASS_DERIVED &&
                                 phase == ORR_PHASE_AGGREGATION && &kernel->current->context == orr;
    if (!kernel->frames.measuring && (orr_frame_may_mutate(phase) || is_derived_turn))
        return ORR_OK;
    return ORR_FAIL(
        ORR_WRONG_PHASE,
        "plugin \"%s\" may not change %s state of \"%s\" in %s; defer the change to the "
        "next frame",
        kernel->current->plugin.name, orr_class_name(state_class), orr->name,
        orr_frame_moment(kernel));
}

orr_status orr_block_resize(orr_context *orr, const orr_block *view, uint32_t count)
{
    orr_stored_block *block = (orr_stored_block *)view;
    if (!block || &block->owner->context != orr)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" may resize its own blocks only", orr->name);
    ORR_TRY(orr_block_may_write(orr, block->info.state_class));
    if (!view->open)
        return ORR_FAIL(ORR_CLOSED, "block \"%s.%s\" needs the %s scope, which is closed",
                        orr->name, block->info.name, orr_scope_name(block->info.scope));
    if (block->info.layout == ORR_LAYOUT_SINGLE)
        return ORR_FAIL(ORR_INVALID, "block \"%s.%s\" has one row", orr->name, block->info.name);
    return set_count(block, count);
}

orr_status orr_block_open_scope(orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first)
        if (block->info.scope == scope && !block->view.open)
            ORR_TRY(open_block(block));
    return ORR_OK;
}

void orr_block_close_scope(orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_stored_block, block, kernel->blocks.first)
        if (block->info.scope == scope && !lasts_with_image(&block->info))
            close_block(block);
}

void orr_block_free_all(orr_kernel *kernel)
{
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first)
        unmap(block);
}

bool orr_block_locate(const orr_kernel *kernel, const void *address, orr_block_place *place)
{
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        if ((uintptr_t)address - (uintptr_t)block->view.rows >= block->mapped_bytes)
            continue;
        *place = (orr_block_place){.block = block, .field = "(padding)"};
        ORR_EACH_ENTRY (orr_field, field, block->info.type->fields) {
            const orr_strided values = orr_block_values(block, field);
            const size_t distance = (uintptr_t)address - (uintptr_t)values.first;
            const size_t row = distance / values.stride;
            if (row < block->view.capacity && distance % values.stride < field->bytes)
                *place = (orr_block_place){block, row, field->name};
        }
        return true;
    }
    return false;
}
