#include "tap.h"

#include "kernel.h"
#include "table.h"

void orr_tap_tell_span(const orr_kernel *kernel, const orr_span *span)
{
    if (kernel->options.on_span)
        kernel->options.on_span(kernel->options.user, span);
    for (size_t i = 0; i < ORR_MAX_TAPS; i++)
        if (kernel->taps.sockets[i].tap.on_span)
            kernel->taps.sockets[i].tap.on_span(kernel->taps.sockets[i].tap.user, span);
}

void orr_tap_tell_entry(const orr_kernel *kernel, const orr_log_entry *entry)
{
    for (size_t i = 0; i < ORR_MAX_TAPS; i++)
        if (kernel->taps.sockets[i].tap.on_log)
            kernel->taps.sockets[i].tap.on_log(kernel->taps.sockets[i].tap.user, entry);
}

/* The change that this is part of plans the frame anew. */
static void plug(orr_kernel *kernel, struct orr_tap_socket *socket, struct orr_tap_socket with)
{
    orr_trap_lock(&kernel->log.lock);
    *socket = with;
    orr_trap_unlock(&kernel->log.lock);
    kernel->taps.is_timing = kernel->options.on_span;
    for (size_t i = 0; i < ORR_MAX_TAPS; i++)
        kernel->taps.is_timing |= kernel->taps.sockets[i].tap.on_span != NULL;
}

static void unplug(void *data)
{
    struct orr_tap_socket *socket = data;
    plug(socket->kernel, socket, (struct orr_tap_socket){0});
}

static orr_status add(const orr_taps *taps, const orr_tap *given)
{
    orr_context *caller = taps->slot.caller;
    struct orr_tap_socket with = {.kernel = orr_kernel_of(caller)};
    ORR_TRY(orr_kernel_check_thread(with.kernel, "add a tap"));
    if (!given || !given->size)
        return ORR_FAIL(ORR_INVALID, "set the size of the orr_tap before the call");
    orr_table_copy_entry(&with.tap, sizeof with.tap, given);
    for (size_t i = 0; i < ORR_MAX_TAPS; i++) {
        struct orr_tap_socket *socket = &with.kernel->taps.sockets[i];
        if (socket->kernel)
            continue;
        ORR_TRY(caller->after_detach(caller, unplug, socket));
        plug(with.kernel, socket, with);
        return ORR_OK;
    }
    return ORR_FAIL(ORR_LIMIT, "a kernel takes %d taps", ORR_MAX_TAPS);
}

const orr_taps orr_tap_interface = {.add = add};
