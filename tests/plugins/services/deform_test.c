#include "rig.h"

#include <orrery/api/deform.h>
#include <orrery/api/hob.h>

enum {
    WIDTH = 21,
    HEIGHT = 3,
    CELLS = WIDTH * HEIGHT
};

ORR_TYPE(change_type, orr_wear_change, ORR_FIELD(orr_wear_change, cell, ORR_U16),
         ORR_FIELD(orr_wear_change, before, ORR_U8), ORR_FIELD(orr_wear_change, after, ORR_U8));

static rig *start(const char *settings)
{
    scratch_write_map("field.map",
                      ".....................\n.....................\n.....................\n");
    return rig_start(scratch_text("[level]\nmap = field.map\n[plugins]\ndeform = on\n%s", settings),
                     NULL);
}

static const orr_wear *wear_of(rig *r)
{
    const orr_deform *deform = RIG_LOOKUP(r, orr_deform, ORR_DEFORM_ID);
    const orr_wear *wear = NULL;
    ASSERT_OK(deform->wear(deform, &wear));
    return wear;
}

static orr_status stamp(rig *r, uint32_t index)
{
    const orr_deform *deform = RIG_LOOKUP(r, orr_deform, ORR_DEFORM_ID);
    return deform->stamp(deform, &(orr_cell){(uint16_t)(index % WIDTH), (uint16_t)(index / WIDTH)},
                         1);
}

Test(deform, stamps_add_up_to_the_most_that_a_cell_holds)
{
    rig *r = start("[deform]\nwear_per_stamp = 100\n");
    const int expected[] = {100, 200, 255, 255};
    for (size_t i = 0; i < 4; i++) {
        ASSERT_OK(stamp(r, 30));
        cr_assert_eq(wear_of(r)[30], expected[i]);
    }
    cr_assert(rig_metric(r, "deform", "stamps") == 4 && rig_metric(r, "deform", "worn") == 1);
    rig_stop(r);
}

Test(deform, a_step_wears_its_cell_in_the_same_frame)
{
    rig *r = start("hob = on\n[deform]\nheal_period = 1h\n");
    const orr_hob *hob = RIG_LOOKUP(r, orr_hob, ORR_HOB_ID);
    orr_entity walker = 0;
    ASSERT_OK(hob->spawn(hob, &(orr_cell){0, 1}, 1, &walker));
    ASSERT_OK(hob->steer(hob, walker, ORR_EAST));
    rig_frames(r, 2);
    cr_assert_eq(wear_of(r)[WIDTH + 1], 0);
    rig_frames(r, 1);
    cr_assert(wear_of(r)[WIDTH] == 0 && wear_of(r)[WIDTH + 1] == 4 && wear_of(r)[WIDTH + 2] == 0);
    rig_stop(r);
}

Test(deform, every_cell_heals_by_one_in_each_period_at_any_frame_rate)
{
    static const struct {
        const char *interval;
        uint64_t frames; /* in 30 s */
    } cases[] = {{"10ms", 3000}, {"300ms", 100}, {"2s", 15}, {"7.5s", 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rig *r = start(scratch_text("[deform]\nwear_per_stamp = 20\n[kernel]\ninterval = %s\n",
                                    cases[i].interval));
        for (uint32_t index = 0; index < CELLS; index++)
            ASSERT_OK(stamp(r, index));
        rig_frames(r, cases[i].frames);
        for (uint32_t index = 0; index < CELLS; index++)
            cr_assert_eq(wear_of(r)[index], 5, "cell %u at %s", index, cases[i].interval);
        rig_frames(r, cases[i].frames);
        cr_assert(wear_of(r)[0] == 0 && rig_metric(r, "deform", "worn") == 0);
        rig_stop(r);
    }
}

Test(deform, its_events_tell_every_change)
{
    rig *r = start("[deform]\nheal_period = 250ms\nwear_per_stamp = 30\n");
    orr_reader *reader = NULL;
    ASSERT_OK(r->orr->subscribe(r->orr, "deform.changed", &change_type, 0, &reader));
    orr_wear copy[CELLS] = {0};
    uint64_t seed = 3;
    for (int frame = 0; frame < 400; frame++) {
        for (uint64_t i = rig_random(&seed, 3); i > 0; i--)
            ASSERT_OK(stamp(r, (uint32_t)rig_random(&seed, 1 + rig_random(&seed, CELLS))));
        rig_frames(r, 1);
        orr_events events;
        ASSERT_OK(r->orr->read(r->orr, reader, &events));
        for (uint32_t i = 0; i < events.count; i++) {
            const orr_wear_change change = ((const orr_wear_change *)events.rows)[i];
            orr_wear *cell = &copy[change.cell.y * WIDTH + change.cell.x];
            cr_assert(*cell == change.before && change.after != change.before);
            *cell = change.after;
        }
        int worn = 0;
        for (size_t i = 0; i < CELLS; i++)
            worn += copy[i] > 0;
        cr_assert_arr_eq(copy, wear_of(r), sizeof copy);
        cr_assert_eq(rig_metric(r, "deform", "worn"), worn);
    }
    rig_stop(r);
}

Test(deform, takes_no_more_stamps_in_a_frame_than_its_budget)
{
    rig *r = start("hob = on\n[hob]\ncount = 100\n[deform]\nbudget = 5\n");
    rig_frames(r, 10);
    const double stamps = rig_metric(r, "deform", "stamps");
    rig_frames(r, 10);
    cr_assert_eq(rig_metric(r, "deform", "stamps"), stamps + 50);
    cr_assert_gt(rig_metric(r, "hob", "steps"), stamps + 50);
    rig_stop(r);
}

Test(deform, a_stamp_outside_the_level_is_refused_and_a_new_level_is_unworn)
{
    rig *r = start("");
    const orr_deform *deform = RIG_LOOKUP(r, orr_deform, ORR_DEFORM_ID);
    ASSERT_FAILS(deform->stamp(deform, (orr_cell[]){{0, 0}, {WIDTH, 0}}, 2), ORR_INVALID,
                 "cannot stamp (21, 0): the level is 21 by 3");
    cr_assert_eq(wear_of(r)[0], 0);
    ASSERT_OK(stamp(r, 0));
    rig_reopen(r, ORR_SCOPE_LEVEL);
    cr_assert(wear_of(r)[0] == 0 && rig_metric(r, "deform", "worn") == 0);
    rig_stop(r);
}
