/* Rows that have a field of each sort, for the tests and the fuzzer of records/1. */
#ifndef TESTS_RECORDS_SAMPLE_H
#define TESTS_RECORDS_SAMPLE_H

#include <orrery/host.h>
#include <orrery/records.h>

#include <string.h>

typedef struct gear {
    uint8_t slot;
    uint64_t owner;
} gear;

typedef struct hero {
    bool is_alive;
    int32_t health;
    char title[6];
    double weight;
    uint64_t horse;
    gear hands[2];
    orr_list motto;
    orr_list bag;
    uint16_t scars[3];
} hero;

ORR_TYPE(gear_type, gear, ORR_FIELD(gear, slot, ORR_U8), ORR_FIELD(gear, owner, ORR_HANDLE));

ORR_TYPE(hero_type, hero, ORR_FIELD(hero, is_alive, ORR_BOOL), ORR_FIELD(hero, health, ORR_I32),
         ORR_FIELD(hero, title, ORR_CHAR), ORR_FIELD(hero, weight, ORR_F64),
         ORR_FIELD(hero, horse, ORR_HANDLE), ORR_FIELD(hero, hands, ORR_STRUCT, .type = &gear_type),
         ORR_FIELD(hero, motto, ORR_STRING), ORR_FIELD(hero, bag, ORR_LIST, .type = &gear_type),
         ORR_FIELD(hero, scars, ORR_U16));

/* A later build's. */

typedef struct later_gear {
    uint64_t owner;
    int32_t slot;
    uint32_t wear;
} later_gear;

typedef struct later_hero {
    orr_list bag;
    orr_list motto;
    later_gear hands[3];
    int16_t life;
    float weight;
    char title[16];
    uint32_t luck;
} later_hero;

ORR_TYPE(later_gear_type, later_gear, ORR_FIELD(later_gear, owner, ORR_HANDLE),
         ORR_FIELD(later_gear, slot, ORR_I32), ORR_FIELD(later_gear, wear, ORR_U32, .initial = 9));

ORR_TYPE(later_hero_type, later_hero,
         ORR_FIELD(later_hero, bag, ORR_LIST, .type = &later_gear_type),
         ORR_FIELD(later_hero, motto, ORR_STRING),
         ORR_FIELD(later_hero, hands, ORR_STRUCT, .type = &later_gear_type),
         ORR_FIELD(later_hero, life, ORR_I16, .was = "health"),
         ORR_FIELD(later_hero, weight, ORR_F32), ORR_FIELD(later_hero, title, ORR_CHAR),
         ORR_FIELD(later_hero, luck, ORR_U32, .initial = 7));

/* All that is no value, such as padding, is `filler`. */
static inline orr_status make_hero(orr_context *orr, hero *h, int filler)
{
    gear bag[2];
    memset(bag, filler, sizeof bag);
    memset(h, filler, sizeof *h);
    for (uint8_t i = 0; i < 2; i++) {
        bag[i].slot = h->hands[i].slot = i + 1;
        bag[i].owner = h->hands[i].owner = 50u + i;
    }
    h->is_alive = true;
    h->health = -300;
    memcpy(h->title, "Sir", sizeof "Sir");
    h->weight = 80.5;
    h->horse = 77;
    memcpy(h->scars, (uint16_t[]){1, 2, 3}, sizeof h->scars);
    ORR_TRY(orr->store_list(orr, "onward", strlen("onward"), &h->motto));
    return orr->store_list(orr, bag, sizeof bag, &h->bag);
}

#endif
