/* When nodes are computed, how reads fail, and how nodes and graphs end. */
#include "graph_rig.h"

#include <stdio.h>

GRAPH_SUITE(graph);

/* What the computes below read. */
static orr_node flag, left, right;

static orr_status subtract(orr_compute *compute, void *value)
{
    int64_t other = 0;
    calls++;
    ORR_TRY(ORR_GET(compute, left, (int64_t *)value));
    ORR_TRY(ORR_GET(compute, right, &other));
    *(int64_t *)value -= other;
    return ORR_OK;
}

static orr_status choose(orr_compute *compute, void *value)
{
    int64_t is_right = 0;
    calls++;
    ORR_TRY(ORR_GET(compute, flag, &is_right));
    return ORR_GET(compute, is_right ? right : left, (int64_t *)value);
}

/* Reads each link as it is made, so that no compute has to nest. */
static orr_node add_chain(orr_node last, int length)
{
    for (int i = 0; i < length; i++)
        get(last = add_successor(last));
    return last;
}

Test(graph, a_node_is_computed_when_read_and_only_if_a_dependency_has_moved)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node other = add(ORR_ROOT("other"));
    const orr_node next = add_successor(root);
    set(root, 1);
    cr_assert(calls == 0);
    ASSERT_READ(next, 2, 1);
    set(root, 1);
    set(other, 5);
    ASSERT_READ(next, 2, 0);
    set(root, 2);
    set(root, 3);
    ASSERT_READ(next, 4, 1);
    set(root, 9);
    set(root, 3);
    ASSERT_READ(next, 4, 0);
}

Test(graph, a_diamond_shows_no_half_updated_value_and_an_equal_result_goes_no_further)
{
    const orr_node root = add(ORR_ROOT("root"));
    left = add_chain(root, 3);
    right = add_chain(root, 1);
    const orr_node tail = add_successor(add(ORR_COMPUTED("gap", subtract)));
    ASSERT_READ(tail, 3, 2);
    set(root, 50);
    ASSERT_READ(tail, 3, 5);
}

Test(graph, reading_the_middle_of_a_chain_leaves_its_tail_to_be_computed)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node middle = add_chain(root, 2);
    const orr_node tail = add_chain(middle, 3);
    set(root, 10);
    ASSERT_READ(middle, 12, 2);
    ASSERT_READ(tail, 15, 3);
    set(root, 20);
    ASSERT_READ(middle, 22, 2);
    set(root, 30);
    ASSERT_READ(tail, 35, 5);
}

Test(graph, a_branch_that_is_no_longer_read_is_neither_computed_nor_depended_on)
{
    const orr_node root = add(ORR_ROOT("root"));
    flag = add(ORR_ROOT("flag"));
    left = add_successor(root);
    right = add(ORR_ROOT("right", .initial = 7));
    const orr_node choice = add(ORR_COMPUTED("choice", choose));
    ASSERT_READ(choice, 1, 2);
    set(root, 1);
    set(flag, 1);
    ASSERT_READ(choice, 7, 1);
    set(root, 2);
    ASSERT_READ(choice, 7, 0);
    set(right, 8);
    ASSERT_READ(choice, 8, 1);
    cr_assert(has_totals(5, 3));
}

static orr_status read_left_often(orr_compute *compute, void *value)
{
    for (int i = 0; i < 100; i++)
        ORR_TRY(ORR_GET(compute, left, (int64_t *)value));
    return ORR_OK;
}

Test(graph, reading_a_node_again_and_again_makes_one_edge)
{
    left = add(ORR_ROOT("left", .initial = 4));
    cr_assert(get(add(ORR_COMPUTED("loop", read_left_often))) == 4 && has_totals(2, 1));
}

Test(graph, a_chain_of_100000_updates_and_is_disposed_of)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node tail = add_chain(root, 100000);
    set(root, 5);
    ASSERT_READ(tail, 100005, 100000);
    ASSERT_OK(graph->remove(graph, root));
    ASSERT_GET_FAILS(tail, ORR_GONE, "removed");
    cr_assert(has_totals(100000, 99999));
}

