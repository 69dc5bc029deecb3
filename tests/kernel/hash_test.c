/* The state hash, and the random streams that are part of it. */
#include "probe.h"

#include <math.h>

typedef struct sample {
    uint8_t small;
    double real;
    char label[6];
    int32_t pair[2];
} sample;

#define SAMPLE_FIELDS(row)                                                                         \
    ORR_FIELD(row, small, ORR_U8), ORR_FIELD(row, real, ORR_F64), ORR_FIELD(row, label, ORR_CHAR), \
        ORR_FIELD(row, pair, ORR_I32)

ORR_TYPE(sample_type, sample, SAMPLE_FIELDS(sample));

typedef struct lab_self {
    const orr_block *world;
    sample *derived;
    sample *cache;
    sample *local;
    orr_channel *seen;
    orr_reader *reader;
} lab_self;

NOTING_CALLBACK(take)
NOTING_CALLBACK(hear)

static const orr_callback_info callbacks[] = {
    ORR_CALLBACK(take, &sample_type), ORR_CALLBACK(hear, NULL), {0}};

static orr_status attach_listener(orr_context *orr)
{
    ORR_TRY(listen_with(orr, "lab.bell", "hear", 0, ORR_ONCE));
    return orr->subscribe(orr, "lab.seen", &sample_type, 0, &((lab_self *)orr->self)->reader);
}

static const orr_plugin lab_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "lab",
    .self_bytes = sizeof(lab_self),
    .blocks =
        ORR_TABLE(orr_block_info, ORR_BLOCK(lab_self, world, &sample_type, .rows = 2),
                  ORR_STATE(lab_self, derived, &sample_type, .state_class = ORR_CLASS_DERIVED),
                  ORR_STATE(lab_self, cache, &sample_type, .state_class = ORR_CLASS_CACHE),
                  ORR_STATE(lab_self, local, &sample_type, .state_class = ORR_CLASS_LOCAL)),
    .events = ORR_TABLE(orr_event_info, ORR_EVENT(lab_self, seen, &sample_type)),
    .callbacks = callbacks,
    .attach = attach_listener,
};

static rig *r;
static orr_context *orr;
static lab_self *lab;
static uint64_t hashes[64];
static size_t hash_count;

static void start_lab(const char *config, const orr_plugin *other)
{
    if (r)
        rig_stop(r);
    r = rig_start(config, PLUGINS(&lab_plugin, other));
    orr = context_of(r, "lab");
    lab = orr->self;
}

static void stop_rig(void)
{
    rig_stop(r);
}

static void assert_new_hash(const char *cause)
{
    const uint64_t hash = rig_hash(r);
    for (size_t i = 0; i < hash_count; i++)
        cr_assert(hashes[i] != hash, "the hash does not tell of %s", cause);
    hashes[hash_count++] = hash;
}

#define CHANGES(change) ((change), assert_new_hash(#change))
#define KEEPS(change)                                                                              \
    do {                                                                                           \
        const uint64_t before = rig_hash(r);                                                       \
        (change);                                                                                  \
        cr_assert(rig_hash(r) == before, "the hash tells of %s", #change);                         \
    } while (0)

TestSuite(kernel_hash, .fini = stop_rig);

/* A replay checks the hashes that an earlier release wrote. Never change this number. */
Test(kernel_hash, a_state_has_the_hash_that_it_had_in_journals_of_version_1)
{
    start_lab("", NULL);
    sample *rows = lab->world->rows;
    rows[1] = (sample){200, 0.25, "hob", {-1, 7}};
    *lab->derived = (sample){.pair = {0, 9}};
    orr->random(orr, 0);
    ASSERT_OK(orr->emit(orr, lab->seen, rows, 2));
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "take"), rows, sizeof *rows));
    cr_assert_eq(rig_hash(r), UINT64_C(0x2d2e02b6bebd067f), "it is %#llx",
                 (unsigned long long)rig_hash(r));
}

Test(kernel_hash, every_hashed_value_and_its_place_counts)
{
    start_lab("", NULL);
    sample *rows = lab->world->rows;
    assert_new_hash("the start");
    CHANGES(rows[0].small = 1);
    CHANGES((rows[0].small = 0, rows[1].small = 1));
    CHANGES(rows[0].pair[0] = 1);
    CHANGES((rows[0].pair[0] = 0, rows[0].pair[1] = 1));
    CHANGES(rows[0].real = 0.5);
    CHANGES(rows[1].label[0] = 'a');
    CHANGES(lab->derived->small = 1);
    CHANGES(orr->resize(orr, lab->world, 3));
}

static orr_status ring_bell(void)
{
    const orr_hook *bell = NULL;
    ORR_TRY(orr->hook(orr, "lab.bell", &bell));
    return orr->fire(orr, bell, NULL, 0);
}

