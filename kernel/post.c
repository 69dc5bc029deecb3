#include "post.h"

#include "hash.h"
#include "kernel.h"
#include "migrate.h"
#include "tape.h"

#include <stdalign.h>
#include <string.h>

typedef struct orr_letter {
    orr_callback handle;  /* 0 once it has been dropped */
    const orr_type *type; /* that the payload was written in, once a change has come after it */
    uint64_t sent_at;     /* the progress of the frame that posted it; 0 from any other thread */
    uint32_t bytes;
    uint32_t faults;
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

#define EACH_LETTER(item, lane) for (letter *item = NULL; ((item) = next_letter(lane, item));)

/* It gets its handle last, so that a fault on a bad payload leaves one that is dropped. */
static orr_status append(orr_buffer *lane, const letter *head, const void *payload)
{
    if (lane->used + footprint(head->bytes) > ORR_MAX_QUEUE_BYTES)
        return ORR_FAIL(ORR_LIMIT, "more than %zu MiB of work would wait for the next frame",
                        ORR_MAX_QUEUE_BYTES / ORR_MIB);
    letter *added = orr_buffer_extend(lane, footprint(head->bytes));
    if (!added)
        return ORR_NO_MEMORY;
    *added = *head;
    *(volatile orr_callback *)&added->handle = 0;
    if (head->bytes)
        memcpy(added->payload, payload, head->bytes);
    added->handle = head->handle;
    return ORR_OK;
}

/* Sending. */

orr_status orr_post_send(orr_context *orr, orr_callback handle, const void *payload, uint32_t bytes)
{
    orr_kernel *kernel = orr_kernel_of(orr);
    orr_post_office *office = &kernel->posts;
    if (bytes && !payload)
        return ORR_FAIL(ORR_INVALID, "the payload of a post is null");
    if (kernel->recorder.is_playing && orr_guard_entered() == kernel &&
        !orr_instance_is_observer(kernel->current))
        return ORR_OK; /* the tape has it */
    const letter head = {.handle = handle,
                         .sent_at = orr_guard_entered() == kernel ? kernel->traps.progress : 0,
                         .bytes = bytes};
    orr_trap_lock(&office->lock);
    const orr_status status = append(&office->posted, &head, payload);
    const bool is_first = !atomic_exchange(&office->has_posts, true);
    orr_trap_unlock(&office->lock);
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
    return append(&kernel->posts.deferred, &(letter){.handle = handle, .bytes = bytes}, payload);
}

/* Delivering. */

static const orr_named_callback *callback_of(const orr_kernel *kernel, const letter *work)
{
    const orr_named_callback *callback = NULL;
    if (work->handle)
        orr_callback_find(kernel, work->handle, &callback);
    return callback;
}

static bool is_outdated(const orr_named_callback *callback, const letter *work)
{
    return callback && work->type && callback->info.payload &&
           !orr_type_matches(work->type, callback->info.payload);
}

/* Gives the payload in the callback's present layout, in the frame's pool. */
static orr_status migrate(const orr_named_callback *callback, const letter *work, void **payload,
                          uint32_t *bytes)
{
    orr_instance *owner = callback->claim.owner;
    const size_t count = work->bytes / work->type->row_bytes;
    const size_t size = count * callback->info.payload->row_bytes;
    if (!(*payload = orr_frame_scratch(&owner->context, size)))
        return ORR_NO_MEMORY;
    *bytes = (uint32_t)size;
    const orr_rows to = orr_rows_over(callback->info.payload, memset(*payload, 0, size), count);
    const orr_rows from = orr_rows_over(work->type, work->payload, count);
    return ORR_WITHIN(orr_migrate(owner, callback->info.name, &to, &from),
                      "work that waits for \"%s.%s\"", owner->name, callback->info.name);
}

/* A callback may write to its payload, so one that may have to run again gets a copy. */
static orr_status deliver(orr_kernel *kernel, const orr_named_callback *callback, letter *work,
                          bool may_run_again)
{
    void *payload = work->payload;
    uint32_t bytes = work->bytes;
    if (is_outdated(callback, work)) {
        ORR_TRY(migrate(callback, work, &payload, &bytes));
    } else if (may_run_again) {
        if (!(payload = orr_frame_scratch(&kernel->host.context, bytes)))
            return ORR_NO_MEMORY;
        memcpy(payload, work->payload, bytes);
    }
    if (work == kernel->posts.running)
        orr_tape_add_post(kernel, callback, payload, bytes);
    return orr_callback_invoke(callback, payload, bytes);
}

static orr_status deliver_post(orr_kernel *kernel, letter *post)
{
    const orr_named_callback *callback = NULL;
    if (post->handle == ORR_TAPED_WRITE && kernel->recorder.is_playing)
        return orr_tape_write_again(kernel, post->payload, post->bytes);
    ORR_TRY(orr_callback_find(kernel, post->handle, &callback));
    return deliver(kernel, callback, post, orr_fault_recovers(kernel));
}

orr_status orr_post_admit(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    office->admitted_at = atomic_load_explicit(&kernel->traps.progress, memory_order_relaxed);
    if (office->posted_in_hand.used == 0) {
        if (!atomic_load(&office->has_posts) || kernel->recorder.is_playing)
            return ORR_OK;
        orr_trap_lock(&office->lock);
        orr_buffer_swap(&office->posted, &office->posted_in_hand);
        atomic_store(&office->has_posts, false);
        orr_trap_unlock(&office->lock);
    }
    EACH_LETTER (post, &office->posted_in_hand) {
        office->running = post;
        orr_error_clear();
        const orr_status status = post->handle ? deliver_post(kernel, post) : ORR_OK;
        if (kernel->faults.is_struck)
            return ORR_FAULTED;
        if (status != ORR_OK)
            orr_log_write(&kernel->host.context, ORR_LOG_WARNING, "a post failed: %s",
                          orr_last_error());
    }
    office->running = NULL;
    orr_error_clear();
    return ORR_OK;
}

void orr_post_take_back(orr_kernel *kernel, uint64_t since)
{
    orr_post_office *office = &kernel->posts;
    orr_trap_lock(&office->lock);
    EACH_LETTER (sent, &office->posted)
        if (sent->sent_at >= since)
            sent->handle = 0;
    orr_trap_unlock(&office->lock);
}

uint32_t orr_post_undo(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    orr_post_take_back(kernel, office->admitted_at);
    letter *post = office->running;
    office->running = NULL;
    const orr_named_callback *callback =
        post && ++post->faults == 2 ? callback_of(kernel, post) : NULL;
    if (callback) {
        orr_log_write(&kernel->host.context, ORR_LOG_ERROR,
                      "a post of %u bytes to \"%s.%s\" has faulted twice, and is dropped",
                      post->bytes, callback->claim.owner->name, callback->info.name);
        post->handle = 0;
    }
    return post ? post->faults : 0;
}

orr_status orr_post_run_deferred(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    if (office->deferred.used == 0)
        return ORR_OK;
    orr_buffer *lane = &office->deferred_in_hand;
    orr_buffer_swap(&office->deferred, lane);
    orr_status status = ORR_OK;
    for (letter *work = NULL; status == ORR_OK && (work = next_letter(lane, work));) {
        const orr_named_callback *callback = orr_callback_recall(kernel, work->handle);
        if (callback && orr_is_absent(callback->claim.owner))
            status = append(&office->deferred, work, work->payload);
        else if ((callback = callback_of(kernel, work)))
            status = callback->claim.owner->paused ? append(&office->deferred, work, work->payload)
                                                   : deliver(kernel, callback, work, false);
    }
    lane->used = 0;
    return status;
}

/* Changes and scopes. */

static void stamp_lane(const orr_kernel *kernel, const orr_buffer *lane)
{
    EACH_LETTER (work, lane) {
        const orr_named_callback *callback = orr_callback_recall(kernel, work->handle);
        const orr_type *type = callback && !work->type ? callback->info.payload : NULL;
        if (type && work->bytes % type->row_bytes == 0)
            work->type = type;
    }
}

void orr_post_stamp(orr_kernel *kernel)
{
    orr_post_office *office = &kernel->posts;
    stamp_lane(kernel, &office->deferred);
    stamp_lane(kernel, &office->posted_in_hand);
    orr_trap_lock(&office->lock);
    stamp_lane(kernel, &office->posted);
    orr_trap_unlock(&office->lock);
}

orr_status orr_post_catch_up(orr_kernel *kernel, orr_buffer *before)
{
    orr_post_office *office = &kernel->posts;
    if (office->deferred.used == 0)
        return ORR_OK;
    orr_buffer_swap(&office->deferred, before);
    EACH_LETTER (work, before) {
        const orr_named_callback *callback = callback_of(kernel, work);
        letter head = *work;
        void *payload = work->payload;
        if (is_outdated(callback, work)) {
            ORR_TRY(migrate(callback, work, &payload, &head.bytes));
            head.type = NULL;
        }
        ORR_TRY(append(&office->deferred, &head, payload));
    }
    return ORR_OK;
}

void orr_post_warn_of_losses(const orr_kernel *kernel)
{
    orr_callback told = 0;
    EACH_LETTER (work, &kernel->posts.deferred) {
        const orr_named_callback *callback = orr_callback_recall(kernel, work->handle);
        if (!callback || orr_claim_holds(callback->claim) || !callback->claim.owner->member ||
            work->handle == told)
            continue;
        told = work->handle;
        orr_change_warn(
            kernel->change,
            "work that is deferred to %s.%s will be dropped: this build has no such callback",
            callback->claim.owner->name, callback->info.name);
    }
}

/* A post from outside that cannot be migrated fails as any other might, so only these count. */
orr_status orr_post_verify(orr_kernel *kernel)
{
    EACH_LETTER (work, &kernel->posts.deferred) {
        const orr_named_callback *callback = callback_of(kernel, work);
        void *payload = NULL;
        uint32_t bytes = 0;
        if (is_outdated(callback, work))
            ORR_TRY(migrate(callback, work, &payload, &bytes));
        else if (callback && callback->info.payload &&
                 work->bytes % callback->info.payload->row_bytes)
            return ORR_FAIL(ORR_INVALID, "work waits for \"%s.%s\" that is no rows of its payload",
                            callback->claim.owner->name, callback->info.name);
    }
    return ORR_OK;
}

static void drop_closed(const orr_kernel *kernel, const orr_buffer *lane)
{
    EACH_LETTER (work, lane) {
        const orr_named_callback *callback = orr_callback_recall(kernel, work->handle);
        if (callback && !orr_callback_is_open(callback))
            work->handle = 0;
    }
}

void orr_post_drop_closed(const orr_kernel *kernel)
{
    drop_closed(kernel, &kernel->posts.deferred);
    drop_closed(kernel, &kernel->posts.deferred_in_hand);
}

/* Saves, replay and the hash. */

/* Work whose callback is gone is left out, as it is from the hash. */
void orr_post_encode_deferred(orr_sink *sink, const orr_kernel *kernel)
{
    EACH_LETTER (work, &kernel->posts.deferred) {
        const orr_named_callback *callback = orr_callback_of_state(kernel, work->handle);
        if (!callback)
            continue;
        orr_sink_put_number(sink, true, sizeof(uint8_t));
        orr_encoding_write_work(sink, (orr_work){work->handle, work->payload, work->bytes,
                                                 work->type ? work->type : callback->info.payload});
    }
    orr_sink_put_number(sink, false, sizeof(uint8_t));
}

orr_status orr_post_decode_deferred(orr_source *source, orr_arena *arena, orr_kernel *kernel)
{
    kernel->posts.deferred.used = kernel->posts.deferred_in_hand.used = 0;
    for (;;) {
        uint32_t has_more = 0;
        orr_work work;
        ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &has_more));
        if (!has_more)
            break;
        ORR_TRY(orr_encoding_read_work(source, arena, kernel, &work));
        if (work.handle)
            ORR_TRY(append(&kernel->posts.deferred,
                           &(letter){.handle = work.handle, .type = work.type, .bytes = work.bytes},
                           work.payload));
    }
    orr_post_drop_closed(kernel);
    return orr_post_verify(kernel);
}

orr_status orr_post_inject(orr_kernel *kernel, orr_work post)
{
    return append(&kernel->posts.posted_in_hand,
                  &(letter){.handle = post.handle, .bytes = post.bytes}, post.payload);
}

uint64_t orr_post_hash(const orr_kernel *kernel, const orr_onlooker *onlooker)
{
    uint64_t hash = 0;
    EACH_LETTER (work, &kernel->posts.deferred) {
        const orr_named_callback *callback = orr_callback_of_state(kernel, work->handle);
        if (!callback)
            continue;
        hash = orr_hash_rows(&kernel->lists, orr_hash_word(hash, work->handle),
                             work->type ? work->type : callback->info.payload, work->payload,
                             work->bytes);
        orr_hash_show(onlooker, callback->claim.owner->name, "deferred work", callback->info.name,
                      hash);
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
