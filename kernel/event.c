#include "event.h"

#include "hash.h"
#include "kernel.h"
#include "name.h"
#include "record.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* A callback may hold rows that it has read while more are emitted. So a pool that is outgrown is
 * not freed, but kept behind its successor until the next drain. */
typedef struct pool {
    struct pool *outgrown;
    size_t capacity;
    alignas(max_align_t) char rows[];
} pool;

struct orr_channel {
    orr_channel *next;
    orr_channel *next_busy;
    bool is_busy;
    bool has_warned;
    orr_scope scope; /* with which its unread rows end */
    orr_instance *owner;
    const char *name; /* "plugin.event" */
    const orr_type *type;
    orr_reader *readers;
    pool *pool;
    size_t count;
};

struct orr_reader {
    orr_reader *next;
    orr_reader *next_of_channel;
    orr_instance *owner;  /* null once it has ended */
    orr_channel *channel; /* null for an optional event that nobody emits */
    const orr_type *type;
    bool in_place;            /* its layout is the owner's, so rows need no conversion */
    const orr_field *strided; /* the owner's field, if that alone is read, where it lies */
    bool lasts_with_image;
    size_t cursor; /* the first row that it has not had */
};

static bool is_reading(const orr_reader *reader)
{
    return reader->owner && reader->owner->running;
}

static orr_channel *find_channel(const orr_kernel *kernel, const char *name)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels)
        if (strcmp(channel->name, name) == 0)
            return channel;
    return NULL;
}

bool orr_event_exists(const orr_kernel *kernel, const char *name)
{
    return find_channel(kernel, name) != NULL;
}

orr_status orr_event_declare(orr_instance *owner, const orr_event_info *info)
{
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_name_check_key("an event", info->name));
    orr_channel *channel = orr_arena_new(&kernel->arena, sizeof *channel);
    const char *name = orr_arena_print(&kernel->arena, "%s.%s", owner->plugin.name, info->name);
    if (!channel || !name)
        return ORR_NO_MEMORY;
    if (orr_instance_is_observer(owner))
        return ORR_FAIL(ORR_INVALID, "event \"%s\": an observer emits no events", name);
    if (find_channel(kernel, name))
        return ORR_FAIL(ORR_INVALID, "event \"%s\" is declared twice", name);
    const orr_status status =
        orr_type_copy(kernel, info->type, ORR_TYPE_WHOLE | ORR_TYPE_FLAT, &channel->type);
    ORR_TRY(ORR_WITHIN(status, "event \"%s\"", name));

    channel->owner = owner;
    channel->scope = info->always ? owner->plugin.lifetime : owner->plugin.scope;
    channel->name = name;
    channel->next = kernel->events.channels;
    kernel->events.channels = channel;
    orr_instance_connect(owner, info->self_offset, channel);
    return ORR_OK;
}

static const orr_reader *slowest_reader(const orr_channel *channel)
{
    const orr_reader *slowest = NULL;
    for (const orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
        if (is_reading(reader) && (!slowest || reader->cursor < slowest->cursor))
            slowest = reader;
    return slowest;
}

static orr_status make_room(orr_channel *channel, size_t bytes)
{
    pool *old = channel->pool;
    if (old && bytes <= old->capacity)
        return ORR_OK;
    const size_t capacity = 2 * bytes + 4 * ORR_KIB;
    pool *grown = malloc(sizeof *grown + capacity);
    if (!grown)
        return ORR_OUT_OF_MEMORY();
    *grown = (pool){.outgrown = old, .capacity = capacity};
    if (old)
        memcpy(grown->rows, old->rows, channel->count * channel->type->row_bytes);
    channel->pool = grown;
    return ORR_OK;
}

orr_status orr_event_emit(orr_context *orr, orr_channel *channel, const void *rows, uint32_t count)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    const orr_phase phase = kernel->frame.phase;
    ORR_TRY(orr_frame_check_change(kernel, "emit"));
    if (!channel || &channel->owner->context != orr)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" may emit its own events only", orr->name);
    if (phase == ORR_PHASE_BEGINNING || phase == ORR_PHASE_ENDING)
        return ORR_FAIL(ORR_WRONG_PHASE, "\"%s\" cannot be emitted in %s", channel->name,
                        orr_phase_name(phase));
    if (count && !rows)
        return ORR_FAIL(ORR_INVALID, "the rows for \"%s\" are null", channel->name);
    const orr_reader *slowest = slowest_reader(channel);
    if (!slowest || count == 0)
        return ORR_OK;

    const size_t row_bytes = channel->type->row_bytes;
    const size_t total = channel->count + count;
    if ((total - slowest->cursor) * row_bytes > ORR_MAX_EVENT_BYTES)
        return ORR_FAIL(ORR_LIMIT,
                        "more than %zu MiB of \"%s\" wait for plugin \"%s\" to read them",
                        ORR_MAX_EVENT_BYTES / ORR_MIB, channel->name, slowest->owner->plugin.name);
    ORR_TRY(make_room(channel, total * row_bytes));
    memcpy(channel->pool->rows + channel->count * row_bytes, rows, count * row_bytes);
    channel->count = total;
    if (!channel->is_busy) {
        channel->is_busy = true;
        channel->next_busy = kernel->events.busy;
        kernel->events.busy = channel;
    }
    return ORR_OK;
}

