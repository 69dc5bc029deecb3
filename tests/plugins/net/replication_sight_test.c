/* How far a client sees and hears, and that each gets its own view. */
#include "replication_oracle.h"

TestSuite(replication_sight, .fini = stop, .timeout = 120);

Test(replication_sight, a_client_sees_to_the_radius_from_its_body_or_from_the_one_that_it_follows)
{
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR);
    const orr_spectator *spectator = RIG_LOOKUP(r, orr_spectator, ORR_SPECTATOR_ID);
    const orr_entity view = embody(ada, CELLS(10, 10));
    const orr_entity edge = spawn(CELLS(22, 26)), beyond = spawn(CELLS(-10, 10));
    const orr_entity far = spawn((orr_point){INT32_MIN, INT32_MAX}), middle = spawn(MIDDLE);
    FIELD(beyond, "position.x", ORR_FIXED, orr_fixed)--;
    tick(2);
    cr_assert(replica_of(ada, edge) && !replica_of(ada, beyond) && count_of(ada, "stats") == 2);
    cr_assert(replica_of(bob, middle) && count_of(bob, "stats") == 1);

    MUST(spectator->set(spectator, status_of(bob).soul, (orr_spectating){status_of(ada).soul, 1}));
    move(view, (orr_point){INT32_MIN + 9, INT32_MAX - 2000});
    tick(2);
    cr_assert(replica_of(ada, far) && replica_of(bob, far) && count_of(bob, "stats") == 2);

    move(view, CELLS(10, 10));
    tick(2);
    MUST(constructs->destroy(constructs, soul_of(ada).body));
    tick(2);
    check_copy_from(ada, CELLS(10, 10));
    check_copy_from(bob, CELLS(10, 10));
}

Test(replication_sight, a_message_with_a_place_reaches_only_those_who_see_it)
{
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR);
    embody(ada, CELLS(10, 10));
    embody(bob, CELLS(80, 80));
    tick(2);
    *ada->heard = *bob->heard = '\0';

    const orr_point edge = CELLS(22, 26);
    MUST(souls->send_near(souls, edge, "bell", NULL, 0));
    MUST(souls->send_near(souls, (orr_point){edge.x + 1, edge.y}, "bell", NULL, 0));
    MUST(souls->send_near(souls, (orr_point){INT32_MIN, INT32_MIN}, "bell", NULL, 0));
    MUST(souls->send(souls, ORR_EVERYONE, "bell", NULL, 0));
    MUST(souls->send_near(souls, CELLS(80, 70), "thud", NULL, 0));
    tick(2);
    cr_assert_str_eq(ada->heard, "bb");
    cr_assert_str_eq(bob->heard, "bt");

    *ada->heard = *bob->heard = '\0';
    for (int i = 0; i < 150; i++)
        MUST(souls->send_near(souls, i % 3 ? CELLS(10, 10) : CELLS(80, 80), "thud", NULL, 0));
    tick(2);
    cr_assert(strlen(ada->heard) == 100 && strlen(bob->heard) == 50);

    *ada->heard = *bob->heard = '\0';
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.replication=off")));
    MUST(souls->send_near(souls, CELLS(10, 10), "bell", NULL, 0));
    tick(2);
    cr_assert_str_eq(bob->heard, "b", "with nothing to say what a client sees, it hears all");
}

static orr_status stand_in_for_replication(orr_context *orr)
{
    const orr_net *net = orr->lookup(orr, ORR_NET_ID, sizeof *net);
    return net->replicate(net);
}

Test(replication_sight, a_sight_ends_with_the_plugin_that_set_it)
{
    start("");
    player *ada = join(CLEAR);
    embody(ada, CELLS(80, 80));
    tick(2);
    *ada->heard = '\0';
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SET, .text = "plugins.replication=off")));
    attach_more = stand_in_for_replication;
    ASSERT_OK(RIG_APPLY(r, ORR_EDIT(ORR_EDIT_SWAP, .name = "game")));
    MUST(souls->send_near(souls, CELLS(10, 10), "bell", NULL, 0));
    tick(2);
    cr_assert_str_eq(ada->heard, "b");
}

Test(replication_sight, clients_that_have_missed_different_changes_each_get_their_own)
{
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR), *eve = join(CLEAR);
    const orr_entity view = embody(eve, MIDDLE);
    int32_t *knights_health = NULL;
    tick(3);
    for (int round = 0; round < 2; round++) {
        player *unlucky = round ? ada : bob;
        unlucky->weather.loss = 100;
        HEALTH(view)++;
        tick(4);
        unlucky->weather.loss = 0;
        MUST(constructs->field(constructs, soul_of(eve).body, "health", ORR_I32, &knights_health));
        ++*knights_health;
        tick(4);
        check_copy(ada);
        check_copy(bob);
    }
}

/* Ids that are 4,096 apart share a stencil. */
Test(replication_sight, clients_that_see_different_entities_get_each_as_it_is)
{
    start("");
    player *ada = join(CLEAR), *bob = join(CLEAR);
    embody(ada, CELLS(10, 10));
    embody(bob, CELLS(80, 80));
    for (int i = 0; i < 4096 + 8; i++)
        spawn(i < 8 ? CELLS(10 + i, 10) : i < 4096 ? CELLS(200, 10) : CELLS(80, 80 + i % 8));
    tick(3);
    cr_assert(count_of(ada, "stats") == 9 && count_of(bob, "stats") == 9);
    check_copy_from(ada, CELLS(10, 10));
    check_copy_from(bob, CELLS(80, 80));
}

Test(replication_sight, a_hidden_body_is_not_shown_and_is_still_looked_from)
{
    start("");
    const player *p = join(CLEAR);
    const orr_entity view = embody(p, CELLS(10, 10)), other = spawn(CELLS(90, 90));
    tick(2);
    give(view, ORR_HIDDEN);
    move(view, CELLS(80, 90));
    tick(2);
    cr_assert(!replica_of(p, view) && replica_of(p, other));
    check_copy(p);
}
