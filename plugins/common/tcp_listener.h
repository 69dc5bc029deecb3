/* A listening TCP socket, for a plugin with the settings `host` and `port`. */
#ifndef COMMON_TCP_LISTENER_H
#define COMMON_TCP_LISTENER_H

#include <orrery/context.h>

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union tcp_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} tcp_address;

typedef struct tcp_name {
    char text[272]; /* HOST:PORT, as in a URL */
} tcp_name;

static inline tcp_name tcp_name_of(const char *host, uint16_t port)
{
    tcp_name name;
    const bool is_v6 = strchr(host, ':');
    snprintf(name.text, sizeof name.text, "%s%.255s%s:%u", is_v6 ? "[" : "", host, is_v6 ? "]" : "",
             port);
    return name;
}

static inline uint16_t tcp_port_of(const tcp_address *address)
{
    return ntohs(address->any.sa_family == AF_INET ? address->v4.sin_port : address->v6.sin6_port);
}

/* A name with addresses of both families gets its IPv4 one, as it does over UDP. */
static inline orr_status tcp_resolve(orr_context *orr, const char *host, uint16_t port,
                                     tcp_address *address)
{
    char service[8];
    snprintf(service, sizeof service, "%u", port);
    struct addrinfo *found;
    const int error =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (error)
        return orr->fail(orr, ORR_FAILED,
                         "cannot listen at \"%s\": %s; set [%s] host to an address of this "
                         "machine, or to 0.0.0.0 for all",
                         host, gai_strerror(error), orr->name);
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found->ai_next; other; other = other->ai_next)
        if (chosen->ai_family != AF_INET && other->ai_family == AF_INET)
            chosen = other;
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    freeaddrinfo(found);
    return ORR_OK;
}

/* The socket does not block. A `*port` of 0 becomes the one that it got. */
static inline orr_status tcp_listen(orr_context *orr, const char *host, uint16_t *port,
                                    int *listener)
{
    tcp_address address = {0};
    ORR_TRY(tcp_resolve(orr, host, *port, &address));
    socklen_t bytes = sizeof address;
    const int opened = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (opened >= 0 && setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(opened, &address.any, bytes) == 0 && listen(opened, SOMAXCONN) == 0 &&
        getsockname(opened, &address.any, &bytes) == 0) {
        *port = tcp_port_of(&address);
        *listener = opened;
        return ORR_OK;
    }
    const int error = errno;
    if (opened >= 0)
        close(opened);
    return orr->fail(orr, ORR_FAILED, "cannot listen at %s: %s; set [%s] %s",
                     tcp_name_of(host, *port).text, strerror(error), orr->name,
                     error == EADDRINUSE || error == EACCES
                         ? "port to another, or to 0 for any free one"
                         : "host to an address of this machine");
}

#endif
