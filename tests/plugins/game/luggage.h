/* A plugin that keeps what flow hands over, as a network would. */
#ifndef TESTS_LUGGAGE_H
#define TESTS_LUGGAGE_H

#include "rig.h"

#include <orrery/api/souls.h>

#include <stdio.h>

static struct {
    char offers[256]; /* "OWNER>SERVER ", for each */
    orr_player player;
    char name[32];
    unsigned char luggage[ORR_MAX_LUGGAGE];
} porter;

static inline orr_status note_offer(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)bytes;
    const orr_handover *offer = payload;
    const size_t used = strlen(porter.offers);
    snprintf(porter.offers + used, sizeof porter.offers - used, "%u>%s ", orr_owner_id(offer->soul),
             offer->server);
    return ORR_OK;
}

static inline orr_status take_luggage(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)bytes;
    orr_player *player = &porter.player;
    *player = *((const orr_handover *)payload)->player;
    snprintf(porter.name, sizeof porter.name, "%s", player->name);
    player->name = porter.name;
    if (player->luggage)
        player->luggage = memcpy(porter.luggage, player->luggage, player->luggage_bytes);
    return ORR_OK;
}

static inline orr_status attach_porter(orr_context *orr)
{
    ORR_TRY(orr->listen(orr, ORR_HOOK_HANDING_OVER, orr->callback(orr, "note_offer"), 0, 0));
    return orr->listen(orr, ORR_HOOK_HANDED_OVER, orr->callback(orr, "take_luggage"), 0, 0);
}

static const orr_plugin porter_plugin = {
    ORR_PLUGIN_HEAD, .name = "porter", .flags = ORR_PLUGIN_OBSERVER, .attach = attach_porter,
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(note_offer, NULL),
                           ORR_CALLBACK(take_luggage, NULL))};

#endif
