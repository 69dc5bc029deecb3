/* What a plugin's file says of itself, read before any of it is run. */
#ifndef KERNEL_ELF_FILE_H
#define KERNEL_ELF_FILE_H

#include <orrery/base.h>

typedef struct orr_elf {
    const char *bytes;
    size_t size;
} orr_elf;

/* Checks that it is a whole shared object, for this processor. The rest are for one that is. */
orr_status orr_elf_check(orr_elf file);

/* How far its segments reach in memory, from where it is loaded. */
size_t orr_elf_extent(orr_elf file);

/* Lists the variables that it can write, with commas, as far as its symbols tell and `room` lasts.
 */
void orr_elf_list_globals(orr_elf file, char *list, size_t room);

#endif
