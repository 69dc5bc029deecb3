/* The entries of an ORR_FAMILY, numbered from 0 in the order of their names. */
#ifndef COMMON_FAMILY_H
#define COMMON_FAMILY_H

#include <orrery/plugin.h>

#include <string.h>

/* `member` is the family's own name, for the message. */
static inline orr_status family_find(orr_context *orr, const orr_entry *family, const char *member,
                                     const char *name, uint32_t *number)
{
    uint32_t passed = 0;
    ORR_EACH_ENTRY (orr_entry, entry, name ? family : NULL) {
        if (strcmp(entry->name, name) == 0) {
            *number = passed;
            return ORR_OK;
        }
        passed++;
    }
    return orr->fail(orr, ORR_NOT_FOUND, "the config has no \"%s.%.80s\" in [%s]", member,
                     name ? name : "", orr->name);
}

#endif
