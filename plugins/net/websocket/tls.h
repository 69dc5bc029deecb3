/* Checks the settings for TLS, of which libwebsockets would tell only its own log. */
#ifndef WEBSOCKET_TLS_H
#define WEBSOCKET_TLS_H

#include <orrery/context.h>

/* Both are empty, or else the paths of a certificate and of its key. */
orr_status tls_check(orr_context *orr, const char *certificate, const char *private_key);

#endif
