/* HOST:PORT, or HOST:PORT/KEY. It needs libsodium. Nothing here is Linux's own. */
#ifndef COMMON_UDP_ADDRESS_H
#define COMMON_UDP_ADDRESS_H

#include "seal.h"

#include <stdlib.h>

enum {
    UDP_MAX_HOST = 255,
};

typedef struct udp_address {
    char host[UDP_MAX_HOST + 1];
    uint16_t port;
    bool is_pinned;
    uint8_t key[SEAL_KEY_BYTES];
} udp_address;

static inline bool udp_address_parse(const char *text, udp_address *address)
{
    const size_t host_bytes = strcspn(text, ":");
    if (!host_bytes || host_bytes > UDP_MAX_HOST || !text[host_bytes])
        return false;
    *address = (udp_address){0};
    memcpy(address->host, text, host_bytes);

    const char *digits = text + host_bytes + 1;
    const size_t digit_count = strspn(digits, "0123456789");
    const unsigned long port = digit_count ? strtoul(digits, NULL, 10) : 0;
    if (!port || port > UINT16_MAX)
        return false;
    address->port = (uint16_t)port;

    const char *rest = digits + digit_count;
    address->is_pinned = *rest == '/';
    if (!address->is_pinned)
        return !*rest;
    const size_t key_digits = strlen(rest + 1);
    return key_digits == 2 * SEAL_KEY_BYTES &&
           sodium_hex2bin(address->key, SEAL_KEY_BYTES, rest + 1, key_digits, NULL, NULL, NULL) ==
               0;
}

#endif
