/* A Tier 2 service: each account's character, which outlasts its visits. The kernel keeps the
 * block and the journal saves it, so there is no file to write. */
#include "services.h"

#include <orrery/plugin.h>

#define KILLS_PER_RANK 3
#define MAX_RANK 20

typedef struct character {
    uint64_t account;
    int32_t kills;
} character;

ORR_TYPE(character_type, character, ORR_FIELD(character, account, ORR_U64),
         ORR_FIELD(character, kills, ORR_I32));

typedef struct legends_self {
    const orr_block *characters;
    orr_reader *slayings;
} legends_self;

/* The account's row; or, for a newcomer, the one after the last. */
static uint32_t row_of(const legends_self *self, uint64_t account)
{
    const character *characters = self->characters->rows;
    uint32_t row = 0;
    while (row < self->characters->count && characters[row].account != account)
        row++;
    return row;
}

static orr_status credit(orr_context *orr, uint64_t account)
{
    const legends_self *self = orr->self;
    const uint32_t row = row_of(self, account);
    if (row == self->characters->count)
        ORR_TRY(orr->resize(orr, self->characters, row + 1));
    character *characters = self->characters->rows;
    characters[row].account = account;
    characters[row].kills++;
    return ORR_OK;
}

static orr_status take_turn(orr_context *orr)
{
    const legends_self *self = orr->self;
    orr_events events;
    ORR_TRY(orr->read(orr, self->slayings, &events));
    const slaying *slayings = events.rows;
    for (uint32_t i = 0; i < events.count; i++)
        ORR_TRY(credit(orr, slayings[i].account));
    return ORR_OK;
}

static orr_status find_rank(const legends_api *legends, uint64_t account, int32_t *rank)
{
    const legends_self *self = legends->slot.provider->self;
    const character *characters = self->characters->rows;
    const uint32_t row = row_of(self, account);
    const int32_t kills = row < self->characters->count ? characters[row].kills : 0;
    *rank = kills < MAX_RANK * KILLS_PER_RANK ? 1 + kills / KILLS_PER_RANK : MAX_RANK;
    return ORR_OK;
}

static const legends_api functions = {.rank = find_rank};

static orr_status attach(orr_context *orr)
{
    legends_self *self = orr->self;
    return orr->subscribe(orr, "horde.slain", &slaying_type, 0, &self->slayings);
}

ORR_PLUGIN(.name = "legends", .help = "Keeps each player's character between visits.", .tier = 2,
           .self_bytes = sizeof(legends_self),
           .blocks = ORR_TABLE(orr_block_info, ORR_BLOCK(legends_self, characters, &character_type,
                                                         .state_class = ORR_CLASS_DERIVED)),
           .provides = ORR_TABLE(orr_provide, ORR_PROVIDE(functions, LEGENDS_ID)), .attach = attach,
           .on_frame_aggregation = take_turn);