static orr_status refuse_event(const orr_kernel *kernel, const char *event)
{
    orr_suggestion suggestion = {.typed = event};
    ORR_EACH (const orr_channel, channel, kernel->events.channels)
        orr_name_suggest(&suggestion, channel->name);
    return ORR_FAIL(ORR_NOT_FOUND, "no enabled plugin emits \"%s\"%s", event, suggestion.hint);
}

/* A plugin that subscribes in `start` does so in every lifetime, and gets its old reader back. */
static orr_reader *find_ended_reader(const orr_kernel *kernel, const orr_channel *channel,
                                     const orr_type *type)
{
    ORR_EACH (orr_reader, reader, kernel->events.readers)
        if (!reader->owner && reader->channel == channel && orr_type_matches(reader->type, type))
            return reader;
    return NULL;
}

static orr_status add_reader(orr_kernel *kernel, orr_channel *channel, const orr_type *type,
                             orr_reader **added)
{
    if (kernel->events.reader_count == ORR_MAX_READERS)
        return ORR_FAIL(ORR_LIMIT, "there are more than %d readers", ORR_MAX_READERS);
    orr_reader *reader = orr_arena_new(&kernel->arena, sizeof *reader);
    if (!reader)
        return ORR_NO_MEMORY;
    ORR_TRY(orr_type_copy(kernel, type, ORR_TYPE_FLAT, &reader->type));
    if (channel) {
        ORR_TRY(orr_record_check(reader->type, channel->type, &reader->in_place));
        reader->channel = channel;
        reader->next_of_channel = channel->readers;
        channel->readers = reader;
    }
    reader->next = kernel->events.readers;
    kernel->events.readers = reader;
    kernel->events.reader_count++;
    *added = reader;
    return ORR_OK;
}

orr_status orr_event_subscribe(orr_context *orr, const char *event, const orr_type *type,
                               uint32_t flags, orr_reader **reader)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_frame_check_change(kernel, "subscribe"));
    ORR_TRY(orr_name_check_key("an event", event));
    orr_channel *channel = find_channel(kernel, event);
    if (!channel && !(flags & ORR_OPTIONAL))
        return refuse_event(kernel, event);

    orr_reader *found = find_ended_reader(kernel, channel, type);
    if (!found)
        ORR_TRY(ORR_WITHIN(add_reader(kernel, channel, type, &found), "event \"%s\"", event));
    found->owner = owner;
    found->strided = channel && (flags & ORR_STRIDED)
                         ? orr_record_sole_source(found->type, channel->type)
                         : NULL;
    found->lasts_with_image = !owner->attached;
    found->cursor = channel ? channel->count : 0;
    *reader = found;
    return ORR_OK;
}

