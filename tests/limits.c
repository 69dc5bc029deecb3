/* The limits that take gigabytes to reach. `make limits` runs these, and `make test` does not. */
#include "kernel/hash.h"
#include "tests/plugins/adaptive/graph_rig.h"
#include "tests/plugins/services/dust_rig.h"

#include <orrery/api/saves.h>

#include <unistd.h>

GRAPH_SUITE(graph_limits);

Test(graph_limits, there_are_at_most_16777216_nodes)
{
    orr_node last = 0;
    uint32_t count = 0;
    while (count <= 1 << 24 && graph->add(graph, ORR_ROOT(NULL), &last) == ORR_OK)
        count++;
    cr_assert(count == 1 << 24, "%u: %s", count, orr_last_error());
    ASSERT_ADD_FAILS(ORR_ROOT(NULL), ORR_LIMIT, "more than 16777216 nodes");
    ASSERT_OK(graph->remove(graph, last));
    last = add(ORR_ROOT(NULL));
    set(last, 7);
    cr_assert_eq(get(last), 7);
}

static orr_node sources[4097];

static orr_status read_all(orr_compute *compute, void *value)
{
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        ORR_TRY(ORR_GET(compute, sources[i], (int64_t *)value));
    return ORR_OK;
}

Test(graph_limits, there_are_at_most_67108864_edges_beyond_the_first_ones)
{
    orr_node reader = 0;
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        sources[i] = add(ORR_ROOT(NULL));
    for (int i = 0; i < (1 << 26) / 4096; i++)
        get(reader = add(ORR_COMPUTED(NULL, read_all)));
    const orr_node extra = add(ORR_COMPUTED(NULL, read_all));
    ASSERT_GET_FAILS(extra, ORR_LIMIT, "more than 67108864 edges");
    ASSERT_OK(graph->remove(graph, reader));
    set(sources[4096], 7);
    cr_assert_eq(get(extra), 7);
}

Test(graph_limits, a_collection_has_at_most_16777215_entries)
{
    const orr_node map = add(ORR_MAP("stock"));
    uint64_t key = 0;
    while (key < 1 << 24 && PUT(map, key, &(int64_t){1}) == ORR_OK)
        key++;
    cr_assert(key == (1 << 24) - 1, "%s", orr_last_error());
    ASSERT_FAILS(PUT(map, key, &(int64_t){1}), ORR_LIMIT, "more than 16777215 entries");
    put(map, key - 1, 2);
    ASSERT_OK(graph->erase(graph, map, 0));
    put(map, key, 3);
}

Test(dust_limits, there_are_at_most_16777215_obligations)
{
    rig *r = rig_start(DUST_SERVICED, NULL);
    const orr_dust *dust = dust_of(r);
    const orr_entity payer = dust_make_holder(r, 1);
    orr_obligation last = 0;
    uint32_t count = 0;
    while (count < 1 << 24 &&
           dust->oblige(dust, payer, ORR_TREASURY, 1, ORR_SECOND, &last) == ORR_OK)
        count++;
    cr_assert(count == (1 << 24) - 1, "%u: %s", count, orr_last_error());
    ASSERT_CONTAINS(orr_last_error(), "there are 16777215 obligations already");
    ASSERT_OK(dust->cancel(dust, last));
    ASSERT_OK(dust->oblige(dust, payer, ORR_TREASURY, 1, ORR_SECOND, NULL));
    rig_stop(r);
}

/* The journal. */

typedef struct slab {
    uint64_t words[1 << 17];
} slab;

ORR_TYPE(slab_type, slab, ORR_FIELD(slab, words, ORR_U64));

static orr_context *hoarder_context;
static const orr_block *hoard;

static orr_status make_hoard(orr_context *orr)
{
    const orr_block_info info = {sizeof info, .name = "hoard", .type = &slab_type};
    hoarder_context = orr;
    return orr->make_block(orr, &info, &hoard);
}

static orr_status swallow(orr_context *orr, void *payload, uint32_t bytes)
{
    (void)orr;
    (void)payload;
    (void)bytes;
    return ORR_OK;
}

static rig *start_hoarder(void)
{
    static const orr_callback_info callbacks[] = {ORR_CALLBACK(swallow, &slab_type), {0}};
    static const orr_plugin hoarder = {ORR_PLUGIN_HEAD, .name = "hoarder", .attach = make_hoard,
                                       .callbacks = callbacks};
    return rig_start("[plugins]\njournal = on\n[journal]\npath = j.db\nflush = 1min\n",
                     PLUGINS(&hoarder));
}

static orr_status save(rig *r)
{
    const orr_saves *saves = RIG_LOOKUP(r, orr_saves, ORR_SAVES_ID);
    orr_wish wish = {.size = sizeof wish};
    ORR_TRY(saves->save(saves, &wish));
    rig_frames(r, 1);
    for (; !wish.is_granted; usleep(10000))
        ORR_TRY(saves->save(saves, &wish));
    return ORR_OK;
}

static void assert_unsaved_until_smaller(rig *r, const char *cause)
{
    ASSERT_FAILS(save(r), ORR_FAILED, cause);
    ASSERT_OK(hoarder_context->resize(hoarder_context, hoard, 1));
    ASSERT_OK(save(r));
    const uint64_t hash = rig_hash(r);
    rig_stop(r);
    r = start_hoarder();
    cr_assert_eq(rig_hash(r), hash);
    rig_stop(r);
}

Test(journal_limits, a_snapshot_has_at_most_4_gib)
{
    rig *r = start_hoarder();
    ASSERT_OK(hoarder_context->resize(hoarder_context, hoard, 4097));
    assert_unsaved_until_smaller(r, "it has more than 4 GiB");
}

Test(journal_limits, a_snapshot_has_at_most_1_gb_once_it_is_packed)
{
    rig *r = start_hoarder();
    uint64_t seed = 1;
    ASSERT_OK(hoarder_context->resize(hoarder_context, hoard, 960));
    for (uint64_t *word = hoard->rows; word < (uint64_t *)((slab *)hoard->rows + 960); word++)
        *word = orr_hash_scramble(seed++);
    assert_unsaved_until_smaller(r, "it has more than 1 GB once it is packed");
}

static void post_mebibytes(rig *r, int count)
{
    static const slab nothing;
    while (count--)
        ASSERT_OK(r->orr->post(r->orr, r->orr->callback(r->orr, "hoarder.swallow"), &nothing,
                               sizeof nothing));
    rig_frames(r, 1);
}

Test(journal_limits, posts_do_not_pile_up_for_the_flush_while_the_disk_is_idle)
{
    rig *r = start_hoarder();
    for (int round = 0; round < 3; round++) {
        post_mebibytes(r, 100);
        for (int naps = 0; rig_metric(r, "journal", "frame") < round + 1; usleep(10000))
            cr_assert(++naps < 2000, "%s", r->log);
    }
    cr_assert(rig_metric(r, "journal", "failures") == 0, "%s", r->log);
    rig_stop(r);
}

/* A tape under 16 MiB waits for its flush, and the next is too much beside it. */
Test(journal_limits, at_most_256_mib_of_posts_wait_for_the_disk)
{
    rig *r = start_hoarder();
    ASSERT_OK(save(r));
    post_mebibytes(r, 10);
    post_mebibytes(r, 250);
    ASSERT_CONTAINS(r->log,
                    "more than 256 MiB of the journal wait for the disk. The world goes on");
    ASSERT_OK(save(r));
    cr_assert(rig_metric(r, "journal", "failing") == 0);
    rig_stop(r);
}
