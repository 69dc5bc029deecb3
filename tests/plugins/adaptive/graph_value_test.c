/* What nodes hold, and which writes count as changes. */
#include "graph_rig.h"

#include <math.h>

GRAPH_SUITE(graph_value);

typedef struct point {
    int8_t layer;
    float x;
} point;
ORR_TYPE(point_type, point, ORR_FIELD(point, layer, ORR_I8, .initial = -2),
         ORR_FIELD(point, x, ORR_F32, .initial = 1.5));

typedef struct player {
    char name[9];
    double health;
    point path[2];
} player;
ORR_TYPE(player_type, player, ORR_FIELD(player, name, ORR_CHAR),
         ORR_FIELD(player, health, ORR_F64, .initial = 100),
         ORR_FIELD(player, path, ORR_STRUCT, .type = &point_type));

/* The same player, whatever `junk` fills the bytes that do not count. */
static void write_player(player *p, int junk)
{
    memset(p, junk, sizeof *p);
    memcpy(p->name, "ann", sizeof "ann");
    p->health = junk % 2 ? (double)NAN : -nan("7");
    for (int i = 0; i < 2; i++) {
        p->path[i].layer = 3;
        p->path[i].x = junk % 2 ? NAN : -nanf("7");
    }
}

static orr_status watch_player(orr_compute *compute, void *initial)
{
    player p;
    calls++;
    ORR_TRY(ORR_GET(compute, compute->argument, &p));
    *(int64_t *)initial = (unsigned char)p.name[0];
    return ORR_OK;
}

static orr_status watch_sign(orr_compute *compute, void *is_negative)
{
    double real = 0;
    calls++;
    ORR_TRY(ORR_GET(compute, compute->argument, &real));
    *(int64_t *)is_negative = real <= 0 && signbit(real);
    return ORR_OK;
}

static bool is_near(const void *old, const void *fresh)
{
    return llabs(*(const int64_t *)old - *(const int64_t *)fresh) < 10;
}

Test(graph_value, roots_start_at_their_initial_values)
{
    double real = 0;
    player p;
    cr_assert(get(add(ORR_ROOT("plain"))) == 0 && get(add(ORR_ROOT("debt", .initial = -7))) == -7);
    ASSERT_OK(GET(add(ORR_ROOT("real", .kind = ORR_F64, .initial = 0.25)), &real));
    ASSERT_OK(GET(add(ORR_ROOT("player", .type = &player_type)), &p));
    cr_assert(real == 0.25 && !p.name[0] && p.health == 100);
    cr_assert(p.path[1].layer == -2 && p.path[1].x == 1.5F);
}

typedef struct purse {
    orr_fixed worth[2];
} purse;

ORR_TYPE(purse_type, purse, ORR_FIELD(purse, worth, ORR_FIXED, .initial = -1.25));

Test(graph_value, a_fixed_field_starts_in_its_own_units_and_a_refused_call_leaves_it_so)
{
    const orr_node root = add(ORR_ROOT("purse", .type = &purse_type));
    purse found;
    ASSERT_FAILS(graph->post_set(graph, root, NULL, sizeof found), ORR_INVALID, "value is null");
    ASSERT_FAILS(graph->dump(graph, NULL, NULL), ORR_INVALID, "`dump` needs a function");
    ASSERT_FAILS(graph->nodes(graph, NULL, NULL), ORR_INVALID, "`nodes` needs a function");
    ASSERT_OK(GET(root, &found));
    cr_assert(found.worth[0] == -5 * ORR_FIXED_ONE / 4 && found.worth[1] == found.worth[0]);
}

Test(graph_value, nan_over_nan_is_no_change_and_minus_zero_over_zero_is_one)
{
    const orr_node root = add(ORR_ROOT("real", .kind = ORR_F64));
    const orr_node sign = add(ORR_COMPUTED("sign", watch_sign, .argument = root));
    ASSERT_READ(sign, 0, 1);
    ASSERT_OK(SET(root, &(double){-0.0}));
    ASSERT_READ(sign, 1, 1);
    ASSERT_OK(SET(root, &(double){nan("1")}));
    ASSERT_READ(sign, 0, 1);
    ASSERT_OK(SET(root, &(double){-nan("2")}));
    ASSERT_READ(sign, 0, 0);
}

