/* What plugins have added, and the way to call them. It is all code and no state: each plugin adds
 * its own again as it attaches, and state refers to it by name. */
#ifndef FLOW_REGISTRY_H
#define FLOW_REGISTRY_H

#include "self.h"

/* A call of a plugin's function. One of the functions is set; with none, it does nothing. */
typedef struct errand {
    orr_plugin_function *plain;
    orr_soul_function *about_soul;
    orr_body_function *about_body;
    orr_refusal_function *about_refusal;
    orr_construct_function *about_construct;
    orr_status (*about_input)(orr_context *orr, const orr_construct_info *it, const void *input);
    orr_status (*about_loadout)(orr_context *orr, orr_soul soul, const void *loadout);
    orr_status (*about_request)(orr_context *orr, const orr_request *request);
    orr_question *question;

    orr_soul soul;
    orr_construct body;
    const orr_construct_info *it;
    const void *data;
} errand;

/* A plugin that has added something. */
typedef struct member {
    struct member *next;
    flow_self *flow;
    orr_context *orr;
    orr_callback door; /* its functions are called through this, so that the kernel knows whose */
    const errand *errand;
    const orr_block *records; /* or null */
    const orr_block *newest;  /* one row: the newest Soul for which those have been reset */
    const orr_type *record_type;
    uint32_t record_bytes;
} member;

/* The head of whatever is on a shelf. */
typedef struct entry {
    struct entry *next;
    member *member;
    shelf where;
    const char *name;
    uint64_t id; /* a hash of that */
} entry;

/* Finds the calling plugin's member, or makes it. Fails outside its `attach`. */
orr_status registry_enrol(const orr_slot *interface, member **found);

/* Makes an entry of `bytes`, which is freed with its member. It is not found until it is shelved.
 */
orr_status registry_make(const orr_slot *interface, shelf where, const char *name, size_t bytes,
                         entry **made);
void registry_shelve(entry *made);

static inline orr_callback registry_door(orr_context *plugin)
{
    return plugin->callback(plugin, "flow");
}

static inline uint64_t registry_id(const flow_self *self, const char *name)
{
    return self->orr->callback(self->orr, name);
}

/* Or null. */
void *registry_find(const flow_self *self, shelf where, const char *name);
void *registry_find_id(const flow_self *self, shelf where, uint64_t id);

/* Fails with ORR_NOT_FOUND, and the names that there are. */
orr_status registry_refuse(const flow_self *self, shelf where, const char *name);

/* Copies a name into state. Any thread. */
orr_status registry_take_name(const flow_self *self, const char *noun, const char *name,
                              char *copy);

/* A name in a file may be in any case. `copy` has TYPED_NAME_BYTES, and is returned. */
const char *registry_fold_name(char *copy, const char *text, size_t length);

/* Does nothing while the plugin's scope is closed, or it is paused after a fault. */
orr_status registry_call(member *m, const errand *e);

bool registry_is_paused(const member *m);

/* Makes a block of the member's own, which opens with that many rows. */
orr_status registry_make_block(const member *m, const char *name, const char *suffix,
                               const orr_type *type, uint32_t rows, const orr_block **block);

/* Gives a row of such a block its initial values, and first grows the block to have it. */
orr_status registry_reset_row(const member *m, const orr_block *block, uint32_t row_bytes,
                              uint32_t row);

#endif
