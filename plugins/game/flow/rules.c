#include "rules.h"

#include "input.h"
#include "loadout.h"
#include "message.h"

#include <stdio.h>

static void add_if_there(lineup *line, const rules *r)
{
    if (r)
        line->all[line->count++] = r;
}

lineup rules_line_up(const flow_self *self, const rules *mode)
{
    lineup line = {.count = 0};
    ORR_EACH_ENTRY (orr_mixin, use, mode ? mode->info.mixins : NULL)
        add_if_there(&line, registry_find(self, MIXINS, use->name));
    add_if_there(&line, mode);
    return line;
}

const rules *rules_running(const flow_self *self)
{
    const flow_now *now = self->now;
    return now && !now->mode_has_stopped ? registry_find(self, MODES, now->mode) : NULL;
}

/* Those that have had `on_begin`, and are still there. Only they are told anything. */
static lineup line_up_running(const flow_self *self)
{
    lineup line = {.count = 0};
    for (uint32_t i = 0; self->now && i < MAX_MIXINS; i++)
        if (self->now->mixins[i])
            add_if_there(&line, registry_find_id(self, MIXINS, self->now->mixins[i]));
    add_if_there(&line, rules_running(self));
    return line;
}

static void list_mixins(const flow_self *self, const rules *mode, uint64_t *ids)
{
    memset(ids, 0, MAX_MIXINS * sizeof *ids);
    ORR_EACH_ENTRY (orr_mixin, use, mode ? mode->info.mixins : NULL)
        *ids++ = registry_id(self, use->name);
}

void rules_run(const flow_self *self, const char *mode)
{
    snprintf(self->now->mode, NAME_BYTES, "%s", mode);
    self->now->stage++;
    self->now->mode_has_stopped = false;
    list_mixins(self, rules_running(self), self->now->mixins);
}

bool rules_have_lapsed(const flow_self *self)
{
    const rules *mode = rules_running(self);
    uint64_t ids[MAX_MIXINS];
    if (!mode)
        return self->now->mode[0];
    list_mixins(self, mode, ids);
    return memcmp(ids, self->now->mixins, sizeof ids) != 0 ||
           rules_check_mode(self, mode->head.name) != ORR_OK;
}

void rules_forget_plugin(const flow_self *self, const orr_context *stopped)
{
    const rules *mode = rules_running(self);
    self->now->mode_has_stopped |= mode && mode->head.member->orr == stopped;
    for (uint64_t *id = self->now->mixins; id < self->now->mixins + MAX_MIXINS; id++) {
        const entry *mixin = registry_find_id(self, MIXINS, *id);
        *id = mixin && mixin->member->orr == stopped ? 0 : *id;
    }
}

bool rules_stop_with(const flow_self *self, orr_scope closing)
{
    const lineup line = line_up_running(self);
    for (uint32_t i = 0; i < line.count; i++)
        if (line.all[i]->head.member->orr->lifetime >= closing)
            return true;
    return false;
}

static const orr_mixin *find_use(const rules *mode, const char *mixin)
{
    ORR_EACH_ENTRY (orr_mixin, use, mode && mixin ? mode->info.mixins : NULL)
        if (strcmp(use->name, mixin) == 0)
            return use;
    return NULL;
}

bool rules_are_in_force(const flow_self *self, const rules *r)
{
    const lineup line = line_up_running(self);
    for (uint32_t i = 0; i < line.count; i++)
        if (line.all[i] == r)
            return true;

    /* A new build may use a mixin that it has added, in the frame before the mode begins again. */
    return find_use(rules_running(self), r->head.name) &&
           r == registry_find(self, MIXINS, r->head.name);
}

static bool is_any_paused(lineup line)
{
    for (uint32_t i = 0; i < line.count; i++)
        if (registry_is_paused(line.all[i]->head.member))
            return true;
    return false;
}

bool rules_are_paused(const flow_self *self)
{
    return is_any_paused(line_up_running(self));
}

bool rules_would_be_paused(const flow_self *self, const char *mode)
{
    return is_any_paused(rules_line_up(self, registry_find(self, MODES, mode)));
}

orr_status rules_check_mode(const flow_self *self, const char *name)
{
    const rules *mode = registry_find(self, MODES, name);
    if (!mode)
        return registry_refuse(self, MODES, name);
    ORR_EACH_ENTRY (orr_mixin, use, mode->info.mixins)
        if (!registry_find(self, MIXINS, use->name))
            return FAIL(
                self->orr, ORR_NOT_FOUND,
                "mode \"%s\" uses the mixin \"%s\", which no enabled plugin has added; put an "
                "ORR_NEED_LOADED of its interface in the .needs of the mode's plugin, or set it on",
                name, use->name);
    return ORR_OK;
}

/* Gives the name of the callback. */
static const char *address(errand *e, const orr_rules *r, moment what)
{
#define CALLBACK(which, member, name)                                                              \
    case which:                                                                                    \
        e->member = r->name;                                                                       \
        return #name
    switch (what) {
        CALLBACK(ON_BEGIN, plain, on_begin);
        CALLBACK(ON_LEVEL_OPENED, plain, on_level_opened);
        CALLBACK(ON_TICK, plain, on_tick);
        CALLBACK(ON_ARRIVING, about_soul, on_arriving);
        CALLBACK(ON_JOINED, about_soul, on_joined);
        CALLBACK(ON_DROPPED, about_soul, on_dropped);
        CALLBACK(ON_RESUMED, about_soul, on_resumed);
        CALLBACK(ON_BODY_CONFIRMED, about_body, on_body_confirmed);
        CALLBACK(CHECK_REQUEST, about_request, check_request);
        CALLBACK(ON_REFUSED, about_refusal, on_refused);
        CALLBACK(ON_BODY_LOST, about_body, on_body_lost);
        CALLBACK(ON_LEFT, about_soul, on_left);
        CALLBACK(ON_LEVEL_CLOSING, plain, on_level_closing);
        CALLBACK(ON_END, plain, on_end);
    }
#undef CALLBACK
    return "";
}

