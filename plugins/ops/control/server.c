#include "server.h"

#include "address.h"
#include "failure.h"
#include "grammar.h"
#include "monotonic.h"
#include "thread.h"
#include "wire.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

enum {
    MAX_CLIENTS = 64,
    MAX_COMMANDS = 32,   /* fewer, so that some client can always make way for a new one */
    PATIENCE_MS = 10000, /* to send a request, and again to take the answer */
    ACCEPT_REST_MS = 50,
};

typedef enum client_stage {
    ABSENT,
    ASKING,
    WAITING, /* its command's thread has `line` and `reply` */
    HEARING,
    LINGERING, /* it is hung up on as the server stops, and so learns when that is */
} client_stage;

typedef struct client {
    server *server;
    client_stage stage;
    int socket;
    int64_t deadline_ms;
    size_t moved_bytes; /* of the line, and then of the reply */
    pthread_t thread;
    atomic_bool is_answered;
    wire_reply reply;
    char line[MAX_REQUEST_BYTES];
} client;

struct server {
    orr_context *orr;
    int socket;
    int bell;
    int hatch[2]; /* a pipe of sockets, from server_connect */
    atomic_bool is_stopping;
    pthread_t thread;
    uint32_t commands;
    client clients[MAX_CLIENTS];
};

static int64_t now_ms(void)
{
    return monotonic_ns() / ORR_MILLISECOND;
}

static void enter(client *c, client_stage stage)
{
    c->stage = stage;
    c->moved_bytes = 0;
    c->deadline_ms = stage == WAITING || stage == ABSENT ? INT64_MAX : now_ms() + PATIENCE_MS;
}

static void hang_up(client *c)
{
    close(c->socket);
    free(c->reply.bytes);
    c->reply = (wire_reply){0};
    enter(c, ABSENT);
}

static void send_more(client *c)
{
    const size_t left = c->reply.count - c->moved_bytes;
    const ssize_t sent =
        left ? send(c->socket, c->reply.bytes + c->moved_bytes, left, MSG_NOSIGNAL) : 0;
    if (sent < 0 ? errno == EAGAIN : (size_t)sent < left)
        c->moved_bytes += sent < 0 ? 0 : (size_t)sent;
    else if (sent > 0 && c->reply.is_last)
        enter(c, LINGERING);
    else
        hang_up(c);
}

static void refuse(client *c, orr_status status)
{
    c->reply = wire_refuse(c->server->orr, status);
    enter(c, HEARING);
    send_more(c);
}

static void *answer(void *data)
{
    client *c = data;
    c->reply = wire_answer(c->server->orr, c->line);
    c->is_answered = true;
    eventfd_write(c->server->bell, 1);
    return NULL;
}

static orr_status begin_command(client *c)
{
    orr_context *orr = c->server->orr;
    if (c->server->commands == MAX_COMMANDS)
        return orr->fail(orr, ORR_LIMIT, "%d commands are in progress; try again", MAX_COMMANDS);
    c->is_answered = false;
    const int error = pthread_create(&c->thread, NULL, answer, c);
    if (error)
        return orr->fail(orr, ORR_FAILED, "cannot start a thread: %s", strerror(error));
    c->server->commands++;
    enter(c, WAITING);
    return ORR_OK;
}

static void end_command(client *c)
{
    pthread_join(c->thread, NULL);
    c->server->commands--;
    enter(c, HEARING);
    send_more(c);
}

/* A line without its end may have been cut short, so it is never run. */
static orr_status receive_more(client *c)
{
    orr_context *orr = c->server->orr;
    char *fresh = c->line + c->moved_bytes;
    const ssize_t count = recv(c->socket, fresh, sizeof c->line - c->moved_bytes, 0);
    if (count < 0 && errno == EAGAIN)
        return ORR_OK;
    if (count <= 0)
        return orr->fail(orr, ORR_INVALID, "a request ends with a line feed");

    c->moved_bytes += (size_t)count;
    char *end = memchr(fresh, '\n', (size_t)count);
    if (!end && c->moved_bytes == sizeof c->line)
        return orr->fail(orr, ORR_INVALID, "a request has at most %d bytes", MAX_REQUEST_BYTES);
    if (!end)
        return ORR_OK;
    *end = '\0';
    if (c->line + strlen(c->line) != end)
        return orr->fail(orr, ORR_INVALID, "a request is text, with no NUL in it");
    return begin_command(c);
}

