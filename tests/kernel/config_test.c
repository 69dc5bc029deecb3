/* The config file's syntax, and settings. */
#include "probe.h"

#include <inttypes.h>

typedef struct oven_self {
    int64_t count;
    int64_t big;
    bool hot;
    orr_fixed heat;
    int64_t wait;
    int64_t pace;
    uint32_t mode;
    const char *label;
    const char *recipe;
    const orr_entry *tray;
} oven_self;

#define SETTING(...) ORR_SETTING(oven_self, __VA_ARGS__)

static oven_self oven; /* as the last start left it */

static orr_status start_oven(orr_context *orr)
{
    oven = *(oven_self *)orr->self;
    oven.label = scratch_text("%s", oven.label);
    oven.recipe = scratch_text("%s", oven.recipe);
    ORR_EACH_ENTRY (orr_entry, entry, oven.tray)
        note("%s/%s=%" PRId64, entry->key, entry->name, entry->number);
    return oven.count == 13 ? orr->reject(orr, "count", "%d is unlucky", 13) : ORR_OK;
}

static const orr_plugin oven_plugin = {
    ORR_PLUGIN_HEAD,
    .name = "oven",
    .self_bytes = sizeof(oven_self),
    .settings = ORR_TABLE(
        orr_setting, SETTING(count, ORR_SETTING_INT, "3", "", .min = "0", .max = "99"),
        SETTING(big, ORR_SETTING_INT, NULL, ""), SETTING(hot, ORR_SETTING_BOOL, "on", ""),
        SETTING(heat, ORR_SETTING_FIXED, "1.5", ""), SETTING(wait, ORR_SETTING_DURATION, "2s", ""),
        SETTING(pace, ORR_SETTING_RATE, NULL, ""),
        SETTING(mode, ORR_SETTING_CHOICE, "grill", "", .choices = "bake|grill|steam"),
        SETTING(label, ORR_SETTING_TEXT, NULL, ""), SETTING(recipe, ORR_SETTING_PATH, NULL, ""),
        ORR_FAMILY(oven_self, tray, ORR_SETTING_INT, "", .min = "1", .max = "9")),
    .start = start_oven,
};

static const orr_plugin *const plugins[] = {&oven_plugin, NULL};

static void take_file(const char *text)
{
    rig_stop(rig_start(text, plugins));
}

static const oven_self *take(const char *line)
{
    take_file(scratch_text("[oven]\n%s\n", line));
    return &oven;
}

static void refuse_file(const char *text, const char *message)
{
    rig_refuse(text, plugins, ORR_INVALID, message);
}

static void refuse(const char *line, const char *message)
{
    refuse_file(scratch_text("[oven]\n%s\n", line), message);
}

Test(kernel_config, an_unset_key_has_its_default)
{
    take_file("");
    cr_assert(oven.count == 3 && oven.big == 0 && oven.hot && oven.heat == ORR_FIXED_ONE * 3 / 2);
    cr_assert(oven.wait == 2 * ORR_SECOND && oven.mode == 1 && !oven.label[0] && !oven.recipe[0]);
    assert_journal("");
}

Test(kernel_config, a_file_means_the_same_however_it_was_typed_or_saved)
{
    static const char *const files[] = {
        "[oven]\ncount = 25\nlabel = rye bread\n",
        "[ Oven ]\nCOUNT=25\nLabel: rye bread",
        "  [oven]\n    count = 25\n\tlabel\t=\trye bread \t\n",
        "; note\n[oven] # here\n# count = 1\ncount = 25 # lots\n  ; more\nlabel = rye bread ; x",
        "[oven]\ncount = '25'\nlabel = \"rye bread\" ; quoted\n",
        "\xef\xbb\xbf[oven]\r\ncount = 25\r\nlabel = rye bread\r\n\x1a",
        "[oven]\rcount = 25\rlabel = rye bread\r",
        "[oven]\ncount = 25\n[kernel]\n[oven]\nlabel = rye bread\n",
        "[oven]\ncount = +25\n\f\n\vlabel = rye bread\n",
        "[kernel]\n\ufeff[oven]\ncount\u200b = 25\u200b\nlabel = rye\u00a0bread ; cr\xea pe\n",
        "[oven]\u00a0\n\u00a0\u00a0count\u00a0=\u00a025\u00a0; pasted\nlabel = rye bread\u00a0\n",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        take_file(files[i]);
        cr_assert(oven.count == 25 && strcmp(oven.label, "rye bread") == 0, "file %zu", i);
    }
}

