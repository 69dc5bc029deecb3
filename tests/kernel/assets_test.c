/* The config's INI and value readers, as they are lent to plugins. */
#include "probe.h"

#include <orrery/assets.h>

static orr_status note_line(void *user, const orr_ini_line *line)
{
    orr_context *orr = user;
    cr_assert_eq(line->size, sizeof *line);
    note("%s|%s|%s|%s", strrchr(line->place, '/') + 1, line->section, line->key, line->value);
    return strcmp(line->key, "bad") == 0 ? orr->fail(orr, ORR_REFUSED, "not that") : ORR_OK;
}

static orr_status read_ini(const char *path)
{
    rig *r = rig_create(NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    const orr_status status = assets->read_ini(assets, path, note_line, r->orr);
    rig_stop(r);
    return status;
}

#define READ(text) read_ini(scratch_write("a.ini", (text)))

Test(kernel_assets, an_inis_lines_are_shown_in_order_with_their_places)
{
    ASSERT_OK(READ("; a note\r\n[One]\r\n Key = Value ; why\r\n[two]\r\n[one]\r\nb: \" ; \"\r\n"));
    assert_journal("a.ini:2|one|| a.ini:3|one|key|Value a.ini:4|two|| a.ini:6|one|b| ; ");
    ASSERT_OK(READ(""));
    assert_journal("");
}

Test(kernel_assets, a_visitor_that_fails_ends_the_reading_and_is_given_its_place)
{
    ASSERT_FAILS(READ("[a]\nbad = 1\nc = 2\n"), ORR_REFUSED, "/a.ini:2: not that");
    assert_journal("a.ini:1|a|| a.ini:2|a|bad|1");
}

Test(kernel_assets, nothing_of_a_malformed_ini_is_shown)
{
    ASSERT_FAILS(READ("[a]\nb = 1\nc\n"), ORR_INVALID, "/a.ini:3: expected [section] or key");
    ASSERT_FAILS(READ("[a]\nb = 1\nB = 2\n"), ORR_INVALID,
                 "/a.ini:3: \"b\" in [a] was already set");
    ASSERT_FAILS(read_ini(scratch_path("none.ini")), ORR_INVALID, "/none.ini: cannot open it");
    assert_journal("");
}

#define SETTING(...) (&(const orr_setting){.size = sizeof(orr_setting), .kind = __VA_ARGS__})

Test(kernel_assets, a_value_is_parsed_as_a_configs_is)
{
    const struct {
        const orr_setting *setting;
        const char *text;
        int64_t number;
    } cases[] = {
        {SETTING(ORR_SETTING_INT, .min = "-3"), "-3", -3},
        {SETTING(ORR_SETTING_BOOL), "Yes", 1},
        {SETTING(ORR_SETTING_FIXED), "2.5", 5 * ORR_FIXED_ONE / 2},
        {SETTING(ORR_SETTING_DURATION), "1.5s", 1500 * ORR_MILLISECOND},
        {SETTING(ORR_SETTING_RATE), "60hz", 60000},
        {SETTING(ORR_SETTING_CHOICE, .choices = "a|b|c"), "c", 2},
        {SETTING(ORR_SETTING_TEXT), "12", 0},
    };
    rig *r = rig_create(NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t number = 99;
        ASSERT_OK(assets->parse(assets, cases[i].setting, cases[i].text, &number));
        cr_assert_eq(number, cases[i].number, "%s", cases[i].text);
    }
    rig_stop(r);
}

Test(kernel_assets, a_value_that_is_refused_leaves_the_number_as_it_was)
{
    const struct {
        const orr_setting *setting;
        const char *text;
        const char *message;
    } cases[] = {
        {SETTING(ORR_SETTING_INT, .min = "1", .max = "8"), "9", "9 is out of range: 1 to 8"},
        {SETTING(ORR_SETTING_INT), "1.5", "is not a whole number"},
        {SETTING(ORR_SETTING_BOOL), "maybe", "is not on or off"},
        {SETTING(ORR_SETTING_CHOICE, .choices = "a|b"), "c", "is not one of a|b"},
        {SETTING(ORR_SETTING_CHOICE), "a", "needs `choices`"},
        {SETTING(ORR_SETTING_INT), NULL, "`parse` needs a text"},
        {SETTING(0), "1", "a setting with a kind"},
        {SETTING(99), "1", "a setting with a kind"},
        {NULL, "1", "a setting with a kind"},
    };
    rig *r = rig_create(NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t number = 99;
        ASSERT_FAILS(assets->parse(assets, cases[i].setting, cases[i].text, &number), ORR_INVALID,
                     cases[i].message);
        cr_assert_eq(number, 99, "case %zu", i);
    }
    rig_stop(r);
}

Test(kernel_assets, null_arguments_are_refused)
{
    rig *r = rig_create(NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    const char *path = scratch_write("a.ini", "[a]\n");
    ASSERT_FAILS(assets->read_ini(assets, NULL, note_line, NULL), ORR_INVALID, "needs a path");
    ASSERT_FAILS(assets->read_ini(assets, path, NULL, NULL), ORR_INVALID, "and a visitor");
    ASSERT_FAILS(assets->parse(assets, SETTING(ORR_SETTING_INT), "1", NULL), ORR_INVALID,
                 "a place for the number");
    rig_stop(r);
}
