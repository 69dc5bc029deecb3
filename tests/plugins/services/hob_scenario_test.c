#include "rig.h"

#include <math.h>

#define CONFIG "[plugins]\nhob = on\n[level]\nmap = yard.map\n[hob]\nscenario = yard.scen\n"

static void write_scenario(const char *text)
{
    scratch_write_map("yard.map", "....@.\n....@.\n....@.\n");
    scratch_write("yard.scen", text);
}

static void assert_published_sum(const char *map, double routes, double sum)
{
    rig *r = rig_start(scratch_text("[plugins]\nhob = on\nroad = on\n[level]\nmap = %s\n"
                                    "[hob]\nscenario = %s\nprefer_roads = false\n",
                                    scratch_shared(scratch_text("maps/%s.map", map)),
                                    scratch_shared(scratch_text("maps/%s.map.scen", map))),
                       NULL);
    rig_frames(r, 2500);
    cr_assert_eq(rig_metric(r, "hob", "count"), routes);
    cr_assert_eq(rig_metric(r, "hob", "arrived"), routes);
    cr_assert_float_eq(rig_metric(r, "hob", "distance"), sum, sum * 1e-6);
    rig_stop(r);
}

Test(scenario, every_hob_walks_the_published_length_in_berlin)
{
    assert_published_sum("Berlin_0_256", 930, 172898.12);
}

Test(scenario, every_hob_walks_the_published_length_in_the_rooms)
{
    assert_published_sum("8room_000", 1940, 760458.33);
}

Test(scenario, takes_the_place_of_the_crowd_and_counts_what_is_unreachable)
{
    write_scenario("version 1.0\r\n"
                   "0\tmy maps/yard.map\t6\t3\t0\t0\t3\t2\t3.82842712\r\n"
                   "\r\n"
                   "0 yard.map 6 3  0 0  5 0  0\r\n"
                   "0 yard.map 6 3  0 0  4 0  0\r\n"
                   "0 yard.map 6 3  5 2  5 0  2");
    rig *r = rig_start(CONFIG "count = 50\n", NULL);
    rig_frames(r, 30);
    cr_assert_eq(rig_metric(r, "hob", "count"), 4);
    cr_assert_eq(rig_metric(r, "hob", "arrived"), 2);
    cr_assert_eq(rig_metric(r, "hob", "unreachable"), 2);
    cr_assert_float_eq(rig_metric(r, "hob", "distance"), 3 + 2 * M_SQRT2, 1e-9);
    ASSERT_CONTAINS(r->log, "the goal (5, 0) is unreachable from (0, 0)");
    rig_stop(r);
}

Test(scenario, a_malformed_one_names_its_line)
{
    static const char *const cases[][2] = {
        {"", "yard.scen:1: a scenario begins with \"version 1\""},
        {"\nversion 2\n", "yard.scen:2: a scenario begins with"},
        {"0 yard.map 6 3 0 0 1 1 1\n", "yard.scen:1: a scenario begins with"},
        {"version 1\n0 yard.map 6 3 0 0 1 1\n", "yard.scen:2: a route has 9 columns"},
        {"version 1\n0 yard.map 6 3 0 0 1 1 1\n0 yard.map 6 3 -1 0 1 1 1\n",
         "yard.scen:3: the start x, \"-1\", is no whole number"},
        {"version 1\n0 yard.map 6 3 0 0 1 65537 1\n", "yard.scen:2: the goal y, \"65537\""},
        {"version 1\n0 yard.map 8 8 0 0 1 1 1\n", "for a map of 8 by 8, and the level is 6 by 3"},
        {"version 1\n0 yard.map 6 3 4 0 1 1 1\n", "yard.scen:2: the start (4, 0) is blocked"},
        {"version 1\n0 yard.map 6 3 0 0 6 1 1\n", "yard.scen:2: the goal (6, 1) is outside"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_scenario(cases[i][0]);
        rig_refuse(CONFIG, NULL, ORR_INVALID, cases[i][1]);
    }
}

Test(scenario, a_missing_one_blames_the_config)
{
    scratch_write_map("yard.map", "..\n");
    rig_refuse(CONFIG, NULL, ORR_INVALID, "test.ini:6: \"scenario\" in [hob]");
}
