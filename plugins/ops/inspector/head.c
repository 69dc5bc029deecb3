#include "head.h"

#include "scan.h"

#include <stdio.h>

/* Stands for a header that is too long. The gate takes it for nothing that it knows. */
#define GARBLED "?"

static void read_known(struct lws *socket, enum lws_token_indexes name,
                       char value[MAX_HEADER_BYTES])
{
    if (lws_hdr_copy(socket, value, MAX_HEADER_BYTES, name) < 0)
        snprintf(value, MAX_HEADER_BYTES, GARBLED);
}

static void read_other(struct lws *socket, const char *name, char value[MAX_HEADER_BYTES])
{
    const int length = (int)strlen(name);
    if (lws_hdr_custom_length(socket, name, length) > 0 &&
        lws_hdr_custom_copy(socket, value, MAX_HEADER_BYTES, name, length) < 0)
        snprintf(value, MAX_HEADER_BYTES, GARBLED);
}

void head_read_credentials(struct lws *socket, credentials *shown)
{
    *shown = (credentials){0};
    read_known(socket, WSI_TOKEN_HOST, shown->host);
    read_known(socket, WSI_TOKEN_ORIGIN, shown->origin);
    read_known(socket, WSI_TOKEN_HTTP_AUTHORIZATION, shown->authorization);
    read_other(socket, "sec-fetch-site:", shown->fetch_site);
    read_other(socket, "sec-fetch-mode:", shown->fetch_mode);
}

uint64_t head_read_length(struct lws *socket)
{
    char text[MAX_HEADER_BYTES] = "";
    uint64_t bytes = 0;
    read_known(socket, WSI_TOKEN_HTTP_CONTENT_LENGTH, text);
    return scan_number(text, UINT64_MAX, &bytes) ? bytes : 0;
}

bool head_read_argument(struct lws *socket, const char *parameter,
                        char argument[MAX_ARGUMENT_BYTES])
{
    char pair[MAX_ARGUMENT_BYTES];
    for (int i = 0; lws_hdr_fragment_length(socket, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++) {
        if (lws_hdr_copy_fragment(socket, pair, sizeof pair, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            return false;
        if (strncmp(pair, parameter, strlen(parameter)) == 0)
            snprintf(argument, MAX_ARGUMENT_BYTES, "%s", pair + strlen(parameter));
    }
    return true;
}

static const char *phrase_of(unsigned status)
{
    static const struct {
        unsigned status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},           {400, "Bad Request"},
        {401, "Unauthorized"}, {403, "Forbidden"},
        {404, "Not Found"},    {405, "Method Not Allowed"},
        {409, "Conflict"},     {413, "Content Too Large"},
        {414, "URI Too Long"}, {503, "Service Unavailable"},
    };
    for (size_t i = 0; i < sizeof phrases / sizeof *phrases; i++)
        if (phrases[i].status == status)
            return phrases[i].phrase;
    return "Internal Server Error";
}

static const char *advice_for(unsigned status, const route *asked)
{
    if (status == 405)
        return asked && asked->takes_command ? "Allow: POST\r\n" : "Allow: GET, HEAD\r\n";
    return status == 401 ? "WWW-Authenticate: Bearer\r\n" : "";
}

size_t head_write(char head[MAX_HEAD_BYTES], const reply *answer, size_t body_bytes,
                  const route *asked, const char *game_host)
{
    char game[2 * MAX_HEADER_BYTES + 32] = "";
    if (game_host[0] == '[') /* a policy has no way to name an IPv6 address */
        snprintf(game, sizeof game, " ws: wss:");
    else if (game_host[0])
        snprintf(game, sizeof game, " ws://%s:* wss://%s:*", game_host, game_host);
    return (size_t)snprintf(
        head, MAX_HEAD_BYTES,
        "HTTP/1.1 %u %s\r\n"
        "Content-Type: %s\r\n"
        "Content-Length: %zu\r\n"
        "Connection: close\r\n"
        "Cache-Control: no-store\r\n"
        "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
        "img-src 'self' data:; connect-src 'self'%s; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'\r\n"
        "Cross-Origin-Opener-Policy: same-origin\r\n"
        "Cross-Origin-Resource-Policy: same-origin\r\n"
        "Referrer-Policy: same-origin\r\n"
        "X-Content-Type-Options: nosniff\r\n"
        "X-Frame-Options: DENY\r\n"
        "%s\r\n",
        answer->status, phrase_of(answer->status), answer->type, body_bytes, game,
        advice_for(answer->status, asked));
}
