#include "tape.h"

#include "encoding.h"
#include "kernel.h"

enum {
    FRAME,       /* with the interval as its delta, and leaving that as it was */
    TIMED_FRAME, /* any other */
    POST,
    WRITE,
    INTERVAL,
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
    orr_encoding_write_work(&sink,
                            (orr_work){callback->handle, payload, bytes, callback->info.payload});
    finish_entry(kernel, &sink);
}

/* One field of one of a block's rows, as a row of its own. */
static orr_status single_out(orr_arena *arena, const orr_stored_block *block, size_t row,
                             const orr_field *field, orr_rows *alone)
{
    orr_field fields[2] = {*field};
    const orr_type *type = NULL;
    fields[0].offset = 0;
    ORR_TRY(orr_type_copy_into(arena, &(orr_type){sizeof *type, field->bytes, "write", fields},
                               ORR_TYPE_WHOLE, &type));
    *alone =
        orr_rows_over(type, orr_strided_skip(orr_rows_values(&block->rows, field), row).first, 1);
    return ORR_OK;
}

/* What the simulation writes, it writes again. */
void orr_tape_add_write(orr_kernel *kernel, const orr_block_place *place)
{
    const orr_stored_block *block = place->block;
    const orr_field *field =
        orr_type_field(orr_type_checked(block->rows.info.type)->declared, place->field);
    const bool is_outside =
        kernel->current == &kernel->host || orr_instance_is_observer(kernel->current);
    if (!orr_recorder_is_on(kernel) || !orr_block_is_hashed(block) || !field || !is_outside)
        return;
    orr_sink sink = {.buffer = &kernel->recorder.tape};
    orr_arena arena = {0};
    orr_rows alone = {0};
    sink.has_failed = single_out(&arena, block, place->row, field, &alone) != ORR_OK;
    orr_sink_put_number(&sink, WRITE, sizeof(uint8_t));
    orr_sink_put(&sink, &block->id, sizeof block->id);
    orr_sink_put_number(&sink, (uint32_t)place->row, sizeof(uint32_t));
    if (!sink.has_failed)
        orr_encoding_write(&sink, &kernel->lists, &alone);
    orr_arena_free(&arena);
    finish_entry(kernel, &sink);
}

void orr_tape_add_interval(orr_kernel *kernel)
{
    orr_recorder *recorder = &kernel->recorder;
    if (recorder->interval_ns == kernel->clock.interval_ns)
        return;
    orr_sink sink = {.buffer = &recorder->tape};
    recorder->interval_ns = kernel->clock.interval_ns;
    orr_sink_put_number(&sink, INTERVAL, sizeof(uint8_t));
    orr_sink_put(&sink, &recorder->interval_ns, sizeof recorder->interval_ns);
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

/* Unless `is_meant`, it only passes over the entry. */
static orr_status read_write(orr_kernel *kernel, orr_source *source, orr_arena *arena,
                             bool is_meant)
{
    uint64_t id = 0;
    uint32_t row = 0;
    orr_encoded value;
    ORR_TRY(orr_source_copy(source, &id, sizeof id));
    ORR_TRY(orr_source_take_number(source, sizeof row, &row));
    ORR_TRY(orr_encoding_open(source, arena, &value));
    if (value.count != 1)
        return ORR_FAIL(ORR_INVALID, "the tape writes %u values at once", value.count);
    if (!is_meant)
        return orr_encoding_take(&value, &kernel->host, "", NULL);

    const orr_stored_block *block = kernel->blocks.first;
    while (block && !(block->id == id && orr_block_is_hashed(block)))
        block = block->next;
    const char *name = value.type->fields->name;
    const orr_field *field = block ? orr_type_known_field(block->rows.info.type, name) : NULL;
    if (!field || row >= block->rows.view.count)
        return ORR_FAIL(ORR_INVALID, "the tape writes to a field \"%s\" that is not there", name);
    orr_rows place = {0};
    ORR_TRY(single_out(arena, block, row, field, &place));
    const orr_rows fresh = orr_rows_over(place.info.type, orr_arena_new(arena, field->bytes), 1);
    ORR_TRY(fresh.view.rows ? orr_encoding_take(&value, &kernel->host, name, &fresh)
                            : ORR_NO_MEMORY);
    memcpy(place.view.rows, fresh.view.rows, field->bytes);
    return orr_block_drop_caches(kernel);
}

orr_status orr_tape_write_again(orr_kernel *kernel, const void *payload, uint32_t bytes)
{
    orr_arena arena = {0};
    const orr_status status = read_write(kernel, &(orr_source){payload, bytes}, &arena, true);
    orr_arena_free(&arena);
    return status;
}

static orr_status take_letter(orr_kernel *kernel, orr_source *source, uint32_t kind)
{
    const orr_source start = *source;
    orr_arena arena = {0};
    orr_work work = {.handle = ORR_TAPED_WRITE, .payload = start.next};
    orr_status status = kind == POST ? orr_encoding_read_work(source, &arena, kernel, &work)
                                     : read_write(kernel, source, &arena, false);
    if (kind == WRITE)
        work.bytes = (uint32_t)(start.left - source->left);
    if (status == ORR_OK && work.handle)
        status = orr_post_inject(kernel, work);
    orr_arena_free(&arena);
    return status;
}

static orr_status run_letters(orr_kernel *kernel)
{
    return kernel->posts.posted_in_hand.used ? orr_frame_idle(kernel) : ORR_OK;
}

/* A timed frame ends as an INTERVAL does. */
static orr_status play_timed(orr_kernel *kernel, orr_source *source, uint32_t kind)
{
    int64_t delta_ns = 0;
    int64_t interval_ns = 0;
    ORR_TRY(kind == TIMED_FRAME ? orr_source_copy(source, &delta_ns, sizeof delta_ns) : ORR_OK);
    ORR_TRY(orr_source_copy(source, &interval_ns, sizeof interval_ns));
    if (!orr_is_interval(interval_ns))
        return ORR_FAIL(ORR_INVALID, "the tape has an interval that is out of range");
    ORR_TRY(kind == TIMED_FRAME ? orr_frame_run(kernel, &delta_ns) : run_letters(kernel));
    kernel->clock.interval_ns = interval_ns;
    return ORR_OK;
}

/* Posts that ran while the clock was paused are no different from those just before a frame. */
static orr_status play(orr_kernel *kernel, orr_source *source, uint64_t last_frame)
{
    while (source->left && kernel->frame.id < last_frame) {
        uint32_t kind = 0;
        ORR_TRY(orr_source_take_number(source, sizeof(uint8_t), &kind));
        if (kind > INTERVAL)
            return ORR_FAIL(ORR_INVALID, "the tape has an entry of the unknown kind %u", kind);
        ORR_TRY(kind == FRAME                   ? orr_frame_run(kernel, NULL)
                : kind == POST || kind == WRITE ? take_letter(kernel, source, kind)
                                                : play_timed(kernel, source, kind));
    }
    return run_letters(kernel);
}

orr_status orr_tape_play(orr_kernel *kernel, orr_tape *tape, uint64_t last_frame)
{
    orr_source source = {tape->data, tape->bytes};
    kernel->recorder.is_playing = true;
    const orr_status status = play(kernel, &source, last_frame);
    kernel->recorder.is_playing = false;
    orr_post_conclude(&kernel->posts);
    *tape = (orr_tape){source.next, source.left};
    return status;
}
