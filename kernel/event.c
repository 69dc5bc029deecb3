#include "event.h"

#include "binding.h"
#include "channel.h"
#include "kernel.h"
#include "layout.h"
#include "migrate.h"
#include "name.h"
#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool orr_event_exists(const orr_kernel *kernel, const char *name)
{
    const orr_channel *channel = orr_channel_find(kernel, name);
    return channel && orr_claim_holds(channel->claim);
}

static orr_status channel_for(orr_kernel *kernel, const char *name, orr_channel **found)
{
    if ((*found = orr_channel_find(kernel, name)))
        return ORR_OK;
    orr_channel *channel = orr_arena_new(&kernel->arena, sizeof *channel);
    if (!channel || !(channel->name = orr_arena_copy_text(&kernel->arena, name)))
        return ORR_NO_MEMORY;
    ORR_TRY(orr_index_put(&kernel->events.channels_by_name, &kernel->arena, name, channel));
    channel->next = kernel->events.channels;
    *found = kernel->events.channels = channel;
    return ORR_OK;
}

static orr_reader *slowest_reader(const orr_channel *channel)
{
    orr_reader *slowest = NULL;
    for (orr_reader *reader = channel->readers; reader; reader = reader->next_of_channel)
        if (orr_reader_is_reading(reader) && (!slowest || reader->cursor < slowest->cursor))
            slowest = reader;
    return slowest;
}

/* Declaring and emitting. */

/* Rows keep their numbers, so no cursor moves. Those that every reader has had are left zero. */
static orr_status migrate(orr_channel *channel, const char *name, const orr_type *type)
{
    const orr_event_rows old = channel->before = channel->now;
    const orr_reader *slowest = slowest_reader(channel);
    const size_t had = slowest ? slowest->cursor : old.count;
    channel->now = (orr_event_rows){.type = type};
    ORR_TRY(orr_channel_make_room(channel, old.count * type->row_bytes));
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
    ORR_TRY(orr_channel_make_room(channel, total * row_bytes));
    memcpy(channel->now.pool->rows + channel->now.count * row_bytes, rows, count * row_bytes);
    channel->now.count = total;
    orr_channel_mark_busy(kernel, channel);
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
    ORR_TRY(orr_table_check_flags(flags, ORR_OPTIONAL | ORR_STRIDED, "`subscribe`"));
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
    if (!reader || reader->claim.owner != orr_instance_of(orr) || !orr_reader_is_reading(reader))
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

static void free_pools(orr_event_pool *first)
{
    while (first) {
        orr_event_pool *next = first->outgrown;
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
        reader->cursor = orr_reader_is_reading(reader) ? reader->cursor - had : 0;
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
            channel->before = (orr_event_rows){0};
        }
    }
}

void orr_event_settle(const orr_kernel *kernel)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels) {
        free_pools(channel->before.pool);
        channel->before = (orr_event_rows){0};
    }
    ORR_EACH (orr_reader, reader, kernel->events.readers) {
        reader->is_live = orr_claim_holds(reader->claim);
        if (!orr_claim_holds(reader->channel->claim))
            reader->cursor = reader->channel->now.count;
    }
}

void orr_event_free_all(orr_kernel *kernel)
{
    ORR_EACH (const orr_channel, channel, kernel->events.channels)
        free_pools(channel->now.pool);
}
