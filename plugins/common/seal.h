/* The handshake and the sealing of packets over UDP, for servers and clients alike. The manual is
 * "On the wire", in plugins/net/enet/README.md. Call sodium_init first. Nothing here is Linux's
 * own. */
#ifndef COMMON_SEAL_H
#define COMMON_SEAL_H

#include <sodium.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    SEAL_VERSION = 1,
    SEAL_KEY_BYTES = 32,
    SEAL_TAG_BYTES = 16,
    SEAL_COUNTER_BYTES = 4,
    SEAL_MAX_OVERHEAD = SEAL_COUNTER_BYTES + SEAL_TAG_BYTES,
    SEAL_GREETING_BYTES = 1 + SEAL_KEY_BYTES,
    SEAL_ANSWER_BYTES = 2 * SEAL_KEY_BYTES + SEAL_TAG_BYTES,
};

typedef enum seal_channel {
    SEAL_RELIABLE,
    SEAL_UNRELIABLE,
    SEAL_CHANNELS,
} seal_channel;

typedef enum seal_verdict {
    SEAL_GENUINE,
    SEAL_FORGED,
    SEAL_REPLAYED, /* an unreliable packet that claims to be no later than one that was opened */
} seal_verdict;

typedef struct seal_pair {
    uint8_t public_key[SEAL_KEY_BYTES];
    uint8_t secret_key[SEAL_KEY_BYTES];
} seal_pair;

typedef struct seal_direction {
    uint8_t key[SEAL_KEY_BYTES];
    uint64_t next[SEAL_CHANNELS];
} seal_direction;

typedef struct seal_session {
    seal_direction in;
    seal_direction out;
} seal_session;

/* Packets. */

static inline size_t seal_overhead(seal_channel channel)
{
    return channel == SEAL_RELIABLE ? SEAL_TAG_BYTES : SEAL_MAX_OVERHEAD;
}

typedef struct seal_nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} seal_nonce;

static inline seal_nonce seal_nonce_of(seal_channel channel, uint64_t counter)
{
    seal_nonce nonce = {{(uint8_t)channel}};
    for (size_t i = 0; i < 8; i++)
        nonce.bytes[4 + i] = (uint8_t)(counter >> 8 * i);
    return nonce;
}

/* Writes `count` bytes and the channel's overhead. False once its counters are used up. */
static inline bool seal_close(seal_session *session, seal_channel channel, const void *bytes,
                              size_t count, uint8_t *sealed)
{
    const uint64_t counter = session->out.next[channel];
    if (channel == SEAL_UNRELIABLE) {
        if (counter > UINT32_MAX)
            return false;
        for (size_t i = 0; i < SEAL_COUNTER_BYTES; i++)
            *sealed++ = (uint8_t)(counter >> 8 * i);
    }
    const seal_nonce nonce = seal_nonce_of(channel, counter);
    crypto_aead_chacha20poly1305_ietf_encrypt(sealed, NULL, bytes, count, NULL, 0, NULL,
                                              nonce.bytes, session->out.key);
    session->out.next[channel]++;
    return true;
}

/* Opens a packet where it lies, and narrows `*bytes` and `*count` to its content. One that is not
 * genuine leaves the session as it was. */
static inline seal_verdict seal_open(seal_session *session, seal_channel channel, uint8_t **bytes,
                                     size_t *count)
{
    if (*count < seal_overhead(channel))
        return SEAL_FORGED;
    const size_t content = *count - seal_overhead(channel);
    uint8_t *text = *bytes;
    uint64_t counter = session->in.next[channel];
    if (channel == SEAL_UNRELIABLE) {
        counter = 0;
        for (size_t i = 0; i < SEAL_COUNTER_BYTES; i++)
            counter |= (uint64_t)*text++ << 8 * i;
        if (counter < session->in.next[channel])
            return SEAL_REPLAYED;
    }
    const seal_nonce nonce = seal_nonce_of(channel, counter);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(text, NULL, NULL, text, content + SEAL_TAG_BYTES,
                                                  NULL, 0, nonce.bytes, session->in.key) != 0)
        return SEAL_FORGED;
    session->in.next[channel] = counter + 1;
    *bytes = text;
    *count = content;
    return SEAL_GENUINE;
}

