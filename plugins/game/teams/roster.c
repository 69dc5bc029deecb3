#include "roster.h"

#include "mixin.h"

orr_status roster_enter(const teams_self *self, orr_soul soul, uint32_t team)
{
    teams_record *record = NULL;
    ORR_TRY(self->souls->record(self->souls, soul, &record));
    if (record->team && record->team <= MAX_TEAMS)
        self->state->sizes.of[record->team]--;
    if (team && team <= MAX_TEAMS)
        self->state->sizes.of[team]++;
    record->team = team;
    return ORR_OK;
}

static orr_status send_page(const teams_self *self, orr_audience to, orr_team_roster *page)
{
    if (page->count == 0)
        return ORR_OK;
    ORR_TRY(self->souls->send(self->souls, to, "team_roster", page, sizeof *page));
    *page = (orr_team_roster){0};
    return ORR_OK;
}

static orr_status add_line(const teams_self *self, orr_audience to, orr_team_roster *page,
                           orr_team_choice line)
{
    page->members[page->count++] = line;
    return page->count == ORR_ROSTER_PAGE ? send_page(self, to, page) : ORR_OK;
}

orr_status roster_tell_all(orr_context *orr, orr_soul soul)
{
    const teams_self *self = orr->self;
    orr_team_roster page = {0};
    orr_soul_list all;
    ORR_TRY(self->souls->list(self->souls, ORR_EVERYONE, &all));
    for (uint32_t i = 0; i < all.count; i++) {
        teams_record *record = NULL;
        ORR_TRY(self->souls->record(self->souls, all.souls[i], &record));

        /* What the others know: the next changes are told from there. */
        if (record->announced)
            ORR_TRY(
                add_line(self, soul, &page, (orr_team_choice){all.souls[i], record->announced}));
    }
    return send_page(self, soul, &page);
}

orr_status roster_tell_changes(orr_context *orr)
{
    const teams_self *self = orr->self;
    orr_team_roster page = {0};
    orr_soul_list all;
    ORR_TRY(self->souls->list(self->souls, ORR_EVERYONE, &all));
    for (uint32_t i = 0; i < all.count; i++) {
        const orr_soul soul = all.souls[i];
        orr_soul_info info;
        teams_record *record = NULL;
        ORR_TRY(mixin_get_soul(self->souls, soul, &info));
        ORR_TRY(roster_enter(self, soul, info.team)); /* the mode may have used `set_team` */
        ORR_TRY(self->souls->record(self->souls, soul, &record));
        if (record->announced != info.team) {
            record->announced = info.team;
            ORR_TRY(add_line(self, ORR_EVERYONE, &page, (orr_team_choice){soul, info.team}));
        }
    }
    return send_page(self, ORR_EVERYONE, &page);
}
