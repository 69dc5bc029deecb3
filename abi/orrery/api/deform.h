/* Wear on the open level's ground. Stamps add to it, and time takes it away. */
#ifndef ORRERY_API_DEFORM_H
#define ORRERY_API_DEFORM_H

#include "level.h"

#define ORR_DEFORM_ID "deform/1"

typedef uint8_t orr_wear;
#define ORR_WEAR_MAX 255

/* The event "deform.changed": one for each change of a cell's wear, up or down. */
typedef struct orr_wear_change {
    orr_cell cell;
    orr_wear before;
    orr_wear after;
} orr_wear_change;

typedef struct orr_deform orr_deform;
struct orr_deform {
    orr_slot slot;

    /* Wears each cell as a hob's step does. Needs a phase that may mutate. */
    orr_status (*stamp)(const orr_deform *deform, const orr_cell *cells, uint32_t count);

    /* Each cell's wear, until the callback returns. */
    orr_status (*wear)(const orr_deform *deform, const orr_wear **wear);
};

#endif
