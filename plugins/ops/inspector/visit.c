#include "visit.h"

#include "files.h"
#include "head.h"
#include "monotonic.h"
#include "relay.h"
#include "ws.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#define PATIENCE_NS (10 * ORR_SECOND) /* for each stage */
#define CROWDED_PATIENCE_NS ORR_SECOND
#define COMMAND_PATIENCE_NS (3600 * ORR_SECOND) /* control has better timeouts */

/* Once it has a request, the library reads no more, but would spin on a socket that has more. */
static void enter(visit *v, visit_stage stage, int64_t patience_ns)
{
    ws_listen(v->socket, stage != WAITING);
    v->stage = stage;
    v->since_ns = monotonic_ns();
    lws_set_timer_usecs(v->socket, patience_ns / 1000);
}

/* The library would linger for its own timeouts. This way, it finds the socket dead. */
static void cut(const visit *v)
{
    shutdown(lws_get_socket_fd(v->socket), SHUT_RDWR);
}

bool visits_make_room(visits *all)
{
    if (all->count < MAX_VISITS)
        return true;
    const int64_t now_ns = monotonic_ns();
    for (const visit *v = all->each; v < all->each + MAX_VISITS; v++)
        if (v->stage != WAITING && now_ns - v->since_ns >= CROWDED_PATIENCE_NS)
            cut(v);
    return false;
}

void visits_adopt(visits *all, int descriptor)
{
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct lws *socket = lws_adopt_socket_vhost(all->desk->vhost, descriptor);
    if (!socket)
        return;
    visit *v = all->each;
    while (v->stage != ABSENT)
        v++;
    *v = (visit){.all = all, .socket = socket, .wants_body = true};
    all->count++;
    lws_set_opaque_user_data(socket, v);
    enter(v, ASKING, PATIENCE_NS);
}

static void forget(visit *v)
{
    if (v->inquiry)
        desk_let_go(v->inquiry);
    wire_free(&v->command);
    reply_free(&v->own);
    lws_set_opaque_user_data(v->socket, NULL);
    v->all->count--;
    *v = (visit){0};
}

/* The answer. */

static void answer_with(visit *v, const reply *answer, const void *body, size_t bytes)
{
    v->answer = answer;
    v->body = body;
    v->body_bytes = bytes;
    enter(v, HEARING, PATIENCE_NS);
    lws_callback_on_writable(v->socket);
}

static void answer(visit *v, const reply *r)
{
    answer_with(v, r, r->body.bytes, r->body.count);
}

static void refuse(visit *v, unsigned status, const char *why)
{
    v->all->refused += status == 401 || status == 403;
    reply_fail(&v->own, status, why);
    answer(v, &v->own);
}

/* The library keeps what the system does not take of a chunk, and calls back once that has gone. */
static int write_more(visit *v)
{
    uint8_t room[LWS_PRE + CHUNK_BYTES];
    uint8_t *chunk = room + LWS_PRE;
    const size_t left = v->wants_body ? v->body_bytes - v->sent_bytes : 0;
    if (v->has_sent_head && !left) {
        enter(v, LEAVING, CROWDED_PATIENCE_NS);
        return -1;
    }
    const size_t head = v->has_sent_head ? 0
                                         : head_write((char *)chunk, v->answer, v->body_bytes,
                                                      v->route, v->game_host);
    const size_t part = left < CHUNK_BYTES - head ? left : CHUNK_BYTES - head;
    if (part)
        memcpy(chunk + head, (const char *)v->body + v->sent_bytes, part);
    v->has_sent_head = true;
    v->sent_bytes += part;
    if (lws_write(v->socket, chunk, head + part, LWS_WRITE_HTTP) < 0)
        return -1;
    lws_callback_on_writable(v->socket);
    return 0;
}

void visits_turn(visits *all)
{
    for (visit *v = all->each; v < all->each + MAX_VISITS; v++)
        if (v->stage == WAITING && v->inquiry->stage == ANSWERED)
            answer(v, &v->inquiry->reply);
}

bool visits_await_command(const visits *all)
{
    for (const visit *v = all->each; v < all->each + MAX_VISITS; v++)
        if (v->inquiry && v->route->takes_command && v->stage != LEAVING)
            return true;
    return false;
}

/* The request. */