/* The handshake. There are two exchanges: one with the server's lasting key, which proves who it
 * is, and one with a key that it then forgets, which makes each session's keys new. */

static inline void seal_mix(seal_direction *mixed, const seal_direction *lasting,
                            const seal_direction *passing)
{
    static const char label[] = "orrery seal 1";
    crypto_generichash_state state;
    *mixed = (seal_direction){0};
    crypto_generichash_init(&state, lasting->key, SEAL_KEY_BYTES, SEAL_KEY_BYTES);
    crypto_generichash_update(&state, (const uint8_t *)label, sizeof label - 1);
    crypto_generichash_update(&state, passing->key, SEAL_KEY_BYTES);
    crypto_generichash_final(&state, mixed->key, SEAL_KEY_BYTES);
    sodium_memzero(&state, sizeof state);
}

/* Makes the session of both exchanges, and wipes them. */
static inline void seal_begin(seal_session *session, seal_session exchanges[2])
{
    seal_mix(&session->in, &exchanges[0].in, &exchanges[1].in);
    seal_mix(&session->out, &exchanges[0].out, &exchanges[1].out);
    sodium_memzero(exchanges, 2 * sizeof *exchanges);
}

/* The client's first step. It keeps `mine` for `seal_confirm`. */
static inline void seal_greet(seal_pair *mine, uint8_t greeting[SEAL_GREETING_BYTES])
{
    crypto_kx_keypair(mine->public_key, mine->secret_key);
    greeting[0] = SEAL_VERSION;
    memcpy(greeting + 1, mine->public_key, SEAL_KEY_BYTES);
}

/* The server's step. False for what is no greeting. */
static inline bool seal_answer(seal_session *session, const seal_pair *lasting,
                               const uint8_t *greeting, size_t count,
                               uint8_t answer[SEAL_ANSWER_BYTES])
{
    if (count != SEAL_GREETING_BYTES || greeting[0] != SEAL_VERSION)
        return false;
    seal_pair passing;
    crypto_kx_keypair(passing.public_key, passing.secret_key);
    const seal_pair *const pairs[] = {lasting, &passing};
    seal_session exchanges[2] = {0};
    int failures = 0;
    for (size_t i = 0; i < 2; i++) {
        failures |=
            crypto_kx_server_session_keys(exchanges[i].in.key, exchanges[i].out.key,
                                          pairs[i]->public_key, pairs[i]->secret_key, greeting + 1);
        memcpy(answer + i * SEAL_KEY_BYTES, pairs[i]->public_key, SEAL_KEY_BYTES);
    }
    sodium_memzero(&passing, sizeof passing);
    seal_begin(session, exchanges);
    return !failures && seal_close(session, SEAL_RELIABLE, "", 0, answer + 2 * SEAL_KEY_BYTES);
}

/* The client's last step, which wipes `mine`. False unless the answer comes from the holder of the
 * key that it names, and that is `pinned`, which may be null. */
static inline bool seal_confirm(seal_session *session, seal_pair *mine, const uint8_t *pinned,
                                const uint8_t *answer, size_t count)
{
    const bool is_plausible =
        count == SEAL_ANSWER_BYTES && (!pinned || memcmp(pinned, answer, SEAL_KEY_BYTES) == 0);
    seal_session exchanges[2] = {0};
    int failures = !is_plausible;
    for (size_t i = 0; i < 2 && !failures; i++)
        failures = crypto_kx_client_session_keys(exchanges[i].in.key, exchanges[i].out.key,
                                                 mine->public_key, mine->secret_key,
                                                 answer + i * SEAL_KEY_BYTES);
    sodium_memzero(mine, sizeof *mine);
    seal_begin(session, exchanges);
    if (failures)
        return false;
    uint8_t tag[SEAL_TAG_BYTES];
    memcpy(tag, answer + 2 * SEAL_KEY_BYTES, sizeof tag);
    return seal_open(session, SEAL_RELIABLE, &(uint8_t *){tag}, &(size_t){sizeof tag}) ==
           SEAL_GENUINE;
}

#endif
