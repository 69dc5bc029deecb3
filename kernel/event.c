#include "event.h"

#include "binding.h"
#include "encoding.h"
#include "hash.h"
#include "kernel.h"
#include "layout.h"
#include "migrate.h"
#include "name.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A callback may hold rows that it has read while more are emitted. So a pool that is outgrown is
 * not freed, but kept behind its successor until the next drain. */
typedef struct pool {
    struct pool *outgrown;
    size_t capacity;
    alignas(max_align_t) char rows[];
} pool;

/* The rows of an event, in one layout. */
typedef struct stream {
    const orr_type *type;
    pool *pool;
    size_t count;
} stream;

/* There is one for each name that has ever been emitted or asked for. */
struct orr_channel {
    orr_channel *next;
    orr_channel *next_busy;
    bool is_busy;
    bool has_warned;
    orr_scope scope; /* with which its unread rows end */
    orr_claim claim;
    const char *name; /* "plugin.event" */
    orr_reader *readers;
    stream now;
    stream before; /* the change in progress, if that migrated it */
};

struct orr_reader {
    orr_reader *next;
    orr_reader *next_of_channel;
    orr_claim claim;
    bool is_live; /* claimed, or at least not cleared away yet */
    uint32_t flags;
    orr_channel *channel;
    const orr_type *type;
    const orr_type *bound_to; /* the owner's layout, for which the next two were worked out */
    bool in_place;            /* its layout is the owner's, so rows need no conversion */
    const orr_field *strided; /* the owner's field, if that alone is read, where it lies */
    size_t cursor;            /* the first row that it has not had */
};

static bool is_reading(const orr_reader *reader)
{
    return reader->is_live && reader->claim.owner->life.running;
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
    const orr_channel *channel = find_channel(kernel, name);
    return channel && orr_claim_holds(channel->claim);
}

static orr_status channel_for(orr_kernel *kernel, const char *name, orr_channel **found)
{
    if ((*found = find_channel(kernel, name)))
        return ORR_OK;
    orr_channel *channel = orr_arena_new(&kernel->arena, sizeof *channel);
    if (!channel || !(channel->name = orr_arena_copy_text(&kernel->arena, name)))
        return ORR_NO_MEMORY;
    channel->next = kernel->events.channels;
    *found = kernel->events.channels = channel;
    return ORR_OK;
}