static void wait_for(visit *v, inquiry *q, int64_t patience_ns)
{
    v->inquiry = q;
    if (q)
        enter(v, WAITING, patience_ns ? patience_ns : PATIENCE_NS);
    else
        refuse(v, 503, "too many requests are waiting; try again");
}

static void serve_file(visit *v, const embedded_file *file, const char *host)
{
    if (strcmp(file->name, "play.html") == 0)
        snprintf(v->game_host, sizeof v->game_host, "%.*s", (int)gate_name_length(host), host);
    v->own = (reply){.status = 200, .type = files_type_of(file)};
    answer_with(v, &v->own, file->text, file->bytes);
}

static void serve_route(visit *v)
{
    desk *d = v->all->desk;
    const route *asked = v->route;
    char argument[MAX_ARGUMENT_BYTES] = "";
    v->own = (reply){.status = 200, .type = asked->type};
    if (asked->is_evident && asked->is_evident(d->orr, &v->own))
        answer(v, &v->own);
    else if (asked->parameter && !head_read_argument(v->socket, asked->parameter, argument))
        refuse(v, 414, "the query is too long");
    else
        wait_for(v, desk_ask(d, asked, argument), asked->patience_ns);
}

static void expect_command(visit *v)
{
    const uint64_t bytes = head_read_length(v->socket);
    if (bytes == 0)
        refuse(v, 400, "send a command as the body, with a Content-Length");
    else if (bytes > MAX_COMMAND_BYTES)
        refuse(v, 413, "a command has at most 16,000 bytes");
    else
        enter(v, TELLING, PATIENCE_NS);
}

static void take_request(visit *v, const char *path)
{
    const inspector_self *self = v->all->desk->orr->self;
    const embedded_file *file = files_find(path);
    const bool is_head = lws_hdr_total_length(v->socket, WSI_TOKEN_HEAD_URI);
    const bool is_get = lws_hdr_total_length(v->socket, WSI_TOKEN_GET_URI) || is_head;
    const bool is_post = lws_hdr_total_length(v->socket, WSI_TOKEN_POST_URI);
    v->all->requests++;
    v->route = route_find(path);
    v->wants_body = !is_head;

    credentials shown;
    head_read_credentials(v->socket, &shown);
    const verdict judged =
        gate_judge(&self->gate, &shown, v->route ? v->route->audience : FOR_LINKS);
    const bool takes_command = v->route && v->route->takes_command;
    if (judged.status)
        refuse(v, judged.status, judged.why);
    else if (!v->route && !file)
        refuse(v, 404, "nothing is served at that path");
    else if (takes_command ? !is_post : !is_get)
        refuse(v, 405, takes_command ? "use POST" : "use GET");
    else if (takes_command)
        expect_command(v);
    else if (v->route)
        serve_route(v);
    else
        serve_file(v, file, shown.host);
}

static void take_command(visit *v)
{
    const wire_writer *line = &v->command;
    if (line->has_failed || !line->count)
        refuse(v, 503, "there is no memory for the command");
    else
        wait_for(v, desk_command(v->all->desk, v->route, (const char *)line->bytes, line->count),
                 COMMAND_PATIENCE_NS);
}

static void time_out(visit *v)
{
    if (v->stage == WAITING)
        refuse(v, 503, "the frame thread does not answer; it may have hung");
    else
        cut(v);
}

/* A callback that returns -1 closes its socket. */
int visit_take_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t count)
{
    (void)user;
    visit *v = socket ? lws_get_opaque_user_data(socket) : NULL;
    if (!v)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP:
        if (v->stage != ASKING)
            return -1;
        lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
        take_request(v, in);
        return 0;
    case LWS_CALLBACK_HTTP_BODY:
        if (v->stage == TELLING)
            wire_put_raw(&v->command, in, count);
        return v->command.count > MAX_COMMAND_BYTES ? -1 : 0;
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        lws_set_timeout(socket, NO_PENDING_TIMEOUT, 0);
        if (v->stage == TELLING)
            take_command(v);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return v->stage == HEARING ? write_more(v) : 0;
    case LWS_CALLBACK_TIMER:
        time_out(v);
        return 0;
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    case LWS_CALLBACK_RAW_ADOPT: /* what the library makes of the method CONNECT */
    case LWS_CALLBACK_RAW_RX:
        return -1;
    case LWS_CALLBACK_WSI_DESTROY:
        forget(v);
        return 0;
    default:
        return 0;
    }
}