orr_status rules_tell(const flow_self *self, moment what, errand e)
{
    const lineup line = line_up_running(self);
    for (uint32_t i = 0; i < line.count; i++) {
        const rules *r = line.all[what >= ON_BODY_LOST ? line.count - 1 - i : i];
        const char *callback = address(&e, &r->info, what);
        TRY_WITHIN(self->orr, registry_call(r->head.member, &e), "%s of \"%s\"", callback,
                   r->head.name);
    }
    return ORR_OK;
}

orr_status rules_options(const orr_flow *flow, const char *mixin, void *options, uint32_t bytes)
{
    const flow_self *self = self_of(&flow->slot);
    ORR_TRY(self_may_read(self));
    const orr_mixin *use = find_use(rules_running(self), mixin);
    const rules *r = registry_find(self, MIXINS, mixin);
    if (bytes)
        provider_copy_sized(options, bytes, use ? use->options : NULL);
    return r && rules_are_in_force(self, r)
               ? ORR_OK
               : FAIL(self->orr, ORR_CLOSED,
                      "no mode that has \"%.80s\" among its .mixins is running",
                      mixin ? mixin : "");
}

orr_status rules_ask(const orr_flow *flow, orr_question *function, void *argument)
{
    const flow_self *self = self_of(&flow->slot);
    ORR_TRY(self_may_read(self));
    const rules *mode = rules_running(self);
    if (!self->now || !self->now->mode[0])
        return FAIL(self->orr, ORR_CLOSED, "no mode is running");
    return mode
               ? registry_call(mode->head.member, &(errand){.question = function, .data = argument})
               : ORR_OK;
}

/* Adding. */

/* Compares a message with each that comes before it in the line-up. */
static orr_status check_clash(const flow_self *self, const lineup *line, const rules *owner,
                              const orr_message_info *message)
{
    for (const rules *const *r = line->all; r < line->all + line->count; r++) {
        ORR_EACH_ENTRY (orr_message_info, other, (*r)->info.messages) {
            if (*r == owner && other == message)
                return ORR_OK;
            if (other->number == message->number || strcmp(other->name, message->name) == 0)
                return FAIL(self->orr, ORR_INVALID,
                            "message \"%s\" (%u) of \"%s\" clashes with \"%s\" (%u) of \"%s\"; "
                            "each needs a name and a number of its own",
                            message->name, message->number, owner->head.name, other->name,
                            other->number, (*r)->head.name);
        }
    }
    return ORR_OK;
}

static orr_status check_clashes(const flow_self *self)
{
    for (const entry *mode = self->shelves[MODES]; mode; mode = mode->next) {
        const lineup line = rules_line_up(self, (const rules *)mode);
        for (uint32_t i = 0; i < line.count; i++)
            ORR_EACH_ENTRY (orr_message_info, message, line.all[i]->info.messages)
                TRY_WITHIN(self->orr, check_clash(self, &line, line.all[i], message), "mode \"%s\"",
                           mode->name);
    }
    return ORR_OK;
}

static orr_status check_mixins(const flow_self *self, const rules *mode)
{
    uint32_t count = 0;
    ORR_EACH_ENTRY (orr_mixin, use, mode->info.mixins) {
        ORR_TRY(registry_take_name(self, "mixin", use->name, (char[NAME_BYTES]){0}));
        if (find_use(mode, use->name) != use)
            return FAIL(self->orr, ORR_INVALID, "it lists the mixin \"%s\" twice", use->name);
        if (++count > MAX_MIXINS)
            return FAIL(self->orr, ORR_LIMIT, "it has more than %d mixins", MAX_MIXINS);
    }
    return ORR_OK;
}

static orr_status fill_in(const orr_flow *flow, shelf where, rules *r)
{
    const flow_self *self = self_of(&flow->slot);
    if (where == MIXINS && (r->info.mixins || r->info.input))
        return FAIL(self->orr, ORR_INVALID, "only a mode has .mixins, or an .input");
    if (where == MIXINS && (r->info.loadout || r->info.on_level_ready))
        return FAIL(self->orr, ORR_INVALID, "only a mode has a .loadout, or an .on_level_ready");
    ORR_TRY(check_mixins(self, r));
    ORR_TRY(r->info.input ? input_add(r) : ORR_OK);
    ORR_TRY(r->info.loadout ? loadout_add(r) : ORR_OK);
    ORR_EACH_ENTRY (orr_message_info, message, r->info.messages)
        TRY_WITHIN(self->orr, message_add(&flow->slot, r, where, message), "message \"%.80s\"",
                   message->name ? message->name : "");
    return ORR_OK;
}

static orr_status add(const orr_flow *flow, shelf where, const orr_rules *given)
{
    const flow_self *self = self_of(&flow->slot);
    orr_rules info;
    entry *made = NULL;
    provider_copy_sized(&info, sizeof info, given);
    ORR_TRY(registry_make(&flow->slot, where, info.name, sizeof(rules), &made));
    ((rules *)made)->info = info;
    TRY_WITHIN(self->orr, fill_in(flow, where, (rules *)made), "%s \"%s\"",
               where == MODES ? "mode" : "mixin", info.name);
    registry_shelve(made);
    return check_clashes(self);
}

orr_status rules_add_mode(const orr_flow *flow, const orr_rules *mode)
{
    return add(flow, MODES, mode);
}

orr_status rules_add_mixin(const orr_flow *flow, const orr_rules *mixin)
{
    return add(flow, MIXINS, mixin);
}
