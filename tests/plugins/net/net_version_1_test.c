/* The bytes of version 1, which clients, other servers and users' files hold to. None is made by
 * the code that it tests. If one of these fails, it is the code that has to change. */
#include "net_rig.h"

#define ACCOUNT "9195d69cb660f815" /* that comes of Ada's secret */
#define HELLO "17 00 01 00 03'Ada' 10'a secret of Ada!'"
#define STAMP "ae0a"
#define TALLY STAMP "04 01 05'value' 03 00 01"
#define NONCE "000000000000000000000000 000000000000000000000000"

#define EXCHANGE(p, said, heard) exchange(p, said, heard, __LINE__)

enum {
    ANY = -1,
    MOST_BYTES = 512
};

TestSuite(net_version_1, .fini = stop);

/* Reads hex, 'text', and ?? for any byte. Gives the count. */
static size_t spell(const char *text, int bytes[MOST_BYTES])
{
    size_t count = 0;
    for (bool is_quoted = false; *text; text++) {
        if (*text == '\'') {
            is_quoted = !is_quoted;
        } else if (is_quoted) {
            bytes[count++] = (unsigned char)*text;
        } else if (*text != ' ') {
            const char pair[] = {text[0], text[1], '\0'};
            bytes[count++] = *text++ == '?' ? ANY : (int)strtol(pair, NULL, 16);
        }
    }
    return count;
}

static wire_writer *draft_of(const char *text)
{
    int bytes[MOST_BYTES];
    const size_t count = spell(text, bytes);
    draft();
    for (size_t i = 0; i < count; i++)
        wire_put_raw(&drafted, &(uint8_t){(uint8_t)bytes[i]}, 1);
    return &drafted;
}

/* What ends with `...` may go on with anything. */
static void exchange(peer *p, const char *said, const char *heard, int line)
{
    int expected[MOST_BYTES];
    char got[3 * MOST_BYTES] = "";
    const size_t length = strcspn(heard, ".");
    const size_t count = spell(scratch_text("%.*s", (int)length, heard), expected);
    if (draft_of(said)->count)
        send_packet(p, drafted.bytes, drafted.count);
    frames(4);
    bool is_same = heard[length] ? p->tape.count >= count : p->tape.count == count;
    for (size_t i = 0; i < p->tape.count; i++) {
        is_same &= i >= count || expected[i] == ANY || expected[i] == p->tape.bytes[i];
        APPEND(got, "%02x ", p->tape.bytes[i]);
    }
    cr_assert(is_same, "line %d: it heard %s", line, got);
    wire_clear(&p->tape);
}

static peer *taped(void)
{
    peer *p = connect_to(here);
    p->is_taped = true;
    return p;
}

static const char *any(size_t bytes)
{
    char text[2 * MOST_BYTES] = "";
    memset(text, '?', 2 * bytes);
    return scratch_text("%s", text);
}

static peer *ada_at_play(void)
{
    peer *p = taped();
    EXCHANGE(p, HELLO,
             scratch_text("61 01 01 04'town' 0100010000000000" ACCOUNT "80e1eb17 ?? 00 44 %s"
                          "5d 05" TALLY TALLY "03"
                          "8001 05'taunt' 02" TALLY "8101 05'score' 01" TALLY
                          "8201 04'news' 00 ???? 8020 01 04'text' 0e 00 8020",
                          any(0x44)));
    EXCHANGE(p, "0b 03 0807060504030201 e807 02", "10 04 0807060504030201 d08603 ?? 80e1eb17");
    EXCHANGE(p, "04 07 05 e807 02",
             scratch_text("3a 07 00 03 04'duel' 04'yard' 24 %s 7684d7448515801e 07", any(0x24)));
    EXCHANGE(p, "03 07 06 03 01", "0a 08 03 00 07 04 02 00 00 10 03 04");
    EXCHANGE(p, "09 07 07 03" STAMP "04 03000000", "02 07 01 03");
    ASSERT_CALLS("loadout=3 arriving=7 joined:1 ");
    return p;
}

