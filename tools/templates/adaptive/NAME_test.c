/* Runs @NAME@.ini in a real kernel, on virtual time, and looks at the program's frame. */
#include <orrery/api/adaptive.h>
#include <orrery/host.h>

#include <inttypes.h>
#include <stdio.h>

/* As in @NAME@.c. */
typedef struct board {
    uint64_t leader;
    int64_t goals;
} board;

static orr_status a_player_who_scores_most_leads(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_read_config(kernel, "@NAME@.ini"));
    ORR_TRY(orr_kernel_start(kernel));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_adaptive *adaptive = orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof *adaptive);
    orr_runner *runner = NULL;
    ORR_TRY(adaptive ? adaptive->find(adaptive, "@NAME@", &runner) : ORR_NO_MEMORY);

    /* Ten goals from here, and five from the program's own updates. */
    const uint64_t player = 7;
    for (int i = 0; i < 10; i++)
        ORR_TRY(runner->post(runner, "score", &player, sizeof player));
    ORR_TRY(orr_kernel_run(kernel, 10, ORR_RUN_FAST));

    const void *frame = NULL;
    ORR_TRY(runner->frame(runner, &frame));
    const board *b = frame;
    if (b->leader != player || b->goals != 15)
        return orr->fail(orr, ORR_FAILED, "player %" PRIu64 " leads after %" PRId64 " goals",
                         b->leader, b->goals);
    return ORR_OK;
}

/* The argument is the folder of the bundled plugins, which has `adaptive`. */
int main(int argc, char **argv)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = argc > 1 ? argv[1] : NULL};
    orr_kernel *kernel = NULL;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK)
        status = a_player_who_scores_most_leads(kernel);
    if (status == ORR_OK)
        puts("The test passed.");
    else
        fprintf(stderr, "The test failed: %s\n", orr_last_error());
    orr_kernel_destroy(kernel);
    return status != ORR_OK;
}
