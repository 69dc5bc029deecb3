#include "mail.h"

#include <stdio.h>
#include <stdlib.h>

/* On the route of a post that the kernel has yet to admit. */
#define FROM_OUTSIDE UINT64_C(0x100)

#define BIT(which) (UINT32_C(1) << (which))

/* A callback of the program's plugin, which takes letters from their `route` on. */
typedef struct mailbox {
    struct mailbox *next;
    hosting *hosting;
    orr_callback callback;
    uint64_t target;
    uint32_t routes; /* a bit for each that it takes */
    uint32_t payload_bytes;
    uint32_t row_bytes;
    char name[MAX_NAME + 8];
} mailbox;

/* Mailboxes are listed under the first route of their kind. */
static route list_for(uint64_t which)
{
    if (which <= ROUTE_ERASE)
        return ROUTE_SET;
    return which <= ROUTE_INTENT ? ROUTE_NEXT_FRAME : (route)which;
}

static bool takes(const mailbox *box, uint64_t which)
{
    return which < ROUTE_END && box->routes & BIT(which);
}

/* A post may be admitted while the clock is paused, and be followed by a swap. So it is deferred
 * once more, and only what has been deferred, which a frame always follows, goes in a lane. */
static orr_status receive_row(const mailbox *box, uint64_t *row)
{
    runner *r = &box->hosting->runner;
    orr_context *orr = r->view.orr;
    if (row[0] & FROM_OUTSIDE) {
        row[0] &= ~FROM_OUTSIDE;
        return orr->defer(orr, box->callback, row, box->row_bytes);
    }
    if (!takes(box, row[0])) {
        orr->log(orr, ORR_LOG_WARNING, "work for \"%s\" is dropped: it is of another form now",
                 box->name);
        return ORR_OK;
    }
    const letter head = {box->target, row[0] == ROUTE_ERASE ? 0 : box->payload_bytes, row[0],
                         row[1]};
    return lane_push(runner_lane(r, (route)head.route), head, row + 2);
}

static orr_status receive(void *data, void *rows, uint32_t bytes)
{
    const mailbox *box = data;
    for (uint32_t at = 0; at < bytes; at += box->row_bytes)
        ORR_TRY(receive_row(box, (uint64_t *)rows + at / sizeof(uint64_t)));
    return ORR_OK;
}

static orr_status open_mailbox(hosting *h, const char *kind, const char *name, const row_type *row,
                               uint64_t target, uint32_t routes)
{
    orr_context *orr = h->runner.view.orr;
    mailbox **list = &h->mailboxes[list_for((uint64_t)__builtin_ctz(routes))];
    if (strchr(name, '.'))
        return FAIL(orr, ORR_INVALID,
                    "the name \"%s\" has a dot, which the kernel keeps for itself", name);
    mailbox *box = malloc(sizeof *box);
    if (!box)
        return OUT_OF_MEMORY(orr);
    *box = (mailbox){.next = *list,
                     .hosting = h,
                     .target = target,
                     .routes = routes,
                     .payload_bytes = row->end - LETTER_ROW_HEAD,
                     .row_bytes = row->type.row_bytes};
    *list = box;
    snprintf(box->name, sizeof box->name, "%s_%s", kind, name);
    box->callback = orr->callback(orr, box->name);
    return orr->add_callback(orr, box->name, &row->type, receive, box);
}

orr_status mail_open_for_routines(hosting *h)
{
    const uint32_t lanes = BIT(ROUTE_NEXT_FRAME) | BIT(ROUTE_PRE_STEP) | BIT(ROUTE_INTENT);
    for (uint32_t i = 0; i < h->runner.intents.count; i++) {
        const routine *intent = &h->runner.intents.items[i];
        row_type row = {0};
        routine_describe_letter(&row, intent->payload);
        ORR_TRY(open_mailbox(h, "intent", intent->name, &row, i, lanes));
    }
    for (uint32_t i = 0; i < h->runner.tasks.count; i++) {
        const routine *task = &h->runner.tasks.items[i];
        row_type started = {0};
        row_type outcome = {0};
        routine_describe_letter(&started, task->payload);
        routine_describe_outcome(&outcome, task);
        ORR_TRY(open_mailbox(h, "task", task->name, &started, i, BIT(ROUTE_TASK)));
        ORR_TRY(open_mailbox(h, "done", task->name, &outcome, i, BIT(ROUTE_OUTCOME)));
    }
    return ORR_OK;
}

