#include "tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_PEM_BYTES = 1 << 20
};

/* OpenSSL would ask on the terminal. */
static int refuse_passphrase(char *passphrase, int capacity, int is_writing, void *was_asked)
{
    (void)passphrase;
    (void)capacity;
    (void)is_writing;
    *(bool *)was_asked = true;
    return -1;
}

static orr_status check_readable(orr_context *orr, const char *key, const char *path)
{
    struct stat file;
    if (access(path, R_OK) != 0 || stat(path, &file) != 0)
        return orr->reject(orr, key, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode) || file.st_size > MAX_PEM_BYTES) /* OpenSSL would read for ever */
        return orr->reject(orr, key, "%s is no PEM file: that is a regular file, of at most 1 MiB",
                           path);
    return ORR_OK;
}

static orr_status load(orr_context *orr, SSL_CTX *tls, const char *certificate,
                       const char *private_key)
{
    if (SSL_CTX_use_certificate_chain_file(tls, certificate) != 1) {
        const char *reason = ERR_reason_error_string(ERR_peek_error());
        return orr->reject(orr, "certificate", "%s is not a usable PEM certificate: %s",
                           certificate, reason ? reason : "it cannot be read");
    }
    if (SSL_CTX_use_PrivateKey_file(tls, private_key, SSL_FILETYPE_PEM) == 1 &&
        SSL_CTX_check_private_key(tls) == 1)
        return ORR_OK;
    if (*(const bool *)SSL_CTX_get_default_passwd_cb_userdata(tls))
        return orr->reject(orr, "private_key",
                           "%s has a passphrase; `openssl pkey` makes a copy with none",
                           private_key);
    return orr->reject(orr, "private_key", "%s is not the PEM key of the certificate %s",
                       private_key, certificate);
}

orr_status tls_check(orr_context *orr, const char *certificate, const char *private_key)
{
    if (!*certificate && !*private_key)
        return ORR_OK;
    if (!*certificate || !*private_key)
        return orr->reject(orr, *certificate ? "certificate" : "private_key",
                           "TLS needs %s too; set both, or neither",
                           *certificate ? "private_key" : "certificate");
    ORR_TRY(check_readable(orr, "certificate", certificate));
    ORR_TRY(check_readable(orr, "private_key", private_key));
    SSL_CTX *tls = SSL_CTX_new(TLS_server_method());
    if (!tls)
        return orr->fail(orr, ORR_FAILED, "cannot start OpenSSL");
    bool was_asked = false;
    SSL_CTX_set_default_passwd_cb(tls, refuse_passphrase);
    SSL_CTX_set_default_passwd_cb_userdata(tls, &was_asked);
    ERR_clear_error();
    const orr_status status = load(orr, tls, certificate, private_key);
    ERR_clear_error();
    SSL_CTX_free(tls);
    return status;
}
