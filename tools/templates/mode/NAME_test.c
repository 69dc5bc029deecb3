/* Runs @NAME@.ini in a real kernel, on virtual time, with a player of its own. */
#include <orrery/api/souls.h>
#include <orrery/host.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void read_races(void *races, const orr_metric *metric)
{
    if (strcmp(metric->field->name, "races") == 0)
        *(int64_t *)races = metric->integer;
}

static orr_status a_sprinter_wins_before_the_jogger_could(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_read_config(kernel, "@NAME@.ini"));
    ORR_TRY(orr_kernel_start(kernel));
    orr_context *orr = orr_kernel_context(kernel);
    const orr_souls *souls = orr->lookup(orr, ORR_SOULS_ID, sizeof *souls);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    if (!souls || !reflect)
        return ORR_NO_MEMORY;

    const int8_t east[] = {127, 0};
    orr_soul sprinter = 0;
    ORR_TRY(souls->join(souls, ORR_LOCAL_PLAYER(2, "The sprinter")));
    ORR_TRY(orr_kernel_run(kernel, 1, ORR_RUN_FAST));
    ORR_TRY(souls->find(souls, 2, &sprinter));
    ORR_TRY(souls->set_input(souls, sprinter, east, sizeof east));
    ORR_TRY(orr_kernel_run(kernel, 90, ORR_RUN_FAST));

    int64_t races = 0;
    ORR_TRY(reflect->metrics(reflect, "@NAME@", read_races, &races));
    return races == 1 ? ORR_OK : orr->fail(orr, ORR_FAILED, "%" PRId64 " races in 3 s", races);
}

/* The argument is the folder of the bundled plugins, which has `flow`. */
int main(int argc, char **argv)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = argc > 1 ? argv[1] : NULL};
    orr_kernel *kernel = NULL;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK)
        status = a_sprinter_wins_before_the_jogger_could(kernel);
    if (status == ORR_OK)
        puts("The test passed.");
    else
        fprintf(stderr, "The test failed: %s\n", orr_last_error());
    orr_kernel_destroy(kernel);
    return status != ORR_OK;
}
