/* The plugin's description, and its turn, which is at the commit. */
#include "capture.h"
#include "viewer.h"

enum {
    AUDITS = 2 /* in each capture */
};

/* Every client begins a new session. */
static void begin_again(replication_self *self)
{
    viewer_sweep(self, true);
    scene_free(&self->scene, &self->schema);
    board_free(&self->board, &self->schema);
    schema_free(&self->schema);
    self->easel.has_failed = self->captured.is_of_this_round = false;
}

/* A swap that moves fields about, or changes those that are not flagged, costs clients nothing. */
static bool follow_descriptions(replication_self *self)
{
    const schema_sources from = {self->orr, self->reflect, self->world,
                                 self->souls->slot.provider->name};
    const wire_writer *told = &self->schema.told;
    schema fresh;
    if (told->count && self->schema.sources == schema_hash_sources(&from))
        return true;
    if (!schema_make(&fresh, &from)) {
        schema_free(&fresh);
        return false;
    }
    if (fresh.told.count != told->count || memcmp(fresh.told.bytes, told->bytes, told->count) != 0)
        begin_again(self);
    schema_free(&self->schema);
    self->schema = fresh;
    return true;
}

static void warn_of_limits(replication_self *self)
{
    orr_context *orr = self->orr;
    if (self->easel.has_cut && !self->has_warned_of_list)
        orr->log(orr, ORR_LOG_WARNING,
                 "a flagged string or list has more than %d bytes, and clients get only those",
                 MAX_LIST_BYTES);
    if (self->board.has_overflowed && !self->has_warned_of_board)
        orr->log(
            orr, ORR_LOG_WARNING,
            "more than %d rows, Souls and other objects with no place are flagged, and clients "
            "get only that many",
            MAX_BOARD);
    self->has_warned_of_list |= self->easel.has_cut;
    self->has_warned_of_board |= self->board.has_overflowed;
}

typedef struct search {
    const char *name;
    bool is_found;
} search;

static void match_component(void *user, const orr_component *component)
{
    search *s = user;
    s->is_found |= strcmp(component->name, s->name) == 0;
}

/* Each type of construct has a block of its name. */
static void match_block(void *user, const orr_block_view *view)
{
    search *s = user;
    s->is_found |= strcmp(view->info->name, s->name) == 0;
}

/* It waits for the first client, as a plugin may declare a component at any time. */
static orr_status check_weights(replication_self *self)
{
    self->has_checked_weights = true;
    ORR_EACH_ENTRY (orr_entry, entry, self->weight) {
        search s = {.name = entry->name};
        ORR_TRY(self->world->components(self->world, match_component, &s));
        ORR_TRY(self->reflect->blocks(self->reflect, match_block, &s));
        if (s.is_found)
            continue;
        self->orr->reject(self->orr, entry->key,
                          "no component, tag or type of construct has that name");
        self->orr->log(self->orr, ORR_LOG_WARNING, "%s", self->orr->error(self->orr));
    }
    return ORR_OK;
}

static void note_audience(void *has_audience, const orr_connection *connection)
{
    *(bool *)has_audience |= connection->state >= ORR_CONNECTION_LOADED;
}

/* Every client of a round is served from one capture. */
static orr_status begin_round(replication_self *self, const orr_net_status *net)
{
    bool has_audience = false;
    viewer_sweep(self, false);
    self->captured.is_of_this_round = false;
    ORR_TRY(self->net->connections(self->net, note_audience, &has_audience));
    if (!has_audience)
        return ORR_OK;
    ORR_TRY(self->has_checked_weights ? ORR_OK : check_weights(self));
    if (follow_descriptions(self))
        capture_all(self, net);
    else
        self->easel.has_failed = true;
    self->captured.is_of_this_round = true;
    self->captured.frame = self->orr->frame->id;
    self->captured.stage = net->stage;
    self->captured.audits_left = AUDITS;
    warn_of_limits(self);
    return ORR_OK;
}

