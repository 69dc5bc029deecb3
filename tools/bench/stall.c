#include "stall.h"

#include "bench.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void on_span(void *user, const orr_span *span)
{
    if (strcmp(span->category, "change") == 0)
        ((stall_timer *)user)->change_ns = span->end_ns - span->start_ns;
}

orr_kernel_options stall_options(stall_timer *timer)
{
    return (orr_kernel_options){.user = timer, .on_span = on_span};
}

typedef struct swapper {
    const orr_changes *changes;
    orr_edit swap;
    orr_status status;
    atomic_bool is_done;
    char error[256];
} swapper;

static void *ask_for_swap(void *data)
{
    swapper *asker = data;
    const orr_edit *edits = ORR_TABLE(orr_edit, asker->swap);
    asker->status = asker->changes->apply(asker->changes, edits, 0, NULL, 0);
    snprintf(asker->error, sizeof asker->error, "%s", orr_last_error());
    asker->is_done = true;
    return NULL;
}

static uint64_t swap_count(orr_context *orr)
{
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    orr_totals totals = {.size = sizeof totals};
    reflect->totals(reflect, &totals);
    return totals.swaps;
}

orr_status stall_time_ns(orr_kernel *kernel, const stall_timer *timer, orr_edit swap,
                         double *stall_ns)
{
    orr_context *orr = orr_kernel_context(kernel);
    swapper asker = {.changes = orr->lookup(orr, ORR_CHANGES_ID, sizeof(orr_changes)),
                     .swap = swap};
    const uint64_t swaps = swap_count(orr);
    pthread_t thread;
    if (pthread_create(&thread, NULL, ask_for_swap, &asker) != 0)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread");
    while (!asker.is_done && swap_count(orr) == swaps) {
        if (bench_run_frame(kernel) != ORR_OK) { /* the thread would wait for ever */
            fprintf(stderr, "bench: %s\n", orr_last_error());
            exit(1);
        }
    }
    *stall_ns = (double)timer->change_ns;
    pthread_join(thread, NULL);
    return asker.status == ORR_OK ? ORR_OK : orr->fail(orr, asker.status, "%s", asker.error);
}
