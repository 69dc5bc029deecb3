/* Which plugins run, in which builds, with which config. A roster is drawn up on any thread and
 * then never changes, so a change is the frame thread's step from one to the next. */
#ifndef KERNEL_ROSTER_H
#define KERNEL_ROSTER_H

#include "build.h"
#include "catalog.h"
#include "config.h"
#include "index.h"
#include "section.h"

/* A build, as a member once ran it. */
typedef struct orr_arrival {
    orr_build *build;
    uint64_t roster;    /* the number of the one that brought the build */
    orr_config section; /* its settings then; for the live one, see the roster's config */
} orr_arrival;

typedef struct orr_member {
    orr_plugin plugin; /* its build's descriptor, with the priority, `every` and budget in force */
    orr_arrival builds[1 + ORR_MAX_EARLIER_BUILDS]; /* the live one, and then back in time */
    bool is_enabled;                                /* and not only needed */
    bool goes_back;                                 /* it came to this build from a later one */
    bool is_faulty;                                 /* it is paused on its own account */
    bool is_paused;

    /* Compared with the roster before. */
    bool renews; /* it gets a new `self` */
    size_t steps_back;

    uint32_t rank; /* its place in the order of starting */
} orr_member;

typedef struct orr_member_list {
    orr_member *items[ORR_MAX_PLUGINS];
    uint32_t count;
} orr_member_list;

/* Walks the list, which may grow meanwhile. */
#define ORR_EACH_MEMBER(member, list)                                                              \
    for (orr_member *const *member##_at = (list)->items, *member = NULL;                           \
         member##_at < (list)->items + (list)->count && ((member) = *member##_at); member##_at++)

typedef struct orr_roster {
    atomic_uint holders;
    uint64_t number;
    orr_arena arena;
    orr_config config;
    orr_catalog catalog;
    orr_kernel_settings settings;
    orr_member_list members;                /* in the order in which they start */
    orr_member_list turns[ORR_PHASE_COUNT]; /* those with that phase's callback, in order */
    orr_index *by_name;
    orr_index *by_interface;
} orr_roster;

/* A roster with no members yet, and with the config and the catalog of `base`, unless that is null.
 */
orr_status orr_roster_create(const orr_roster *base, orr_roster **roster);

/* The kernel's, to be released. */
orr_roster *orr_roster_hold(orr_kernel *kernel);

/* `roster` may be null. */
void orr_roster_release(orr_roster *roster);

/* Takes over the member's builds, even if it fails. There must be room. An interface that has a
 * provider keeps it. */
orr_status orr_roster_add(orr_roster *roster, orr_member *member);

/* Each gives the member, or null. */
orr_member *orr_roster_find(const orr_roster *roster, const char *name);
orr_member *orr_roster_provider(const orr_roster *roster, const char *id);

#endif