Test(net_version_1, a_client_joins_plays_and_leaves)
{
    start("room = town");
    peer *p = ada_at_play();
    const orr_construct body = embody(p);
    EXCHANGE(p, "", "1a 07 02 ???????????????? 0000000000000000 fdffffff 05000000 ??");
    cr_assert_eq(p->body, body);
    EXCHANGE(p, "0b 09" STAMP "00 01 01 01 00 feffffff   07 0a 01 02 03000000 01", "");
    const orr_receipt receipt = view_of(p).receipt;
    cr_assert(here->input == -2 && receipt.session == 1 && receipt.number == 2 &&
              receipt.earlier == 3 && receipt.wants_digest);

    tell(p->soul, "taunt", 42);
    EXCHANGE(p, "06 8001" STAMP "29000000", "06 8001" STAMP "2a000000");
    ASSERT_CALLS("taunt=41 ");
    EXCHANGE(p, "06 8101" STAMP "29000000", "03 06 8101 13");
    DO(here->souls->release_body(here->souls, p->soul));
    EXCHANGE(p, "01 0f 00", "01 07 04");
    EXCHANGE(p, "02 02 01 00", "15 02 01 13'the player has quit'");
    EXCHANGE(taped(), "01 00 02", "?? 02 02 ...");
}

Test(net_version_1, a_resume_token_leads_back_under_the_same_key_file)
{
    start("room = town\nkey_file = secret");
    DO(hang_up(ada_at_play()));
    EXCHANGE(taped(),
             "48 00 01 01 00 44" NONCE "6d26c2da8390a58fea6fb15c62f65685676ae81def10718c"
             "40546b1c42985f216b80b56481940aecca977114",
             "61 01 01 04'town' 0100010000000000" ACCOUNT "80e1eb17 ?? 01 ...");
}

Test(net_version_1, a_handoff_is_taken_from_a_server_of_that_version)
{
    start("room = town\nhandoff_secret_file = secret\nserver.cave = cave:1");
    peer *p = ada_at_play();
    DO(here->souls->hand_over(here->souls, p->soul, "cave"));
    EXCHANGE(p, "", "3f 0e 00 04'cave' 01 06'cave:1' 30 ...");
    EXCHANGE(p,
             "47 0e 01 45" NONCE "ea4911ce699ef959bde95dd37529f6b6d4e144c1be035187"
             "5353834ff0d3cbfe1b45271a8c8f8cec48db701e1b",
             "?? 0e 02 ...");

    /* The ticket is sound, but for another connection. */
    p = taped();
    EXCHANGE(p, "34 00 01 02 00 30" NONCE "bdb159006e815dab1a006da61d911b893b9dd1e4e43a06eb",
             "47 0e 01 45 ...");
    EXCHANGE(p,
             "47 0e 02 45" NONCE "5daea6a79f9c7f1931977156f0017035c31d0fa63259321a"
             "ff68a168a48f92bd323a264321596684dec214ea55",
             "?? 02 09 ...");

    const wire_writer *luggage =
        draft_of("01 'game'00 1700 01 0100 'value'00 00 03 01000000 01000000 2a000000");
    here->calls[0] = '\0';
    DO(here->souls->join(here->souls,
                         &(orr_player){sizeof(orr_player), .account = 5, .luggage = luggage->bytes,
                                       .luggage_bytes = (uint32_t)luggage->count}));
    ASSERT_CONTAINS(here->calls, "arriving=42 ");
}

static void assert_counts_from(int first, const int *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(numbers[i], first + (int)i);
}

#define ASSERT_COUNTS_FROM(first, ...)                                                             \
    assert_counts_from(first, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int))

Test(net_version_1, the_other_numbers_are_those_of_the_manual)
{
    ASSERT_COUNTS_FROM(11, WIRE_SCHEMA, WIRE_SNAPSHOT, WIRE_UPDATE);
    ASSERT_COUNTS_FROM(0, WIRE_ENTITY, WIRE_CONSTRUCT, WIRE_SOUL, WIRE_ROW, WIRE_CHANGED_CELLS);
    ASSERT_COUNTS_FROM(1, WIRE_IS_WHOLE, WIRE_HAS_DIGEST);
    ASSERT_COUNTS_FROM(1, WIRE_QUIT, WIRE_OTHER_VERSION, WIRE_MALFORMED, WIRE_WRONG_STATE,
                       WIRE_TOO_LARGE, WIRE_TOO_MANY, WIRE_FORGED, WIRE_EXPIRED, WIRE_USED,
                       WIRE_FULL, WIRE_CLOSED, WIRE_TIMED_OUT, WIRE_STALLED, WIRE_REPLACED,
                       WIRE_DISMISSED, WIRE_HANDED_OVER, WIRE_STOPPING, WIRE_NOT_ITS_BODY,
                       WIRE_UNKNOWN_MESSAGE);
    cr_assert(WIRE_PLACE_RING == 16 && WIRE_PLACE_SHIFT == 10 && WIRE_CELLS == 64);
    cr_assert_eq(fnv_32(FNV_32_START, "foobar", 6), 0xbf9cf968);
}