static orr_reader *slowest_reader(const orr_channel *channel)
{
    orr_reader *slowest = NULL;
    for (orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
        if (is_reading(reader) && (!slowest || reader->cursor < slowest->cursor))
            slowest = reader;
    return slowest;
}

static orr_status make_room(orr_channel *channel, size_t bytes)
{
    pool *old = channel->now.pool;
    if (old && bytes <= old->capacity)
        return ORR_OK;
    const size_t capacity = 2 * bytes + 4 * ORR_KIB;
    pool *grown = malloc(sizeof *grown + capacity);
    if (!grown)
        return ORR_OUT_OF_MEMORY();
    *grown = (pool){.outgrown = old, .capacity = capacity};
    if (old)
        memcpy(grown->rows, old->rows, channel->now.count * channel->now.type->row_bytes);
    channel->now.pool = grown;
    return ORR_OK;
}

static void mark_busy(orr_kernel *kernel, orr_channel *channel)
{
    if (channel->is_busy)
        return;
    channel->is_busy = true;
    channel->next_busy = kernel->events.busy;
    kernel->events.busy = channel;
}

/* Declaring and emitting. */

/* Rows keep their numbers, so no cursor moves. Those that every reader has had are left zero. */
static orr_status migrate(orr_channel *channel, const char *name, const orr_type *type)
{
    const stream old = channel->before = channel->now;
    const orr_reader *slowest = slowest_reader(channel);
    const size_t had = slowest ? slowest->cursor : old.count;
    channel->now = (stream){.type = type};
    ORR_TRY(make_room(channel, old.count * type->row_bytes));
    channel->now.count = old.count;
    char *rows = memset(channel->now.pool->rows, 0, old.count * type->row_bytes);
    if (had == old.count)
        return ORR_OK;
    const orr_rows to = orr_rows_over(type, rows + had * type->row_bytes, old.count - had);
    const orr_rows from =
        orr_rows_over(old.type, old.pool->rows + had * old.type->row_bytes, old.count - had);
    return orr_migrate(channel->claim.owner, name, &to, &from);
}

static orr_status claim_channel(orr_instance *owner, const orr_event_info *info, const char *name)
{
    const orr_type *type = NULL;
    orr_channel *channel = NULL;
    if (orr_instance_is_observer(owner))
        return ORR_FAIL(ORR_INVALID,
                        "an observer emits no events; post to a plugin of the simulation");
    ORR_TRY(orr_type_copy(owner->kernel, info->type, ORR_TYPE_WHOLE | ORR_TYPE_FLAT, &type));
    ORR_TRY(channel_for(owner->kernel, name, &channel));
    if (orr_claim_holds(channel->claim))
        return ORR_FAIL(ORR_INVALID, "it is declared twice");
    channel->claim = orr_claim_by(owner);
    channel->scope = info->always ? owner->plugin.lifetime : owner->plugin.scope;
    orr_instance_connect(owner, info->self_offset, channel);
    if (!channel->now.type || orr_type_matches(channel->now.type, type)) {
        channel->now.type = type;
        return ORR_OK;
    }
    orr_layout_describe(owner, info->name, channel->now.type, type);
    return migrate(channel, info->name, type);
}

orr_status orr_event_declare(orr_instance *owner, const orr_event_info *info)
{
    char name[ORR_MAX_NAME + 1 + ORR_MAX_KEY + 1];
    ORR_TRY(orr_name_check_key("an event", info->name));
    snprintf(name, sizeof name, "%s.%s", owner->name, info->name);
    return ORR_WITHIN(claim_channel(owner, info, name), "event \"%s\"", name);
}

orr_status orr_event_emit(orr_context *orr, orr_channel *channel, const void *rows, uint32_t count)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    const orr_phase phase = kernel->frame.phase;
    ORR_TRY(orr_frame_check_change(kernel, "emit"));
    if (!channel || &channel->claim.owner->context != orr)
        return ORR_FAIL(ORR_INVALID, "plugin \"%s\" may emit its own events only", orr->name);
    if (phase == ORR_PHASE_BEGINNING || phase == ORR_PHASE_ENDING)
        return ORR_FAIL(ORR_WRONG_PHASE, "\"%s\" cannot be emitted in %s", channel->name,
                        orr_phase_name(phase));
    if (count && !rows)
        return ORR_FAIL(ORR_INVALID, "the rows for \"%s\" are null", channel->name);
    const orr_reader *slowest = slowest_reader(channel);
    if (!slowest || count == 0)
        return ORR_OK;

    const size_t row_bytes = channel->now.type->row_bytes;
    const size_t total = channel->now.count + count;
    if ((total - slowest->cursor) * row_bytes > ORR_MAX_EVENT_BYTES)
        return ORR_FAIL(
            ORR_LIMIT, "more than %zu MiB of \"%s\" wait for plugin \"%s\" to read them",
            ORR_MAX_EVENT_BYTES / ORR_MIB, channel->name, slowest->claim.owner->plugin.name);
    ORR_TRY(make_room(channel, total * row_bytes));
    memcpy(channel->now.pool->rows + channel->now.count * row_bytes, rows, count * row_bytes);
    channel->now.count = total;
    mark_busy(kernel, channel);
    return ORR_OK;
}

/* Reading. */

static orr_status refuse_event(const orr_kernel *kernel, const char *event)
{
    orr_suggestion suggestion = {.typed = event};
    ORR_EACH (const orr_channel, channel, kernel->events.channels)
        if (orr_claim_holds(channel->claim))
            orr_name_suggest(&suggestion, channel->name);
    return ORR_FAIL(ORR_NOT_FOUND, "no enabled plugin emits \"%s\"%s", event, suggestion.hint);
}

