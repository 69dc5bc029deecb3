/* Names: which are well formed, their hashes, and what a misspelt one may have meant. */
#ifndef KERNEL_NAME_H
#define KERNEL_NAME_H

#include "bounds.h"

/* Names and keys never need escaping, in JSON or anywhere else. `what` is for the message. */

/* Lower-case letters, digits and underscores, as a config file spells them. */
orr_status orr_name_check(const char *what, const char *name);

/* Letters of either case, digits, and any of `_.-/:`. */
orr_status orr_name_check_key(const char *what, const char *key);

/* Continues `hash` over the text. Start from ORR_NAME_HASH. */
uint64_t orr_name_hash(uint64_t hash, const char *text);
#define ORR_NAME_HASH UINT64_C(0xcbf29ce484222325)

/* Set `typed`, offer each candidate, and append `hint` to the message. */
typedef struct orr_suggestion {
    const char *typed;
    size_t best;
    char hint[ORR_MAX_KEY + 32]; /* `; did you mean "count"?`, or empty */
} orr_suggestion;

void orr_name_suggest(orr_suggestion *suggestion, const char *candidate);

#endif