orr_status mail_open_for_root(hosting *h, const detail *root)
{
    row_type row = {0};
    routine_describe_letter(&row, root->shape);
    return open_mailbox(h, "root", root->name, &row, node_handle(root->node),
                        root->form == ORR_NODE_ROOT ? BIT(ROUTE_SET)
                                                    : BIT(ROUTE_PUT) | BIT(ROUTE_ERASE));
}

/* Only a root's letter can be wrong here. */
static orr_status find_mailbox(const hosting *h, const letter *head, const mailbox **found)
{
    orr_context *orr = h->runner.view.orr;
    const mailbox *box = h->mailboxes[list_for(head->route)];
    while (box && box->target != head->target)
        box = box->next;
    if (!box || !takes(box, head->route))
        return FAIL(orr, ORR_INVALID, "that node is no %s of the program's",
                    head->route == ROUTE_SET ? "root" : "map or set");
    if (head->route != ROUTE_ERASE && head->bytes != box->payload_bytes)
        return FAIL(orr, ORR_INVALID, "a value of \"%s\" has %u bytes, not %u",
                    box->name + strlen("root_"), box->payload_bytes, (uint32_t)head->bytes);
    *found = box;
    return ORR_OK;
}

/* `origin` is FROM_OUTSIDE or 0. */
static orr_status hand_over(const hosting *h, const letter *head, const void *payload,
                            uint64_t origin)
{
    orr_context *orr = h->runner.view.orr;
    const mailbox *box = NULL;
    uint64_t small[64];
    ORR_TRY(find_mailbox(h, head, &box));
    uint64_t *row = box->row_bytes <= sizeof small ? small : malloc(box->row_bytes);
    if (!row)
        return OUT_OF_MEMORY(orr);
    memset(row, 0, box->row_bytes);
    row[0] = head->route | origin;
    row[1] = head->key;
    if (head->bytes)
        memcpy(row + 2, payload, head->bytes);
    const orr_status status =
        (origin ? orr->post : orr->defer)(orr, box->callback, row, box->row_bytes);
    if (row != small)
        free(row);
    return status;
}

/* What the simulation posts is state from that moment. All else has to be admitted first. */
static bool is_from_outside(const hosting *h, const letter *head)
{
    if (runner_is_here(&h->runner))
        return false;
    if (head->route == ROUTE_PRE_STEP || head->route == ROUTE_OUTCOME)
        return true;
    return provider_is_called_from_outside(h->runner.view.orr);
}

orr_status mail_post(hosting *h, letter head, const void *payload)
{
    orr_context *orr = h->runner.view.orr;
    const graph *g = h->runner.graph;
    if (is_from_outside(h, &head))
        return hand_over(h, &head, payload, FROM_OUTSIDE);
    if (g->running->node)
        return FAIL(orr, ORR_WRONG_PHASE,
                    "a compute runs again after each swap, so it may not post; use an observer");
    /* When a subscription attaches is no part of the state, so what it posts then is input too. */
    if (g->sealed == subscription_seal) {
        h->has_greeting |= orr->frame->phase == ORR_PHASE_ACTIVE;
        return hand_over(h, &head, payload, FROM_OUTSIDE);
    }
    if (orr->frame->phase == ORR_PHASE_IDLE || orr->frame->id == h->parked_in ||
        !h->canary->is_open)
        return hand_over(h, &head, payload, 0);
    if (head.route <= ROUTE_ERASE)
        ORR_TRY(find_mailbox(h, &head, &(const mailbox *){0}));
    return lane_push(runner_lane(&h->runner, (route)head.route), head, payload);
}

/* One route for each lane. */
static const route parked_lanes[] = {ROUTE_SET, ROUTE_NEXT_FRAME, ROUTE_PRE_STEP, ROUTE_INTENT,
                                     ROUTE_TASK};

orr_status mail_park(hosting *h)
{
    h->parked_in = h->runner.view.orr->frame->id;
    for (size_t i = 0; i < sizeof parked_lanes / sizeof *parked_lanes; i++) {
        const buffer *letters = lane_take(runner_lane(&h->runner, parked_lanes[i]));
        EACH_LETTER (item, letters)
            ORR_TRY(hand_over(h, item, letter_payload(item), 0));
    }
    return ORR_OK;
}

void mail_clear(hosting *h)
{
    h->parked_in = 0;
    for (size_t i = 0; i < sizeof parked_lanes / sizeof *parked_lanes; i++)
        lane_clear(runner_lane(&h->runner, parked_lanes[i]));
}

void mail_free(hosting *h)
{
    for (size_t i = 0; i < ROUTE_END; i++)
        for (mailbox *box; (box = h->mailboxes[i]); free(box))
            h->mailboxes[i] = box->next;
}
