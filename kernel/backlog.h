/* The events that wait to be read, as state: in snapshots, in saves and in the hash. */
#ifndef KERNEL_BACKLOG_H
#define KERNEL_BACKLOG_H

#include "buffer.h"
#include "hash.h"
#include "stream.h"

/* For a snapshot: the rows, and each reader's place in them. */
orr_status orr_backlog_save(const orr_kernel *kernel, orr_buffer *saved);
orr_status orr_backlog_load(orr_kernel *kernel, const orr_buffer *saved);

/* For a save: the rows that the simulation has yet to read. */
void orr_backlog_encode(orr_sink *sink, const orr_kernel *kernel);
orr_status orr_backlog_decode(orr_source *source, orr_arena *arena, orr_kernel *kernel);

uint64_t orr_backlog_hash(const orr_kernel *kernel, const orr_onlooker *onlooker);

#endif
