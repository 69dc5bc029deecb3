/* The payloads that the mode has, in the server's layouts and in the game's own. */
#ifndef CLIENT_RULES_H
#define CLIENT_RULES_H

#include "layout.h"

enum {
    RULES_INPUT,
    RULES_LOADOUT,
    RULES_FIRST_MESSAGE,
};

typedef struct form {
    const char *name;
    uint32_t type;
    uint32_t flags;
    layout layout;
} form;

typedef struct rules {
    pool pool;
    form *forms; /* none until the server has sent them */
    uint32_t form_count;

    pool own_pool;
    struct description *descriptions;
} rules;

void rules_free(rules *r);

void rules_hear(orr_client *client, wire_reader *r);
void rules_hear_message(orr_client *client, uint32_t type, wire_reader *r);

const form *rules_find(const rules *r, const char *name);

/* The layout in which the game has that payload, or null if neither side has given one. */
const layout *rules_own_layout(const rules *r, const char *name);

/* Whether the game's payload of that name has so many bytes. */
orr_status rules_check(orr_client *client, const char *name, const void *payload, uint32_t bytes);

/* Adds a payload of the game's, in the server's layout. */
void rules_put(const rules *r, const form *f, const void *payload, wire_writer *w);

#endif
