#include "routine.h"

ORR_TYPE(failure_type, task_failure, ORR_FIELD(task_failure, status, ORR_I32),
         ORR_FIELD(task_failure, error, ORR_CHAR));

void routine_describe_letter(row_type *row, shape payload)
{
    row_type_add(row, "route", shape_of_word(ORR_U64));
    row_type_add(row, "key", shape_of_word(ORR_U64));
    row_type_add(row, "value", payload);
}

void routine_describe_outcome(row_type *row, const routine *task)
{
    const shape failure = {ORR_STRUCT, sizeof(task_failure), _Alignof(task_failure),
                           .type = &failure_type};
    routine_describe_letter(row, task->payload);
    row_type_add(row, "result", task->result);
    row_type_add(row, "failure", failure);
}

static const routine *find(const routine_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (strcmp(table->items[i].name, name) == 0)
            return &table->items[i];
    return NULL;
}

static orr_status add(orr_context *orr, routine_table *table, routine fresh,
                      const orr_type *payload)
{
    ORR_TRY(base_check_name(orr, fresh.name));
    if (find(table, fresh.name))
        return FAIL(orr, ORR_INVALID, "it is listed twice");
    if (table->count == MAX_ROUTINES)
        return FAIL(orr, ORR_LIMIT, "a program has at most %d %ss", MAX_ROUTINES, table->noun);
    ORR_TRY(shape_of_type(orr, payload, &fresh.payload));
    ORR_TRY(base_grow(orr, &table->items, table->count * sizeof fresh,
                      (table->count + 1) * sizeof fresh));
    table->items[table->count++] = fresh;
    return ORR_OK;
}

static orr_status add_intent(orr_context *orr, routine_table *table, const orr_intent_info *info)
{
    if (!info->function)
        return FAIL(orr, ORR_INVALID, "it has no function");
    if (info->event && !info->payload)
        return FAIL(orr, ORR_INVALID, "it has an .event, so it needs a payload to take the rows");
    return add(orr, table, (routine){.name = info->name, .intent = *info}, info->payload);
}

static orr_status add_task(orr_context *orr, routine_table *table, const orr_task_info *info)
{
    if (!info->work || !info->done)
        return FAIL(orr, ORR_INVALID, "it needs both of its functions");
    ORR_TRY(add(orr, table, (routine){.name = info->name, .task = *info}, info->argument));
    routine *task = &table->items[table->count - 1];
    TRY_WITHIN(orr, shape_of_type(orr, info->result, &task->result), "its result");

    row_type row = {0};
    routine_describe_outcome(&row, task);
    task->result_at = (uint32_t)round_up(task->payload.bytes, task->result.alignment);
    task->failure_at = row.end - LETTER_ROW_HEAD - (uint32_t)sizeof(task_failure);
    task->outcome_bytes = row.end - LETTER_ROW_HEAD;
    return ORR_OK;
}

orr_status routine_take_intents(orr_context *orr, const orr_intent_info *table, routine_table *made)
{
    *made = (routine_table){.noun = "intent"};
    ORR_EACH_ENTRY (orr_intent_info, given, table) {
        orr_intent_info info;
        provider_copy_sized(&info, sizeof info, given);
        TRY_WITHIN(orr, add_intent(orr, made, &info), "intent \"%.64s\"", or_empty(info.name));
    }
    return ORR_OK;
}

orr_status routine_take_tasks(orr_context *orr, const orr_task_info *table, routine_table *made)
{
    *made = (routine_table){.noun = "task"};
    ORR_EACH_ENTRY (orr_task_info, given, table) {
        orr_task_info info;
        provider_copy_sized(&info, sizeof info, given);
        TRY_WITHIN(orr, add_task(orr, made, &info), "task \"%.64s\"", or_empty(info.name));
    }
    return ORR_OK;
}

orr_status routine_address(orr_context *orr, const routine_table *table, const char *name,
                           const void *payload, uint32_t bytes, letter *head)
{
    const routine *found = name ? find(table, name) : NULL;
    if (!found)
        return FAIL(orr, ORR_NOT_FOUND, "there is no \"%.64s\" among the program's .%ss",
                    or_empty(name), table->noun);
    if (bytes != found->payload.bytes || (bytes && !payload))
        return FAIL(orr, ORR_INVALID, "%s \"%s\" takes %u bytes, and got %u%s", table->noun, name,
                    found->payload.bytes, bytes, bytes && !payload ? " at a null address" : "");
    head->target = (uint64_t)(found - table->items);
    head->bytes = bytes;
    return ORR_OK;
}
