/* set */
#include "command.h"
#include "errand.h"
#include "failure.h"
#include "path.h"

#include <stdlib.h>

/* The one value that a path names. */
typedef struct target {
    walk walk;
    leaf leaf;
    char path[MAX_PATH_BYTES];
} target;

static orr_status take_leaf(walk *w, const leaf *found)
{
    if (w->is_listing)
        return w->orr->fail(w->orr, ORR_INVALID, "set takes the path of one value, such as %s",
                            w->path);
    target *t = (target *)w;
    t->leaf = *found;
    memcpy(t->path, w->path, sizeof t->path);
    return ORR_OK;
}

static orr_status refuse_rows(walk *w, uint64_t count)
{
    return w->orr->fail(w->orr, ORR_INVALID, "set takes the path of one value, and %s %s", w->path,
                        count ? "has rows" : "is empty");
}

static orr_status find(orr_context *orr, const char *path, target *found)
{
    *found = (target){.walk = {orr, .on_leaf = take_leaf, refuse_rows, .takes_new_keys = true}};
    ORR_TRY(path_walk(&found->walk, path));
    if (!found->leaf.value.place)
        return refuse_rows(&found->walk, 0);
    if (found->leaf.is_cache)
        return orr->fail(orr, ORR_REFUSED, "%s is in a cache, which any write empties",
                         found->path);
    return ORR_OK;
}

static void tell(const command *call, const target *t, value before, value now)
{
    const bool is_json = call->request.is_json;
    fprintf(call->out, is_json ? "{\"path\": \"%s\", \"value\": " : "%s = ", t->path);
    value_print(call->orr, call->out, now, is_json ? VALUE_JSON : VALUE_QUOTED);
    fputs(is_json ? ", \"was\": " : " (was ", call->out);
    value_print(call->orr, call->out, before, is_json ? VALUE_JSON : VALUE_QUOTED);
    fputs(is_json ? "}\n" : ")\n", call->out);
}

/* A list never changes, so its field gets another, which differs in that one value. */
static orr_status write_in_list(const target *t, value fresh)
{
    orr_context *orr = t->walk.orr;
    orr_list list = *t->leaf.list;
    const char *items = orr->list_items(orr, list);
    char *copy = orr->scratch(orr, list.bytes);
    if (!copy)
        return ORR_NO_MEMORY;
    memcpy(copy, items, list.bytes);
    memcpy(copy + ((const char *)t->leaf.value.place - items), fresh.place, fresh.bytes);
    ORR_TRY(orr->store_list(orr, copy, list.bytes, &list));
    return t->walk.reflect->write(t->walk.reflect, t->leaf.list, &list, sizeof list);
}

/* `call` is null if nobody waits for the answer. */
static orr_status write_field(const target *t, const char *text, const command *call)
{
    orr_context *orr = t->walk.orr;
    const orr_reflect *reflect = t->walk.reflect;
    const value live = t->leaf.value;
    const value before = {live.kind, live.bytes, orr->scratch(orr, live.bytes)};
    const value fresh = {live.kind, live.bytes, orr->scratch(orr, live.bytes)};
    if (!before.place || !fresh.place)
        return ORR_NO_MEMORY;
    memcpy(before.place, live.place, live.bytes);
    TRY_WITHIN(orr, value_parse(orr, text, fresh), "%s", t->path);
    ORR_TRY(t->leaf.list ? write_in_list(t, fresh)
                         : reflect->write(reflect, live.place, fresh.place, fresh.bytes));
    if (call) {
        orr->log(orr, ORR_LOG_INFO, "%s is now %.200s", t->path, text);
        tell(call, t, before, fresh);
    }
    return ORR_OK;
}

/* The post holds all that the write needs, because after a recovery it runs again, and its sender
 * has had an answer by then. */
typedef struct letter {
    uint64_t ticket;
    char text[]; /* the path and then the value, each with a NUL */
} letter;

typedef struct sender {
    const command *call;
    leaf leaf; /* a setting is left to the sender, whose thread can wait for a change */
} sender;

orr_status on_write(orr_context *orr, void *payload, uint32_t bytes)
{
    const letter *sent = payload;
    const size_t room = bytes > sizeof *sent ? bytes - sizeof *sent : 0;
    if (room == 0 || sent->text[room - 1] || strlen(sent->text) == room - 1)
        return orr->fail(orr, ORR_INVALID, "this is not a post that `set` made");

    sender *waiting = errand_take(orr, sent->ticket);
    target found;
    orr_status status = find(orr, sent->text, &found);
    if (waiting)
        waiting->leaf = found.leaf;
    if (status == ORR_OK && !found.leaf.is_setting)
        status = write_field(&found, strchr(sent->text, '\0') + 1, waiting ? waiting->call : NULL);
    return errand_finish(orr, sent->ticket, status);
}

orr_status set_value(command *call)
{
    orr_context *orr = call->orr;
    const char *path = call->request.operands[0];
    const size_t path_bytes = strcspn(path, "=");
    if ((path[path_bytes] == '=') == (call->request.count == 2))
        return orr->fail(orr, ORR_INVALID, "use: set PATH VALUE, or set PATH=VALUE");
    const char *text = path[path_bytes] ? path + path_bytes + 1 : call->request.operands[1];

    const size_t bytes = sizeof(letter) + path_bytes + 1 + strlen(text) + 1;
    letter *sent = calloc(1, bytes);
    if (!sent)
        return OUT_OF_MEMORY(orr);
    stpcpy((char *)mempcpy(sent->text, path, path_bytes) + 1, text);
    sender waiting = {.call = call};
    orr_status status = errand_post(orr, "on_write", sent, (uint32_t)bytes, &waiting);
    if (status == ORR_OK && waiting.leaf.is_setting)
        status = change_setting(call, sent->text, text, waiting.leaf.is_path);
    free(sent);
    return status;
}
