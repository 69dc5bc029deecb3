/* Achievements: rules from the config, each of which counts one event for each entity and unlocks
 * once. Events are counted in Aggregation, and rewards are minted before the next frame. Progress
 * ends with its entity. Both functions need the World open. */
#ifndef ORRERY_API_ACHIEVEMENT_H
#define ORRERY_API_ACHIEVEMENT_H

#include "world.h"

#define ORR_ACHIEVEMENT_ID "achievement/1"

/* Rules count from 0, in the order of their names. */
typedef uint32_t orr_achievement_rule;

/* The event "achievement.unlocked". */
typedef struct orr_unlock {
    orr_entity entity;
    orr_achievement_rule rule;
} orr_unlock;

/* The rule is unlocked when `count` has reached `goal`, where it stays. */
typedef struct orr_achievement_progress {
    uint32_t count;
    uint32_t goal;
} orr_achievement_progress;

typedef struct orr_achievement orr_achievement;
struct orr_achievement {
    orr_slot slot;

    /* The rule that the config calls `rule.NAME`. */
    orr_status (*find)(const orr_achievement *achievement, const char *name,
                       orr_achievement_rule *rule);

    orr_status (*progress)(const orr_achievement *achievement, orr_entity entity,
                           orr_achievement_rule rule, orr_achievement_progress *progress);
};

#endif