static orr_status replicate(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    replication_self *self = orr->self;
    orr_net_status net = {.size = sizeof net};
    ORR_TRY(self->net->status(self->net, &net));
    if (net.begins_round)
        ORR_TRY(begin_round(self, &net));
    if (self->captured.is_of_this_round)
        ORR_TRY(self->net->connections(self->net, viewer_serve, self));
    if (self->easel.has_failed) {
        orr->log(
            orr, ORR_LOG_WARNING,
            "there is no memory, or no packet, that is large enough; all sessions begin again");
        begin_again(self);
    }
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    replication_self *self = orr->self;
    self->orr = orr;
    self->easel = (easel){.orr = orr, .schema = &self->schema};
    ORR_TRY(orr->listen(orr, ORR_HOOK_COMMIT, orr->callback(orr, "replicate"), 0, 0));
    ORR_TRY(
        self->world->query(self->world,
                           ORR_TABLE(orr_term, ORR_TERM("position.x", ORR_READ, .kind = ORR_FIXED),
                                     ORR_TERM("position.y", ORR_READ, .kind = ORR_FIXED)),
                           &self->places));
    return self->net->replicate(self->net);
}

static orr_status detach(orr_context *orr)
{
    replication_self *self = orr->self;
    begin_again(self);
    interest_free(&self->interest);
    wire_free(&self->easel.scratch);
    wire_free(&self->records.memory);
    wire_free(&self->packed.memory);
    wire_free(&self->body);
    free(self->viewers.items);
    free(self->costumes.items);
    free(self->changed_cells.items);
    free(self->merged.items);
    free(self->candidates.items);
    return ORR_OK;
}

/* The stage and the level's revision may come to earlier numbers again, with other cells. */
static orr_status restored(orr_context *orr)
{
    replication_self *self = orr->self;
    self->cells_stage = 0;
    return ORR_OK;
}

#define METRIC(name, flag, text)                                                                   \
    ORR_FIELD(replication_metrics, name, ORR_U64, .flags = (flag), .help = (text))

ORR_TYPE(metrics_type, replication_metrics,
         METRIC(placed, ORR_GAUGE, "Entities with a place, in the latest capture."),
         METRIC(unplaced, ORR_GAUGE, "Other objects in it."),
         METRIC(sessions, ORR_COUNTER, "Times that a client was sent the schema, and all anew."),
         METRIC(snapshots, ORR_COUNTER, "Snapshots, over all clients."),
         METRIC(records, ORR_COUNTER, "Records of objects, in snapshots and updates."),
         METRIC(postponed, ORR_COUNTER, "Those that a snapshot left out, for the budget."),
         METRIC(bytes, ORR_COUNTER, "Bytes of schemas, snapshots and updates."));

static const orr_setting settings[] = {
    ORR_SETTING(replication_self, radius, ORR_SETTING_FIXED, "48",
                "How many cells from its Body a client sees.", .min = "1", .max = "8192"),
    ORR_SETTING(replication_self, max_bytes, ORR_SETTING_INT, "1150",
                "Bytes for one client, each time that [net] sends. The default is one UDP packet.",
                .min = "100", .max = "16000"),
    ORR_SETTING(replication_self, max_visible, ORR_SETTING_INT, "2048",
                "The most entities that a client sees. Among more, its radius shrinks.", .min = "1",
                .max = "16384"),
    ORR_FAMILY(replication_self, weight, ORR_SETTING_INT,
               "How often an entity with that component, or a view of that type of construct, is "
               "sent when the budget is short. Others have 10.",
               .min = "1", .max = "250"),
    {0},
};

static const orr_need needs[] = {
    ORR_NEED(replication_self, net, ORR_NET_ID),
    ORR_NEED(replication_self, reflect, ORR_REFLECT_ID),
    ORR_NEED(replication_self, world, ORR_WORLD_ID),
    ORR_NEED(replication_self, level, ORR_LEVEL_ID),
    ORR_NEED(replication_self, souls, ORR_SOULS_ID),
    ORR_NEED(replication_self, constructs, ORR_CONSTRUCTS_ID),
    ORR_NEED(replication_self, spectator, ORR_SPECTATOR_ID, .flags = ORR_OPTIONAL),
    {0},
};

ORR_PLUGIN(.name = "replication", .version = "1.0",
           .help = "Shows each client the fields that are flagged, as deltas.",
           .flags = ORR_PLUGIN_OBSERVER, .self_bytes = sizeof(replication_self),
           .settings = settings,
           .blocks = ORR_TABLE(orr_block_info, ORR_STATE(replication_self, metrics, &metrics_type,
                                                         .state_class = ORR_CLASS_LOCAL)),
           .needs = needs, .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(replicate, NULL)),
           .attach = attach, .detach = detach, .restored = restored);
