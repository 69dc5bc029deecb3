#include "companion.h"

#include "hosting.h"
#include "read.h"

/* An observer that has been removed is all zeroes, until the list is next closed up. */
typedef struct companion {
    orr_frame_observer *observer;
    void (*dispose)(void *user);
    void *user;
} companion;

static orr_status add(runner *r, buffer *list, const char *noun, companion fresh)
{
    orr_context *orr = r->view.orr;
    ORR_TRY(runner_check_thread(r));
    if (r->is_ending)
        return FAIL(orr, ORR_CLOSED, "the runner is ending, and takes no more %s", noun);
    if (r->hosting && !r->hosting->is_building)
        return FAIL(orr, ORR_WRONG_PHASE, "only `build` may add %s, so that each new build does",
                    noun);
    if (BUFFER_COUNT(companion, list) == MAX_COMPANIONS)
        return FAIL(orr, ORR_LIMIT, "a runner has at most %d %s", MAX_COMPANIONS, noun);
    companion *place = buffer_extend(orr, list, sizeof *place);
    if (!place)
        return ORR_NO_MEMORY;
    *place = fresh;
    return ORR_OK;
}

static void close_up(runner *r)
{
    companion *observers = r->observers.items;
    size_t kept = 0;
    if (r->is_calling_observers)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(companion, &r->observers); i++)
        if (observers[i].observer)
            observers[kept++] = observers[i];
    r->observers.used = kept * sizeof *observers;
}

/* The call comes last: between steps it is free to dispose of the runner. */
static void release(runner *r, companion *place)
{
    const companion gone = *place;
    *place = (companion){0};
    close_up(r);
    if (gone.dispose)
        gone.dispose(gone.user);
}

orr_status companion_observe(orr_runner *view, orr_frame_observer *observer,
                             void (*dispose)(void *user), void *user)
{
    runner *r = runner_of(view);
    if (!observer)
        return FAIL(view->orr, ORR_INVALID, "`observe` needs a function");
    return add(r, &r->observers, "observers", (companion){observer, dispose, user});
}

orr_status companion_unobserve(orr_runner *view, orr_frame_observer *observer, void *user)
{
    runner *r = runner_of(view);
    ORR_TRY(runner_check_thread(r));
    for (size_t i = 0; observer && i < BUFFER_COUNT(companion, &r->observers); i++) {
        companion *place = BUFFER_AT(companion, &r->observers, i);
        if (place->observer == observer && place->user == user) {
            release(r, place);
            return ORR_OK;
        }
    }
    return FAIL(view->orr, ORR_NOT_FOUND, "the runner has no such observer");
}

orr_status companion_own(orr_runner *view, void (*dispose)(void *user), void *user)
{
    runner *r = runner_of(view);
    if (!dispose)
        return FAIL(view->orr, ORR_INVALID, "`own` needs a function");
    return add(r, &r->disposables, "disposables", (companion){NULL, dispose, user});
}

orr_status companion_notify(runner *r, const orr_game_time *time, const void *frame)
{
    const size_t count = BUFFER_COUNT(companion, &r->observers);
    orr_status status = ORR_OK;
    r->graph->sealed = "an observer";
    r->is_calling_observers = true;
    for (size_t i = 0; i < count && status == ORR_OK; i++) {
        const companion *next = BUFFER_AT(companion, &r->observers, i);
        status = next->observer ? next->observer(next->user, time, frame) : ORR_OK;
    }
    r->is_calling_observers = false;
    read_unseal(r->graph);
    close_up(r);
    TRY_WITHIN(r->view.orr, status, "an observer");
    return ORR_OK;
}

void companion_dispose_all(runner *r)
{
    buffer *owned = &r->disposables;
    r->is_calling_observers = r->is_ending = true;
    if (r->graph)
        r->graph->sealed = "a disposal";
    while (owned->used) {
        owned->used -= sizeof(companion);
        release(r, BUFFER_AT(companion, owned, BUFFER_COUNT(companion, owned)));
    }
    for (size_t i = 0; i < BUFFER_COUNT(companion, &r->observers); i++)
        release(r, BUFFER_AT(companion, &r->observers, i));
}