Test(graph, computes_that_nest_too_deep_give_an_error_and_can_be_read_in_stages)
{
    orr_node chain[2002] = {add(ORR_ROOT("root"))};
    for (int i = 1; i < 2002; i++)
        chain[i] = add_successor(chain[i - 1]);
    ASSERT_GET_FAILS(chain[2001], ORR_LIMIT, "nest more than 2000 deep");
    ASSERT_READ(chain[2000], 2000, 2000);
    ASSERT_READ(chain[2001], 2001, 1);
}

/* Reads the node that its argument, a root, holds; if that is not null. */
static orr_status follow(orr_compute *compute, void *value)
{
    orr_node target = 0;
    ORR_TRY(ORR_GET(compute, compute->argument, &target));
    ORR_TRY(target ? ORR_GET(compute, target, (int64_t *)value) : ORR_OK);
    ++*(int64_t *)value;
    return ORR_OK;
}

typedef struct follower {
    orr_node target, node;
} follower;

static follower add_follower(const char *name)
{
    const orr_node target = add(ORR_ROOT("target"));
    return (follower){target, add(ORR_COMPUTED(name, follow, .argument = target))};
}

static const char *label(const char *name, orr_node argument)
{
    return scratch_text("\"%s\" (%llu)", name, (unsigned long long)argument);
}

Test(graph, a_cycle_is_an_error_that_names_its_nodes_in_order_until_it_is_broken)
{
    const follower a = add_follower("a"), b = add_follower("b"), c = add_follower("c");
    const orr_node outside = add_successor(a.node);
    const char *cycle =
        scratch_text("cycle: %s reads %s, which reads %s, which reads %s", label("a", a.target),
                     label("b", b.target), label("c", c.target), label("a", a.target));
    ASSERT_OK(SET(a.target, &b.node));
    ASSERT_OK(SET(b.target, &c.node));
    cr_assert(get(outside) == 4);
    ASSERT_OK(SET(c.target, &a.node));
    ASSERT_GET_FAILS(outside, ORR_INVALID, cycle);
    ASSERT_GET_FAILS(outside, ORR_INVALID, cycle);
    ASSERT_GET_FAILS(c.node, ORR_INVALID, scratch_text("cycle: %s reads", label("c", c.target)));
    set(b.target, 0);
    cr_assert(get(outside) == 3 && get(c.node) == 3);
}

Test(graph, a_cycle_of_one_is_found_and_a_long_one_is_abridged)
{
    const follower a = add_follower("a");
    const orr_node tail = add_chain(a.node, 5000);
    ASSERT_OK(SET(a.target, &a.node));
    ASSERT_GET_FAILS(tail, ORR_INVALID,
                     scratch_text("%s reads %s", label("a", a.target), label("a", a.target)));
    ASSERT_OK(SET(a.target, &tail));
    ASSERT_GET_FAILS(a.node, ORR_INVALID, "4992 more, and then \"a\"");
}

Test(graph, a_dependency_that_reverses_is_no_cycle_whichever_end_is_read_first)
{
    const follower ends[] = {add_follower("a"), add_follower("b")};
    for (int turn = 0; turn < 8; turn++) {
        const follower reader = ends[turn % 2], source = ends[1 - turn % 2];
        ASSERT_OK(SET(reader.target, &source.node));
        set(source.target, 0);
        get(turn < 4 ? reader.node : source.node);
        cr_assert(get(reader.node) == 2 && get(source.node) == 1);
    }
}

static orr_status refuse_odd(orr_compute *compute, void *value)
{
    ORR_TRY(add_one(compute, value));
    orr_context *orr = compute->graph->orr;
    return *(int64_t *)value % 2 ? orr->fail(orr, ORR_REFUSED, "it is odd") : ORR_OK;
}

static orr_status ignore_failure(orr_compute *compute, void *value)
{
    (void)ORR_GET(compute, left, (int64_t *)value);
    (void)ORR_GET(compute, right, (int64_t *)value);
    return ORR_OK;
}

