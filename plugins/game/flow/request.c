#include "request.h"

#include "census.h"
#include "luggage.h"
#include "passage.h"
#include "prefab.h"
#include "rules.h"

#include <stdio.h>

/* Asking. */

static uint64_t current_turn(const flow_self *self)
{
    return self->now ? 1 + self->now->transitions + self->now->travels : 0;
}

static orr_status queue(const flow_self *self, request r)
{
    if (r.yields && !provider_is_called_from_outside(self->orr))
        r.turn = current_turn(self);
    return self_queue(self, "take_request", &r, sizeof r, &r.is_from_outside);
}

static orr_status ask(const flow_self *self, request r, const char *level, const char *mode)
{
    r.has_level = level;
    r.has_mode = mode;
    ORR_TRY(level && *level ? registry_take_name(self, "level", level, r.level) : ORR_OK);
    ORR_TRY(mode && *mode ? registry_take_name(self, "mode", mode, r.mode) : ORR_OK);
    ORR_TRY(self_may_read(self) == ORR_OK ? plan_check_names(self, &r) : ORR_OK);
    return queue(self, r);
}

static orr_status ask_for_state(const flow_self *self, uint32_t verb, const orr_destination *given)
{
    orr_destination to;
    provider_copy_sized(&to, sizeof to, given);
    request r = {.verb = verb, .ends_session = to.ends_session, .yields = to.yields};
    ORR_TRY(registry_take_name(self, "state", to.state, r.state));
    return ask(self, r, to.level, to.mode);
}

orr_status request_transition(const orr_flow *flow, const orr_destination *destination)
{
    return ask_for_state(self_of(&flow->slot), ORR_REQUEST_TRANSITION, destination);
}

orr_status request_push(const orr_flow *flow, const orr_destination *destination)
{
    return ask_for_state(self_of(&flow->slot), ORR_REQUEST_PUSH, destination);
}

orr_status request_pop(const orr_flow *flow)
{
    return queue(self_of(&flow->slot), (request){.verb = ORR_REQUEST_POP});
}

orr_status request_travel(const orr_flow *flow, const orr_travel *given)
{
    const flow_self *self = self_of(&flow->slot);
    orr_travel to;
    provider_copy_sized(&to, sizeof to, given);
    if (!to.size || to.kind > ORR_KEEP_SOULS || to.survivors > ORR_SURVIVE_ALL)
        return FAIL(self->orr, ORR_INVALID,
                    "the travel is null, or there is no such .kind or .survivors");
    if (to.server && !to.swaps_net)
        return FAIL(self->orr, ORR_INVALID, "a travel to another .server needs .swaps_net");
    request r = {.verb = ORR_REQUEST_TRAVEL,
                 .kind = to.kind,
                 .survivors = to.survivors,
                 .swaps_net = to.swaps_net,
                 .yields = to.yields};
    if (!to.server)
        return ask(self, r, to.level, to.mode);
    ORR_TRY(registry_take_name(self, "server", to.server, r.server));
    return queue(self, r);
}

/* Carrying out. */

/* A game may ask again in each frame, until a file has been mended. */
static void log_unless_repeated(orr_context *orr, const char *why)
{
    flow_self *self = orr->self;
    if (self->logged.turn != current_turn(self) || strcmp(self->logged.why, why) != 0)
        orr->log(orr, ORR_LOG_WARNING, "%s", why);
    self->logged.turn = current_turn(self);
    snprintf(self->logged.why, sizeof self->logged.why, "%s", why);
}

static orr_status refuse(const flow_self *self, const request *r)
{
    static const char *const verbs[] = {[ORR_REQUEST_TRANSITION] = "the transition to",
                                        [ORR_REQUEST_PUSH] = "the push of",
                                        [ORR_REQUEST_POP] = "the pop",
                                        [ORR_REQUEST_TRAVEL] = "the travel"};
    orr_context *orr = self->orr;
    const char *name = r->verb == ORR_REQUEST_TRAVEL ? r->level : r->state;
    char why[REFUSAL_BYTES];
    snprintf(why, sizeof why, "%s%s%s%s%s is refused: %s", verbs[r->verb],
             r->verb == ORR_REQUEST_TRAVEL && *name ? " to" : "", *name ? " \"" : "", name,
             *name ? "\"" : "", orr->error(orr));
    log_unless_repeated(orr, why);
    self->now->refused++;
    ORR_TRY(stack_tell_refused(self, why));
    return rules_tell(self, ON_REFUSED, (errand){.data = why});
}

static orr_status check_level(const flow_self *self, const char *name)
{
    const orr_placement *placements = NULL;
    ORR_TRY(self->levels->inspect(self->levels, name, &placements));
    return census_check_placements(self, placements);
}

/* Nothing runs before the first state, so its level is not waited for. */
static bool waits_for_level(const flow_self *self, const plan *p)
{
    flow_now *now = self->now;
    const uint64_t frame = self->orr->frame->id;
    if (!now->is_loading && p->opens_level && self->stack->count &&
        self->levels->prefetch(self->levels, p->level) == ORR_OK) {
        now->is_loading = true;
        now->loaded_frame = frame + (uint64_t)self->load_frames;
    }
    return now->is_loading && frame < now->loaded_frame;
}

static orr_status ask_rules(const flow_self *self, const plan *p)
{
    const orr_request asked = {.size = sizeof asked,
                               .kind = p->verb,
                               .state = p->layers[p->depth - 1].state,
                               .level = p->needs & NEEDS_LEVEL ? p->level : NULL,
                               .mode = p->mode[0] ? p->mode : NULL,
                               .opens_level = p->opens_level,
                               .ends_mode = p->ends_mode};
    return rules_tell(self, CHECK_REQUEST, (errand){.data = &asked});
}

