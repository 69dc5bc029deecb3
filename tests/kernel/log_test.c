#include "probe.h"

#include <jansson.h>

#include <fnmatch.h>

#define REPLACEMENT "\xef\xbf\xbd"

static const orr_plugin crier = {ORR_PLUGIN_HEAD, .name = "crier"};

/* The line that the plugin's message becomes, with its line end. */
static const char *line_for(const char *format, const char *message)
{
    rig *r = rig_start(scratch_text("[kernel]\nlog_format = %s", format), PLUGINS(&crier));
    orr_context *orr = context_of(r, "crier");
    rig_frames(r, 12);
    orr->log(orr, ORR_LOG_WARNING, "%s", message);
    const char *line = scratch_text("%s", r->log);
    rig_stop(r);
    cr_assert(strchr(line, '\n') == line + strlen(line) - 1, "%s", line);
    return line;
}

static const char *json_member(const char *line, const char *key)
{
    json_error_t error;
    json_t *object = json_loads(line, 0, &error);
    cr_assert(object, "%s in %s", error.text, line);
    const char *value = scratch_text("%s", json_string_value(json_object_get(object, key)));
    json_decref(object);
    return value;
}

Test(kernel_log, a_line_has_the_time_level_frame_plugin_and_message)
{
    const char *line = line_for("text", "50% \"done\"");
    cr_assert(fnmatch("*-*-*T*:*:*.*Z warning #12 crier: 50% \"done\"\n", line, 0) == 0, "%s",
              line);
    line = line_for("json", "hello");
    cr_assert(fnmatch("*-*-*T*:*:*.*Z", json_member(line, "time"), 0) == 0);
    cr_assert_str_eq(json_member(line, "level"), "warning");
    cr_assert_str_eq(json_member(line, "plugin"), "crier");
    ASSERT_CONTAINS(line, "\"frame\": 12,");
}

Test(kernel_log, lines_below_the_level_are_left_out)
{
    rig *r = rig_start("[kernel]\nlog_level = warning", PLUGINS(&crier));
    for (orr_log_level level = ORR_LOG_DEBUG; level <= ORR_LOG_ERROR + 1; level++)
        r->orr->log(r->orr, level, "<%u>", level);
    cr_assert(!strstr(r->log, "<0>") && !strstr(r->log, "<1>"));
    ASSERT_CONTAINS(r->log, "warning #0 kernel: <2>");
    ASSERT_CONTAINS(r->log, "error   #0 kernel: <3>");
    ASSERT_CONTAINS(r->log, "error   #0 kernel: <4>");
    rig_stop(r);
}

Test(kernel_log, hostile_text_forges_no_line_and_drives_no_terminal)
{
    ASSERT_CONTAINS(line_for("text", "a\nb\r\x1b[2J\x7f\xc2\x9b \x9b é %n"),
                    "a\\u000ab\\u000d\\u001b[2J\\u007f\\u009b " REPLACEMENT " é %n\n");
}

Test(kernel_log, hostile_text_comes_back_from_json_as_it_went_in)
{
    const char *message = "\", \"level\": \"error\"}\n{\\ \t\x1b é 🙂 \\u0041";
    const char *line = line_for("json", message);
    cr_assert_str_eq(json_member(line, "message"), message);
    cr_assert_str_eq(json_member(line, "level"), "warning");
}

Test(kernel_log, malformed_utf8_is_replaced)
{
    static const char *const malformed[] = {"\x80",         "\xc0\xaf",         "\xe2\x82",
                                            "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xff"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++)
        ASSERT_CONTAINS(json_member(line_for("json", malformed[i]), "message"), REPLACEMENT);
}

Test(kernel_log, any_bytes_of_any_length_make_valid_json)
{
    uint64_t seed = 1;
    char message[3000] = {0};
    memset(message, '\x01', sizeof message - 1);
    for (int round = 0; round < 40; round++) {
        cr_assert(strlen(json_member(line_for("json", message), "message")) >= ORR_MAX_MESSAGE - 1);
        for (size_t i = 0; i < sizeof message - 1; i++)
            message[i] = (char)(1 + rig_random(&seed, 255));
    }
}