static orr_status bind(orr_reader *reader)
{
    const orr_channel *channel = reader->channel;
    const orr_type *source = channel->now.type;
    if (!orr_claim_holds(channel->claim))
        return reader->flags & ORR_OPTIONAL
                   ? ORR_OK
                   : refuse_event(reader->claim.owner->kernel, channel->name);
    if (reader->bound_to == source)
        return ORR_OK;
    reader->bound_to = NULL;
    ORR_TRY(ORR_WITHIN(orr_binding_check(reader->type, source, &reader->in_place), "event \"%s\"",
                       channel->name));
    reader->strided =
        reader->flags & ORR_STRIDED ? orr_binding_sole_source(reader->type, source) : NULL;
    reader->bound_to = source;
    return ORR_OK;
}

/* A plugin's next build gets its readers back in the order in which it asks for them. */
static orr_status reader_for(orr_instance *owner, orr_channel *channel, orr_reader **found)
{
    orr_event_pools *events = &owner->kernel->events;
    orr_reader **link = &channel->readers;
    while (*link && ((*link)->claim.owner != owner || orr_claim_holds((*link)->claim)))
        link = &(*link)->next_of_channel;
    if (!*link) {
        if (events->reader_count == ORR_MAX_READERS)
            return ORR_FAIL(ORR_LIMIT, "there are more than %d readers", ORR_MAX_READERS);
        if (!(*link = orr_arena_new(&owner->kernel->arena, sizeof **link)))
            return ORR_NO_MEMORY;
        **link = (orr_reader){.next = events->readers, .claim.owner = owner, .channel = channel};
        events->readers = *link;
        events->reader_count++;
    }
    *found = *link;
    return ORR_OK;
}

orr_status orr_event_subscribe(orr_context *orr, const char *event, const orr_type *type,
                               uint32_t flags, orr_reader **reader)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_frame_check_registration(kernel, "subscribe"));
    ORR_TRY(orr_name_check_key("an event", event));
    if (owner->attached && owner != &kernel->host)
        return ORR_FAIL(ORR_WRONG_PHASE,
                        "subscribe to \"%s\" in attach, so that each new build does", event);
    if (!orr_event_exists(kernel, event) && !(flags & ORR_OPTIONAL))
        return refuse_event(kernel, event);

    orr_channel *channel = NULL;
    orr_reader *found = NULL;
    ORR_TRY(ORR_WITHIN(orr_type_copy(kernel, type, ORR_TYPE_FLAT, &type), "event \"%s\"", event));
    ORR_TRY(channel_for(kernel, event, &channel));
    ORR_TRY(reader_for(owner, channel, &found));
    found->type = type;
    found->flags = flags;
    found->bound_to = NULL;
    ORR_TRY(bind(found));
    if (!found->is_live)
        found->cursor = channel->now.count;
    found->is_live = true;
    found->claim = orr_claim_by(owner);
    *reader = found;
    return ORR_OK;
}

orr_status orr_event_verify(const orr_kernel *kernel)
{
    ORR_EACH (orr_reader, reader, kernel->events.readers) {
        const orr_instance *emitter = reader->channel->claim.owner;
        if (orr_claim_holds(reader->claim))
            ORR_TRY(ORR_WITHIN(
                orr_change_blame(kernel->change, bind(reader), emitter ? emitter->name : ""),
                "plugin \"%s\" reads \"%s\"", reader->claim.owner->name, reader->channel->name));
    }
    return ORR_OK;
}

