#include "rule.h"

#include "scan.h"
#include "tally.h"

#include <inttypes.h>
#include <stdio.h>

#define SEPARATORS SCAN_BLANKS ","
#define MAX_GOAL 1000000000
#define MAX_REWARD INT64_C(1000000000000)

enum {
    MAX_RULE_TEXT = 255
};

typedef struct counted {
    orr_entity entity;
} counted;

ORR_TYPE(counted_type, counted, ORR_FIELD(counted, entity, ORR_HANDLE));

static orr_status watch(orr_context *orr, const char *name, watched_event **event)
{
    achievement_self *self = orr->self;
    for (*event = self->events; *event < self->events + self->event_count; ++*event)
        if (strcmp((*event)->name, name) == 0)
            return ORR_OK;
    self->event_count++;
    snprintf((*event)->name, sizeof(*event)->name, "%s", name);
    ORR_TRY(orr->subscribe(orr, name, &counted_type, ORR_STRIDED, &(*event)->reader));
    return tally_make_block(orr, *event);
}

/* Takes apart "GOAL EVENT" or "GOAL EVENT reward AMOUNT". */
static orr_status parse(orr_context *orr, char *text, achievement_rule *rule, const char **event)
{
    uint64_t goal = 0;
    uint64_t reward = 0;
    if (!scan_number(scan_word(&text, SEPARATORS), MAX_GOAL, &goal) || goal == 0)
        return orr->fail(orr, ORR_INVALID, "it must begin with a count from 1 to %d", MAX_GOAL);
    *event = scan_word(&text, SEPARATORS);
    if (!*event || strlen(*event) > MAX_EVENT_NAME)
        return orr->fail(orr, ORR_INVALID, "the name of an event must follow the count");

    const char *word = scan_word(&text, SEPARATORS);
    if (word && strcmp(word, "reward") == 0) {
        if (!scan_number(scan_word(&text, SEPARATORS), MAX_REWARD, &reward))
            return orr->fail(orr, ORR_INVALID, "a reward is from 0 to %" PRId64, MAX_REWARD);
        word = scan_word(&text, SEPARATORS);
    }
    if (word)
        return orr->fail(orr, ORR_INVALID, "\"%s\" is out of place", word);
    *rule = (achievement_rule){.goal = (uint32_t)goal, .reward = (int64_t)reward};
    return ORR_OK;
}

static orr_status load(orr_context *orr, const orr_entry *entry)
{
    achievement_self *self = orr->self;
    if (self->rule_count == MAX_RULES)
        return orr->reject(orr, entry->key, "there are more than %d rules", MAX_RULES);
    char text[MAX_RULE_TEXT + 1];
    if (snprintf(text, sizeof text, "%s", entry->text) > MAX_RULE_TEXT)
        return orr->reject(orr, entry->key, "a rule has at most %d characters", MAX_RULE_TEXT);

    achievement_rule *rule = &self->rules[self->rule_count];
    const char *event_name = "";
    if (parse(orr, text, rule, &event_name) != ORR_OK)
        return orr->reject(orr, entry->key, "%s; write it like \"100 hob.step, reward 5\"",
                           orr->error(orr));
    watched_event *event = NULL;
    const orr_status status = watch(orr, event_name, &event);
    if (status != ORR_OK)
        return status == ORR_NO_MEMORY ? status
                                       : orr->reject(orr, entry->key, "%s", orr->error(orr));
    rule->event = event;
    event->rules |= UINT64_C(1) << self->rule_count++;
    return ORR_OK;
}

orr_status rule_load_all(orr_context *orr)
{
    const achievement_self *self = orr->self;
    ORR_EACH_ENTRY (orr_entry, entry, self->rule)
        ORR_TRY(load(orr, entry));
    return ORR_OK;
}
