/* get and set. */
#include "control_rig.h"

CONTROL_SUITE(control_values);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static void assert_reads(const char *path, const char *text)
{
    cr_assert_str_eq(said(CTL("get", path)), scratch_text("%s\n", text));
}

static void assert_takes(const char *path, const char *text)
{
    said(CTL("set", path, text));
    assert_reads(path, text);
}

static size_t lines_in(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

Test(control_values, each_kind_takes_both_ends_of_its_range_and_nothing_beyond)
{
    static const char *const kinds[][5] = {
        {"i8", "-129", "-128", "127", "128"},
        {"i16", "-32769", "-32768", "32767", "32768"},
        {"i32", "-2147483649", "-2147483648", "2147483647", "2147483648"},
        {"i64", "-9223372036854775809", "-9223372036854775808", "9223372036854775807",
         "9223372036854775808"},
        {"u8", "-1", "0", "255", "256"},
        {"u16", "1.5", "0", "65535", "65536"},
        {"u32", "", "0", "4294967295", "4294967296"},
        {"u64", "-1", "0", "18446744073709551615", "18446744073709551616"},
        {"f32", "nan", "0.1", "3.4028235e+38", "3.5e38"},
        {"f64", "1x", "-0.1", "1.7976931348623157e+308", "1e309"},
        {"fixed", "-32768.0001", "-32768", "32767.99998", "32768"},
        {"flag", "2", "false", "true", "maybe"},
        {"handle", "0x", "0x0", "0xffffffffffffffff", "0x10000000000000000"},
        {"label", "123456", "", "12345", "é1234"},
    };
    const server s = serve("");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *path = scratch_text("cabinet.drawer.%s", kinds[i][0]);
        assert_takes(path, kinds[i][2]);
        said(CTL("set", path, kinds[i][3]));
        refused(CTL("set", path, kinds[i][1]), 2, path);
        refused(CTL("set", path, kinds[i][4]), 2, path);
    }
    const char *all = said(CTL("get", "cabinet.drawer"));
    for (size_t i = 0; i + 1 < COUNT_OF(kinds); i++)
        ASSERT_CONTAINS(all, scratch_text(".%s = %s\n", kinds[i][0], kinds[i][3]));
    ASSERT_CONTAINS(all, ".label = \"12345\"\n");
    quit(s);
}

Test(control_values, what_get_prints_of_a_fraction_sets_the_very_same_bits)
{
    const server s = serve("");
    uint64_t seed = 7;
    for (int round = 0; round < 12; round++) {
        const char *path =
            (const char *[]){"cabinet.fixed", "cabinet.f32", "cabinet.f64"}[round % 3];
        said(CTL("set", path,
                 scratch_text("%.17g", (double)rig_random(&seed, 1 << 30) / 77777 - 5e3)));
        const char *hash = json_text(CTL("status", "--hash", "--json"), "hash");
        const char *line = said(CTL("get", path));
        said(CTL("set", path, "0"));
        said(CTL("set", path, scratch_text("%.*s", (int)strlen(line) - 1, line)));
        cr_assert_str_eq(json_text(CTL("status", "--hash", "--json"), "hash"), hash);
    }
    quit(s);
}

Test(control_values, rows_columns_arrays_structs_and_lists_are_reached)
{
    const server s = serve("--set kernel.guard=pages");
    assert_reads("cabinet.rows[4999].x", "4999");
    assert_reads("cabinet.columns[2].y[1]", "21");
    assert_reads("cabinet.rows.odd/1[0].x", "77");
    assert_reads("cabinet.drawer[0].trail[1].y[0]", "5");
    assert_takes("cabinet.rows[7].y[1]", "-1");
    assert_takes("cabinet.rows.odd/1[0].y[0]", "-2");
    assert_takes("cabinet.corners[1].y[1]", "-3");
    cr_assert_str_eq(said(CTL("set", "cabinet.columns[2].y[0]=-4")),
                     "cabinet.columns[2].y[0] = -4 (was 0)\n");
    assert_reads("cabinet.columns[2]", "cabinet.columns[2].x = 0\ncabinet.columns[2].y[0] = -4\n"
                                       "cabinet.columns[2].y[1] = 21");
    said(CTL("set", "cabinet.trail[1].x", "-5"));
    assert_reads("cabinet.trail.x",
                 "cabinet.drawer.trail[0].x = 1\ncabinet.drawer.trail[1].x = -5");
    quit(s);
}

Test(control_values, a_users_text_stays_text)
{
    const server s = serve("");
    said(CTL("set", "cabinet.note", "a \"b\" \\ =\n\x1b[2J é \xff"));
    assert_reads("cabinet.note", "a \"b\" \\ =\\n\\u001b[2J é \\ufffd");
    json_t *answer = command_json(CTL("get", "cabinet.note", "--json"));
    cr_assert_str_eq(json_string_value(json_at(answer, "value")),
                     "a \"b\" \\ =\n\x1b[2J é \xef\xbf\xbd");
    json_decref(answer);
    said(CTL("set", "--", "cabinet.note", "--json"));
    assert_reads("cabinet.note", "--json");
    cr_assert_null(strchr(quit(s).err, '\x1b'));
}

Test(control_values, a_setting_and_a_field_of_one_name_are_both_reached)
{
    const server s = serve("");
    cr_assert_str_eq(said(CTL("set", "cabinet.depth", "-2")), "[cabinet] depth is now -2\n");
    assert_takes("cabinet.drawer.depth", "5");
    assert_reads("cabinet.depth", "-2");
    assert_reads("cabinet.depth_seen", "-1995");
    refused(CTL("get", "cabinet.twin"), 2, "could be cabinet.drawer.twin or cabinet.gauge.twin");
    quit(s);
}

