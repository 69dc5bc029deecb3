/* The server's keys, what it seals with them, and the join tokens that have been used. */
#ifndef NET_VAULT_H
#define NET_VAULT_H

#include "token.h"

#include <orrery/context.h>

enum {
    VAULT_KEY_BYTES = 32,
    VAULT_NONCE_BYTES = 16,
    VAULT_MAX_SPENT = 1 << 17,
};

/* What is sealed for one of these opens for no other. */
typedef enum vault_purpose {
    RESUME_TOKEN,
    PASS, /* this and the rest are under the handoff secret */
    ACCEPTANCE,
    TICKET,
} vault_purpose;

typedef struct spent_token {
    uint64_t fingerprint;
    uint64_t expires_s;
} spent_token;

typedef struct vault {
    uint8_t key[VAULT_KEY_BYTES];
    token_secret join; /* either is empty if it is not set */
    token_secret handoff;
    uint64_t serial;
    spent_token *spent;
    uint32_t spent_count;
    uint32_t last_spent; /* the index of the latest to be redeemed or refunded */
} vault;

/* Each path may be "". It makes no file. */
orr_status vault_open(orr_context *orr, vault *v, const char *key_file,
                      const char *join_secret_file, const char *handoff_secret_file);
void vault_close(vault *v);

/* Takes the key from that file, which is made if it is not there. Gives what is wrong, or null. */
const char *vault_keep_key(orr_context *orr, vault *v, const char *path);

void vault_derive(const vault *v, const char *name, uint8_t *key);

/* Grows, also from one run to the next. */
uint64_t vault_next_serial(vault *v);

/* Writes `bytes`, in the wire's sense. */
void vault_seal(const vault *v, vault_purpose purpose, const wire_writer *plain, wire_writer *to);

/* `room` has WIRE_MAX_CLIENT_PACKET bytes. The result has failed if the seal is forged. */
wire_reader vault_unseal(const vault *v, vault_purpose purpose, wire_reader sealed, uint8_t *room);

/* Uses up a join token, and gives 0; or gives the reason why it is no good. */
wire_reason vault_redeem(vault *v, wire_reader text, const char *room, token *t, const char **why);

/* Makes one good again. False if it is not among those that are remembered. */
bool vault_refund(vault *v, spent_token spent);

#endif