orr_status orr_event_read(orr_context *orr, orr_reader *reader, orr_events *events)
{
    *events = (orr_events){0};
    ORR_TRY(orr_frame_check_change(orr_kernel_of(orr), "read events"));
    if (!reader || reader->claim.owner != orr_instance_of(orr) || !is_reading(reader))
        return ORR_FAIL(ORR_GONE, "this is no reader of plugin \"%s\", or it has ended", orr->name);
    const orr_channel *channel = reader->channel;
    if (reader->cursor == channel->now.count)
        return ORR_OK;

    const uint32_t count =
        orr_frame_take_budget(orr, (uint32_t)(channel->now.count - reader->cursor));
    const char *rows = channel->now.pool->rows + reader->cursor * channel->now.type->row_bytes;
    uint32_t stride = channel->now.type->row_bytes;
    if (reader->strided) {
        rows += reader->strided->offset;
    } else if (!reader->in_place) {
        stride = reader->type->row_bytes;
        void *converted = orr_frame_scratch(orr, (size_t)count * stride);
        if (!converted)
            return ORR_NO_MEMORY;
        orr_binding_convert(reader->type, converted, channel->now.type, rows, count);
        rows = converted;
    }
    reader->cursor += count;
    *events = (orr_events){rows, count, stride};
    return ORR_OK;
}

void orr_event_resume(orr_instance *instance)
{
    ORR_EACH (orr_reader, reader, instance->kernel->events.readers)
        if (reader->claim.owner == instance)
            reader->cursor = reader->channel->now.count;
}

/* Draining. */

static void free_pools(pool *first)
{
    while (first) {
        pool *next = first->outgrown;
        free(first);
        first = next;
    }
}

/* A paused plugin is not to bring down the one that it reads from, so it loses its rows instead. */
static void warn_of_lag(orr_channel *channel, orr_reader *slowest)
{
    orr_instance *owner = slowest->claim.owner;
    const size_t bytes = (channel->now.count - slowest->cursor) * channel->now.type->row_bytes;
    if (bytes < ORR_MAX_EVENT_BYTES / 8)
        return;
    if (!channel->has_warned)
        orr_log_write(&owner->context, ORR_LOG_WARNING,
                      owner->paused
                          ? "%zu MiB of \"%s\" came while it was paused, and are dropped"
                          : "%zu MiB of \"%s\" are unread, and the run fails at eight times "
                            "that; read them, raise `budget` or lower `every`",
                      bytes / ORR_MIB, channel->name);
    channel->has_warned = true;
    if (owner->paused)
        slowest->cursor = channel->now.count;
}

static void drain_channel(orr_channel *channel)
{
    free_pools(channel->now.pool->outgrown);
    channel->now.pool->outgrown = NULL;

    /* Moving the unread rows down waits until it gains as much room as it copies. */
    orr_reader *slowest = slowest_reader(channel);
    const size_t had = slowest ? slowest->cursor : channel->now.count;
    const size_t unread = channel->now.count - had;
    if (slowest)
        warn_of_lag(channel, slowest);
    if (had < unread)
        return;
    const size_t row_bytes = channel->now.type->row_bytes;
    memcpy(channel->now.pool->rows, channel->now.pool->rows + had * row_bytes, unread * row_bytes);
    channel->now.count = unread;
    for (orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
        reader->cursor = is_reading(reader) ? reader->cursor - had : 0;
}

void orr_event_drain(orr_kernel *kernel)
{
    for (orr_channel **link = &kernel->events.busy; *link;) {
        orr_channel *channel = *link;
        drain_channel(channel);
        channel->is_busy = channel->now.count > 0;
        if (channel->is_busy)
            link = &channel->next_busy;
        else
            *link = channel->next_busy;
    }
}

void orr_event_close_scope(orr_kernel *kernel, orr_scope scope)
{
    ORR_EACH (orr_reader, reader, kernel->events.readers)
        if (reader->channel->scope == scope)
            reader->cursor = reader->channel->now.count;
}

/* Changes. */

orr_status orr_event_check_leaving(const orr_instance *owner, const orr_roster *next)
{
    ORR_EACH (const orr_reader, reader, owner->kernel->events.readers) {
        const orr_member *member = orr_roster_find(next, reader->claim.owner->name);
        if (reader->channel->claim.owner == owner && orr_claim_holds(reader->claim) &&
            !(reader->flags & ORR_OPTIONAL) && member && !member->renews)
            return ORR_FAIL(ORR_NOT_FOUND,
                            "plugin \"%s\" reads \"%s\", so \"%s\" cannot stop without it",
                            member->plugin.name, reader->channel->name, owner->name);
    }
    return ORR_OK;
}

void orr_event_undo(const orr_kernel *kernel)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels) {
        if (channel->before.type) {
            if (channel->before.pool)
                free_pools(channel->now.pool);
            else
                channel->before.pool = channel->now.pool; /* one that has been busy needs one */
            channel->now = channel->before;
            channel->before = (stream){0};
        }
    }
}