Test(kernel_config, a_utf16_file_is_read)
{
    static const uint16_t text[] = u"\ufeff[oven]\r\nlabel = crêpe\r\n";
    rig *r = rig_create(plugins);
    ASSERT_OK(orr_kernel_read_config(
        r->kernel, scratch_write_bytes("wide.ini", text, sizeof text - sizeof *text)));
    ASSERT_OK(orr_kernel_start(r->kernel));
    cr_assert_str_eq(oven.label, "crêpe");
    rig_stop(r);
}

Test(kernel_config, lines_of_any_length_stay_whole_and_keep_their_numbers)
{
    for (int length = 170; length < 5000; length += length < 210 ? 1 : 2000) {
        const char *text = scratch_text("%0*d", length, 7);
        cr_assert_str_eq(take(scratch_text("; %s count = 1\nlabel = %s", text, text))->label, text);
        cr_assert(oven.count == 3);
        refuse(scratch_text("label = %s\ncount = x", text), "test.ini:3: ");
        refuse(scratch_text("%s = 1\ncount = 1", text), "test.ini:2: ");
        refuse(scratch_text("[%s]\ncount = 1", text), "test.ini:2: ");
    }
}

Test(kernel_config, comment_marks_are_text_inside_quotes_or_a_word)
{
    cr_assert_str_eq(take("label = \" a ; b # c \"")->label, " a ; b # c ");
    cr_assert_str_eq(take("label = a#1;b=c:d it's")->label, "a#1;b=c:d it's");
    cr_assert_str_eq(take("label = '\u201ca\u00a0b\u201d'")->label, "\u201ca\u00a0b\u201d");
    cr_assert_str_eq(take("label = ; nothing")->label, "");
}

Test(kernel_config, a_mistake_is_reported_with_its_file_line_and_cause)
{
    static const char *const cases[][2] = {
        {"cuont = 1", "test.ini:2: unknown key \"cuont\" in [oven]; did you mean \"count\"?"},
        {"evry = 1", "did you mean \"every\"?"},
        {"colour = 1", "this build has count, big, hot,"},
        {"\n[ovn]\n", "test.ini:3: there is no such plugin as \"ovn\"; did you mean \"oven\"?"},
        {"[kernal]", "did you mean \"kernel\"?"},
        {"[plugins]\novne = on", "test.ini:3: there is no such plugin as \"ovne\""},
        {"[plugins]\noven = maybe",
         "test.ini:3: \"oven\" in [plugins]: \"maybe\" is not on or off"},
        {"[kernel]\nevery = 2", "test.ini:3: unknown key \"every\" in [kernel]"},
        {"count = 1\nCount = 1", "test.ini:3: \"count\" in [oven] was already set on line 2"},
        {"count\nhot = on", "test.ini:2: expected [section] or key = value, not \"count\""},
        {"count = 1\n  2", "test.ini:3: expected"},
        {"count = 1\n\f2", "test.ini:3: expected"},
        {"[kernel\nseed = 1", "test.ini:2: expected"},
        {"[kernel ; x]\nhot = on\n\n", "test.ini:2: expected"},
        {"[kernel] seed = 1", "test.ini:2: there is text after [kernel]"},
        {"= 1", "test.ini:2: the key is missing"},
        {"label = \"rye", "test.ini:2: the value's closing \" is missing"},
        {"label = \"rye\" bread", "test.ini:2: there is text after"},
        {"label = \u201crye\u201d", "test.ini:2: the value starts with the curly quote \u201c"},
        {"label = \u2018rye\u2019", "curly quote"},
        {"label = 'cr\xeape'", "test.ini:2: the value has the byte 0xea; save the file as UTF-8"},
        {"\ncount = 13", "test.ini:3: \"count\" in [oven]: 13 is unlucky"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i][0], cases[i][1]);
    refuse_file("count = 1", "test.ini:1: \"count\" is in no section");
}

