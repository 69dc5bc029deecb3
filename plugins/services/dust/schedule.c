#include "schedule.h"

#include "obligation.h"

static bool is_sooner(dust_due a, dust_due b)
{
    return a.time_ns != b.time_ns ? a.time_ns < b.time_ns : a.obligation < b.obligation;
}

static void seat(const dust_self *self, uint32_t place, dust_due due)
{
    dust_due *heap = self->schedule->rows;
    heap[place] = due;
    obligation_at(self, obligation_row(due.obligation))->place = place;
}

void schedule_put(const dust_self *self, uint32_t place, dust_due due)
{
    const dust_due *heap = self->schedule->rows;
    const uint32_t count = self->schedule->count;
    for (; place > 0 && is_sooner(due, heap[(place - 1) / 2]); place = (place - 1) / 2)
        seat(self, place, heap[(place - 1) / 2]);
    for (uint32_t child = 2 * place + 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && is_sooner(heap[child + 1], heap[child]);
        if (!is_sooner(heap[child], due))
            break;
        seat(self, place, heap[child]);
        place = child;
    }
    seat(self, place, due);
}

orr_status schedule_remove(orr_context *orr, uint32_t place)
{
    const dust_self *self = orr->self;
    const dust_due *heap = self->schedule->rows;
    const uint32_t remaining = self->schedule->count - 1;
    const dust_due last = heap[remaining];
    ORR_TRY(orr->resize(orr, self->schedule, remaining));
    if (place < remaining)
        schedule_put(self, place, last);
    return ORR_OK;
}
