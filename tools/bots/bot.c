#include "bot.h"

#include "dice.h"

#include <string.h>

#define THINKING_NS (200 * ORR_MILLISECOND)

enum {
    MAX_PAYLOAD = 4096
};

/* A value that a player's controls might give. */
static orr_client_value any_value(orr_kind kind, uint64_t *dice)
{
    if (kind == ORR_BOOL)
        return (orr_client_value){ORR_I64, .integer = dice_roll(dice, 0, 1)};
    if (kind == ORR_FIXED || kind == ORR_F32 || kind == ORR_F64)
        return (orr_client_value){ORR_F64, .number = (double)dice_roll(dice, -64, 64) / 64};
    return (orr_client_value){ORR_I64,
                              .integer = kind == ORR_HANDLE ? 0 : dice_roll(dice, -127, 127)};
}

/* Makes a payload from its layout alone: at random, or with no dice, with every bool true. False
 * if the mode has no such payload. */
static bool improvise(orr_client *client, const char *name, uint64_t *dice, uint8_t *payload,
                      uint32_t *bytes)
{
    orr_client_layout layout = {.size = sizeof layout};
    orr_client_field field = {.size = sizeof field};
    uint32_t index = 0;
    while (orr_client_get_layout(client, index, &layout) && strcmp(layout.name, name) != 0)
        index++;
    if (!layout.name || layout.is_table || layout.bytes > MAX_PAYLOAD)
        return false;
    memset(payload, 0, *bytes = layout.bytes);
    for (uint32_t f = 0; orr_client_get_field(client, index, f, &field); f++) {
        const orr_client_value yes = {ORR_BOOL, .integer = field.kind == ORR_BOOL};
        for (uint32_t i = 0; i < field.count && field.kind != ORR_CHAR; i++)
            orr_client_payload_set(client, name, payload, *bytes, field.name, i,
                                   dice ? any_value(field.kind, dice) : yes);
    }
    return true;
}

static void enter(bot *b, orr_client_state state)
{
    uint8_t payload[MAX_PAYLOAD];
    uint32_t bytes;
    b->departures += b->state != ORR_CLIENT_PENDING_HANDSHAKE &&
                     (state == ORR_CLIENT_PENDING_HANDSHAKE || state == ORR_CLIENT_CLOSED);
    b->state = state;
    if (state == ORR_CLIENT_PLAYING && improvise(b->client, "ready", NULL, payload, &bytes))
        orr_client_send(b->client, "ready", payload, bytes);
}

static void travel(bot *b)
{
    orr_client_level level = {.size = sizeof level};
    orr_client_get_level(b->client, &level);
    const bool is_arena = strcmp(level.mode, "arena") == 0;
    if (is_arena != b->is_in_arena)
        fighter_enlist(b->client, is_arena);
    b->is_in_arena = is_arena;
    b->travels += b->has_level;
    b->has_level = *level.uuid;
}

static void hear(bot *b, const orr_client_event *event, int64_t now_ns)
{
    if (event->kind == ORR_CLIENT_STATE)
        enter(b, event->code);
    if (event->kind == ORR_CLIENT_WELCOME)
        b->has_level = false;
    if (event->kind == ORR_CLIENT_TRAVEL)
        travel(b);
    b->schemas += event->kind == ORR_CLIENT_SCHEMA;
    b->matches += b->is_in_arena && fighter_hear(&b->fighter, b->client, event, &b->dice, now_ns);
}

static void think(bot *b, int64_t now_ns)
{
    uint8_t payload[MAX_PAYLOAD];
    uint32_t bytes;
    b->thinks_ns = now_ns + dice_roll(&b->dice, THINKING_NS * 3 / 4, THINKING_NS * 5 / 4);
    if (b->is_in_arena)
        fighter_think(&b->fighter, b->client, &b->dice, now_ns);
    else if (improvise(b->client, ORR_CLIENT_INPUT, &b->dice, payload, &bytes))
        orr_client_set_input(b->client, payload, bytes);
}

void bot_poll(bot *b, int64_t now_ns)
{
    orr_client_event event = {.size = sizeof event};
    orr_client_poll(b->client, now_ns);
    while (orr_client_next_event(b->client, &event))
        hear(b, &event, now_ns);
    if (b->state == ORR_CLIENT_PLAYING && now_ns >= b->thinks_ns)
        think(b, now_ns);
}