static orr_status make_nan(orr_compute *compute, void *value)
{
    int64_t junk = 0;
    ORR_TRY(ORR_GET(compute, compute->argument, &junk));
    *(double *)value = junk % 2 ? nan("1") : -nan("2");
    return ORR_OK;
}

static orr_status make_player(orr_compute *compute, void *value)
{
    int64_t junk = 0;
    cr_assert(!((player *)value)->name[0], "a value starts as zeroes");
    ORR_TRY(ORR_GET(compute, compute->argument, &junk));
    write_player(value, (int)junk);
    return ORR_OK;
}

Test(graph_value, padding_text_after_its_end_and_kinds_of_nan_do_not_count_in_a_root)
{
    const orr_node root = add(ORR_ROOT("player", .type = &player_type));
    const orr_node initial = add(ORR_COMPUTED("initial", watch_player, .argument = root));
    player p;
    for (int junk = 1; junk < 4; junk++) {
        write_player(&p, junk);
        ASSERT_OK(SET(root, &p));
        ASSERT_READ(initial, 'a', junk == 1);
    }
    p.path[1].x = 4;
    ASSERT_OK(SET(root, &p));
    ASSERT_READ(initial, 'a', 1);
    memset(p.name, 'z', sizeof p.name); /* with no room for a NUL */
    ASSERT_OK(SET(root, &p));
    ASSERT_READ(initial, 'z', 1);
}

Test(graph_value, nor_do_they_in_a_computed_node)
{
    const orr_node junk = add(ORR_ROOT("junk"));
    const orr_node real = add(ORR_COMPUTED("real", make_nan, .kind = ORR_F64, .argument = junk));
    const orr_node p = add(ORR_COMPUTED("p", make_player, .type = &player_type, .argument = junk));
    const orr_node sign = add(ORR_COMPUTED("sign", watch_sign, .argument = real));
    const orr_node initial = add(ORR_COMPUTED("initial", watch_player, .argument = p));
    for (int i = 1; i < 4; i++) {
        set(junk, i);
        ASSERT_READ(sign, 0, i == 1);
        ASSERT_READ(initial, 'a', i == 1);
    }
}

Test(graph_value, a_custom_equality_keeps_the_old_value_so_small_steps_add_up)
{
    const orr_node root = add(ORR_ROOT("root", .equal = is_near));
    const orr_node after_root = add_successor(root);
    const orr_node plain = add(ORR_ROOT("plain"));
    const orr_node coarse = add(ORR_COMPUTED("c", add_one, .argument = plain, .equal = is_near));
    const orr_node after_coarse = add_successor(coarse);
    for (int64_t value = 0; value <= 12; value += 6) {
        const bool is_kept = value == 6;
        set(root, value);
        set(plain, value);
        ASSERT_READ(after_root, is_kept ? 1 : value + 1, !is_kept);
        ASSERT_READ(after_coarse, is_kept ? 2 : value + 2, 1 + !is_kept);
    }
}

typedef struct mixed {
    int32_t first, second;
    const char *text;
} mixed;

#define FIRST ORR_FIELD(mixed, first, ORR_I32)
#define SECOND ORR_FIELD(mixed, second, ORR_I32)
#define ASSERT_FIELDS_REFUSED(part, ...)                                                           \
    do {                                                                                           \
        const orr_type type = {sizeof type, sizeof(mixed), "mixed",                                \
                               ORR_TABLE(orr_field, __VA_ARGS__)};                                 \
        ASSERT_ADD_FAILS(ORR_ROOT("mixed", .type = &type), ORR_INVALID, part);                     \
    } while (0)