orr_status orr_event_read(orr_context *orr, orr_reader *reader, orr_events *events)
{
    *events = (orr_events){0};
    ORR_TRY(orr_frame_check_change(orr_kernel_of(orr), "read events"));
    if (!reader || reader->owner != orr_instance_of(orr) || !is_reading(reader))
        return ORR_FAIL(ORR_GONE, "this is no reader of plugin \"%s\", or it has ended", orr->name);
    const orr_channel *channel = reader->channel;
    if (!channel || reader->cursor == channel->count)
        return ORR_OK;

    const uint32_t count = orr_frame_take_budget(orr, (uint32_t)(channel->count - reader->cursor));
    const char *rows = channel->pool->rows + reader->cursor * channel->type->row_bytes;
    uint32_t stride = channel->type->row_bytes;
    if (reader->strided) {
        rows += reader->strided->offset;
    } else if (!reader->in_place) {
        stride = reader->type->row_bytes;
        void *converted = orr_frame_scratch(orr, (size_t)count * stride);
        if (!converted)
            return ORR_NO_MEMORY;
        orr_record_convert(reader->type, converted, channel->type, rows, count);
        rows = converted;
    }
    reader->cursor += count;
    *events = (orr_events){rows, count, stride};
    return ORR_OK;
}

void orr_event_resume(orr_instance *instance)
{
    ORR_EACH (orr_reader, reader, instance->kernel->events.readers)
        if (reader->owner == instance && reader->channel)
            reader->cursor = reader->channel->count;
}

void orr_event_retire(orr_instance *instance)
{
    ORR_EACH (orr_reader, reader, instance->kernel->events.readers)
        if (reader->owner == instance && !reader->lasts_with_image)
            reader->owner = NULL;
}

static void free_pools(pool *first)
{
    while (first) {
        pool *next = first->outgrown;
        free(first);
        first = next;
    }
}

static void warn_of_lag(orr_channel *channel, const orr_reader *slowest)
{
    const size_t bytes = (channel->count - slowest->cursor) * channel->type->row_bytes;
    if (channel->has_warned || bytes < ORR_MAX_EVENT_BYTES / 8)
        return;
    channel->has_warned = true;
    orr_log_write(&slowest->owner->context, ORR_LOG_WARNING,
                  "%zu MiB of \"%s\" are unread, and the run fails at %zu MiB; read them, raise "
                  "`budget` or lower `every`",
                  bytes / ORR_MIB, channel->name, ORR_MAX_EVENT_BYTES / ORR_MIB);
}

static void drain_channel(orr_channel *channel)
{
    free_pools(channel->pool->outgrown);
    channel->pool->outgrown = NULL;

    /* Moving the unread rows down waits until it gains as much room as it copies. */
    const orr_reader *slowest = slowest_reader(channel);
    const size_t had = slowest ? slowest->cursor : channel->count;
    const size_t unread = channel->count - had;
    if (slowest)
        warn_of_lag(channel, slowest);
    if (had < unread)
        return;
    const size_t row_bytes = channel->type->row_bytes;
    memcpy(channel->pool->rows, channel->pool->rows + had * row_bytes, unread * row_bytes);
    channel->count = unread;
    for (orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
        reader->cursor = is_reading(reader) ? reader->cursor - had : 0;
}

void orr_event_drain(orr_kernel *kernel)
{
    for (orr_channel **link = &kernel->events.busy; *link;) {
        orr_channel *channel = *link;
        drain_channel(channel);
        channel->is_busy = channel->count > 0;
        if (channel->is_busy)
            link = &channel->next_busy;
        else
            *link = channel->next_busy;
    }
}

void orr_event_close_scope(orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_reader, reader, kernel->events.readers)
        if (reader->channel && reader->channel->scope == scope)
            reader->cursor = reader->channel->count;
}

/* What counts is what each reader has yet to see, so an observer that lags changes nothing. */
uint64_t orr_event_hash(const orr_kernel *kernel)
{
    uint64_t sum = 0;
    ORR_EACH (const orr_reader, reader, kernel->events.readers) {
        const orr_channel *channel = reader->channel;
        if (!channel || !is_reading(reader) || orr_instance_is_observer(reader->owner) ||
            reader->cursor == channel->count)
            continue;
        const size_t row_bytes = channel->type->row_bytes;
        sum += orr_hash_rows(kernel, orr_name_hash(reader->owner->context.id, channel->name),
                             channel->type, channel->pool->rows + reader->cursor * row_bytes,
                             (channel->count - reader->cursor) * row_bytes);
    }
    return sum;
}

void orr_event_free_all(orr_kernel *kernel)
{
    ORR_EACH (const orr_channel, channel, kernel->events.channels)
        free_pools(channel->pool);
}
