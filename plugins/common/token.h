/* Join tokens, and the secrets that sign them. plugins/net/net/README.md gives the format. It needs
 * libsodium. */
#ifndef COMMON_TOKEN_H
#define COMMON_TOKEN_H

#include "secret_file.h"
#include "wire.h"

#include <sodium.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    TOKEN_BYTES = 256, /* at most, with its NUL */
    TOKEN_MAX_LIFE_S = 24 * 60 * 60,
    TOKEN_MIN_SECRET = 32,
    TOKEN_MAX_SECRET = 1024,
};

typedef struct token_secret {
    uint8_t bytes[TOKEN_MAX_SECRET + 8];
    size_t count;
} token_secret;

typedef struct token {
    uint64_t account;
    uint64_t expires_s; /* since 1970 */
    uint8_t nonce[16];
    char room[WIRE_MAX_NAME + 1]; /* "" is any */
    char name[WIRE_MAX_NAME + 1];
} token;

/* Gives what is wrong, or null. */
static inline const char *token_read_secret(const char *path, token_secret *secret)
{
    const char *flaw = secret_file_read(path, secret->bytes, sizeof secret->bytes, &secret->count);
    if (flaw)
        return flaw;
    if (secret->count >= 10 && memcmp(secret->bytes, "-----BEGIN", 10) == 0) /* it may be public */
        return "it is a PEM file, as for TLS, and no secret; `openssl rand -hex 32` makes one";
    if (secret->count < TOKEN_MIN_SECRET || secret->count > TOKEN_MAX_SECRET)
        return "a secret has 32 to 1,024 characters; `openssl rand -hex 32` makes one";
    return NULL;
}

static inline void token_sign(const token_secret *secret, const void *text, size_t count,
                              uint8_t *mac)
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret->bytes, secret->count);
    crypto_auth_hmacsha256_update(&state, text, count);
    crypto_auth_hmacsha256_final(&state, mac);
}

/* `text` has TOKEN_BYTES. */
static inline void token_write(const token_secret *secret, const token *t, char *text)
{
    char nonce[2 * sizeof t->nonce + 1];
    char name[2 * WIRE_MAX_NAME + 1];
    uint8_t mac[crypto_auth_hmacsha256_BYTES];
    sodium_bin2hex(nonce, sizeof nonce, t->nonce, sizeof t->nonce);
    sodium_bin2hex(name, sizeof name, (const uint8_t *)t->name, strlen(t->name));
    const size_t count = (size_t)snprintf(text, TOKEN_BYTES, "1.%" PRIu64 ".%" PRIu64 ".%s.%s.%s",
                                          t->account, t->expires_s, nonce, t->room, name);
    token_sign(secret, text, count, mac);
    text[count] = '.';
    sodium_bin2hex(text + count + 1, TOKEN_BYTES - count - 1, mac, sizeof mac);
}

/* Up to the next dot. */
static inline wire_reader token_next_part(wire_reader *text)
{
    const uint8_t *dot = memchr(text->bytes, '.', text->count);
    const wire_reader part = wire_get_raw(text, dot ? (size_t)(dot - text->bytes) : SIZE_MAX);
    wire_get_raw(text, 1);
    return part;
}

static inline bool token_read_number(wire_reader part, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < part.count; i++) {
        const uint64_t digit = (uint64_t)part.bytes[i] - '0';
        if (digit > 9 || *number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return *number;
}

static inline bool token_read_hex(wire_reader part, void *bytes, size_t least, size_t most)
{
    size_t count = 0;
    return !sodium_hex2bin(bytes, most, (const char *)part.bytes, part.count, NULL, &count, NULL) &&
           count >= least;
}

/* Whether it is well formed, and was signed with that secret. */
static inline bool token_read(const token_secret *secret, wire_reader text, token *t)
{
    const wire_reader whole = text;
    uint64_t version = 0;
    uint8_t claimed[crypto_auth_hmacsha256_BYTES];
    uint8_t mac[sizeof claimed];
    *t = (token){0};
    if (!token_read_number(token_next_part(&text), &version) || version != 1 ||
        !token_read_number(token_next_part(&text), &t->account) ||
        !token_read_number(token_next_part(&text), &t->expires_s) ||
        !token_read_hex(token_next_part(&text), t->nonce, sizeof t->nonce, sizeof t->nonce))
        return false;
    const wire_reader room = token_next_part(&text);
    if (room.count > WIRE_MAX_NAME ||
        !token_read_hex(token_next_part(&text), t->name, 0, WIRE_MAX_NAME) ||
        !token_read_hex(text, claimed, sizeof claimed, sizeof claimed))
        return false;
    memcpy(t->room, room.bytes, room.count);
    token_sign(secret, whole.bytes, whole.count - text.count - 1, mac);
    return sodium_memcmp(mac, claimed, sizeof mac) == 0;
}

#endif
