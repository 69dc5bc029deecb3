#include "probe.h"

typedef struct point {
    int16_t x;
    int16_t y;
} point;

ORR_TYPE(point_type, point, ORR_FIELD(point, x, ORR_I16), ORR_FIELD(point, y, ORR_I16));

typedef struct ring {
    uint32_t serial;
    uint8_t pitch;
    uint64_t bell;
    point ends[2];
} ring;

ORR_TYPE(ring_type, ring, ORR_FIELD(ring, serial, ORR_U32), ORR_FIELD(ring, pitch, ORR_U8),
         ORR_FIELD(ring, bell, ORR_HANDLE), ORR_FIELD(ring, ends, ORR_STRUCT, .type = &point_type));

typedef struct bell_self {
    orr_channel *rang;
} bell_self;

#define RINGS                                                                                      \
    .self_bytes = sizeof(bell_self),                                                               \
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(bell_self, rang, &ring_type))

static uint32_t serials_used;
static uint64_t seed = 1;

static orr_status emit_rows(orr_context *orr, const ring *rows, uint32_t count)
{
    return orr->emit(orr, ((bell_self *)orr->self)->rang, rows, count);
}

static void emit_serials(orr_context *orr, uint64_t count)
{
    for (; count > 0; count--)
        ASSERT_OK(emit_rows(orr, &(ring){.serial = serials_used++}, 1));
}

static orr_status ring_at_random(orr_context *orr)
{
    emit_serials(orr, rig_random(&seed, 4) ? rig_random(&seed, 20) : 0);
    return ORR_OK;
}

static const orr_plugin bell_plugin = {ORR_PLUGIN_HEAD, .name = "bell", .scope = ORR_SCOPE_WORLD,
                                       RINGS};

typedef struct ear_self {
    orr_reader *reader;
    uint32_t heard;
    uint32_t most_at_once;
} ear_self;

static orr_status subscribe(orr_context *orr)
{
    return orr->subscribe(orr, "bell.rang", &ring_type, 0, &((ear_self *)orr->self)->reader);
}

static orr_events read_all(orr_context *orr)
{
    orr_events events;
    ASSERT_OK(orr->read(orr, ((ear_self *)orr->self)->reader, &events));
    return events;
}

static orr_status hear_in_order(orr_context *orr)
{
    ear_self *self = orr->self;
    const orr_events events = read_all(orr);
    for (uint32_t i = 0; i < events.count; i++)
        cr_assert(((const ring *)events.rows)[i].serial == self->heard++);
    if (events.count > self->most_at_once)
        self->most_at_once = events.count;
    return ORR_OK;
}

#define EAR .self_bytes = sizeof(ear_self), .attach = subscribe
#define TIER_1_EAR EAR, .tier = 1, .on_frame_active = hear_in_order

static const orr_plugin ear_plugin = {ORR_PLUGIN_HEAD, .name = "ear", .lifetime = ORR_SCOPE_LEVEL,
                                      EAR};

static const ear_self *ear_of(rig *r, const char *name)
{
    return context_of(r, name)->self;
}

Test(kernel_event, early_slow_and_budgeted_readers_each_get_every_event_once_and_in_order)
{
    rig *r =
        rig_start("", PLUGINS(PLUGIN("bell", .tier = 1, .on_frame_active = ring_at_random, RINGS),
                              PLUGIN("early", TIER_1_EAR, .priority = -1),
                              PLUGIN("slow", TIER_1_EAR, .every = 37),
                              PLUGIN("thrifty", TIER_1_EAR, .budget = 6),
                              PLUGIN("tier_2", EAR, .tier = 2, .budget = 1,
                                     .on_frame_aggregation = hear_in_order)));
    for (int frame = 1; frame <= 1000; frame++) {
        const uint32_t before = serials_used;
        rig_frames(r, 1);
        cr_assert(ear_of(r, "early")->heard == before);
        cr_assert(ear_of(r, "tier_2")->heard == serials_used);
        cr_assert(frame % 37 || ear_of(r, "slow")->heard == serials_used);
    }
    cr_assert(ear_of(r, "thrifty")->most_at_once == 6 &&
              ear_of(r, "thrifty")->heard < serials_used);
    ASSERT_OK(hear_in_order(context_of(r, "thrifty")));
    cr_assert(ear_of(r, "thrifty")->heard == serials_used);
    rig_stop(r);
}

typedef struct height {
    int64_t own_use;
    int16_t y;
} height;

ORR_TYPE(height_type, height, ORR_FIELD(height, y, ORR_I16));

typedef struct echo {
    height ends[2];
    uint64_t bell;
    uint8_t pitch;
    uint32_t serial;
} echo;

ORR_TYPE(echo_type, echo, ORR_FIELD(echo, serial, ORR_U32), ORR_FIELD(echo, pitch, ORR_U8),
         ORR_FIELD(echo, bell, ORR_HANDLE),
         ORR_FIELD(echo, ends, ORR_STRUCT, .type = &height_type));

