#include "tape.h"

#include "encoding.h"
#include "kernel.h"

enum {
    FRAME,       /* with the interval as its delta, and leaving that as it was */
    TIMED_FRAME, /* any other */
    POST,
    WRITE,
};

/* If memory runs out, the tape has a gap, so the chapter ends before it. */
static void finish_entry(orr_kernel *kernel, const orr_sink *sink)
{
    kernel->recorder.has_gap |= sink->has_failed;
}

void orr_tape_add_post(orr_kernel *kernel, const orr_named_callback *callback, const void *payload,
                       uint32_t bytes)
{
    if (!orr_recorder_is_on(kernel) || orr_instance_is_observer(callback->claim.owner))
        return;
    orr_sink sink = {.buffer = &kernel->recorder.tape};
    orr_sink_put_number(&sink, POST, sizeof(uint8_t));
    orr_encoding_write_work(&sink, (orr_work){callback->handle, payload, bytes},
                            callback->info.payload);
    finish_entry(kernel, &sink);
}

void orr_tape_add_write(orr_kernel *kernel, const orr_block_place *place, const void *value,
                        size_t bytes)
{
    if (!orr_recorder_is_on(kernel) || !orr_block_is_hashed(place->block))
        return;
    const orr_field *field = orr_type_field(place->block->rows.info.type, place->field);
    orr_sink sink = {.buffer = &kernel->recorder.tape};
    orr_sink_put_number(&sink, WRITE, sizeof(uint8_t));
    orr_sink_put(&sink, &place->block->id, sizeof(uint64_t));
    orr_sink_put_number(&sink, (uint32_t)place->row, sizeof(uint32_t));
    orr_sink_put_text(&sink, place->field);
    orr_sink_put_number(&sink, field->kind, sizeof(uint8_t));
    orr_sink_put_number(&sink, field->bytes - (uint32_t)place->field_bytes_left, sizeof(uint32_t));
    orr_sink_put_number(&sink, (uint32_t)bytes, sizeof(uint32_t));
    orr_sink_put(&sink, value, bytes);
    finish_entry(kernel, &sink);
}

void orr_tape_add_frame(orr_kernel *kernel)
{
    orr_recorder *recorder = &kernel->recorder;
    const int64_t times_ns[] = {kernel->frame.delta_ns, kernel->clock.interval_ns};
    const bool is_plain = times_ns[0] == recorder->interval_ns && times_ns[1] == times_ns[0];
    orr_sink sink = {.buffer = &recorder->tape};
    orr_sink_put_number(&sink, is_plain ? FRAME : TIMED_FRAME, sizeof(uint8_t));
    if (!is_plain)
        orr_sink_put(&sink, times_ns, sizeof times_ns);
    recorder->interval_ns = kernel->clock.interval_ns;
    finish_entry(kernel, &sink);
}

/* Playing. */

typedef struct taped_write {
    uint64_t block;
    uint32_t row;
    const char *field;
    orr_kind kind;
    uint32_t offset;
    uint32_t bytes;
    const char *value;
} taped_write;

static orr_status read_write(orr_source *source, taped_write *w)
{
    ORR_TRY(orr_source_copy(source, &w->block, sizeof w->block));
    ORR_TRY(orr_source_take_number(source, sizeof(uint32_t), &w->row));
    ORR_TRY(orr_source_take_text(source, &w->field));
    ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &w->kind));
    ORR_TRY(orr_source_take_number(source, sizeof(uint32_t), &w->offset));
    ORR_TRY(orr_source_take_number(source, sizeof(uint32_t), &w->bytes));
    return orr_source_take(source, w->bytes, &w->value);
}

orr_status orr_tape_write_again(orr_kernel *kernel, const void *payload, uint32_t bytes)
{
    taped_write w;
    ORR_TRY(read_write(&(orr_source){payload, bytes}, &w));
    ORR_EACH (const orr_stored_block, block, kernel->blocks.first) {
        const orr_field *field = block->id == w.block && orr_block_is_hashed(block)
                                     ? orr_type_known_field(block->rows.info.type, w.field)
                                     : NULL;
        if (!field || field->kind != w.kind || w.row >= block->rows.view.count ||
            (uint64_t)w.offset + w.bytes > field->bytes)
            continue;
        memcpy(orr_strided_skip(orr_rows_values(&block->rows, field), w.row).first + w.offset,
               w.value, w.bytes);
        return orr_block_drop_caches(kernel, NULL);
    }
    return ORR_FAIL(ORR_INVALID, "the tape writes to a field \"%.127s\" that is not there",
                    w.field);
}

static orr_status take_letter(orr_kernel *kernel, orr_source *source, uint32_t kind)
{
    const orr_source start = *source;
    orr_arena arena = {0};
    orr_work work = {ORR_TAPED_WRITE, start.next, 0};
    orr_status status = kind == POST ? orr_encoding_read_work(source, &arena, kernel, &work)
                                     : read_write(source, &(taped_write){0});
    if (kind == WRITE)
        work.bytes = (uint32_t)(start.left - source->left);
    if (status == ORR_OK && work.handle)
        status = orr_post_inject(kernel, work);
    orr_arena_free(&arena);
    return status;
}

static orr_status play_frame(orr_kernel *kernel, orr_source *source, uint32_t kind)
{
    int64_t times_ns[2] = {0};
    ORR_TRY(kind == TIMED_FRAME ? orr_source_copy(source, times_ns, sizeof times_ns) : ORR_OK);
    if (kind == TIMED_FRAME &&
        (times_ns[1] < ORR_MIN_INTERVAL_NS || times_ns[1] > ORR_MAX_INTERVAL_NS))
        return ORR_FAIL(ORR_INVALID, "the tape has an interval that is out of range");
    ORR_TRY(orr_frame_run(kernel, kind == TIMED_FRAME ? times_ns : NULL));
    if (kind == TIMED_FRAME)
        kernel->clock.interval_ns = times_ns[1];
    return ORR_OK;
}

/* Posts that ran while the clock was paused are no different from those just before a frame. */
static orr_status play(orr_kernel *kernel, orr_source *source, uint64_t last_frame)
{
    while (source->left && kernel->frame.id < last_frame) {
        uint32_t kind = 0;
        ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &kind));
        if (kind > WRITE)
            return ORR_FAIL(ORR_INVALID, "the tape has an entry of the unknown kind %u", kind);
        ORR_TRY(kind < POST ? play_frame(kernel, source, kind) : take_letter(kernel, source, kind));
    }
    return kernel->posts.posted_in_hand.used ? orr_frame_idle(kernel) : ORR_OK;
}

orr_status orr_tape_play(orr_kernel *kernel, orr_tape *tape, uint64_t last_frame)
{
    orr_source source = {tape->bytes, tape->count};
    kernel->recorder.is_playing = true;
    const orr_status status = play(kernel, &source, last_frame);
    kernel->recorder.is_playing = false;
    orr_post_conclude(&kernel->posts);
    *tape = (orr_tape){source.next, source.left};
    return status;
}
