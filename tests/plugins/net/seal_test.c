#include "plugins/common/seal.h"

#include <criterion/criterion.h>

typedef struct meeting {
    seal_pair lasting;
    seal_pair passing;
    uint8_t greeting[SEAL_GREETING_BYTES];
    uint8_t answer[SEAL_ANSWER_BYTES];
    seal_session server;
    seal_session client;
} meeting;

typedef struct packet {
    uint8_t bytes[4 + SEAL_MAX_OVERHEAD];
    size_t count;
} packet;

/* All but the client's last step. */
static meeting begin_meeting(void)
{
    meeting m = {0};
    cr_assert(sodium_init() >= 0);
    crypto_kx_keypair(m.lasting.public_key, m.lasting.secret_key);
    seal_greet(&m.passing, m.greeting);
    cr_assert(seal_answer(&m.server, &m.lasting, m.greeting, sizeof m.greeting, m.answer));
    return m;
}

static bool confirm(meeting *m, const uint8_t *pinned)
{
    return seal_confirm(&m->client, &m->passing, pinned, m->answer, sizeof m->answer);
}

static meeting meet(void)
{
    meeting m = begin_meeting();
    cr_assert(confirm(&m, m.lasting.public_key));
    return m;
}

static packet sealed(seal_session *session, seal_channel channel)
{
    packet p = {.count = 4 + seal_overhead(channel)};
    cr_assert(seal_close(session, channel, "text", 4, p.bytes));
    return p;
}

static seal_verdict opened(seal_session *session, seal_channel channel, packet p)
{
    uint8_t *bytes = p.bytes;
    const seal_verdict verdict = seal_open(session, channel, &bytes, &p.count);
    cr_assert(verdict != SEAL_GENUINE || (p.count == 4 && memcmp(bytes, "text", 4) == 0));
    return verdict;
}

Test(seal, a_packet_opens_only_whole_and_at_the_other_end)
{
    meeting m = meet();
    for (seal_channel channel = 0; channel < SEAL_CHANNELS; channel++) {
        const packet p = sealed(&m.client, channel);
        cr_assert_neq(opened(&m.client, channel, p), SEAL_GENUINE);
        for (size_t i = 0; i < p.count; i++) {
            packet altered = p;
            packet cut = p;
            altered.bytes[i] ^= 0x40;
            cut.count = i;
            cr_assert_eq(opened(&m.server, channel, altered), SEAL_FORGED);
            cr_assert_eq(opened(&m.server, channel, cut), SEAL_FORGED);
        }
        cr_assert_eq(opened(&m.server, channel, p), SEAL_GENUINE);
        cr_assert_neq(opened(&m.server, channel, p), SEAL_GENUINE);
        cr_assert_eq(opened(&m.client, channel, sealed(&m.server, channel)), SEAL_GENUINE);
    }
}

Test(seal, a_packet_cannot_move_to_the_other_channel)
{
    meeting m = meet();
    const packet reliable = sealed(&m.client, SEAL_RELIABLE);
    packet moved = {.count = SEAL_COUNTER_BYTES + reliable.count};
    memcpy(moved.bytes + SEAL_COUNTER_BYTES, reliable.bytes, reliable.count);
    cr_assert_eq(opened(&m.server, SEAL_UNRELIABLE, moved), SEAL_FORGED);
}

Test(seal, only_unreliable_packets_may_be_skipped_and_none_comes_late)
{
    meeting m = meet();
    const packet first = sealed(&m.client, SEAL_UNRELIABLE);
    cr_assert_eq(opened(&m.server, SEAL_UNRELIABLE, sealed(&m.client, SEAL_UNRELIABLE)),
                 SEAL_GENUINE);
    cr_assert_eq(opened(&m.server, SEAL_UNRELIABLE, first), SEAL_REPLAYED);
    sealed(&m.client, SEAL_RELIABLE);
    cr_assert_eq(opened(&m.server, SEAL_RELIABLE, sealed(&m.client, SEAL_RELIABLE)), SEAL_FORGED);
}