Test(kernel_event, fields_are_bound_by_name_into_the_readers_layout_at_every_depth)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin));
    orr_reader *reader = NULL;
    orr_events events;
    ASSERT_OK(r->orr->subscribe(r->orr, "bell.rang", &echo_type, 0, &reader));
    const ring rows[] = {{1, 2, 3, {{4, 5}, {6, 7}}}, {11, 12, UINT64_MAX, {{14, -15}, {16, -17}}}};
    ASSERT_OK(emit_rows(context_of(r, "bell"), rows, 2));
    ASSERT_OK(r->orr->read(r->orr, reader, &events));
    cr_assert(events.count == 2);
    for (size_t i = 0; i < 2; i++) {
        const echo *got = (const echo *)events.rows + i;
        cr_assert(got->serial == rows[i].serial && got->pitch == rows[i].pitch &&
                  got->bell == rows[i].bell);
        cr_assert(got->ends[0].y == rows[i].ends[0].y && got->ends[1].y == rows[i].ends[1].y);
        cr_assert(got->ends[0].own_use == 0 && got->ends[1].own_use == 0);
    }
    rig_stop(r);
}

Test(kernel_event, rows_that_were_read_stay_valid_while_more_are_emitted)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin, &ear_plugin));
    orr_context *bell = context_of(r, "bell");
    emit_serials(bell, 100);
    const orr_events held = read_all(context_of(r, "ear"));
    for (int i = 0; i < 1000; i++)
        ASSERT_OK(emit_rows(bell, held.rows, held.count));
    const orr_events more = read_all(context_of(r, "ear"));
    cr_assert(held.count == 100 && more.count == 100000);
    for (uint32_t i = 0; i < more.count; i++)
        cr_assert(((const ring *)more.rows)[i].serial == i % 100 &&
                  ((const ring *)held.rows)[i % 100].serial == i % 100);
    rig_stop(r);
}

Test(kernel_event, a_reader_gets_nothing_from_before_its_subscription_or_its_start)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin, &ear_plugin, PLUGIN("steady", EAR)));
    orr_events events;
    emit_serials(context_of(r, "bell"), 1);
    close_scope(r, ORR_SCOPE_LEVEL);
    orr_context *ear = context_of(r, "ear");
    ASSERT_FAILS(ear->read(ear, ear_of(r, "ear")->reader, &events), ORR_GONE, "has ended");
    emit_serials(context_of(r, "bell"), 2);
    rig_frames(r, 1);
    open_scope(r, ORR_SCOPE_LEVEL);
    emit_serials(context_of(r, "bell"), 4);
    cr_assert(read_all(ear).count == 4);
    cr_assert(read_all(context_of(r, "steady")).count == 7);
    rig_stop(r);
}

Test(kernel_event, a_plugin_subscribes_in_attach_or_its_next_build_would_have_no_reader)
{
    orr_plugin late = ear_plugin;
    late.attach = NULL;
    late.start = subscribe;
    rig_refuse("", PLUGINS(&bell_plugin, &late), ORR_WRONG_PHASE,
               "subscribe to \"bell.rang\" in attach");
}

Test(kernel_event, unread_events_are_dropped_when_their_owners_scope_closes)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin, PLUGIN("steady", EAR)));
    emit_serials(context_of(r, "bell"), 3);
    rig_reopen(r, ORR_SCOPE_WORLD);
    cr_assert(read_all(context_of(r, "steady")).count == 0);
    rig_stop(r);
}

static orr_status try_to_emit(orr_context *orr)
{
    note("%s", emit_rows(orr, &(ring){0}, 1) == ORR_WRONG_PHASE ? orr_last_error() : "emitted");
    return ORR_OK;
}

Test(kernel_event, events_are_not_emitted_as_a_frame_begins_or_ends)
{
    rig *r = rig_start(
        "[kernel]\nenable_servicing = on",
        PLUGINS(PLUGIN("bell", RINGS, .tier = 2, .on_frame_init = try_to_emit,
                       .on_frame_servicing = try_to_emit, .on_frame_aggregation = try_to_emit,
                       .on_frame_cleanup = try_to_emit),
                &ear_plugin));
    rig_frames(r, 1);
    assert_journal("\"bell.rang\" cannot be emitted in BeginningFrame emitted emitted "
                   "\"bell.rang\" cannot be emitted in EndingFrame");
    cr_assert(read_all(context_of(r, "ear")).count == 2);
    rig_stop(r);
}

ORR_TYPE(wrong_kind_type, ring, ORR_FIELD(ring, serial, ORR_I32));
ORR_TYPE(wrong_count_type, ring, ORR_FIELD(ring, ends, ORR_U8));

typedef struct misspelt {
    uint32_t serail;
} misspelt;

ORR_TYPE(misspelt_type, misspelt, ORR_FIELD(misspelt, serail, ORR_U32));

