/* A program's intents and tasks, checked and numbered. A letter names one by its number. */
#ifndef ADAPTIVE_ROUTINE_H
#define ADAPTIVE_ROUTINE_H

#include "lane.h"
#include "shape.h"

typedef struct routine {
    const char *name;
    shape payload; /* of a task: its argument */
    union {
        orr_intent_info intent;
        orr_task_info task;
    };

    /* A task's outcome is one payload: the argument, the result and a task_failure. */
    shape result;
    uint32_t result_at;
    uint32_t failure_at;
    uint32_t outcome_bytes;
} routine;

typedef struct task_failure {
    orr_status status;
    char error[252];
} task_failure;

typedef struct routine_table {
    const char *noun; /* for messages: "intent" or "task" */
    routine *items;
    uint32_t count;
} routine_table;

/* Whatever these answer, free `items`. */
orr_status routine_take_intents(orr_context *orr, const orr_intent_info *table,
                                routine_table *made);
orr_status routine_take_tasks(orr_context *orr, const orr_task_info *table, routine_table *made);

/* Fills in a letter's target and size, once the name and the payload have been checked. */
orr_status routine_address(orr_context *orr, const routine_table *table, const char *name,
                           const void *payload, uint32_t bytes, letter *head);

/* Describes a letter from its `route` on. `row` is empty. */
void routine_describe_letter(row_type *row, shape payload);
void routine_describe_outcome(row_type *row, const routine *task);

#endif