Test(graph, a_failure_names_its_node_reaches_every_reader_and_is_not_remembered)
{
    right = add(ORR_ROOT("root", .initial = 1));
    left = add(ORR_COMPUTED("even", refuse_odd, .argument = right));
    const orr_node tail = add_chain(left, 2);
    const orr_node careless = add(ORR_COMPUTED("careless", ignore_failure));
    ASSERT_READ(careless, 1, 0);
    set(right, 2);
    calls = 0;
    ASSERT_GET_FAILS(tail, ORR_REFUSED, scratch_text("node %s: it is odd", label("even", right)));
    ASSERT_GET_FAILS(careless, ORR_REFUSED, "it is odd");
    ASSERT_GET_FAILS(careless, ORR_REFUSED, "it is odd");
    cr_assert(calls == 3);
    set(right, 1);
    ASSERT_READ(tail, 4, 1);
    ASSERT_READ(careless, 1, 0);
}

/* Makes the mistake that `right` holds the number of, with the collection `left`. */
static orr_status misread(orr_compute *compute, void *value)
{
    int64_t mistake = 0;
    ORR_TRY(ORR_GET(compute, right, &mistake));
    switch (mistake) {
    case 0:
        return ORR_GET(compute, 0, (int64_t *)value);
    case 1:
        return ORR_GET(compute, right, (int32_t *)value);
    case 2:
        return ORR_GET(compute, left, (int64_t *)value);
    case 3:
        return graph->find(graph, right, 1, NULL, 0, NULL);
    case 4:
        return graph->each(graph, left, NULL, NULL);
    default:
        return ORR_GET(compute, left + (UINT64_C(1) << 32), (int64_t *)value);
    }
}

/* The one node that a message names as having failed. */
static void assert_blames(const char *name)
{
    const char *start = scratch_text("node \"%s\"", name);
    const char *error = orr_last_error();
    cr_assert(strncmp(error, start, strlen(start)) == 0 && !strstr(error + 1, "node \""), "%s",
              error);
}

Test(graph, a_read_that_is_refused_names_the_node_that_made_it_and_none_of_its_readers)
{
    static const char *const reasons[] = {"is null",       "8 bytes, not 4",   "is a collection",
                                          "no collection", "needs a function", "has been removed"};
    left = add(ORR_MAP("map"));
    right = add(ORR_ROOT("mistake"));
    const orr_node culprit = add(ORR_COMPUTED("culprit", misread));
    const orr_node tail = add_successor(add_successor(culprit));
    for (int64_t mistake = 0; mistake < 6; mistake++) {
        const orr_status status = mistake % 5 ? ORR_INVALID : ORR_GONE;
        set(right, mistake);
        ASSERT_GET_FAILS(tail, status, reasons[mistake]);
        assert_blames("culprit");
        ASSERT_GET_FAILS(culprit, status, reasons[mistake]);
        assert_blames("culprit");
    }
}

static orr_status try_to_write(orr_compute *compute, void *value)
{
    (void)compute;
    ASSERT_FAILS(SET(left, &(int64_t){1}), ORR_WRONG_PHASE, "a compute only reads");
    ASSERT_FAILS(PUT(right, 1, &(int64_t){1}), ORR_WRONG_PHASE, "a compute only reads");
    ASSERT_FAILS(graph->erase(graph, right, 1), ORR_WRONG_PHASE, "a compute only reads");
    ASSERT_FAILS(graph->pump(graph), ORR_WRONG_PHASE, "a compute only reads");
    ASSERT_FAILS(graph->dispose(graph), ORR_WRONG_PHASE, "its own callbacks");
    *(int64_t *)value = 9;
    return graph->post_set(graph, left, value, sizeof(int64_t));
}

Test(graph, a_compute_cannot_write_but_can_post)
{
    left = add(ORR_ROOT("root"));
    right = add(ORR_MAP("map"));
    cr_assert(get(add(ORR_COMPUTED("writer", try_to_write))) == 9 && get(left) == 0);
    ASSERT_OK(graph->pump(graph));
    cr_assert(get(left) == 9);
}