static void serve(client *c, bool is_ready)
{
    orr_context *orr = c->server->orr;
    const bool is_late = now_ms() >= c->deadline_ms;
    orr_status status = ORR_OK;
    if (c->stage == WAITING && c->is_answered)
        end_command(c);
    else if (c->stage == ASKING && is_ready)
        status = receive_more(c);
    else if (c->stage == ASKING && is_late)
        status = orr->fail(orr, ORR_FAILED, "no request came within %d s", PATIENCE_MS / 1000);
    else if (c->stage == HEARING && is_ready)
        send_more(c);
    else if (is_late)
        hang_up(c);
    if (status != ORR_OK)
        refuse(c, status);
}

/* A free place, or else that of the client who has dawdled longest. */
static client *make_room(server *s)
{
    client *slowest = s->clients;
    for (client *c = s->clients; c < s->clients + MAX_CLIENTS; c++) {
        if (c->stage == ABSENT)
            return c;
        if (c->deadline_ms < slowest->deadline_ms)
            slowest = c;
    }
    hang_up(slowest);
    return slowest;
}

static void admit(server *s)
{
    const int connection = accept4(s->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection < 0) {
        if (errno != EAGAIN) /* out of descriptors, and `poll` would return at once */
            poll(NULL, 0, ACCEPT_REST_MS);
        return;
    }
    client *c = make_room(s);
    c->socket = connection;
    enter(c, ASKING);
    if (address_peer(connection).uid != geteuid())
        refuse(c, s->orr->fail(s->orr, ORR_REFUSED, "this server obeys only user %u, who runs it",
                               (unsigned)geteuid()));
}

static void admit_from_hatch(server *s)
{
    for (int connection = 0; read(s->hatch[0], &connection, sizeof connection) > 0;) {
        client *c = make_room(s);
        c->socket = connection;
        enter(c, ASKING);
    }
}

static void take_round(server *s)
{
    struct pollfd watched[MAX_CLIENTS + 2] = {[MAX_CLIENTS] = {.fd = s->socket, .events = POLLIN},
                                              {.fd = s->bell, .events = POLLIN}};
    int64_t deadline_ms = INT64_MAX;
    for (size_t i = 0; i < MAX_CLIENTS; i++) {
        const client *c = &s->clients[i];
        watched[i].fd = c->stage == ASKING || c->stage == HEARING ? c->socket : -1;
        watched[i].events = c->stage == ASKING ? POLLIN : POLLOUT;
        deadline_ms = c->deadline_ms < deadline_ms ? c->deadline_ms : deadline_ms;
    }
    const int64_t left_ms = deadline_ms - now_ms();
    poll(watched, MAX_CLIENTS + 2, deadline_ms == INT64_MAX ? -1 : left_ms < 0 ? 0 : (int)left_ms);

    eventfd_read(s->bell, &(eventfd_t){0});
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        serve(&s->clients[i], watched[i].revents != 0);
    if (watched[MAX_CLIENTS].revents)
        admit(s);
    admit_from_hatch(s);
}

static void *run(void *data)
{
    server *s = data;
    while (!s->is_stopping)
        take_round(s);
    admit_from_hatch(s);
    for (client *c = s->clients; c < s->clients + MAX_CLIENTS; c++) {
        if (c->stage == WAITING)
            end_command(c);
        if (c->stage != ABSENT)
            hang_up(c);
    }
    return NULL;
}

static void destroy(server *s)
{
    const int descriptors[] = {s->bell, s->hatch[0], s->hatch[1]};
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    free(s);
}

orr_status server_start(orr_context *orr, int listening_socket, server **started)
{
    server *s = calloc(1, sizeof *s);
    if (!s)
        return OUT_OF_MEMORY(orr);
    s->orr = orr;
    s->socket = listening_socket;
    for (client *c = s->clients; c < s->clients + MAX_CLIENTS; c++) {
        c->server = s;
        enter(c, ABSENT);
    }
    s->hatch[0] = s->hatch[1] = -1;
    s->bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    const bool is_equipped = s->bell >= 0 && pipe2(s->hatch, O_NONBLOCK | O_CLOEXEC) == 0;
    const int error = !is_equipped ? errno : thread_start(&s->thread, "orrery-control", run, s);
    if (!error) {
        *started = s;
        return ORR_OK;
    }
    destroy(s);
    return orr->fail(orr, ORR_FAILED, "cannot serve the socket: %s", strerror(error));
}

orr_status server_connect(server *s, int32_t *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) != 0)
        return s->orr->fail(s->orr, ORR_FAILED, "cannot connect to control: %s", strerror(errno));
    if (write(s->hatch[1], &ends[1], sizeof ends[1]) < 0)
        close(ends[1]); /* and the caller finds that it has been hung up on */
    eventfd_write(s->bell, 1);
    *socket = ends[0];
    return ORR_OK;
}

void server_stop(server *stopped)
{
    stopped->is_stopping = true;
    eventfd_write(stopped->bell, 1);
    pthread_join(stopped->thread, NULL);
    destroy(stopped);
}
