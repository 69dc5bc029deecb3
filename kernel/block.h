/* State blocks: their memory, their rows and their lifetimes. */
#ifndef KERNEL_BLOCK_H
#define KERNEL_BLOCK_H

#include "instance.h"

typedef struct orr_stored_block {
    orr_block view; /* first, so that a plugin's pointer leads back here */
    struct orr_stored_block *next;
    orr_instance *owner;
    orr_block_info info;
    uint64_t id;             /* the hash of "plugin.name" */
    bool declared;           /* in the descriptor, so that a member of `self` follows it */
    orr_field whole_rows[2]; /* a table of one field, which spans the row */
    size_t mapped_bytes;
    uint32_t used_rows; /* rows beyond these are still zero, and have cost no memory */
} orr_stored_block;

typedef struct orr_block_store {
    orr_stored_block *first;
    orr_stored_block *last;
    uint32_t count;
} orr_block_store;

/* Where one field's values are, in either layout. */
typedef struct orr_strided {
    char *first;
    size_t stride;
} orr_strided;

orr_strided orr_block_values(const orr_stored_block *block, const orr_field *field);

static inline bool orr_block_is_hashed(const orr_stored_block *block)
{
    return block->info.state_class <= ORR_CLASS_DERIVED;
}

orr_status orr_block_declare(orr_instance *owner, const orr_block_info *info);

/* Gives the scope's blocks their first rows, and takes all rows away. */
orr_status orr_block_open_scope(orr_kernel *kernel, orr_scope scope);
void orr_block_close_scope(orr_kernel *kernel, orr_scope scope);

void orr_block_free_all(orr_kernel *kernel);

typedef struct orr_block_place {
    const orr_stored_block *block;
    size_t row;
    const char *field;
} orr_block_place;

/* Finds what lies at an address, if it is in a block. */
bool orr_block_locate(const orr_kernel *kernel, const void *address, orr_block_place *place);

/* orr_context.may_write, orr_context.resize and orr_context.make_block */
orr_status orr_block_may_write(orr_context *orr, orr_class state_class);
orr_status orr_block_resize(orr_context *orr, const orr_block *view, uint32_t count);
orr_status orr_block_make(orr_context *orr, const orr_block_info *info, const orr_block **view);

#endif
