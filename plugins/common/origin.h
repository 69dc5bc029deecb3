/* Which web pages may open a WebSocket. A browser lets any page try, and names it in Origin.
 *
 * A list is origins, with commas or blanks between them, or `*` for all. An empty one stands for
 * the pages of this machine. */
#ifndef COMMON_ORIGIN_H
#define COMMON_ORIGIN_H

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Moves `*list` to its next entry, and returns the entry's length; 0 at the end. */
static inline size_t origin_next(const char **list)
{
    *list += strspn(*list, ", \t");
    return strcspn(*list, ", \t");
}

/* `host` has `length` bytes. A browser leaves out the port that its scheme has anyway. */
static inline bool origin_has_fit_port(const char *origin, const char *host, size_t length)
{
    const char *end = host + length;
    const char *port = end;
    while (port > host && port[-1] != ':' && port[-1] != ']')
        port--;
    if (port == host || port[-1] == ']')
        return true;
    const char *usual = strncasecmp(origin, "https:", 6) == 0  ? "443"
                        : strncasecmp(origin, "http:", 5) == 0 ? "80"
                                                               : "";
    const size_t digits = (size_t)(end - port);
    return digits && strspn(port, "0123456789") == digits &&
           (digits != strlen(usual) || strncmp(port, usual, digits) != 0);
}

/* The first entry that no browser would send, with its length; null if there is none. */
static inline const char *origin_find_mistake(const char *list, size_t *length)
{
    for (; (*length = origin_next(&list)); list += *length) {
        if ((*length == 1 && *list == '*') || (*length == 4 && strncmp(list, "null", 4) == 0))
            continue;
        const size_t scheme = strcspn(list, ":/*");
        const size_t host = scheme + 3;
        if (!scheme || host >= *length || strncmp(list + scheme, "://", 3) != 0 ||
            strcspn(list + host, "/*") < *length - host ||
            !origin_has_fit_port(list, list + host, *length - host))
            return list;
    }
    return NULL;
}

/* What follows `prefix`, or null if `text` is null or does not start with it. */
static inline const char *origin_after(const char *text, const char *prefix)
{
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool origin_is_local(const char *origin)
{
    static const char *const hosts[] = {"localhost", "127.0.0.1", "[::1]"};
    const char *plain = origin_after(origin, "http://");
    const char *host = plain ? plain : origin_after(origin, "https://");
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++) {
        const char *port = origin_after(host, hosts[i]);
        if (port && (!*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")])))
            return true;
    }
    return false;
}

/* An empty `origin` is a client that is no browser, which could claim any, and so is allowed. */
static inline bool origin_is_allowed(const char *list, const char *origin)
{
    if (!*origin)
        return true;
    if (!origin_next(&list))
        return origin_is_local(origin);
    for (size_t length; (length = origin_next(&list)); list += length)
        if ((length == 1 && *list == '*') ||
            (length == strlen(origin) && strncasecmp(list, origin, length) == 0))
            return true;
    return false;
}

#endif
