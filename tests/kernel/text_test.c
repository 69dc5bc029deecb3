#include "probe.h"

#include <orrery/assets.h>

static orr_status read_file(const char *path, size_t max_bytes)
{
    rig *r = rig_create(NULL);
    const orr_assets *assets = RIG_LOOKUP(r, orr_assets, ORR_ASSETS_ID);
    char *text = NULL;
    const orr_status status = assets->read_text(assets, path, max_bytes, &text);
    if (status == ORR_OK) {
        note("%s", text);
        ASSERT_OK(assets->release(assets, text));
    }
    rig_stop(r);
    return status;
}

#define READ(literal) read_file(scratch_write_bytes("file", (literal), sizeof(literal) - 1), 100)

Test(kernel_text, every_line_end_becomes_a_newline)
{
    ASSERT_OK(READ("\xef\xbb\xbf"
                   "a\r\nb\rc\n\r\nd\x1a"));
    assert_journal("a\nb\nc\n\nd");
    ASSERT_OK(READ(""));
    assert_journal("");
}

Test(kernel_text, utf16_is_read_in_both_byte_orders_with_or_without_its_mark)
{
    static const uint16_t units[] = u"\ufeffa é€🙂\r\n";
    for (size_t variant = 0; variant < 4; variant++) {
        unsigned char bytes[sizeof units];
        for (size_t i = 0; i < COUNT_OF(units); i++) {
            bytes[2 * i + variant % 2] = (unsigned char)units[i];
            bytes[2 * i + 1 - variant % 2] = (unsigned char)(units[i] >> 8);
        }
        const size_t skipped = variant / 2 * sizeof *units;
        ASSERT_OK(read_file(
            scratch_write_bytes("file", bytes + skipped, sizeof bytes - sizeof *units - skipped),
            100));
        assert_journal("a é€🙂\n");
    }
}

Test(kernel_text, a_path_with_backslashes_is_told_what_to_use)
{
    ASSERT_FAILS(read_file("levels\\yard.map", 64), ORR_INVALID, "put / between folders");
}

Test(kernel_text, what_is_no_text_file_is_refused_with_its_path)
{
    ASSERT_FAILS(READ("one\ntwo\0"), ORR_INVALID, "/file: line 2 has a NUL byte");
    ASSERT_FAILS(READ("\xff\xfe"
                      "a"),
                 ORR_INVALID, "half a character");
    ASSERT_FAILS(read_file(scratch_path("missing"), 100), ORR_INVALID, "/missing: cannot open it");
    ASSERT_FAILS(read_file(scratch_path(""), 100), ORR_INVALID, "cannot read it");
    ASSERT_OK(read_file(scratch_write("file", "12345"), 5));
    ASSERT_FAILS(read_file(scratch_path("file"), 4), ORR_INVALID, "the limit of 4 bytes");
}