Test(kernel_config, numbers_are_read_exactly_in_every_unit)
{
    cr_assert(take("count = 099")->count == 99 && take("count = 0")->count == 0);
    cr_assert(take("big = 9223372036854775807")->big == INT64_MAX);
    cr_assert(take("big = -9223372036854775808")->big == INT64_MIN);
    cr_assert(take("heat = -.25")->heat == -ORR_FIXED_ONE / 4 && take("heat = 0.1")->heat == 6554);
    cr_assert(take("pace = 59.94 Hz")->pace == 59940 && take("pace = 60")->pace == 60000);
    static const char *const minutes[] = {
        "90000000000ns", "90000000us", "90000000µs", "90000\u00a0MS", "90 s", "1.5min", "0.025h"};
    for (size_t i = 0; i < COUNT_OF(minutes); i++)
        cr_assert(take(scratch_text("wait = %s", minutes[i]))->wait == 90 * ORR_SECOND);
}

Test(kernel_config, switches_and_choices_are_read_in_any_case)
{
    static const char *const switches[] = {"OFF", "On", "False", "TRUE", "no", "Yes", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        cr_assert(take(scratch_text("hot = %s", switches[i]))->hot == i % 2);
    cr_assert(take("mode = Steam")->mode == 2 && take("mode = bake")->mode == 0);
}

Test(kernel_config, a_bad_value_is_refused_with_what_would_do)
{
    static const char *const cases[][2] = {
        {"count = 100", "test.ini:2: \"count\" in [oven]: 100 is out of range: 0 to 99"},
        {"count = -1", "out of range: 0 to 99"},
        {"count = 18446744073709551617", "out of range: 0 to 99"},
        {"big = 9223372036854775808", "out of range"},
        {"big = 340282366920938463463374607431768211457", "out of range"},
        {"count =", "\"\" is not a whole number"},
        {"count = 2.5", "is not a whole number"},
        {"count = 1,000", "is not a whole number"},
        {"count = 0x10", "is not a whole number"},
        {"heat = 1,5", "is not a number, such as 1.5"},
        {"heat = nan", "is not a number"},
        {"heat = 32768", "out of range: -32768 to 32767"},
        {"wait = 100", "a duration needs a unit, as in 100ms or 100s"},
        {"wait = 5 weeks", "the units are ns, us, ms, s, min and h"},
        {"wait = -1s", "out of range"},
        {"wait = 99999999999999999999999h", "out of range"},
        {"pace = 60fps", "is not a rate, such as 60hz"},
        {"mode = bak", "is not one of bake|grill|steam"},
        {"every = 0", "out of range: 1 to 1000000"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refuse(cases[i][0], cases[i][1]);
}

Test(kernel_config, a_family_is_sorted_by_name_and_each_entry_is_checked)
{
    take("tray.top = 2\nTray.Bottom = 1");
    assert_journal("tray.bottom/bottom=1 tray.top/top=2");
    refuse("tray.top = 10", "test.ini:2: \"tray.top\" in [oven]: 10 is out of range: 1 to 9");
    refuse("tray. = 1", "cannot name an entry");
    refuse("tray.a.b = 1", "cannot name an entry");
    refuse("tary.top = 1", "did you mean \"tray.top\"?");
    refuse("tray = 1", "unknown key \"tray\"");
}

Test(kernel_config, a_path_starts_from_the_config_file)
{
    cr_assert_str_eq(take("recipe = ./rye/dark.txt")->recipe, scratch_path("rye/dark.txt"));
    cr_assert_str_eq(take("recipe = /rye.txt")->recipe, "/rye.txt");
    cr_assert_str_eq(take("recipe =")->recipe, "");
}

/* Gives the clock's interval, or the failure's status, negated. */
static int64_t start_with(const char *config, const char *first, const char *second)
{
    rig *r = rig_create(plugins);
    orr_status status = first ? orr_kernel_set(r->kernel, first) : ORR_OK;
    if (status == ORR_OK && second)
        status = orr_kernel_set(r->kernel, second);
    if (status == ORR_OK)
        status = rig_try_start(r, config);
    orr_clock_state state = {.size = sizeof state};
    clock_of(r->orr)->state(clock_of(r->orr), &state);
    rig_stop(r);
    return status == ORR_OK ? state.interval_ns : -status;
}

Test(kernel_config, the_last_assignment_beats_the_file_and_its_paths_stand_as_given)
{
    cr_assert(start_with("[oven]\ncount = 1", "oven.count=2", "Oven.Count = 4") > 0 &&
              oven.count == 4);
    cr_assert(start_with("", "oven.recipe=rye.txt", "oven.label=a=b ; c") > 0);
    cr_assert_str_eq(oven.recipe, "rye.txt");
    cr_assert_str_eq(oven.label, "a=b ; c");
    cr_assert(start_with("", "oven.tray.top=5", NULL) > 0);
    assert_journal("tray.top/top=5");
}

Test(kernel_config, a_bad_assignment_is_blamed_by_name)
{
    static const char *const malformed[] = {"",         "count=1",    ".count=1", "oven.=1",
                                            "oven. =1", "oven.count", "oven=1.5"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        ASSERT_FAILS((orr_status)-start_with("", malformed[i], NULL), ORR_INVALID,
                     "expected SECTION.KEY=VALUE");
    ASSERT_FAILS((orr_status)-start_with("", "oven.count=x", NULL), ORR_INVALID,
                 "--set oven.count: ");
    ASSERT_FAILS((orr_status)-start_with("", "ovn.count=1", NULL), ORR_INVALID,
                 "did you mean \"oven\"?");
}

Test(kernel_config, the_clock_is_set_by_interval_or_by_rate)
{
    cr_assert(start_with("", NULL, NULL) == 100 * ORR_MILLISECOND);
    cr_assert(start_with("[kernel]\nrate = 60hz", NULL, NULL) == 16666667);
    cr_assert(start_with("[kernel]\nrate = 60hz", "kernel.interval=1s", NULL) == ORR_SECOND);
    cr_assert(start_with("[kernel]\ninterval = 5s", "kernel.rate=1hz", NULL) == ORR_SECOND);
    refuse_file("[kernel]\ninterval = 1s\nrate = 1hz", "test.ini:2 sets \"interval\" too");
    refuse_file("[kernel]\nrate = 0hz", "out of range");
    refuse_file("[kernel]\ninterval = 0s", "out of range: 10us to 1h");
}

Test(kernel_config, a_config_that_turns_nothing_on_gets_a_warning)
{
    rig *r = rig_start("[plugins]\noven = off\n[oven]\ncount = 5", plugins);
    ASSERT_CONTAINS(r->log, "no plugin is on");
    rig_stop(r);
}

Test(kernel_config, any_jumble_of_syntax_is_taken_or_refused_with_a_line)
{
    static const char *const pieces[] = {
        "[",      "]",  "oven", "[oven]", "count", "label", "=",  ":", " ", "\t", "\f",  "\u00a0",
        "\ufeff", "\n", "\n",   "\r",     ";",     "#",     "\"", "'", "7", ".",  "tray"};
    uint64_t seed = 1;
    for (int round = 0; round < 600; round++) {
        const char *text = round % 4 ? "[oven]\ncount = 1\n" : "";
        for (uint64_t left = rig_random(&seed, 9); left > 0; left--)
            text = scratch_text("%s%s", text, pieces[rig_random(&seed, COUNT_OF(pieces))]);
        const int64_t result = start_with(text, NULL, NULL);
        cr_assert(result > 0 || (result == -ORR_INVALID && strstr(orr_last_error(), "test.ini:")),
                  "%s", text);
        forget_journal();
    }
}

static void refuse_setting(orr_setting setting, const char *reason)
{
    const orr_setting table[3] = {SETTING(big, ORR_SETTING_INT, NULL, ""), setting};
    rig_refuse("", PLUGINS(PLUGIN("odd", .self_bytes = sizeof(oven_self), .settings = table)),
               ORR_INVALID, reason);
}

Test(kernel_config, a_bad_declaration_is_refused)
{
    refuse_setting((orr_setting)SETTING(hot, ORR_SETTING_INT, NULL, ""),
                   "its member has 1 bytes, and its kind needs 8");
    refuse_setting((orr_setting)SETTING(count, 99, NULL, ""), "no kind 99");
    refuse_setting((orr_setting)SETTING(count, ORR_SETTING_INT, "5", "", .max = "4"),
                   "setting \"count\": 5 is out of range");
    refuse_setting((orr_setting)SETTING(count, ORR_SETTING_INT, NULL, "", .min = "low"),
                   "not a whole number");
    refuse_setting((orr_setting)SETTING(mode, ORR_SETTING_CHOICE, NULL, ""), "no .choices");
    refuse_setting((orr_setting)SETTING(big, ORR_SETTING_INT, NULL, ""), "declared twice");
    refuse_setting((orr_setting)ORR_SETTING(orr_plugin, every, ORR_SETTING_FIXED, NULL, ""),
                   "every plugin has this key");
}