Test(control_values, settings_are_changed_by_the_kernels_rules)
{
    const server s = serve("");
    assert_takes("cabinet.shelf.low", "4");
    cr_assert_eq(lines_in(said(CTL("get", "cabinet.shelf"))), 2);
    refused(CTL("set", "cabinet.depth=10"), 2, "out of range: -9 to 9");
    refused(CTL("set", "kernel.seed=2"), 1, "needs a restart");
    said(finish(background("deep", "ctl set cabinet.file a.txt")));
    assert_reads("cabinet.file", scratch_path("deep/a.txt"));

    said(CTL("set", "kernel.rate", "500hz"));
    assert_reads("kernel.interval", "2ms");
    EVENTUALLY(frames_now() > 2);
    quit(s);
}

Test(control_values, a_listing_is_bounded_and_says_so)
{
    const server s = serve("");
    const char *rows = said(CTL("get", "cabinet.rows.x"));
    cr_assert_eq(lines_in(rows), 11);
    ASSERT_CONTAINS(rows, "cabinet.rows[9].x = 9\ncabinet.rows has 5000 rows\n");
    assert_reads("cabinet.rows[4998..6000].x",
                 "cabinet.rows[4998].x = 4998\ncabinet.rows[4999].x = 4999");
    cr_assert_eq(lines_in(said(CTL("get", "cabinet.rows[0..4000]"))), 4097);
    cr_assert_str_eq(json_text(CTL("get", "cabinet.rows[0..4000]", "--json"), "cut"), "true");

    const char *everything = json_text(CTL("get", "--json"), "values");
    ASSERT_CONTAINS(everything, "\"kernel.seed\": \"1\"");
    ASSERT_CONTAINS(everything, "\"cabinet.drawer.i32\": -7");
    ASSERT_CONTAINS(everything, "\"cabinet.rows\": {\"rows\": 5000}");
    quit(s);
}

Test(control_values, a_wrong_path_is_named_and_nothing_is_written)
{
    static const char *const mistakes[][2] = {
        {"cabinte.ticks", "no plugin \"cabinte\" is loaded; did you mean \"cabinet\"?"},
        {"cabinet.tikcs", "did you mean \"ticks\"?"},
        {"cabinet.colums[1].x", "did you mean \"columns\"?"},
        {"kernel.intervl", "did you mean \"interval\"?"},
        {"cabinet.drawer.lable", "cabinet.drawer has no field \"lable\"; did you mean \"label\"?"},
        {"cabinet.nonsense", "`get cabinet` lists what it has"},
        {"cabinet.rows[5000].x", "there is no cabinet.rows[5000]: it has 5000 rows"},
        {"cabinet.rows[4294967296].x", "it has 5000 rows"},
        {"cabinet.rows[0].y[2]", "it has 2 values"},
        {"cabinet.trail[2].x", "it has 2 rows"},
        {"cabinet.rows[-1].x", "is not [ROW] or [FIRST..LAST]"},
        {"cabinet.rows[2..1].x", "is not [ROW] or [FIRST..LAST]"},
        {"cabinet.rows[1", "is not [ROW] or [FIRST..LAST]"},
        {"cabinet.rows[0..4096].x", "at most 4096 rows"},
        {"cabinet.ticks.x", "is one value"},
        {"cabinet.secret[0].x", "has no described field"},
        {"cabinet.", "has no part"},
        {"plugins[0]", "plugins has no part"},
    };
    const server s = serve("");
    said(CTL("pause"));
    const char *hash = status_of("hash");
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        refused(CTL("get", mistakes[i][0]), 2, mistakes[i][1]);
        refused(CTL("set", mistakes[i][0], "1"), 2, mistakes[i][1]);
    }
    static const char *const many[] = {"",
                                       "cabinet",
                                       "cabinet.rows.x",
                                       "cabinet.rows[0..0].x",
                                       "cabinet.corners[0]",
                                       "cabinet.shelf"};
    for (size_t i = 0; i < COUNT_OF(many); i++)
        refused(CTL("set", many[i], "1"), 2, "set takes the path of one value");
    refused(CTL("set", "cabinet.u8"), 2, "set PATH VALUE, or set PATH=VALUE");
    refused(CTL("set", "cabinet.u8=1", "2"), 2, "set PATH VALUE, or set PATH=VALUE");
    refused(CTL("set", "cabinet.memo[0].x", "1"), 1, "is in a cache");
    cr_assert_str_eq(status_of("hash"), hash);
    quit(s);
}

Test(control_values, components_are_reached_by_an_entitys_index_or_handle)
{
    const server s = serve_meadow();
    said(CTL("pause"));
    ASSERT_CONTAINS(said(CTL("set", "world.entity[13].position.x", "40.25")),
                    "world.entity[13].position.x = 40.25 (was ");
    assert_reads("world.entity[0x10000000d].position.x", "40.25");
    ASSERT_CONTAINS(said(CTL("get", "world.entity[13]")), "world.entity[13].position.x = 40.25\n");

    const char *block = strstr(said(CTL("get", "world")), "world.position/");
    const long row = strtol(said(CTL("get", "world.slots[13].row")), NULL, 10);
    assert_reads(scratch_text("%.*s[%ld].x", (int)strcspn(block, " "), block, row), "40.25");

    cr_assert_eq(lines_in(said(CTL("get", "world.entity.position.y"))), 11);
    cr_assert_eq(lines_in(said(CTL("get", "world.entity[15..99].position.y"))), 5);
    refused(CTL("get", "world.entity[20]"), 2, "is no living entity");
    refused(CTL("get", "world.entity[0x20000000d]"), 2, "is no living entity");
    refused(CTL("get", "world.entity[1].postion"), 2, "did you mean \"position\"?");
    quit(s);
}