Test(seal, a_counter_is_never_used_twice)
{
    meeting m = meet();
    m.client.out.next[SEAL_UNRELIABLE] = UINT32_MAX;
    packet last = sealed(&m.client, SEAL_UNRELIABLE);
    cr_assert_eq(opened(&m.server, SEAL_UNRELIABLE, last), SEAL_GENUINE);
    cr_assert_not(seal_close(&m.client, SEAL_UNRELIABLE, "text", 4, last.bytes));
}

Test(seal, a_recorded_session_cannot_be_played_again)
{
    meeting m = meet();
    const packet p = sealed(&m.client, SEAL_RELIABLE);
    cr_assert(seal_answer(&m.server, &m.lasting, m.greeting, sizeof m.greeting, m.answer));
    cr_assert_eq(opened(&m.server, SEAL_RELIABLE, p), SEAL_FORGED);
}

Test(seal, naming_the_pinned_key_is_not_enough)
{
    const meeting real = begin_meeting();
    meeting m = begin_meeting();
    memcpy(m.lasting.public_key, real.lasting.public_key, SEAL_KEY_BYTES);
    cr_assert(seal_answer(&m.server, &m.lasting, m.greeting, sizeof m.greeting, m.answer));
    cr_assert_not(confirm(&m, real.lasting.public_key));
}

Test(seal, an_altered_answer_is_refused_even_with_no_pin)
{
    const meeting whole = begin_meeting();
    for (size_t i = 0; i < SEAL_ANSWER_BYTES; i++) {
        meeting m = whole;
        m.answer[i] ^= 0x80;
        cr_assert_not(confirm(&m, NULL), "byte %zu", i);
    }
}

Test(seal, a_greeting_of_another_version_or_with_a_weak_key_is_refused)
{
    meeting m = begin_meeting();
    const uint8_t weak[SEAL_GREETING_BYTES] = {SEAL_VERSION};
    m.greeting[0]++;
    cr_assert_not(seal_answer(&m.server, &m.lasting, m.greeting, sizeof m.greeting, m.answer));
    cr_assert_not(seal_answer(&m.server, &m.lasting, weak, sizeof weak, m.answer));
}

static const uint8_t *from_hex(const char *hex)
{
    static uint8_t bytes[SEAL_ANSWER_BYTES];
    cr_assert(sodium_hex2bin(bytes, sizeof bytes, hex, strlen(hex), NULL, NULL, NULL) == 0);
    return bytes;
}

/* These bytes were worked out from the manual, with none of seal.h. */
Test(seal, the_handshake_and_the_packets_are_those_of_version_1)
{
    meeting m = begin_meeting();
    uint8_t seed[crypto_kx_SEEDBYTES];
    cr_assert(m.greeting[0] == 1 && !memcmp(m.greeting + 1, m.passing.public_key, 32));
    crypto_kx_seed_keypair(m.passing.public_key, m.passing.secret_key,
                           memset(seed, 1, sizeof seed));
    memcpy(m.answer,
           from_hex("fc3b339367a5225d53a92d380323afd035d7817b6d1be47d946f6b09a9cbdc06"
                    "85788f6e8c1818fd4314b841a87ffb91af60d95aa98338496cd17ba1cbf1532b"
                    "d13f8cb67dd2ccbbcc186f61713d061b"),
           sizeof m.answer);
    cr_assert(confirm(&m, NULL));
    m.client.out.next[SEAL_UNRELIABLE] = 258;
    const packet packets[] = {sealed(&m.client, 0), sealed(&m.client, 1)};
    cr_assert(!memcmp(packets[0].bytes, from_hex("9fda57bcd712c12d34e32b4004f99701e8b06667"), 20));
    cr_assert(!memcmp(packets[1].bytes,
                      from_hex("02010000f9310ab7eddb8c9e69ad8e7c922b015f8c8ce79c"), 24));
}
