#include "self.h"

enum {
    MAX_CELLS = 4096 * 4096
};

void terrain_free(terrain *t)
{
    pool_free(&t->pool);
    free(t->cells);
    free(t->original);
    *t = (terrain){0};
}

static orr_client_spot *read_spots(terrain *t, wire_reader *r, bool have_teams, uint32_t *count)
{
    orr_client_spot *spots = layout_read_array(r, &t->pool, sizeof *spots, count);
    for (uint32_t i = 0; i < *count; i++) {
        spots[i].cell.x = (uint16_t)wire_get_int(r, 2);
        spots[i].cell.y = (uint16_t)wire_get_int(r, 2);
        spots[i].team = have_teams ? (uint32_t)wire_get_n(r, UINT32_MAX) : 0;
        if (spots[i].cell.x >= t->width || spots[i].cell.y >= t->height)
            wire_fail(r);
    }
    return spots;
}

static void read_runs(terrain *t, wire_reader *r)
{
    const uint64_t count = (uint64_t)t->width * t->height;
    if (count && count <= MAX_CELLS && count <= (uint64_t)r->count * 64)
        t->cells = malloc((size_t)count);
    if (!t->cells)
        wire_fail(r);
    for (size_t at = 0; t->cells && at < count && !r->has_failed;) {
        const uint8_t run = (uint8_t)wire_get_int(r, 1);
        const size_t length = (size_t)(run >> 2) + 1;
        if (at + length > count)
            wire_fail(r);
        else
            memset(t->cells + at, run & 3, length);
        at += length;
    }
}

bool terrain_read(terrain *t, wire_reader whole)
{
    t->width = (uint32_t)wire_get_n(&whole, UINT16_MAX + 1);
    t->height = (uint32_t)wire_get_n(&whole, UINT16_MAX + 1);
    t->landmarks = read_spots(t, &whole, false, &t->landmark_count);
    t->spawn_points = read_spots(t, &whole, true, &t->spawn_point_count);
    read_runs(t, &whole);
    if (whole.has_failed)
        terrain_free(t);
    return !whole.has_failed;
}

/* How many of the 64 cells from `first` the level has. */
static size_t span_at(const terrain *t, uint64_t first)
{
    const uint64_t count = (uint64_t)t->width * t->height;
    return first >= count ? 0 : count - first < WIRE_CELLS ? (size_t)(count - first) : WIRE_CELLS;
}

static void write_cells(orr_client *client, uint64_t first, const uint8_t *cells, size_t count)
{
    uint8_t *target = client->level.terrain.cells + first;
    if (memcmp(target, cells, count) == 0)
        return;
    memcpy(target, cells, count);
    events_add(&client->events, (orr_client_event){.kind = ORR_CLIENT_CELLS, .key = first});
}

void terrain_paint(orr_client *client, const object *cells)
{
    terrain *t = &client->level.terrain;
    const size_t count = span_at(t, cells->key);
    const size_t all = (size_t)t->width * t->height;
    if (!count)
        return;
    if (!t->original && (t->original = malloc(all)))
        memcpy(t->original, t->cells, all);
    uint8_t painted[WIRE_CELLS];
    for (uint32_t i = 0; i < count; i++)
        painted[i] = (uint8_t)(object_get(cells, "cells.terrain", i).integer & 3);
    write_cells(client, cells->key, painted, count);
}

void terrain_restore(orr_client *client, uint64_t first)
{
    const terrain *t = &client->level.terrain;
    if (t->original && span_at(t, first))
        write_cells(client, first, t->original + first, span_at(t, first));
}