static orr_status take_first(const flow_self *self)
{
    request *all = self->requests->rows;
    const uint32_t rest = self->requests->count - 1;
    memmove(all, all + 1, rest * sizeof *all);
    self->now->is_loading = false;
    return self->orr->resize(self->orr, self->requests, rest);
}

/* Requests wait for a state or for rules that are paused after a fault, be they the old or the new,
 * so that those miss no callback. */
orr_status request_advance(const flow_self *self)
{
    while (self->requests->count && !stack_is_paused(self, self->stack->rows, self->stack->count) &&
           !rules_are_paused(self)) {
        const request r = *(const request *)self->requests->rows;
        if (r.server[0]) {
            ORR_TRY(take_first(self));
            ORR_TRY(luggage_hand_over_all(self, r.server));
            continue;
        }
        const orr_placement *placements = NULL;
        plan p;
        orr_status status = plan_draw(self, &r, &p);
        if (status == ORR_OK &&
            (waits_for_level(self, &p) || stack_is_paused(self, p.layers, p.depth) ||
             rules_would_be_paused(self, p.mode)))
            break;
        if (status == ORR_OK && (status = ask_rules(self, &p)) != ORR_REFUSED)
            ORR_TRY(status);
        if (status == ORR_OK && p.opens_level && (status = check_level(self, p.level)) == ORR_OK)
            status = self->levels->choose(self->levels, p.level, &placements);
        ORR_TRY(take_first(self));
        ORR_TRY(status == ORR_OK ? passage_make(self, &p, placements) : refuse(self, &r));
    }
    return ORR_OK;
}

static bool is_sound(const request *r)
{
    return r->verb >= ORR_REQUEST_TRANSITION && r->verb <= ORR_REQUEST_TRAVEL &&
           r->kind <= ORR_KEEP_SOULS && r->survivors <= ORR_SURVIVE_ALL &&
           !r->state[NAME_BYTES - 1] && !r->level[NAME_BYTES - 1] && !r->mode[NAME_BYTES - 1] &&
           !r->server[NAME_BYTES - 1];
}

orr_status take_request(orr_context *orr, void *payload, uint32_t bytes)
{
    const flow_self *self = orr->self;
    const request *r = payload;
    const uint32_t count = self->requests->count;
    if (bytes != sizeof *r || !is_sound(r))
        return FAIL(self->orr, ORR_INVALID, "only flow sends this");
    if (r->is_from_outside)
        return queue(self, *r);
    if (r->yields && (count || r->turn != current_turn(self)))
        return ORR_OK;
    if (count == MAX_REQUESTS) {
        orr->fail(orr, ORR_LIMIT, "%d requests are waiting already", MAX_REQUESTS);
        return refuse(self, r);
    }
    ORR_TRY(orr->resize(orr, self->requests, count + 1));
    ((request *)self->requests->rows)[count] = *r;
    return count ? ORR_OK : request_advance(self);
}

/* The config. */

static orr_status check_setting(const flow_self *self, const char *key, const char *text,
                                size_t offset)
{
    orr_context *orr = self->orr;
    request r = {0};
    if (*text && (registry_take_name(self, key, text, (char *)&r + offset) != ORR_OK ||
                  plan_check_names(self, &r) != ORR_OK))
        return orr->reject(orr, key, "%s", orr->error(orr));
    return ORR_OK;
}

static orr_status check_files(const flow_self *self)
{
    const char *name = NULL;
    ORR_EACH_ENTRY (orr_entry, line, self->prefab)
        ORR_TRY(prefab_find(self, line->name, &(prefab){0}));

    /* One that has no name may be built by a plugin that has yet to start. */
    const orr_placement *placements = NULL;
    orr_status status = self->levels->inspect(self->levels, "", &placements);
    if (status == ORR_OK || status == ORR_NOT_FOUND)
        status = census_check_placements(self, placements);
    for (uint32_t i = 0; status == ORR_OK && self->levels->name(self->levels, i, &name) == ORR_OK;
         i++)
        status = check_level(self, name);
    return status == ORR_OK || status == ORR_NO_MEMORY ? status : ORR_INVALID;
}

orr_status check_first_level(orr_context *orr, void *scope, uint32_t bytes)
{
    (void)bytes;
    const flow_self *self = orr->self;
    const state *first = registry_find(self, STATES, self->state);
    const bool needs_unnamed = first && first->needs & NEEDS_LEVEL && !*self->level;
    if (*(const orr_scope *)scope != ORR_SCOPE_PERSISTENT || !needs_unnamed)
        return ORR_OK;
    const orr_status status = check_level(self, "");
    if (status == ORR_OK || status == ORR_NO_MEMORY)
        return status;
    return orr->reject(orr, "state", "it needs a Level, but %s; set [flow] level", orr->error(orr));
}

orr_status request_first_state(const flow_self *self)
{
    orr_context *orr = self->orr;
    request first = {.verb = ORR_REQUEST_TRANSITION};
    plan p;
    ORR_TRY(check_setting(self, "state", self->state, offsetof(request, state)));
    ORR_TRY(check_setting(self, "mode", self->mode, offsetof(request, mode)));
    ORR_TRY(check_setting(self, "level", self->level, offsetof(request, level)));
    ORR_TRY(check_files(self));
    if (!*self->state) {
        if (self->shelves[STATES])
            orr->log(
                orr, ORR_LOG_WARNING,
                "no state is entered until one is asked for; set [flow] state = %s, or another",
                self->shelves[STATES]->name);
        return ORR_OK;
    }
    snprintf(first.state, NAME_BYTES, "%s", self->state);
    if (plan_draw(self, &first, &p) != ORR_OK)
        return orr->reject(orr, "state", "%s", orr->error(orr));
    return queue(self, first);
}
