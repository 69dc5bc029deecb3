/* The client library: a game's messages, in either side's layout. */
#include "client_rig.h"

TestSuite(client_payload, .fini = finish);

typedef struct listener {
    float volume[2];
} listener;

typedef struct chat {
    listener to[2];
    char words[4];
    int32_t own;
} chat;

ORR_TYPE(listener_type, listener, ORR_FIELD(listener, volume, ORR_F32));
ORR_TYPE(chat_type, chat, ORR_FIELD(chat, to, ORR_STRUCT, .type = &listener_type),
         ORR_FIELD(chat, words, ORR_CHAR), ORR_FIELD(chat, own, ORR_I32, .initial = 12));

static chat received;
static int64_t volumes;

static void say(void)
{
    put_int(s, 1 + s->is_swapped, 2);
    put_int(s, 5, s->is_swapped ? 4 : 0);
    wire_put_raw(&s->out, "greeting\1\0\2\0\3\0\xfc\xff", 16);
    script_send(s, SCRIPT_CHAT);
}

static void keep(script *own, const orr_client_event *event)
{
    (void)own;
    if (event->kind == ORR_CLIENT_MESSAGE && event->bytes == sizeof received)
        received = *(const chat *)event->payload;
}

Test(client_payload, a_described_struct_is_converted_by_name_before_and_after_a_swap)
{
    const chat said = {{{{1, -2}}, {{1e9f, -1e9f}}}, "hey", 3};
    play(0);
    s->on_event = keep;
    cr_assert_eq(orr_client_describe(s->client, "chat", &chat_type), ORR_OK);
    cr_assert_eq(orr_client_send(s->client, "chat", &said, sizeof said), ORR_OK);
    script_run(s, 1);
    ASSERT_HEARD(SCRIPT_CHAT, "\1\0hey\0\0\0\0\0\1\0\xfe\xff\xff\x7f\0\x80");

    s->is_swapped = true;
    script_rules(s);
    say();
    script_run(s, 1);
    cr_assert(received.to[1].volume[1] == -4 && received.own == 12);
    cr_assert_str_eq(received.words, "gre");
    cr_assert_eq(orr_client_send(s->client, "chat", &said, sizeof said), ORR_OK);
    script_run(s, 1);
    ASSERT_HEARD(SCRIPT_CHAT, "\2\0\0\0\0\0hey\0\0\0\0\0\1\0\xfe\xff\xff\x7f\0\x80");
}

static void add_volume(script *own, const orr_client_event *e)
{
    if (e->kind == ORR_CLIENT_MESSAGE)
        volumes +=
            orr_client_payload_get(own->client, e->name, e->payload, e->bytes, "to.1.volume", 0)
                .integer;
}

Test(client_payload, a_message_is_read_by_the_rules_that_it_came_under_and_a_stale_one_is_dropped)
{
    play(0);
    s->on_event = add_volume;
    say();
    s->is_swapped = true;
    script_rules(s);
    say();
    s->is_swapped = false;
    say();
    script_run(s, 2);
    cr_assert(volumes == 6 && s->event_counts[ORR_CLIENT_MESSAGE] == 2);
}

Test(client_payload, a_game_with_no_struct_lists_the_fields_and_sets_them)
{
    char listing[256] = "";
    orr_client_layout layout = {.size = sizeof layout};
    orr_client_field field = {.size = sizeof field};
    play(0);
    for (uint32_t of = 0; orr_client_get_layout(s->client, of, &layout); of++)
        for (uint32_t i = 0; of < 4 && orr_client_get_field(s->client, of, i, &field); i++)
            sprintf(listing + strlen(listing), "%s:%s ", layout.name, field.name);
    cr_assert_str_eq(listing, "@input:move @loadout:colour chat:words chat:to.0.volume "
                              "chat:to.1.volume race.body:speed race.body:secret ");

    char payload[16] = {0};
    const orr_client_value text = {ORR_CHAR, 2, .text = "hi"};
    const orr_client_value loud = {ORR_U64, .integer = -1};
    orr_client *c = s->client;
    cr_assert_eq(orr_client_payload_set(c, "chat", payload, 16, "words", 0, text), ORR_OK);
    cr_assert_eq(orr_client_payload_set(c, "chat", payload, 16, "to.0.volume", 1, loud), ORR_OK);
    cr_assert_eq(orr_client_payload_set(c, "chat", payload, 16, "words", 0, loud), ORR_INVALID);
    cr_assert_eq(orr_client_payload_set(c, "chat", payload, 16, "word", 0, text), ORR_NOT_FOUND);
    cr_assert_arr_eq(payload, "hi\0\0\0\0\0\0\0\0\xff\x7f\0\0\0", 16);
}

