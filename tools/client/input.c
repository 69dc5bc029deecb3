#include "self.h"

#define REMINDER_NS (250 * ORR_MILLISECOND)

enum {
    MAX_BYTES = 4096,
    REPEATS = 3,       /* frames in which a change is sent, receipt or none */
    LIST_BYTES = 1000, /* so that it fits in a datagram */
    CHANGE_HEAD = 8,
};

void input_free(input *in)
{
    free(in->payloads);
}

void input_restart(input *in)
{
    in->count = 0;
}

void input_drop(input *in)
{
    in->count = 0;
    in->is_held = false;
}

static uint8_t *payload_of(const input *in, uint64_t serial)
{
    return in->payloads + serial % INPUT_RING * in->bytes;
}

static uint8_t *held(const input *in)
{
    return in->payloads + (size_t)INPUT_RING * in->bytes;
}

orr_status orr_client_set_input(orr_client *client, const void *payload, uint32_t bytes)
{
    input *in = &client->input;
    ORR_TRY(rules_check(client, ORR_CLIENT_INPUT, payload, bytes));
    if (bytes > MAX_BYTES)
        return client_fail(client, ORR_LIMIT, "an input has at most %d bytes", MAX_BYTES);
    if (!in->is_held) {
        uint8_t *payloads = realloc(in->payloads, (size_t)(INPUT_RING + 1) * bytes + 1);
        if (!payloads)
            return client_fail(client, ORR_NO_MEMORY, "out of memory");
        in->payloads = payloads;
        in->bytes = bytes;
        in->is_held = true;
    }
    if (bytes)
        memcpy(held(in), payload, bytes);
    return ORR_OK;
}

/* How many of the changes are later than that frame. */
static uint32_t count_after(const input *in, uint64_t frame)
{
    uint32_t count = 0;
    while (count < in->count && in->changes[(in->serial - count) % INPUT_RING].frame > frame)
        count++;
    return count;
}

const void *input_at(const input *in, uint64_t frame)
{
    static const uint64_t nothing[MAX_BYTES / sizeof(uint64_t)] = {0};
    const uint32_t later = count_after(in, frame);
    return later < in->count ? payload_of(in, in->serial - later) : (const void *)nothing;
}

void input_commit(orr_client *client)
{
    input *in = &client->input;
    const timing *t = &client->timing;
    /* When the clock has been set back, a new change overrules those of later frames. */
    const bool is_in_force = in->count && !count_after(in, t->frame);
    if (!in->is_held ||
        (is_in_force && memcmp(held(in), payload_of(in, in->serial), in->bytes) == 0))
        return;
    const uint64_t seen = (uint64_t)t->shown_frame;
    const uint64_t lag = t->frame > seen ? t->frame - seen : 0;
    in->changes[++in->serial % INPUT_RING] =
        (change){t->frame, lag < WIRE_MAX_LEAD ? (uint32_t)lag : WIRE_MAX_LEAD};
    memcpy(payload_of(in, in->serial), held(in), in->bytes);
    in->count += in->count < INPUT_RING;
    in->repeats = REPEATS;
}

static uint32_t count_to_send(const orr_client *client, const form *f)
{
    const input *in = &client->input;
    const uint32_t fitting = LIST_BYTES / (f->layout.bytes + CHANGE_HEAD);
    const uint32_t most = !fitting ? 1 : fitting < WIRE_MAX_CHANGES ? fitting : WIRE_MAX_CHANGES;
    const uint32_t later = count_after(in, client->timing.heard_frame);
    const uint32_t count = later + (later < in->count);
    return count < most ? count : most;
}

void input_add(orr_client *client, bool is_new_frame, bool has_receipt)
{
    input *in = &client->input;
    const form *f = client->rules.forms;
    const bool is_repeat = is_new_frame && in->repeats;
    const bool is_reminder = is_new_frame && client->now_ns - in->sent_ns >= REMINDER_NS;
    if (!(is_repeat || is_reminder || has_receipt) || !in->count || !f || !f->layout.bytes ||
        f->layout.bytes > CHANNEL_MAX_PAYLOAD)
        return;
    in->repeats -= is_repeat;
    in->sent_ns = client->now_ns;

    const uint32_t count = count_to_send(client, f);
    wire_writer *w = channel_begin(client);
    wire_put_int(w, f->layout.stamp, 2);
    wire_put_n(w, client->body);
    wire_put_n(w, in->serial - count + 1);
    wire_put_n(w, count);
    for (uint64_t serial = in->serial - count + 1; serial <= in->serial; serial++) {
        wire_put_n(w, in->changes[serial % INPUT_RING].frame);
        wire_put_n(w, in->changes[serial % INPUT_RING].lag_frames);
        rules_put(&client->rules, f, payload_of(in, serial), w);
    }
    channel_add(client, WIRE_INPUT);
}
