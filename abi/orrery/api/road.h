/* Trails and roads, which form where the open level is worn. */
#ifndef ORRERY_API_ROAD_H
#define ORRERY_API_ROAD_H

#include "level.h"

#define ORR_ROAD_ID "road/1"

typedef uint8_t orr_grade;
enum {
    ORR_GRADE_WILD = 0,
    ORR_GRADE_TRAIL = 1,
    ORR_GRADE_ROAD = 2,
};

/* The event "road.changed". The cell's pace follows from the next frame. */
typedef struct orr_grade_change {
    orr_cell cell;
    orr_grade grade;
} orr_grade_change;

typedef struct orr_road orr_road;
struct orr_road {
    orr_slot slot;

    /* Each cell's grade, until the callback returns. */
    orr_status (*grades)(const orr_road *road, const orr_grade **grades);
};

#endif
