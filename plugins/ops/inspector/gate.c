#include "gate.h"

#include "origin.h"

#include <arpa/inet.h>
#include <stdio.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._"

size_t gate_name_length(const char *host)
{
    size_t length = strspn(host, NAME_CHARACTERS);
    if (host[0] == '[') {
        length = 1 + strspn(host + 1, DIGITS "abcdefABCDEF:.");
        if (host[length++] != ']')
            return 0;
    }
    const char *port = host + length;
    return !*port || (*port == ':' && !port[1 + strspn(port + 1, DIGITS)]) ? length : 0;
}

static bool is_listed(const char *list, const char *name)
{
    for (size_t length; (length = origin_next(&list)); list += length)
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
    return false;
}

/* A stranger's name can be made to lead here, and a browser then takes this server for the
 * stranger's own. An address cannot, but without a token no other machine's has any business. */
static bool is_own_host(const gate *g, const char *host)
{
    const size_t length = gate_name_length(host);
    const bool is_v6 = length && host[0] == '[';
    char name[MAX_HEADER_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)length - 2 * is_v6, host + is_v6);
    struct in6_addr address;
    return is_listed("localhost 127.0.0.1 ::1", name) || is_listed(g->host, name) ||
           is_listed(g->names, name) ||
           (g->token[0] && inet_pton(is_v6 ? AF_INET6 : AF_INET, name, &address) == 1);
}

/* A proxy in front may add TLS. */
static bool is_own_origin(const credentials *shown)
{
    const char *plain = origin_after(shown->origin, "http://");
    const char *host = plain ? plain : origin_after(shown->origin, "https://");
    return !shown->origin[0] || (host && strcasecmp(host, shown->host) == 0);
}

/* A browser sends no Origin for an image or a script, but does say whose doing it is. */
static bool is_own_doing(const credentials *shown, audience wanted)
{
    return !shown->fetch_site[0] || is_listed("same-origin none", shown->fetch_site) ||
           (wanted == FOR_LINKS && strcmp(shown->fetch_mode, "navigate") == 0);
}

/* Its time depends on neither the token's bytes nor its length. */
static bool has_token(const gate *g, const char *authorization)
{
    const char *offered = origin_after(authorization, "Bearer ");
    char padded[sizeof g->token] = "";
    if (offered)
        memcpy(padded, offered, strnlen(offered, sizeof padded));
    volatile int difference = 0;
    for (size_t i = 0; i < sizeof padded; i++)
        difference |= padded[i] ^ g->token[i];
    return difference == 0;
}

verdict gate_judge(const gate *g, const credentials *shown, audience wanted)
{
    if (!is_own_host(g, shown->host))
        return (verdict){403,
                         "that Host is not this server's; if it is, add it to [inspector] names"};
    if (!is_own_origin(shown) || !is_own_doing(shown, wanted))
        return (verdict){403, "a page from another origin may not ask"};
    if (wanted == FOR_OPERATORS && g->token[0] && !has_token(g, shown->authorization))
        return (verdict){401, "this needs the token of [inspector] token_file"};
    return (verdict){0};
}