void orr_event_settle(const orr_kernel *kernel)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels) {
        free_pools(channel->before.pool);
        channel->before = (stream){0};
    }
    ORR_EACH (orr_reader, reader, kernel->events.readers) {
        reader->is_live = orr_claim_holds(reader->claim);
        if (!orr_claim_holds(reader->channel->claim))
            reader->cursor = reader->channel->now.count;
    }
}

/* Snapshots. */

/* In a snapshot, each is followed by its rows, and then by a cursor for each of its readers. */
typedef struct saved_stream {
    orr_channel *channel;
    size_t count;
    size_t reader_count;
} saved_stream;

orr_status orr_event_save(const orr_kernel *kernel, orr_buffer *saved)
{
    for (orr_channel *channel = kernel->events.busy; channel; channel = channel->next_busy) {
        saved_stream head = {channel, channel->now.count, 0};
        for (const orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
            head.reader_count++;
        ORR_TRY(orr_buffer_append(saved, &head, sizeof head));
        ORR_TRY(orr_buffer_append(saved, channel->now.pool->rows,
                                  head.count * channel->now.type->row_bytes));
        for (const orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
            ORR_TRY(orr_buffer_append(saved, &reader->cursor, sizeof reader->cursor));
    }
    return ORR_OK;
}

orr_status orr_event_load(orr_kernel *kernel, const orr_buffer *saved)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels)
        channel->now.count = 0;
    ORR_EACH (orr_reader, reader, kernel->events.readers)
        reader->cursor = 0;
    for (size_t at = 0; at < saved->used;) {
        saved_stream head;
        memcpy(&head, saved->bytes + at, sizeof head);
        orr_channel *channel = head.channel;
        const size_t bytes = head.count * channel->now.type->row_bytes;
        ORR_TRY(make_room(channel, bytes));
        memcpy(channel->now.pool->rows, saved->bytes + at + sizeof head, bytes);
        channel->now.count = head.count;
        mark_busy(kernel, channel);
        at += sizeof head + bytes;
        for (orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel) {
            reader->cursor = head.count;
            if (head.reader_count > 0) {
                head.reader_count--;
                memcpy(&reader->cursor, saved->bytes + at, sizeof reader->cursor);
                at += sizeof reader->cursor;
            }
        }
    }
    return ORR_OK;
}

/* Saves, and the hash. */

static size_t unread_by(const orr_reader *reader)
{
    const bool counts = is_reading(reader) && !orr_instance_is_observer(reader->claim.owner);
    return counts ? reader->channel->now.count - reader->cursor : 0;
}

/* A plugin's readers of one event are told apart by their order, so all of them are written. */
void orr_event_encode(orr_sink *sink, const orr_kernel *kernel)
{
    ORR_EACH (const orr_channel, channel, kernel->events.channels) {
        size_t unread = 0;
        for (const orr_reader *r = channel->readers; r; r = r->next_of_channel)
            unread = unread_by(r) > unread ? unread_by(r) : unread;
        if (!unread)
            continue;
        const stream *now = &channel->now;
        const orr_rows rows = orr_rows_over(
            now->type, now->pool->rows + (now->count - unread) * now->type->row_bytes, unread);
        orr_sink_put_text(sink, channel->name);
        orr_encoding_write(sink, NULL, &rows);
        for (const orr_reader *r = channel->readers; r; r = r->next_of_channel) {
            if (r->is_live && !orr_instance_is_observer(r->claim.owner)) {
                orr_sink_put_text(sink, r->claim.owner->name);
                orr_sink_put_number(sink, (uint32_t)unread_by(r), sizeof(uint32_t));
            }
        }
        orr_sink_put_text(sink, "");
    }
    orr_sink_put_text(sink, "");
}

