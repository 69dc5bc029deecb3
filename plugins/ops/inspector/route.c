#include "route.h"

#include "scan.h"

#define BYTES_TYPE "application/octet-stream"

const route routes[ROUTE_COUNT] = {
    {"/healthz", .type = "text/plain; charset=utf-8", .audience = FOR_PLAYERS,
     .gather = health_gather, .is_evident = health_is_evident, .patience_ns = ORR_SECOND / 2},
    {"/metrics", .type = "text/plain; version=0.0.4; charset=utf-8", .gather = metrics_gather,
     .finish = metrics_finish},
    {"/api/status", .command = "status"},
    {"/api/ctl", .takes_command = true},
    {"/api/game", .audience = FOR_PLAYERS, .gather = game_gather},
    {"/api/plugins", .gather = plugins_gather, .finish = plugins_finish},
    {"/api/frames", "after=", .gather = timeline_gather, .finish = timeline_finish},
    {"/api/log", "after=", .finish = logbook_finish},
    {"/api/world", .gather = world_gather},
    {"/api/world/layer", "name=", BYTES_TYPE, .gather = layer_gather},
    {"/api/world/entities", .type = BYTES_TYPE, .gather = entities_gather},
    {"/api/flow", .gather = flow_gather},
    {"/api/graphs", .gather = graphs_gather},
};

const route *route_find(const char *path)
{
    for (const route *r = routes; r < routes + ROUTE_COUNT; r++)
        if (strcmp(r->path, path) == 0)
            return r;
    return NULL;
}

bool route_read_serial(const char *argument, reply *r, uint64_t *serial)
{
    if (scan_number(argument, UINT64_MAX, serial) || !argument[0])
        return true;
    reply_fail(r, 400, "`after` takes a serial, which is a whole number");
    return false;
}
