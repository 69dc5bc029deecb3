/* A small HTTP client, for a server of the test's own on loopback. */
#ifndef TESTS_INSPECTOR_CLIENT_H
#define TESTS_INSPECTOR_CLIENT_H

#include <netinet/in.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct response {
    int status; /* 0 if there was none */
    char *head; /* all of it, for the caller to free; a NUL ends the head, and another the body */
    char *body;
    size_t bytes;
} response;

/* Gives the socket, or -1. */
static inline int http_send(uint16_t port, const char *request)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int opened = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(opened, SOL_SOCKET, SO_RCVBUF, &(int){64 << 10}, sizeof(int));
    if (connect(opened, (const struct sockaddr *)&address, sizeof address) == 0 &&
        send(opened, request, strlen(request), MSG_NOSIGNAL) >= 0)
        return opened;
    close(opened);
    return -1;
}

static inline response http_receive(int socket)
{
    response r = {0};
    size_t total = 0;
    FILE *all = open_memstream(&r.head, &total);
    char part[16384];
    for (ssize_t count = 0; (count = recv(socket, part, sizeof part, 0)) > 0;)
        fwrite(part, 1, (size_t)count, all);
    fclose(all);
    close(socket);
    char *gap = strstr(r.head, "\r\n\r\n");
    r.body = gap ? gap + 4 : r.head + total;
    r.bytes = total - (size_t)(r.body - r.head);
    if (gap) {
        gap[2] = '\0';
        r.status = (int)strtol(r.head + strlen("HTTP/1.1"), NULL, 10);
    }
    return r;
}

#endif