#define UNPLACED SIZE_MAX

/* `channel` may be null. A reader that the save lacks has had every row. */
static orr_status decode_readers(orr_source *source, const orr_channel *channel)
{
    orr_reader *first = channel ? channel->readers : NULL;
    const char *plugin = NULL;
    orr_status status = ORR_OK;
    for (orr_reader *r = first; r; r = r->next_of_channel)
        r->cursor = UNPLACED;
    while (status == ORR_OK && (status = orr_source_take_text(source, &plugin)) == ORR_OK &&
           *plugin) {
        uint32_t unread = 0;
        orr_reader *r = first;
        status = orr_source_take_number(source, sizeof unread, &unread);
        while (r &&
               (r->cursor != UNPLACED || !r->is_live || strcmp(r->claim.owner->name, plugin) != 0))
            r = r->next_of_channel;
        if (r && unread <= channel->now.count)
            r->cursor = channel->now.count - unread;
    }
    for (orr_reader *r = first; r; r = r->next_of_channel)
        r->cursor = r->cursor == UNPLACED ? channel->now.count : r->cursor;
    return status;
}

static orr_status decode_rows(const orr_encoded *saved, orr_kernel *kernel, orr_channel *channel)
{
    const size_t bytes = (size_t)saved->count * channel->now.type->row_bytes;
    if (bytes > 2 * ORR_MAX_EVENT_BYTES)
        return ORR_FAIL(ORR_INVALID, "too many rows wait: %zu MiB, in this build's layout",
                        bytes / ORR_MIB);
    channel->now.count = 0;
    ORR_TRY(make_room(channel, bytes));
    const orr_rows rows =
        orr_rows_over(channel->now.type, memset(channel->now.pool->rows, 0, bytes), saved->count);
    channel->now.count = saved->count;
    mark_busy(kernel, channel);
    return orr_encoding_take(saved, channel->claim.owner, strchr(channel->name, '.') + 1, &rows);
}

orr_status orr_event_decode(orr_source *source, orr_arena *arena, orr_kernel *kernel)
{
    ORR_TRY(orr_event_load(kernel, &(orr_buffer){0}));
    for (;;) {
        const char *name = NULL;
        orr_encoded saved;
        ORR_TRY(orr_source_take_text(source, &name));
        if (!*name)
            return ORR_OK;
        orr_channel *channel = orr_event_exists(kernel, name) ? find_channel(kernel, name) : NULL;
        ORR_TRY(orr_encoding_open(source, arena, &saved));
        ORR_TRY(channel ? ORR_WITHIN(decode_rows(&saved, kernel, channel), "event \"%s\"", name)
                        : orr_encoding_take(&saved, &kernel->host, "", NULL));
        ORR_TRY(decode_readers(source, channel));
    }
}

/* What counts is what each reader has yet to see, so an observer that lags changes nothing. */
uint64_t orr_event_hash(const orr_kernel *kernel, const orr_onlooker *onlooker)
{
    uint64_t sum = 0;
    ORR_EACH (const orr_reader, reader, kernel->events.readers) {
        const orr_channel *channel = reader->channel;
        if (!unread_by(reader))
            continue;
        const size_t row_bytes = channel->now.type->row_bytes;
        const uint64_t hash = orr_hash_rows(
            &kernel->lists, orr_name_hash(reader->claim.owner->context.id, channel->name),
            channel->now.type, channel->now.pool->rows + reader->cursor * row_bytes,
            (channel->now.count - reader->cursor) * row_bytes);
        sum += orr_hash_show(onlooker, channel->claim.owner->name, "event", channel->name, hash);
    }
    return sum;
}

void orr_event_free_all(orr_kernel *kernel)
{
    ORR_EACH (const orr_channel, channel, kernel->events.channels)
        free_pools(channel->now.pool);
}
