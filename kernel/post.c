#include "post.h"

#include "hash.h"
#include "kernel.h"

#include <stdalign.h>
#include <string.h>

typedef struct letter {
    orr_callback handle; /* 0 once it has been dropped */
    uint32_t bytes;
    alignas(max_align_t) char payload[];
} letter;

static size_t footprint(uint32_t bytes)
{
    return sizeof(letter) + orr_round_up(bytes, alignof(letter));
}

/* The letter after `previous`, or the first if that is null; null at the end. */
static letter *next_letter(const orr_buffer *lane, const letter *previous)
{
    const size_t at =
        previous ? (size_t)((const char *)previous - lane->bytes) + footprint(previous->bytes) : 0;
    return at < lane->used ? (letter *)(void *)(lane->bytes + at) : NULL;
}

static orr_status append(orr_buffer *lane, orr_callback handle, const void *payload, uint32_t bytes)
{
    if (lane->used + footprint(bytes) > ORR_MAX_QUEUE_BYTES)
        return ORR_FAIL(ORR_LIMIT, "more than %zu MiB of work would wait for the next frame",
                        ORR_MAX_QUEUE_BYTES / ORR_MIB);
    letter *added = orr_buffer_extend(lane, footprint(bytes));
    if (!added)
        return ORR_NO_MEMORY;
    added->handle = handle;
    added->bytes = bytes;
    if (bytes)
        memcpy(added->payload, payload, bytes);
    return ORR_OK;
}

orr_status orr_post_send(orr_context *orr, orr_callback handle, const void *payload, uint32_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    orr_post_office *office = &kernel->posts;
    if (bytes && !payload)
        return ORR_FAIL(ORR_INVALID, "the payload of a post is null");
    pthread_mutex_lock(&office->lock);
    const orr_status status = append(&office->posted, handle, payload, bytes);
    const bool is_first = !atomic_exchange(&office->has_posts, true);
    pthread_mutex_unlock(&office->lock);
    if (is_first)
        orr_clock_wake_if_paused(&kernel->clock);
    return status;
}

orr_status orr_post_defer(orr_context *orr, orr_callback handle, const void *payload,
                          uint32_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    const orr_named_callback *callback = NULL;
    ORR_TRY(orr_frame_check_change(kernel, "defer"));
    ORR_TRY(orr_callback_find(kernel, handle, &callback));
    ORR_TRY(orr_callback_check(callback, payload, bytes));
    return append(&kernel->posts.deferred, handle, payload, bytes);
}

void orr_post_admit(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    if (!atomic_load(&office->has_posts))
        return;
    pthread_mutex_lock(&office->lock);
    orr_buffer_swap(&office->posted, &office->posted_in_hand);
    atomic_store(&office->has_posts, false);
    pthread_mutex_unlock(&office->lock);

    orr_context *host = &kernel->host.context;
    orr_buffer *lane = &office->posted_in_hand;
    for (letter *post = NULL; (post = next_letter(lane, post));) {
        orr_error_clear();
        if (orr_callback_call(host, post->handle, post->payload, post->bytes) != ORR_OK)
            orr_log_write(host, ORR_LOG_WARNING, "a post failed: %s", orr_last_error());
    }
    orr_error_clear();
    lane->used = 0;
}

orr_status orr_post_run_deferred(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    if (office->deferred.used == 0)
        return ORR_OK;
    orr_buffer *lane = &office->deferred_in_hand;
    orr_buffer_swap(&office->deferred, lane);
    orr_status status = ORR_OK;
    for (letter *work = NULL; status == ORR_OK && (work = next_letter(lane, work));)
        if (work->handle)
            status =
                orr_callback_call(&kernel->host.context, work->handle, work->payload, work->bytes);
    lane->used = 0;
    return status;
}

static const orr_named_callback *callback_of(const orr_kernel *kernel, const letter *work)
{
    const orr_named_callback *callback = NULL;
    if (work->handle)
        orr_callback_find(kernel, work->handle, &callback);
    return callback;
}

static void drop_work(const orr_kernel *kernel, const orr_buffer *lane)
{
    for (letter *work = NULL; (work = next_letter(lane, work));) {
        const orr_named_callback *callback = callback_of(kernel, work);
        if (callback && !orr_callback_is_ready(callback))
            work->handle = 0;
    }
}

void orr_post_close_scope(const orr_kernel *kernel)
{
    drop_work(kernel, &kernel->posts.deferred);
    drop_work(kernel, &kernel->posts.deferred_in_hand);
}

uint64_t orr_post_hash(const orr_kernel *kernel)
{
    uint64_t hash = 0;
    for (const letter *work = NULL; (work = next_letter(&kernel->posts.deferred, work));) {
        const orr_named_callback *callback = callback_of(kernel, work);
        if (callback && !orr_instance_is_observer(callback->owner))
            hash = orr_hash_rows(kernel, orr_hash_word(hash, work->handle), callback->info.payload,
                                 work->payload, work->bytes);
    }
    return hash;
}

void orr_post_free_all(orr_post_office *office)
{
    orr_buffer_free(&office->deferred);
    orr_buffer_free(&office->deferred_in_hand);
    orr_buffer_free(&office->posted);
    orr_buffer_free(&office->posted_in_hand);
}