Test(kernel_hash, the_kernels_own_share_of_the_state_counts)
{
    start_lab("[kernel]\nseed = 2", NULL);
    assert_new_hash("the start");
    CHANGES(start_lab("", NULL));
    CHANGES(rig_frames(r, 1));
    CHANGES(orr->random(orr, 0));
    CHANGES(orr->emit(orr, lab->seen, &(sample){.small = 1}, 1));
    CHANGES(orr->defer(orr, orr->callback(orr, "take"), &(sample){0}, sizeof(sample)));
    CHANGES(orr->read(orr, lab->reader, &(orr_events){0}));
    CHANGES(ring_bell());
    CHANGES(listen_with(orr, "lab.gong", "hear", 0, 0));
    CHANGES(pause_scope(r, ORR_SCOPE_LEVEL, true));
    CHANGES(close_scope(r, ORR_SCOPE_LEVEL));
    CHANGES(clock_of(orr)->set_interval(clock_of(orr), ORR_SECOND));
}

/* Zero in every field, and `filler` in all that is no value. */
static sample *fill(sample *row, int filler)
{
    memset(row, filler, sizeof *row);
    row->small = 0;
    row->real = 0;
    row->label[0] = '\0';
    row->pair[0] = row->pair[1] = 0;
    return row;
}

static uint64_t hash_with_padding(int filler)
{
    sample row;
    start_lab("", NULL);
    fill(lab->world->rows, filler);
    ASSERT_OK(orr->emit(orr, lab->seen, fill(&row, filler), 1));
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "take"), &row, sizeof row));
    return rig_hash(r);
}

Test(kernel_hash, padding_does_not_count_in_blocks_events_or_deferred_work)
{
    cr_assert(hash_with_padding(0) == hash_with_padding(0xa5));
}

Test(kernel_hash, caches_locals_dead_rows_posts_and_the_kind_of_nan_do_not_count)
{
    start_lab("", NULL);
    KEEPS(lab->cache->small = 1);
    KEEPS(lab->local->small = 1);
    KEEPS((orr->resize(orr, lab->world, 9999), ((sample *)lab->world->rows)[2].small = 1,
           orr->resize(orr, lab->world, 2)));
    KEEPS(orr->post(orr, orr->callback(orr, "hear"), NULL, 0));
    KEEPS(r->orr->random(r->orr, 0));
    KEEPS(clock_of(orr)->pause(clock_of(orr)));
    lab->derived->real = (double)NAN;
    KEEPS(lab->derived->real = -(double)NAN);
}

typedef struct reordered {
    int32_t pair[2];
    char label[40];
    double real;
    uint8_t small;
} reordered;

ORR_TYPE(reordered_type, reordered, SAMPLE_FIELDS(reordered));

static uint64_t hash_in_layout(const orr_type *type, orr_layout layout, size_t small_offset)
{
    start_lab("", NULL);
    const orr_block_info info = {
        .size = sizeof info, .name = "more", .type = type, .layout = layout, .rows = 2};
    const orr_block *block = NULL;
    ASSERT_OK(orr->make_block(orr, &info, &block));
    if (layout == ORR_LAYOUT_COLUMNS)
        ((uint8_t *)orr_column(block, small_offset))[1] = 9;
    else
        ((uint8_t *)block->rows)[type->row_bytes + small_offset] = 9;
    return rig_hash(r);
}

Test(kernel_hash, the_layout_of_a_block_does_not_count)
{
    const uint64_t hash = hash_in_layout(&sample_type, ORR_LAYOUT_ROWS, offsetof(sample, small));
    cr_assert(hash_in_layout(&sample_type, ORR_LAYOUT_COLUMNS, offsetof(sample, small)) == hash);
    cr_assert(hash_in_layout(&reordered_type, ORR_LAYOUT_ROWS, offsetof(reordered, small)) == hash);
}

static orr_status stir(orr_context *own)
{
    own->random(own, 0);
    ORR_TRY(listen_with(own, scratch_text("key%d", (int)own->frame->id), "hear", 0, 0));
    return own->defer(own, own->callback(own, "hear"), NULL, 0);
}

static uint64_t hash_after_frames(const char *config, const orr_plugin *other)
{
    start_lab(config, other);
    for (int i = 0; i < 5; i++) {
        ASSERT_OK(orr->emit(orr, lab->seen, &(sample){.small = (uint8_t)orr->random(orr, 256)}, 1));
        rig_frames(r, 1);
        ASSERT_OK(orr->read(orr, lab->reader, &(orr_events){0}));
    }
    ASSERT_OK(ring_bell());
    return rig_hash(r);
}

static orr_plugin busy = {ORR_PLUGIN_HEAD,
                          .name = "busy",
                          .every = 2,
                          .self_bytes = sizeof(lab_self),
                          .callbacks = callbacks,
                          .attach = attach_listener,
                          .on_frame_init = stir};

