/* The plugin's description. mode.c has the rules. */
#include "self.h"

static orr_status attach(orr_context *orr)
{
    ORR_TRY(mode_attach(orr));
    ORR_TRY(states_attach(orr));
    ORR_TRY(body_attach(orr));
    ORR_TRY(fixtures_attach(orr));
    ORR_TRY(records_attach(orr));
    ORR_TRY(scoreboard_attach(orr));
    return bots_attach(orr);
}

ORR_TYPE(match_type, match, ORR_FIELD(match, is_on, ORR_BOOL), ORR_FIELD(match, winner, ORR_U32),
         ORR_FIELD(match, next_level, ORR_U32), ORR_FIELD(match, intermission_ns, ORR_I64),
         ORR_FIELD(match, surveyed, ORR_U32));

ORR_TYPE(pile_type, pile, ORR_FIELD(pile, cell, ORR_U16, .flags = ORR_REPLICATED),
         ORR_FIELD(pile, count, ORR_U32, .flags = ORR_REPLICATED));

ORR_TYPE(archive_type, archive, ORR_FIELD(archive, statistics, ORR_HANDLE),
         ORR_FIELD(archive, campaign, ORR_HANDLE));

ORR_TYPE(mind_type, mind, ORR_FIELD(mind, thinking_ns, ORR_I64),
         ORR_FIELD(mind, patience_ns, ORR_I64), ORR_FIELD(mind, goal, ORR_U16),
         ORR_FIELD(mind, from, ORR_U16), ORR_FIELD(mind, heading, ORR_FIXED));

#define METRIC(name, flag, text) ORR_FIELD(summary, name, ORR_I64, .flags = (flag), .help = (text))

ORR_TYPE(summary_type, summary, METRIC(matches, ORR_COUNTER, "Matches that have been won."),
         METRIC(red_wins, ORR_COUNTER, "Those that team 1 won."),
         METRIC(blue_wins, ORR_COUNTER, "Those that team 2 won."),
         METRIC(dust, ORR_COUNTER, "Dust paid as bounties and prizes."),
         METRIC(shots, ORR_GAUGE, "Shots in this Session."),
         METRIC(red_kills, ORR_GAUGE, "Team 1's kills in it."),
         METRIC(blue_kills, ORR_GAUGE, "Team 2's."),
         METRIC(red_pick_ups, ORR_GAUGE, "Items that team 1 has picked up in it."),
         METRIC(blue_pick_ups, ORR_GAUGE, "Team 2's."));

static const orr_setting settings[] = {
    ORR_SETTING(arena, winning_score, ORR_SETTING_INT, "15",
                "The kills with which a team wins, if it is ahead.", .min = "1", .max = "1000000"),
    ORR_SETTING(arena, intermission, ORR_SETTING_DURATION, "3s",
                "The time from a win to the travel.", .min = "100ms"),
    ORR_SETTING(arena, bounty, ORR_SETTING_INT, "10", "Dust for a kill.", .min = "0",
                .max = "1000000"),
    ORR_SETTING(arena, prize, ORR_SETTING_INT, "100", "Dust for each of the winners.", .min = "0",
                .max = "1000000"),
    ORR_SETTING(arena, bots, ORR_SETTING_INT, "0", "How many local bots join.", .min = "0",
                .max = "1000", .needs_restart = true),
    ORR_SETTING(arena, next_server, ORR_SETTING_TEXT, NULL,
                "The server to which connected players are offered after each match.",
                .needs_restart = true),
    {0},
};

static const orr_block_info blocks[] = {
    ORR_STATE(arena, summary, &summary_type, .state_class = ORR_CLASS_LOCAL),
    ORR_STATE(arena, match, &match_type, .scope = ORR_SCOPE_LEVEL),
    ORR_STATE(arena, archive, &archive_type),
    ORR_BLOCK(arena, minds, &mind_type),
    ORR_BLOCK(arena, piles, &pile_type, .scope = ORR_SCOPE_LEVEL),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(arena, flow, ORR_FLOW_ID),
    ORR_NEED(arena, souls, ORR_SOULS_ID),
    ORR_NEED(arena, constructs, ORR_CONSTRUCTS_ID),
    ORR_NEED(arena, spawn, ORR_SPAWN_ID),
    ORR_NEED(arena, teams, ORR_TEAMS_ID),
    ORR_NEED(arena, lobby, ORR_LOBBY_ID),
    ORR_NEED_LOADED(ORR_RESPAWN_ID),
    ORR_NEED_LOADED(ORR_SPECTATOR_ID),
    ORR_NEED(arena, world, ORR_WORLD_ID),
    ORR_NEED(arena, level, ORR_LEVEL_ID),
    ORR_NEED(arena, physics, ORR_PHYSICS_ID),
    ORR_NEED(arena, nav, ORR_NAV_ID),
    ORR_NEED(arena, deform, ORR_DEFORM_ID),
    ORR_NEED(arena, inventory, ORR_INVENTORY_ID),
    ORR_NEED(arena, dust, ORR_DUST_ID),
    ORR_NEED(arena, adaptive, ORR_ADAPTIVE_ID),
    {0},
};

ORR_PLUGIN(.name = "arena", .version = "1.0",
           .help = "A match between two teams, who move, shoot and collect.", .tier = 1,
           .self_bytes = sizeof(arena), .settings = settings, .blocks = blocks, .needs = needs,
           .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(bots_hear, NULL)),
           .attach = attach, .start = bots_join, .on_frame_active = bots_play,
           .measure = records_measure);