Test(client_payload, a_wrong_name_size_or_description_says_what_is_wrong)
{
    ORR_TYPE(listed_type, chat, ORR_FIELD(chat, to, ORR_LIST, .type = &listener_type));
    script_begin(s, (orr_client_options){0});
    cr_assert_eq(orr_client_set_input(s->client, "", 1), ORR_CLOSED);
    reach(ORR_CLIENT_PLAYING);
    cr_assert_eq(orr_client_send(s->client, "shout", "", 1), ORR_NOT_FOUND);
    cr_assert_eq(orr_client_describe(s->client, "chat", &listed_type), ORR_INVALID);
    cr_assert_eq(orr_client_describe(s->client, "chat", &chat_type), ORR_OK);
    cr_assert_eq(orr_client_describe(s->client, "chat", NULL), ORR_OK);
    cr_assert_eq(orr_client_send(s->client, "chat", &received, sizeof received), ORR_INVALID);
    cr_assert(strstr(orr_client_error(s->client), "\"chat\" has 16 bytes, not 24"));
}

static void assert_refused(orr_status status, const char *part)
{
    const char *error = orr_client_error(s->client);
    cr_assert(status != ORR_OK && strstr(error, part), "no \"%s\" in \"%s\"", part, error);
}

Test(client_payload, a_call_that_is_refused_says_why_and_the_client_plays_on)
{
    const orr_type vast = {.size = sizeof vast, .row_bytes = 2 << 20, .fields = chat_type.fields};
    const orr_client_value one = {ORR_I64, .integer = 1};
    char payload[16] = {0};
    play(0);
    orr_client *c = s->client;
    assert_refused(orr_client_send(c, NULL, payload, 16), "needs a name");
    assert_refused(orr_client_describe(c, NULL, &chat_type), "needs its payload's name");
    assert_refused(orr_client_describe(c, "chat", &vast), "larger than 1 MiB");
    assert_refused(orr_client_payload_set(c, "chat", payload, 16, NULL, 0, one),
                   "name the payload");
    assert_refused(orr_client_payload_set(c, "shout", payload, 16, "words", 0, one), "no message");
    assert_refused(orr_client_payload_set(c, "chat", payload, 16, "to.0.volume", 2, one),
                   "at an index below 2");
    assert_refused(orr_client_provide_level(c, payload, 16), "no travel is waiting");
    assert_refused(orr_client_predict(c, &(orr_client_predictor){0}), "a predictor needs");
    assert_refused(orr_client_predict_spawn(c, (orr_point){0, 0}), "call orr_client_predict first");
    script_run(s, 50);
    cr_assert(!memcmp(payload, (char[16]){0}, 16) && !s->heard_counts[SCRIPT_CHAT] &&
              script_status(s).state == ORR_CLIENT_PLAYING);
}

Test(client_payload, with_no_mode_a_message_cannot_be_sent_yet)
{
    play(0);
    wire_put_raw(&s->out, (const uint8_t[9]){0}, 9); /* two empty layouts, and no message */
    script_send(s, WIRE_RULES);
    put_int(s, WIRE_TRAVEL, 1);
    put_n(s, ++s->stage);
    wire_put_raw(&s->out, (const uint8_t[12]){0}, 12); /* no mode, and no level */
    script_deliver(s, WIRE_FLOW_EVENT);
    cr_assert_eq(orr_client_send(s->client, "chat", "", 1), ORR_CLOSED);
    cr_assert(strstr(orr_client_error(s->client), "no mode is running"));
}