Test(graph, a_posted_write_that_fails_is_logged_and_the_rest_are_made_in_order)
{
    const orr_node root = add(ORR_ROOT("root"));
    ASSERT_FAILS(graph->post_erase(graph, 0, 1), ORR_GONE, "null");
    ASSERT_OK(graph->post_set(graph, root, &(int64_t){1}, 8));
    ASSERT_OK(graph->post_set(graph, root, &(int32_t){2}, 4));
    ASSERT_OK(graph->post_set(graph, root, &(int64_t){3}, 8));
    ASSERT_OK(graph->pump(graph));
    cr_assert(get(root) == 3);
    ASSERT_CONTAINS(host->log, "a posted write failed: a value of \"root\" has 8 bytes, not 4");
}

Test(graph, a_removed_node_is_gone_for_its_handle_and_its_readers_though_its_place_is_reused)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node tail = add_chain(root, 2);
    ASSERT_OK(graph->remove(graph, root));
    const orr_node heir = add(ORR_ROOT("heir", .initial = 3));
    ASSERT_GET_FAILS(root, ORR_GONE, "removed");
    ASSERT_GET_FAILS(tail, ORR_GONE, "removed");
    ASSERT_FAILS(SET(root, &(int64_t){1}), ORR_GONE, "removed");
    ASSERT_FAILS(graph->remove(graph, root), ORR_GONE, "removed");
    ASSERT_GET_FAILS(0, ORR_GONE, "null");
    ASSERT_GET_FAILS(add_successor(0), ORR_GONE, "null");
    ASSERT_GET_FAILS(UINT64_MAX, ORR_GONE, "removed");
    cr_assert(get(heir) == 3);
}

static void assert_foreign_to_a_new_graph(orr_node root)
{
    orr_graph *other = create_graph(NULL);
    int64_t value = 0;
    ASSERT_OK(other->add(other, ORR_ROOT("root"), &(orr_node){0}));
    ASSERT_FAILS(other->get(other, root, &value, sizeof value), ORR_GONE, "another graph's");
    ASSERT_FAILS(other->set(other, root, &value, sizeof value), ORR_GONE, "another graph's");
    ASSERT_OK(other->dispose(other));
}

Test(graph, a_handle_of_another_graph_is_refused)
{
    assert_foreign_to_a_new_graph(add(ORR_ROOT("root")));
}

Test(graph, a_bare_graph_outlives_swaps_of_the_plugin_and_its_handles_stay_its_own)
{
    const orr_node root = add(ORR_ROOT("root"));
    const orr_node tail = add_chain(root, 2);
    for (int swap = 1; swap <= 4; swap++) {
        ASSERT_OK(RIG_APPLY(host, ORR_EDIT(ORR_EDIT_SWAP, .name = "adaptive")));
        rig_frames(host, 2);
        set(root, swap);
        ASSERT_READ(tail, swap + 2, 2);
        assert_foreign_to_a_new_graph(root);
    }
}

/* Makes `left` anew each time, as a successor of `flag`. */
static orr_status replace_child(orr_compute *compute, void *value)
{
    ORR_TRY(ORR_GET(compute, flag, (int64_t *)value));
    ORR_TRY(left ? graph->remove(graph, left) : ORR_OK);
    left = add_successor(flag);
    return ORR_GET(compute, left, (int64_t *)value);
}

Test(graph, a_compute_can_add_and_remove_nodes_and_the_totals_return_to_their_baseline)
{
    flag = add(ORR_ROOT("root"));
    const orr_node parent = add(ORR_COMPUTED("parent", replace_child));
    for (int i = 0; i < 600; i++) {
        set(flag, i);
        ASSERT_READ(parent, i + 1, 1);
        cr_assert(has_totals(3, 3));
    }
    ASSERT_OK(graph->remove(graph, parent));
    ASSERT_OK(graph->remove(graph, left));
    cr_assert(has_totals(1, 0));
}

/* Always 0. Once `flag` is set, it removes `right`. */
static orr_status remove_right(orr_compute *compute, void *value)
{
    (void)value;
    int64_t is_due = 0;
    ORR_TRY(ORR_GET(compute, flag, &is_due));
    return is_due ? graph->remove(graph, right) : ORR_OK;
}

