/* What the parts of `achievement` share. */
#ifndef ACHIEVEMENT_SELF_H
#define ACHIEVEMENT_SELF_H

#include <orrery/api/achievement.h>
#include <orrery/api/dust.h>
#include <orrery/plugin.h>

enum {
    MAX_RULES = 64, /* one for each bit of `watched_event.rules` */
    MAX_EVENT_NAME = 127,
};

/* An event that rules count. They share its reader, and one tally for each entity. */
typedef struct watched_event {
    char name[MAX_EVENT_NAME + 1];
    uint64_t rules; /* a bit for each */
    orr_reader *reader;
    const orr_block *tallies;
} watched_event;

typedef struct achievement_rule {
    const watched_event *event;
    uint32_t goal;
    int64_t reward;
} achievement_rule;

/* A row of `owed`. */
typedef struct owed_reward {
    orr_entity entity;
    int64_t amount;
} owed_reward;

typedef struct achievement_totals {
    uint64_t unlocked;
    int64_t rewarded;
    uint64_t forfeited;
} achievement_totals;

typedef struct achievement_self {
    const orr_entry *rule;

    const orr_world *world;
    const orr_dust *dust;
    orr_channel *unlocked;

    achievement_totals *totals;
    const orr_block *owed;

    uint32_t rule_count;
    uint32_t event_count;
    achievement_rule rules[MAX_RULES];
    watched_event events[MAX_RULES];
} achievement_self;

#endif
