/* Events: typed arrays that are kept until their slowest reader has had them. */
#ifndef KERNEL_EVENT_H
#define KERNEL_EVENT_H

#include "instance.h"

typedef struct orr_event_pools {
    orr_channel *channels;
    orr_index *channels_by_name;
    orr_channel *busy; /* those that hold rows */
    orr_reader *readers;
    uint32_t reader_count;
} orr_event_pools;

/* Makes the event, or takes it over from the plugin's last build. */
orr_status orr_event_declare(orr_instance *owner, const orr_event_info *info);

bool orr_event_exists(const orr_kernel *kernel, const char *name);

/* As an instance starts, its readers begin at the present. */
void orr_event_resume(orr_instance *instance);

/* Binds each reader to what its event has become, and fails, naming it, if that is not to be done.
 */
orr_status orr_event_verify(const orr_kernel *kernel);

/* The same, before a plugin is stopped, for the readers that are known to stay. */
orr_status orr_event_check_leaving(const orr_instance *owner, const orr_roster *next);

/* Puts back the rows that the change in progress has migrated. */
void orr_event_undo(const orr_kernel *kernel);

/* Ends a change, and with it the readers and the rows that no plugin has now. */
void orr_event_settle(const orr_kernel *kernel);

/* Drops the rows that every reader has had. */
void orr_event_drain(orr_kernel *kernel);

/* Drops the rows of events that end with `scope`. */
void orr_event_close_scope(orr_kernel *kernel, orr_scope scope);

void orr_event_free_all(orr_kernel *kernel);

/* orr_context.emit, orr_context.subscribe and orr_context.read */
orr_status orr_event_emit(orr_context *orr, orr_channel *channel, const void *rows, uint32_t count);
orr_status orr_event_subscribe(orr_context *orr, const char *event, const orr_type *type,
                               uint32_t flags, orr_reader **reader);
orr_status orr_event_read(orr_context *orr, orr_reader *reader, orr_events *events);

#endif
