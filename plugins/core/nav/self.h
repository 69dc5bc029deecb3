/* What the files of `nav` share. */
#ifndef NAV_SELF_H
#define NAV_SELF_H

#include "queue.h"

#include <orrery/plugin.h>

enum {
    NAV_MAX_FIELDS = 512, /* the 256 goals that `field` keeps valid, by length and by time */
    NAV_HINT_BITS = 11,
};

/* The paces that a search goes by: 0 and 1 are the two snapshots. */
typedef uint32_t nav_layer;
enum {
    NAV_SNAPSHOTS = 2,
    NAV_LAYER_LENGTH = 2, /* the normal pace everywhere */
    NAV_LAYERS = 3,
};

/* Hashed. One snapshot is live, and the other is next. */
typedef struct nav_schedule {
    int64_t due_ns;  /* the Level time of the next changeover */
    uint64_t period; /* changeovers so far */
    nav_layer live;
    bool snapshots_differ;
    orr_pace fastest; /* no cell has been faster in this level */
} nav_schedule;

typedef struct nav_metrics {
    uint64_t routes;
    uint64_t searches;
    uint64_t fields_built;
    uint64_t fields_refreshed;
    uint64_t cells_settled;
    uint32_t fields;
} nav_metrics;

/* Each layer has its own, so that the refresh keeps its place while others search. */
typedef struct nav_workspace {
    const orr_block *marks;
    bool is_blank; /* the marks have the layer's moves and paces, and none is reached */
    bucket_queue queue;
} nav_workspace;

typedef enum flood_stage {
    FLOOD_BLANKING,
    FLOOD_SPREADING,
    FLOOD_COLLECTING,
    FLOOD_DONE,
} flood_stage;

/* The making of one field, which can stop and go on. */
typedef struct nav_flood {
    orr_cell goal;
    nav_layer layer;
    flood_stage stage;
    uint32_t row;  /* the next to blank or to collect */
    uint64_t work; /* done so far, counted in settled cells */
} nav_flood;

/* A goal's place in the cache. By time, it has a field for each snapshot. */
typedef struct nav_entry {
    orr_cell goal;
    orr_route_by by;
    bool has_field[NAV_LAYERS];
    uint64_t last_use;     /* in the order of nav_cache.uses */
    uint64_t last_frame;   /* of that use */
    uint64_t last_period;  /* likewise */
    uint64_t pinned_by;    /* the id of the plugin to which `field` last handed it out */
    uint64_t pinned_until; /* the first frame in which `field` has not handed it out */
    const orr_block *steps;
} nav_entry;

/* All zero is cold. The blocks are made as they are first needed. */
typedef struct nav_cache {
    uint64_t medium_revision; /* of the terrain that all of this is true of */
    bool has_moves;
    bool has_regions;
    uint32_t open_cells;
    const orr_block *moves;
    const orr_block *regions;
    const orr_block *demand;
    const orr_block *reached;
    const orr_block *route;

    nav_entry *refreshing; /* whose next field `refresh` is making; may be null */
    nav_flood refresh;
    nav_workspace workspaces[NAV_LAYERS];

    uint64_t uses;
    uint32_t entry_count;
    uint16_t hints[1 << NAV_HINT_BITS]; /* by a goal's hash: the entry in which it was last found */
    nav_entry entries[NAV_MAX_FIELDS];
} nav_cache;

typedef struct nav_self {
    int64_t refresh;
    int64_t fields;
    const orr_level *level;

    nav_schedule *schedule;
    const orr_block *paces;
    const orr_block *snapshots; /* both, one after the other */
    nav_cache *cache;
    nav_metrics *metrics;
} nav_self;

/* One call's view of the plugin and the level. */
typedef struct nav_call {
    orr_context *orr;
    nav_self *self;
    nav_cache *cache;
    orr_grid grid;
} nav_call;

static inline nav_layer nav_layer_of(const nav_call *call, orr_route_by by)
{
    return by == ORR_BY_TIME ? call->self->schedule->live : NAV_LAYER_LENGTH;
}

static inline orr_pace *nav_snapshot(const nav_call *call, nav_layer layer)
{
    return (orr_pace *)call->self->snapshots->rows + layer * grid_cell_count(&call->grid);
}

static inline uint32_t nav_entry_bytes(const nav_call *call)
{
    return NAV_SNAPSHOTS * grid_cell_count(&call->grid);
}

static inline bool nav_is_pinned(const nav_call *call, const nav_entry *entry)
{
    return call->orr->frame->id < entry->pinned_until;
}

/* call.c */

/* Also drops whatever a change of medium has made untrue. */
orr_status nav_begin(orr_context *orr, nav_call *call);

/* Makes `*block` a cache block of at least `bytes`, called "name_number". */
orr_status nav_reserve(const nav_call *call, const char *name, uint32_t number, size_t bytes,
                       const orr_block **block);

/* chart.c: each makes the cache's array of that name, if it is cold. */

orr_status chart_moves(const nav_call *call);
orr_status chart_regions(const nav_call *call);

/* workspace.c */

/* Makes the layer's workspace ready for use, though not blank. */
orr_status workspace_open(const nav_call *call, nav_layer layer, sheet *on);

void workspace_blank_row(const nav_call *call, nav_layer layer, const sheet *on, uint32_t y);

/* flood.c */

nav_flood flood_begin(const nav_call *call, orr_cell goal, nav_layer layer);

/* At most how much work that many floods take, one after another on one sheet. */
uint64_t flood_work(const nav_call *call, uint64_t floods);

/* Goes on until it is done, or its work has reached `until`. */
orr_status flood_advance(const nav_call *call, nav_flood *flood, uint64_t until,
                         orr_direction *steps);

/* astar.c */

/* Writes the route to the cache's `route`. The two cells must be in one region. */
orr_status astar_route(const nav_call *call, orr_cell from, orr_cell goal, nav_layer layer,
                       uint32_t *step_count);

/* room.c */

/* The entry that a new goal is to have. It is null only for a caller that will not pin it, when
 * every entry is claimed. */
nav_entry *room_find(const nav_call *call, bool will_pin);

/* fields.c */

orr_direction *fields_steps(const nav_call *call, const nav_entry *entry, nav_layer layer);

/* The live field, which is made if need be, and stays where it is for the rest of the frame. */
orr_status fields_pin(const nav_call *call, uint64_t caller_id, orr_cell goal, orr_route_by by,
                      const orr_direction **steps);

/* The live field if it is cached, or if `may_build` and there is room for it; otherwise null. */
orr_status fields_borrow(const nav_call *call, orr_cell goal, orr_route_by by, bool may_build,
                         const orr_direction **steps);

/* Forgets all that was worked out for a layer. */
void fields_drop(nav_cache *cache, nav_layer layer);

/* route.c */

orr_status route_find(const nav_call *call, orr_cell from, orr_cell goal, orr_route_by by,
                      orr_route *route);

/* pace.c */

orr_status pace_open(orr_context *orr);
orr_status pace_set(const nav_call *call, const orr_pace_change *changes, uint32_t count);

/* Makes the next snapshot live, and takes a new one. */
void pace_change_over(const nav_call *call, int64_t now_ns);

/* refresh.c */

/* Does this turn's share of making the fields for the next snapshot. */
orr_status refresh_slice(const nav_call *call, int64_t left_ns);

#endif