Test(kernel_hash, an_observer_changes_nothing_whatever_it_does)
{
    const uint64_t alone = hash_after_frames("", NULL);
    cr_assert(hash_after_frames("", &busy) != alone);
    busy.flags = ORR_PLUGIN_OBSERVER;
    cr_assert(hash_after_frames("", &busy) == alone);
}

Test(kernel_hash, the_guard_and_the_order_of_registering_do_not_count)
{
    const uint64_t hash = hash_after_frames("", &busy);
    cr_assert(hash_after_frames("[kernel]\nguard = pages", &busy) == hash);
    cr_assert(hash_after_frames("[kernel]\nguard = off", &busy) == hash);

    start_lab("", &busy);
    rig *reversed = rig_start("", PLUGINS(&busy, &lab_plugin));
    rig_frames(r, 4);
    rig_frames(reversed, 4);
    cr_assert(rig_hash(reversed) == rig_hash(r));
    rig_stop(reversed);
}

static orr_status stop_clock(orr_context *own, void *payload, uint32_t bytes)
{
    (void)payload;
    (void)bytes;
    return clock_of(own)->stop(clock_of(own));
}

static const orr_plugin waker = {ORR_PLUGIN_HEAD, .name = "waker",
                                 .callbacks =
                                     ORR_TABLE(orr_callback_info, ORR_CALLBACK(stop_clock, NULL))};

Test(kernel_hash, a_pause_of_the_clock_changes_nothing_and_runs_no_deferred_work)
{
    start_lab("", &waker);
    ASSERT_OK(orr->emit(orr, lab->seen, &(sample){0}, 1));
    ASSERT_OK(orr->defer(orr, orr->callback(orr, "hear"), NULL, 0));
    ASSERT_OK(clock_of(orr)->pause(clock_of(orr)));
    ASSERT_OK(orr->post(orr, orr->callback(orr, "waker.stop_clock"), NULL, 0));
    KEEPS(orr_kernel_run(r->kernel, ORR_FOREVER, 0));
    assert_journal("");
}

static orr_status try_everything(orr_context *own)
{
    const orr_callback hear_handle = orr->callback(orr, "hear");
    const orr_status statuses[] = {
        orr->resize(orr, lab->world, 0),
        orr->emit(orr, lab->seen, &(sample){0}, 1),
        orr->read(orr, lab->reader, &(orr_events){0}),
        orr->subscribe(orr, "lab.seen", &sample_type, 0, &lab->reader),
        orr->defer(orr, hear_handle, NULL, 0),
        orr->listen(orr, "lab.gong", hear_handle, 0, 0),
        orr->unlisten(orr, "lab.bell", hear_handle),
        ring_bell(),
        scopes_of(orr)->close(scopes_of(orr), ORR_SCOPE_LEVEL),
        clock_of(orr)->set_interval(clock_of(orr), ORR_SECOND),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        cr_assert(statuses[i] == ORR_WRONG_PHASE, "call %zu gave %d", i, statuses[i]);
    own->random(own, 0);
    orr->random(orr, 0);
    own->take_budget(own, 1);
    return note_call(own, "measure");
}

Test(kernel_hash, measuring_changes_nothing_whatever_it_tries)
{
    static const orr_plugin nosy = {ORR_PLUGIN_HEAD, .name = "nosy", .budget = 1,
                                    .measure = try_everything};
    start_lab("", &nosy);
    ASSERT_OK(orr->emit(orr, lab->seen, &(sample){0}, 1));
    KEEPS(r->reflect->metrics(r->reflect, "nosy", NULL, NULL));
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    KEEPS(r->reflect->metrics(r->reflect, "nosy", NULL, NULL));
    cr_assert(context_of(r, "nosy")->take_budget(context_of(r, "nosy"), 1) == 1);
    assert_journal("nosy.measure nosy.measure");
}

Test(kernel_hash, each_plugin_has_a_random_stream_of_its_own_from_the_seed)
{
    start_lab("[kernel]\nseed = 7", NULL);
    const uint64_t first = orr->random(orr, 0);
    cr_assert(orr->random(orr, 0) != first);
    start_lab("[kernel]\nseed = 7", &busy);
    cr_assert(context_of(r, "busy")->random(context_of(r, "busy"), 0) != first);
    cr_assert(orr->random(orr, 0) == first);
    start_lab("[kernel]\nseed = 8", NULL);
    cr_assert(orr->random(orr, 0) != first);
}

Test(kernel_hash, random_numbers_are_below_their_bound_and_even)
{
    start_lab("", NULL);
    int counts[7] = {0};
    for (int i = 0; i < 60000; i++) {
        const uint64_t number = orr->random(orr, 6);
        counts[number < 6 ? number : 6]++;
    }
    for (int face = 0; face < 6; face++)
        cr_assert(counts[face] > 9600 && counts[face] < 10400);
    cr_assert(counts[6] == 0 && orr->random(orr, 1) == 0);
}
