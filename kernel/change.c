#include "change.h"

#include "edit.h"
#include "kernel.h"
#include "swap.h"
#include "table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SHORTEST_NAP_NS 100000
#define LONGEST_NAP_NS (5 * ORR_MILLISECOND)

__attribute__((format(printf, 3, 0))) static void add_note(orr_change *change, orr_log_level level,
                                                           const char *format, va_list arguments)
{
    char text[ORR_MAX_MESSAGE];
    vsnprintf(text, sizeof text, format, arguments);
    char *note = change ? orr_buffer_extend(&change->notes, 1 + strlen(text) + 1) : NULL;
    if (note) {
        note[0] = (char)level;
        memcpy(note + 1, text, strlen(text) + 1);
    }
}

void orr_change_note(orr_change *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(change, ORR_LOG_INFO, format, arguments);
    va_end(arguments);
}

void orr_change_warn(orr_change *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(change, ORR_LOG_WARNING, format, arguments);
    va_end(arguments);
}

orr_status orr_change_blame(orr_change *change, orr_status status, const char *plugin)
{
    ORR_EACH_ENTRY (orr_edit, edit, change && status != ORR_OK ? change->edits : NULL) {
        const bool is_of_config = edit->kind == ORR_EDIT_READ_CONFIG || edit->kind == ORR_EDIT_SET;
        if (!change->blamed && (is_of_config ? !plugin : plugin && strcmp(edit->name, plugin) == 0))
            change->blamed = edit;
    }
    return status;
}

#define EACH_NOTE(note, notes)                                                                     \
    for (const char *note = (notes).bytes; note && note < (notes).bytes + (notes).used;            \
         note += strlen(note) + 1)

void orr_change_discard(orr_change *change, orr_rows *rows)
{
    orr_rows *place = rows->view.rows ? orr_buffer_extend(&change->discarded, sizeof *place) : NULL;
    if (place) {
        *place = *rows;
        rows->view.rows = NULL;
        rows->mapped_bytes = 0;
    }
    orr_rows_free(rows);
}

static void log_report(orr_change *change)
{
    if (change->status == ORR_OK && !change->is_dry_run && !change->is_logged)
        EACH_NOTE (note, change->notes)
            orr_log_report(change->kernel, ORR_TOPIC_CHANGE, note == change->notes.bytes,
                           (orr_log_level)note[0], note + 1);
    change->is_logged = true;
}

void orr_change_finish(orr_change *change)
{
    log_report(change);
    for (size_t at = 0; at < change->discarded.used; at += sizeof(orr_rows))
        orr_rows_free((orr_rows *)(void *)(change->discarded.bytes + at));
    orr_buffer_free(&change->discarded);
    orr_buffer_free(&change->deferred);
    orr_buffer_free(&change->notes);
    orr_roster_release(change->roster);
    orr_roster_release(change->base);
    free(change);
}

static void commit(orr_change *change)
{
    change->is_overtaken = change->base != change->kernel->roster;
    const orr_status status = change->is_overtaken
                                  ? ORR_FAIL(ORR_FAILED, "another change came first")
                                  : orr_swap_commit(change);
    change->status = status == ORR_CLOSED ? ORR_FAILED : status; /* which is for the caller's end */
    if (status != ORR_OK)
        change->error = orr_error_save();
    /* Where faults are expected, it is worth the stall to read of a change before its fault. */
    if (orr_fault_recovers(change->kernel))
        log_report(change);
}

void orr_change_admit(orr_kernel *kernel)
{
    orr_change_queue *queue = &kernel->changes;
    pthread_mutex_lock(&queue->lock);
    orr_change *change = queue->waiting;
    if (change)
        queue->waiting = change->next;
    atomic_store(&queue->has_waiting, queue->waiting != NULL);
    pthread_mutex_unlock(&queue->lock);
    if (!change)
        return;

    commit(change);
    pthread_mutex_lock(&queue->lock);
    const bool is_abandoned = change->is_abandoned;
    change->is_done = true;
    pthread_mutex_unlock(&queue->lock);
    if (is_abandoned && change->status != ORR_OK) /* there is nobody else to tell of it */
        orr_log_write(&kernel->host.context, ORR_LOG_ERROR, "nothing was changed: %s",
                      change->error.text);
    if (is_abandoned)
        orr_change_finish(change);
    if (atomic_load(&queue->has_waiting))
        orr_clock_nudge(&kernel->clock);
}

/* Where the change is in the queue; or else, its end. */
static orr_change **place_of(orr_change_queue *queue, const orr_change *change)
{
    orr_change **link = &queue->waiting;
    while (*link && *link != change)
        link = &(*link)->next;
    return link;
}

