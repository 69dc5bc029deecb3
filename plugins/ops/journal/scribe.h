/* The journal's two threads. One writes. The other encodes, hashes and packs snapshots, so that a
 * large one holds up no tape. Every function is for the frame thread. */
#ifndef JOURNAL_SCRIBE_H
#define JOURNAL_SCRIBE_H

#include "store.h"

#include <orrery/plugin.h>
#include <orrery/recording.h>

#include <pthread.h>

typedef struct job job;

typedef struct job_queue {
    job *first;
    job **end;
} job_queue;

/* How the writing stands. */
typedef struct scribe_news {
    int64_t lost_chapter; /* it has a gap, and so takes no more; nor does any before it */
    bool is_failing;      /* and no snapshot has been written since */
    uint32_t captures;    /* on their way */
    uint64_t frame;       /* that the file leads to */
    uint64_t snapshots;
    uint64_t failures;
    int64_t bytes;
    uint64_t saved_ticket;
    uint64_t saved_frame;
    uint64_t failed_ticket;
} scribe_news;

typedef struct scribe {
    orr_context *orr;
    const orr_recording *recording;
    store *store; /* the writer's, but after `scribe_wait` */
    int64_t flush_ns;
    int64_t most_bytes;

    pthread_t writer;
    pthread_t packer;
    pthread_mutex_t lock; /* over all below */
    pthread_cond_t to_write;
    pthread_cond_t to_pack;
    pthread_cond_t done;
    job_queue unwritten;
    job_queue unpacked;
    job *tape; /* that is still growing */
    size_t tape_room;
    size_t waiting_bytes;
    int64_t due_ns; /* of what is unwritten; 0 with nothing */
    int64_t last_id;
    orr_save *spare;
    bool is_writing;
    bool is_stopping;
    scribe_news news;
    int64_t whole_chapter; /* the latest whose first snapshot is written */
    int64_t taped_chapter; /* of the latest tape, which may be written before that snapshot is */
    uint64_t taped_frame;
    char error[ARCHIVE_ERROR_BYTES];
} scribe;

/* The first five members are set. */
orr_status scribe_start(scribe *s, int64_t last_id);

/* Writes all that waits first. */
void scribe_stop(scribe *s);
void scribe_wait(scribe *s);

scribe_news scribe_tell(scribe *s);

/* Fails with the message of the latest failure. */
orr_status scribe_blame(scribe *s);

void scribe_add_tape(scribe *s, int64_t chapter, orr_tape tape);

/* It takes the facts. */
void scribe_add_facts(scribe *s, int64_t chapter, fact *facts);

/* Captures the state, for a hash or a snapshot. A snapshot with a ticket is synced. With no chapter
 * it begins one, with those facts, which it takes. Gives the chapter. */
int64_t scribe_add_capture(scribe *s, int64_t chapter, entry_kind kind, uint64_t ticket,
                           fact *facts);

/* For a chapter that has a gap. */
void scribe_lose(scribe *s, int64_t chapter, const char *why);

#endif
