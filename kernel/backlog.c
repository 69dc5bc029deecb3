#include "backlog.h"

#include "channel.h"
#include "encoding.h"
#include "kernel.h"
#include "name.h"

#include <string.h>

/* Snapshots. */

/* In a snapshot, each is followed by its rows, and then by a cursor for each of its readers. */
typedef struct saved_channel {
    orr_channel *channel;
    size_t count;
    size_t reader_count;
} saved_channel;

orr_status orr_backlog_save(const orr_kernel *kernel, orr_buffer *saved)
{
    for (orr_channel *channel = kernel->events.busy; channel; channel = channel->next_busy) {
        saved_channel head = {channel, channel->now.count, 0};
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

orr_status orr_backlog_load(orr_kernel *kernel, const orr_buffer *saved)
{
    ORR_EACH (orr_channel, channel, kernel->events.channels)
        channel->now.count = 0;
    ORR_EACH (orr_reader, reader, kernel->events.readers)
        reader->cursor = 0;
    for (size_t at = 0; at < saved->used;) {
        saved_channel head;
        memcpy(&head, saved->bytes + at, sizeof head);
        orr_channel *channel = head.channel;
        const size_t bytes = head.count * channel->now.type->row_bytes;
        ORR_TRY(orr_channel_make_room(channel, bytes));
        memcpy(channel->now.pool->rows, saved->bytes + at + sizeof head, bytes);
        channel->now.count = head.count;
        orr_channel_mark_busy(kernel, channel);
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
    const bool counts =
        orr_reader_is_reading(reader) && !orr_instance_is_observer(reader->claim.owner);
    return counts ? reader->channel->now.count - reader->cursor : 0;
}

/* A plugin's readers of one event are told apart by their order, so all of them are written. */
void orr_backlog_encode(orr_sink *sink, const orr_kernel *kernel)
{
    ORR_EACH (const orr_channel, channel, kernel->events.channels) {
        size_t unread = 0;
        for (const orr_reader *r = channel->readers; r; r = r->next_of_channel)
            unread = unread_by(r) > unread ? unread_by(r) : unread;
        if (!unread)
            continue;
        const orr_event_rows *now = &channel->now;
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
    ORR_TRY(orr_channel_make_room(channel, bytes));
    const orr_rows rows =
        orr_rows_over(channel->now.type, memset(channel->now.pool->rows, 0, bytes), saved->count);
    channel->now.count = saved->count;
    orr_channel_mark_busy(kernel, channel);
    return orr_encoding_take(saved, channel->claim.owner, strchr(channel->name, '.') + 1, &rows);
}

orr_status orr_backlog_decode(orr_source *source, orr_arena *arena, orr_kernel *kernel)
{
    ORR_TRY(orr_backlog_load(kernel, &(orr_buffer){0}));
    for (;;) {
        const char *name = NULL;
        orr_encoded saved;
        ORR_TRY(orr_source_take_text(source, &name));
        if (!*name)
            return ORR_OK;
        orr_channel *channel =
            orr_event_exists(kernel, name) ? orr_channel_find(kernel, name) : NULL;
        ORR_TRY(orr_encoding_open(source, arena, &saved));
        ORR_TRY(channel ? ORR_WITHIN(decode_rows(&saved, kernel, channel), "event \"%s\"", name)
                        : orr_encoding_take(&saved, &kernel->host, "", NULL));
        ORR_TRY(decode_readers(source, channel));
    }
}

/* What counts is what each reader has yet to see, so an observer that lags changes nothing. */
uint64_t orr_backlog_hash(const orr_kernel *kernel, const orr_onlooker *onlooker)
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
