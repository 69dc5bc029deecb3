/* `make check-abi` and `make pin-abi`, on a small ABI of this test's own. */
#include "rig.h"
#include "shell.h"

#define CHECK "\"$CHECKOUT/tools/abi/pins\" check abi"
#define ADD "\"$CHECKOUT/tools/abi/pins\" add abi"

static const char header[] = "#include <stdint.h>\n"
                             "#define ORR_DOOR_ID \"door/1\"\n"
                             "#define ORR_WIDEST (1 << 8)\n"
                             "typedef uint32_t orr_swing;\n"
                             "enum { ORR_SHUT, ORR_AJAR };\n"
                             "typedef struct orr_knob { int16_t x; int16_t y; } orr_knob;\n"
                             "typedef void orr_knock(void *user, uint32_t times);\n"
                             "static inline int orr_half(int all) { { return all / 2; } }\n"
                             "typedef struct orr_door {\n"
                             "    uint32_t size;\n"
                             "    int (*open)(const orr_knob *knob, uint32_t angle);\n"
                             "    int32_t width;\n"
                             "    int32_t height;\n"
                             "    uint8_t locks;\n"
                             "} orr_door;\n"
                             "int orr_slam(orr_door *door);\n";

static void pin_header(void)
{
    scratch_write("abi/orrery/api/door.h", header);
    shell_output(ADD "; " CHECK);
}

TestSuite(abi_pins, .init = pin_header);

static void edit(const char *old, const char *fresh)
{
    const char *at = strstr(header, old);
    cr_assert(at, "the header has no %s", old);
    scratch_write("abi/orrery/api/door.h",
                  scratch_text("%.*s%s%s", (int)(at - header), header, fresh, at + strlen(old)));
}

static void assert_refused(const char *script, const char *message)
{
    const char *pins = scratch_read(scratch_path("abi/pins.txt"), NULL);
    const outcome run = shell_run(script);
    cr_assert(run.status == 1, "exit status %d, not 1 with \"%s\"", run.status, message);
    ASSERT_CONTAINS(run.err, message);
    cr_assert_str_eq(scratch_read(scratch_path("abi/pins.txt"), NULL), pins);
}

static void assert_breaks(const char *old, const char *fresh, const char *message)
{
    edit(old, fresh);
    assert_refused(CHECK, message);
    assert_refused(ADD, message);
}

static void assert_adds(const char *old, const char *fresh, const char *message)
{
    edit(old, fresh);
    assert_refused(CHECK, message);
    shell_output(ADD "; " CHECK "; rm abi/pins.txt");
    pin_header();
}

Test(abi_pins, a_type_whose_name_ends_in_a_keyword_is_pinned)
{
    assert_adds("int orr_slam",
                "typedef int orr_construct; struct orr_key { orr_construct made; }; int orr_slam",
                "orr_key.made: at 0, orr_construct");
}

Test(abi_pins, a_removed_or_moved_member_fails)
{
    assert_breaks("int32_t height;", "", "orr_door.height is gone; it was at 20, int32_t");
    assert_breaks("x; int16_t y;", "y; int16_t x;", "orr_knob.x has changed\n    was at 0,");
}

Test(abi_pins, a_changed_type_fails_even_with_the_same_size)
{
    assert_breaks("int32_t width", "float width", "was at 16, int32_t\n    now at 16, float");
    assert_breaks("uint32_t orr_swing", "int32_t orr_swing", "orr_swing has changed");
}

Test(abi_pins, a_changed_signature_fails)
{
    assert_breaks("uint32_t angle", "uint64_t angle", "int (*)(const orr_knob *, uint64_t)");
    assert_breaks("const orr_knob", "orr_knob", "orr_door.open has changed");
    assert_breaks(", uint32_t times", "", "orr_knock has changed");
    assert_breaks("int orr_slam", "void orr_slam", "orr_slam has changed");
}

Test(abi_pins, a_changed_constant_or_id_fails)
{
    assert_breaks("ORR_SHUT,", "ORR_SHUT, ORR_STUCK,", "ORR_AJAR has changed");
    assert_breaks("1 << 8", "1 << 9", "was 256\n    now 512");
    assert_breaks("door/1", "door/2", "ORR_DOOR_ID has changed");
}

Test(abi_pins, growth_that_no_size_would_show_fails)
{
    assert_breaks("locks;", "locks; uint8_t keys;", "orr_door.keys is new at 25, within");
    assert_breaks("int16_t y;", "int16_t y; int16_t z;", "orr_knob has changed");
}

Test(abi_pins, what_is_new_fails_until_it_is_pinned)
{
    assert_adds("locks;", "locks; void *key;", "orr_door has grown from 32 to 40 bytes");
    assert_adds("enum", "struct orr_mat { char text[4]; }; enum",
                "not pinned: orr_mat.text: at 0, char[4]");
}

Test(abi_pins, a_declaration_that_it_cannot_read_fails)
{
    assert_breaks("locks;", "locks, keys;", "door.h: cannot pin \"uint8_t locks, keys\"");
    assert_breaks("uint8_t locks;", "union { uint8_t locks; };", "cannot pin \"union {\"");
}

Test(abi_pins, the_names_of_parameters_and_the_line_breaks_are_free)
{
    edit("*knob, uint32_t angle", "*handle, /* degrees */\n uint32_t turn");
    cr_assert(shell_run(CHECK).status == 0);
}