/* False if the change had to be left with the frame thread, which will finish it. */
static bool hand_over(orr_change *change, orr_instance *caller)
{
    orr_change_queue *queue = &change->kernel->changes;
    pthread_mutex_lock(&queue->lock);
    *place_of(queue, change) = change;
    atomic_store(&queue->has_waiting, true);
    orr_clock_nudge(&change->kernel->clock);

    /* It looks rather than being woken: waking it would be a third of the frame thread's stall. */
    for (long nap_ns = SHORTEST_NAP_NS; !change->is_done && !caller->is_detaching;
         nap_ns += nap_ns < LONGEST_NAP_NS ? nap_ns / 2 : 0) {
        pthread_mutex_unlock(&queue->lock);
        nanosleep(&(struct timespec){.tv_nsec = nap_ns}, NULL);
        pthread_mutex_lock(&queue->lock);
    }

    orr_change **link = place_of(queue, change);
    const bool is_mine = change->is_done || *link;
    if (*link) {
        *link = change->next;
        change->status = ORR_CLOSED;
        snprintf(change->error.text, sizeof change->error.text, "\"%s\" is stopping", caller->name);
    }
    change->is_abandoned = !is_mine;
    pthread_mutex_unlock(&queue->lock);
    return is_mine;
}

static void copy_report(const orr_change *change, char *report, size_t bytes)
{
    size_t used = 0;
    EACH_NOTE (note, change->notes) {
        const bool fits = used + strlen(note) + sizeof "...\n" <= bytes;
        used += (size_t)snprintf(report + used, bytes - used, "%s\n", fits ? note + 1 : "...");
        if (!fits)
            return;
    }
}

static orr_status attempt(orr_instance *caller, const orr_edit *edits, uint32_t flags, char *report,
                          size_t report_bytes, bool *is_overtaken)
{
    orr_kernel *kernel = caller->kernel;
    const bool is_frame_thread = orr_kernel_is_frame_thread(kernel);
    ORR_TRY(is_frame_thread ? orr_frame_check_between(kernel, "a change") : ORR_OK);
    orr_change *change = calloc(1, sizeof *change);
    if (!change)
        return ORR_OUT_OF_MEMORY();
    *change = (orr_change){
        .kernel = kernel, .base = orr_roster_hold(kernel), .is_dry_run = flags & ORR_DRY_RUN};
    change->status = change->base->number == 0
                         ? ORR_FAIL(ORR_WRONG_PHASE, "a change needs a kernel that has started")
                         : orr_edit_draft(change, edits);
    change->error = orr_error_save();
    if (change->status == ORR_OK && is_frame_thread)
        commit(change);
    else if (change->status == ORR_OK && !hand_over(change, caller))
        return ORR_FAIL(ORR_CLOSED, "\"%s\" is stopping", caller->name);

    const orr_status status = change->status;
    const orr_saved_error error = change->error;
    *is_overtaken = change->is_overtaken;
    ORR_EACH_ENTRY (orr_edit, edit, change->edits)
        if (edit->is_blamed)
            *edit->is_blamed = status != ORR_OK && edit == change->blamed;
    if (status == ORR_OK && report)
        copy_report(change, report, report_bytes);
    orr_change_finish(change);
    orr_error_restore(&error);
    return status;
}

static orr_status apply(const orr_changes *changes, const orr_edit *edits, uint32_t flags,
                        char *report, size_t report_bytes)
{
    orr_instance *caller = orr_instance_of(changes->slot.caller);
    orr_status status = ORR_OK;
    if (report && report_bytes)
        report[0] = '\0';
    ORR_TRY(orr_table_check_flags(flags, ORR_DRY_RUN, "`apply`"));
    for (bool is_overtaken = true; is_overtaken;) {
        is_overtaken = false;
        status = attempt(caller, edits, flags, report, report_bytes, &is_overtaken);
    }
    return status;
}

static orr_status sources(const orr_changes *changes, orr_source_visitor *visit, void *user)
{
    orr_roster *roster = orr_roster_hold(orr_kernel_of(changes->slot.provider));
    if (roster->config.path)
        visit(user, ORR_SOURCE_CONFIG, roster->config.path);
    ORR_EACH (const orr_directory, directory, roster->catalog.directories)
        visit(user, directory->is_bundled ? ORR_SOURCE_BUNDLED : ORR_SOURCE_DROP_IN,
              directory->path);
    orr_roster_release(roster);
    return ORR_OK;
}

const orr_changes orr_change_interface = {.apply = apply, .sources = sources};
