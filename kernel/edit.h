/* What the edits of a change mean for its roster. Any thread. */
#ifndef KERNEL_EDIT_H
#define KERNEL_EDIT_H

#include "change.h"

/* Draws up the change's roster, from its base. */
orr_status orr_edit_draft(orr_change *change, const orr_edit *edits);

/* The rest are for the loader. */

const orr_edit *orr_edit_find(const orr_change *change, orr_edit_kind kind, const char *name);

/* Notices a member's new settings, and puts back those that need a restart. */
orr_status orr_edit_compare_settings(orr_change *change, orr_member *member);

/* Works out what becomes of a member, after those that it needs. */
void orr_edit_compare(orr_change *change, orr_member *member);

#endif
