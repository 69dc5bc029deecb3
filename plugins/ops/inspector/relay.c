#include "relay.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static void give_up(inquiry *q, unsigned status, const char *why)
{
    reply_fail(&q->reply, status, why);
    q->stage = GATHERED;
}

/* A new socket has room for a whole request. */
static bool send_request(int socket, const char *line, size_t bytes)
{
    static const char option[] = "--json ";
    struct iovec parts[] = {{(char *)option, strlen(option)}, {(char *)line, bytes}, {"\n", 1}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = sizeof parts / sizeof *parts};
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t)(strlen(option) + bytes + 1);
}

void relay_begin(const desk *d, inquiry *q, const char *line, size_t bytes)
{
    const orr_control *control = ((const inspector_self *)d->orr->self)->control;
    lws_sock_file_fd_type socket = {0};
    bytes -= bytes && line[bytes - 1] == '\n';
    if (memchr(line, '\n', bytes)) {
        give_up(q, 400, "a command is one line");
        return;
    }
    if (control->connect(control, &socket.filefd) != ORR_OK) {
        give_up(q, 503, d->orr->error(d->orr));
        return;
    }
    if (!send_request(socket.filefd, line, bytes)) {
        close(socket.filefd);
        give_up(q, 503, "control does not take the command");
        return;
    }
    struct lws *adopted = /* or else closed */
        lws_adopt_descriptor_vhost(d->vhost, LWS_ADOPT_RAW_FILE_DESC, socket, RELAY_PROTOCOL, NULL);
    if (!adopted) {
        give_up(q, 503, "the command has been sent, but its answer cannot be awaited");
        return;
    }
    lws_set_opaque_user_data(adopted, q);
    q->stage = RELAYED;
}

/* Makes the reply, if the notes have all of "STATUS BYTES\n" and that many bytes. */
static bool conclude(inquiry *q)
{
    const wire_writer *heard = &q->reply.notes;
    char *start = (char *)heard->bytes;
    char *text = heard->count ? memchr(start, '\n', heard->count) : NULL;
    if (!text++)
        return false;
    const size_t bytes = heard->count - (size_t)(text - start);
    if (bytes < strtoull(start + 1, NULL, 10))
        return false;
    if (start[0] == '0') {
        wire_put_raw(&q->reply.body, text, bytes);
    } else {
        start[heard->count - 1] = '\0'; /* in place of its line end */
        reply_fail(&q->reply, q->route->command ? 503 : start[0] == '2' ? 400 : 409, text);
    }
    q->stage = GATHERED;
    return true;
}

int relay_take_event(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t count)
{
    (void)user;
    (void)in;
    (void)count;
    const bool is_closing = reason == LWS_CALLBACK_RAW_CLOSE_FILE;
    inquiry *q =
        is_closing || reason == LWS_CALLBACK_RAW_RX_FILE ? lws_get_opaque_user_data(socket) : NULL;
    if (!q)
        return 0;
    char part[16 << 10];
    ssize_t received = 0;
    while ((received = recv(lws_get_socket_fd(socket), part, sizeof part, 0)) > 0)
        wire_put_raw(&q->reply.notes, part, (size_t)received);
    const bool may_go_on = received < 0 && errno == EAGAIN && !is_closing;
    if (!conclude(q)) {
        if (may_go_on)
            return 0;
        give_up(q, 503, "control hung up before it had answered");
    }
    lws_set_opaque_user_data(socket, NULL);
    return -1;
}