Test(graph, a_compute_can_remove_its_own_node)
{
    flag = add(ORR_ROOT("flag", .initial = 1));
    right = add(ORR_COMPUTED("remover", remove_right));
    const orr_node tail = add_successor(right);
    cr_assert(get(tail) == 1 && has_totals(2, 0));
    ASSERT_GET_FAILS(tail, ORR_GONE, "removed");
}

/* Its owner may have freed its name, and what its argument points to. */
Test(graph, a_node_that_is_removed_during_a_read_is_not_computed_again)
{
    flag = add(ORR_ROOT("flag"));
    left = add(ORR_COMPUTED("remover", remove_right));
    right = add_successor(flag);
    const orr_node gap = add(ORR_COMPUTED("gap", subtract));
    ASSERT_READ(gap, -1, 2);
    set(flag, 1);
    calls = 0;
    ASSERT_GET_FAILS(gap, ORR_GONE, "node #");
    cr_assert(calls == 0);
}

Test(graph, a_compute_can_remove_the_node_that_is_being_read)
{
    flag = add(ORR_ROOT("flag"));
    left = add(ORR_COMPUTED("remover", remove_right));
    right = add_chain(left, 1);
    set(flag, 1);
    cr_assert(get(right) == 1 && has_totals(2, 1));
    ASSERT_GET_FAILS(right, ORR_GONE, "removed");
}

static void append(void *text, const char *piece, size_t bytes)
{
    ASSERT_FAILS(SET(left, &(int64_t){1}), ORR_WRONG_PHASE, "a dump's function");
    strncat(text, piece, bytes);
}

static bool note_node(void *text, const orr_node_view *view)
{
    ASSERT_FAILS(SET(left, &(int64_t){1}), ORR_WRONG_PHASE, "a dump's function");
    sprintf(strchr(text, 0), "%s %u %u %d; ", view->name, view->runs, view->source_count,
            (int)view->version);
    return view->source_count == 0;
}

Test(graph, nodes_are_listed_with_their_runs_until_the_visitor_has_had_enough)
{
    char text[256] = "";
    left = add(ORR_ROOT("left"));
    right = add(ORR_ROOT("right"));
    const orr_node gap = add(ORR_COMPUTED("gap", subtract));
    add(ORR_ROOT("unseen"));
    for (int64_t i = 0; i < 6; i++) {
        set(left, i / 2);
        get(gap);
    }
    set(right, 5);
    ASSERT_OK(graph->nodes(graph, note_node, text));
    cr_assert_str_eq(text, "left 2 0 2; right 1 0 5; gap 3 2 2; ");
}

Test(graph, a_dump_shows_the_graph_as_it_stands_and_any_name_stays_text)
{
    char text[1024] = "";
    left = add(ORR_ROOT("\"]; x -> y\n<b>&lt;%s\\", .initial = -3));
    right = add(ORR_ROOT(NULL, .argument = 7));
    get(add(ORR_COMPUTED("gap", subtract)));
    add(ORR_ROOT("real", .kind = ORR_F64, .initial = 0.5));
    put(add(ORR_MAP("map")), 1, 1);
    ASSERT_OK(graph->remove(graph, add(ORR_ROOT("removed"))));
    set(right, 2);
    ASSERT_OK(graph->dump(graph, append, text));
    cr_assert_str_eq(text, "digraph adaptive {\n    rankdir=LR;\n"
                           "    n0 [label=\"\\\"]; x -> y <b>&amp;lt;%s\\\\\\n-3\", shape=box];\n"
                           "    n1 [label=\"#1 (7)\\n2\", shape=box];\n"
                           "    n2 [label=\"gap\\nstale\", style=dashed];\n"
                           "    n0 -> n2;\n    n1 -> n2;\n"
                           "    n3 [label=\"real\\n0.5\", shape=box];\n"
                           "    n4 [label=\"map\\nentries: 1\", shape=box, peripheries=2];\n}\n");
    set(left, 1);
}
