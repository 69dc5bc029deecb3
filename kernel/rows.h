/* Described rows in memory of their own: those of a block, or a copy of them. */
#ifndef KERNEL_ROWS_H
#define KERNEL_ROWS_H

#include "guard.h"
#include "strided.h"

typedef struct orr_rows {
    orr_block view;
    orr_block_info info;
    size_t mapped_bytes;
    uint32_t used_rows; /* rows beyond these are still zero, and have cost no memory */
} orr_rows;

orr_strided orr_rows_values(const orr_rows *rows, const orr_field *field);

/* Stands for an array of structs that lies elsewhere, and is not to be resized or freed. */
orr_rows orr_rows_over(const orr_type *type, const void *first, size_t count);

/* New rows are zero. `guard` is null for a copy, which nobody is to be kept from. */
orr_status orr_rows_resize(const orr_guard *guard, orr_rows *rows, uint32_t count);

/* Gives zeroed rows their fields' initial values. */
void orr_rows_initialize(const orr_rows *rows, size_t first, size_t count);

/* Uses the memory of `to` again, where it can. */
orr_status orr_rows_copy(const orr_guard *guard, orr_rows *to, const orr_rows *from);

/* Leaves them closed and empty, with their description. */
void orr_rows_free(orr_rows *rows);

#endif
