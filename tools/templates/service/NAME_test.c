/* Runs @NAME@.ini in a real kernel, on virtual time, and checks a metric. */
#include <orrery/host.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FRAMES 25

static void read_ticks(void *ticks, const orr_metric *metric)
{
    if (strcmp(metric->field->name, "ticks") == 0)
        *(int64_t *)ticks = metric->integer;
}

static orr_status it_ticks_once_in_each_frame(orr_kernel *kernel)
{
    ORR_TRY(orr_kernel_read_config(kernel, "@NAME@.ini"));
    ORR_TRY(orr_kernel_start(kernel));
    ORR_TRY(orr_kernel_run(kernel, FRAMES, ORR_RUN_FAST));

    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    if (!reflect)
        return ORR_NO_MEMORY;
    int64_t ticks = 0;
    ORR_TRY(reflect->metrics(reflect, "@NAME@", read_ticks, &ticks));
    if (ticks != FRAMES)
        return orr->fail(orr, ORR_FAILED, "%" PRId64 " ticks in %d frames", ticks, FRAMES);
    return ORR_OK;
}

/* The argument is the folder of the bundled plugins, for those that this one comes to need. */
int main(int argc, char **argv)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = argc > 1 ? argv[1] : NULL};
    orr_kernel *kernel = NULL;
    orr_status status = orr_kernel_create(&options, &kernel);
    if (status == ORR_OK)
        status = it_ticks_once_in_each_frame(kernel);
    if (status == ORR_OK)
        puts("The test passed.");
    else
        fprintf(stderr, "The test failed: %s\n", orr_last_error());
    orr_kernel_destroy(kernel);
    return status != ORR_OK;
}