Test(kernel_event, a_subscription_that_cannot_be_served_says_why)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin));
    orr_context *orr = r->orr;
    orr_reader *reader = NULL;
    ASSERT_FAILS(orr->subscribe(orr, "bell.rung", &ring_type, 0, &reader), ORR_NOT_FOUND,
                 "did you mean \"bell.rang\"?");
    ASSERT_FAILS(orr->subscribe(orr, "bell.rang", &misspelt_type, 0, &reader), ORR_NOT_FOUND,
                 "no field \"serail\"; did you mean \"serial\"?");
    ASSERT_FAILS(orr->subscribe(orr, "bell.rang", &wrong_kind_type, 0, &reader), ORR_INVALID,
                 "holds 1 of u32, not 1 of i32");
    ASSERT_FAILS(orr->subscribe(orr, "bell.rang", &wrong_count_type, 0, &reader), ORR_INVALID,
                 "holds 2 of struct, not 8 of u8");
    ASSERT_FAILS(orr->subscribe(orr, "bell.rang", NULL, 0, &reader), ORR_INVALID,
                 "type is missing");
    cr_assert(!reader);

    orr_events events;
    ASSERT_OK(orr->subscribe(orr, "gong.rang", &ring_type, ORR_OPTIONAL, &reader));
    ASSERT_OK(orr->read(orr, reader, &events));
    cr_assert(events.count == 0);
    rig_stop(r);
}

Test(kernel_event, channels_and_readers_serve_their_owners_only)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin, &ear_plugin));
    orr_context *bell = context_of(r, "bell");
    orr_events events;
    ASSERT_FAILS(r->orr->emit(r->orr, ((bell_self *)bell->self)->rang, &(ring){0}, 1), ORR_INVALID,
                 "its own events");
    ASSERT_FAILS(bell->read(bell, ear_of(r, "ear")->reader, &events), ORR_GONE, "no reader of");
    ASSERT_FAILS(bell->read(bell, NULL, &events), ORR_GONE, "no reader of");
    ASSERT_FAILS(emit_rows(bell, NULL, 1), ORR_INVALID, "null");
    ASSERT_OK(emit_rows(bell, NULL, 0));
    rig_stop(r);
}

Test(kernel_event, backlogs_and_readers_are_limited)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin, &ear_plugin));
    emit_serials(context_of(r, "bell"), 1);
    ASSERT_FAILS(emit_rows(context_of(r, "bell"), &(ring){0}, ORR_MAX_EVENT_BYTES / sizeof(ring)),
                 ORR_LIMIT, "256 MiB of \"bell.rang\" wait for plugin \"ear\"");
    cr_assert(read_all(context_of(r, "ear")).count == 1);

    orr_reader *reader = NULL;
    for (int i = 1; i < ORR_MAX_READERS; i++)
        ASSERT_OK(r->orr->subscribe(r->orr, "bell.rang", &ring_type, 0, &reader));
    ASSERT_FAILS(r->orr->subscribe(r->orr, "bell.rang", &ring_type, 0, &reader), ORR_LIMIT,
                 "4096 readers");
    rig_stop(r);
}

Test(kernel_event, bad_declarations_are_refused)
{
    rig_refuse("", PLUGINS(PLUGIN("bell", RINGS, .flags = ORR_PLUGIN_OBSERVER)), ORR_INVALID,
               "an observer emits no events");
    const orr_event_info *twice = ORR_TABLE(orr_event_info, ORR_EVENT(bell_self, rang, &ring_type),
                                            ORR_EVENT(bell_self, rang, &point_type));
    rig_refuse("", PLUGINS(PLUGIN("bell", .self_bytes = sizeof(bell_self), .events = twice)),
               ORR_INVALID, "\"bell.rang\": it is declared twice");
    rig_refuse("", PLUGINS(PLUGIN("bell", .events = twice)), ORR_INVALID,
               ".self_bytes = sizeof(self)");
}

typedef struct bell_only {
    uint64_t bell;
} bell_only;

ORR_TYPE(bell_only_type, bell_only, ORR_FIELD(bell_only, bell, ORR_HANDLE));

Test(kernel_event, one_field_can_be_read_where_it_lies)
{
    rig *r = rig_start("", PLUGINS(&bell_plugin));
    const uint32_t flags[] = {0, ORR_STRIDED};
    const uint32_t strides[] = {sizeof(bell_only), sizeof(ring)};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        orr_reader *reader = NULL;
        orr_events events;
        ASSERT_OK(r->orr->subscribe(r->orr, "bell.rang", &bell_only_type, flags[i], &reader));
        ASSERT_OK(emit_rows(context_of(r, "bell"), (ring[]){{.bell = 7}, {.bell = 9}}, 2));
        ASSERT_OK(r->orr->read(r->orr, reader, &events));
        cr_assert(events.count == 2 && events.stride == strides[i]);
        const bell_only *first = events.rows;
        cr_assert(first->bell == 7 && first[events.stride / sizeof *first].bell == 9);
    }
    rig_stop(r);
}