Test(graph_value, a_description_that_does_not_fit_its_struct_is_refused)
{
    ASSERT_FIELDS_REFUSED("bytes 0 to 3 are in no field", SECOND);
    ASSERT_FIELDS_REFUSED("bytes 8 to 15 are in no field", FIRST, SECOND);
    ASSERT_FIELDS_REFUSED("no string or list", ORR_FIELD(mixed, first, ORR_STRING));
    ASSERT_FIELDS_REFUSED("type is missing", ORR_FIELD(mixed, first, ORR_STRUCT));
    ASSERT_FIELDS_REFUSED("cannot be of its kind", ORR_FIELD(mixed, first, ORR_I64));
    ASSERT_FIELDS_REFUSED("\"first\": its member is", ORR_FIELD(mixed, first, ORR_F32));
    ASSERT_FIELDS_REFUSED("\"text\": a pointer", FIRST, SECOND, ORR_FIELD(mixed, text, ORR_U64));
    ASSERT_FIELDS_REFUSED("overlaps \"first\"", FIRST, FIRST, SECOND);
    cr_assert(has_totals(0, 0));
}

Test(graph_value, a_value_nests_6_deep_and_has_1_mib)
{
    orr_field fields[7][2] = {{{sizeof(orr_field), .name = "n", .bytes = 8, .kind = ORR_I64}}};
    orr_type types[7];
    for (int i = 0; i < 7; i++) {
        if (i)
            fields[i][0] = (orr_field){sizeof(orr_field), .name = "inner", .bytes = 8,
                                       .kind = ORR_STRUCT, .type = &types[i - 1]};
        types[i] = (orr_type){sizeof(orr_type), 8, "box", fields[i]};
    }
    ASSERT_ADD_FAILS(ORR_ROOT("deep", .type = &types[6]), ORR_LIMIT, "nest more than 6 deep");
    const orr_node root = add(ORR_ROOT("deep", .type = &types[5]));
    ASSERT_FAILS(graph->post_set(graph, root, "", (1 << 20) + 1), ORR_INVALID,
                 "more than 1048576 bytes");
    ASSERT_OK(graph->remove(graph, root));
}

Test(graph_value, a_node_whose_members_do_not_fit_its_form_is_refused)
{
    const orr_node map = add(ORR_MAP("map"));
    ASSERT_ADD_FAILS(ORR_NODE(99, .name = "odd"), ORR_INVALID, "node \"odd\": there is no form 99");
    ASSERT_ADD_FAILS(ORR_COMPUTED("idle", NULL), ORR_INVALID, ".compute");
    ASSERT_ADD_FAILS(ORR_ROOT("small", .kind = ORR_I8), ORR_INVALID, "give a .type");
    ASSERT_ADD_FAILS(ORR_ROOT("half", .initial = 0.5), ORR_INVALID, "0.5, is no int64_t");
    ASSERT_ADD_FAILS(ORR_MAP("m", .initial = 1), ORR_INVALID, ".initial");
    ASSERT_ADD_FAILS(ORR_MAP("m", .parameter = map), ORR_INVALID, ".parameter");
    ASSERT_ADD_FAILS(ORR_MAP("m", .source = map), ORR_INVALID, ".source");
    ASSERT_ADD_FAILS(ORR_MAP("m", .rows = 3), ORR_INVALID, ".rows");
    ASSERT_ADD_FAILS(ORR_SET("s", .equal = is_near), ORR_INVALID, ".equal");
    ASSERT_ADD_FAILS(ORR_SET("s", .kind = ORR_F64), ORR_INVALID, "no .kind");
    cr_assert(has_totals(1, 0));
}

Test(graph_value, a_value_of_another_size_or_a_write_to_a_computed_node_is_refused)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node p = add(ORR_ROOT("player", .type = &player_type));
    ASSERT_FAILS(SET(root, &(int32_t){1}), ORR_INVALID, "\"root\" has 8 bytes, not 4");
    ASSERT_FAILS(graph->set(graph, root, NULL, 8), ORR_INVALID, "is null");
    ASSERT_FAILS(graph->get(graph, root, NULL, 8), ORR_INVALID, "is null");
    ASSERT_GET_FAILS(p, ORR_INVALID, "\"player\" has 40 bytes, not 8");
    ASSERT_GET_FAILS(add_successor(p), ORR_INVALID, "\"player\" has 40 bytes, not 8");
    ASSERT_FAILS(SET(add_successor(root), &(int64_t){1}), ORR_INVALID, "it is computed");
}
