#include "chart.h"

enum {
    MAX_RUN = 64
};

static void put_cell(wire_writer *w, orr_cell cell)
{
    wire_put_int(w, cell.x, 2);
    wire_put_int(w, cell.y, 2);
}

static void put_runs(wire_writer *w, const orr_terrain *terrain, size_t count)
{
    for (size_t at = 0, run = 0; at < count; at += run) {
        for (run = 1; run < MAX_RUN && at + run < count && terrain[at + run] == terrain[at];)
            run++;
        wire_put_int(w, (run - 1) << 2 | terrain[at], 1);
    }
}

static void put_level(chart *c, const orr_grid *grid)
{
    wire_writer *w = &c->whole;
    wire_put_n(w, grid->width);
    wire_put_n(w, grid->height);
    wire_put_n(w, grid->landmark_count);
    for (uint32_t i = 0; i < grid->landmark_count; i++)
        put_cell(w, grid->landmarks[i]);
    wire_put_n(w, grid->spawn_point_count);
    for (uint32_t i = 0; i < grid->spawn_point_count; i++) {
        put_cell(w, grid->spawn_points[i].cell);
        wire_put_n(w, grid->spawn_points[i].team);
    }
    put_runs(w, grid->terrain, grid->width * grid->height);
    wire_put_raw(&c->terrain, grid->terrain, grid->width * grid->height);
}

void chart_follow(chart *c, const orr_level *level, const orr_flow_status *flow)
{
    orr_grid grid = {.size = sizeof grid};
    orr_level_info info = {.size = sizeof info};
    if (c->stage == flow->stage)
        return;
    chart_free(c);
    c->stage = flow->stage;
    if (level->grid(level, &grid) == ORR_OK && level->info(level, &info) == ORR_OK)
        put_level(c, &grid);

    wire_writer *w = &c->travel;
    wire_put_int(w, WIRE_TRAVEL, 1);
    wire_put_n(w, flow->stage);
    wire_put_text(w, flow->mode);
    wire_put_text(w, info.name);
    wire_put_text(w, info.uuid);
    wire_put_int(w, fnv_64(FNV_64_START, c->whole.bytes, c->whole.count), 8);
    wire_put_n(w, c->whole.count);
    w->has_failed |= c->whole.has_failed || c->terrain.has_failed;
}

void chart_free(chart *c)
{
    wire_free(&c->travel);
    wire_free(&c->whole);
    wire_free(&c->terrain);
}
