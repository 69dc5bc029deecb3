#include "vault.h"

#include <fcntl.h>
#include <libgen.h>
#include <time.h>
#include <unistd.h>

enum {
    CLOCK_SKEW_S = 600,
    SEAL_BYTES = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES,
};

/* It comes under its name whole, and never in the place of one that another server has just made.
 */
static const char *make_key_file(orr_context *orr, const char *path)
{
    char temporary[4200];
    char text[2 * VAULT_KEY_BYTES + 1];
    uint8_t secret[VAULT_KEY_BYTES];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(text, sizeof text, secret, sizeof secret);
    text[sizeof text - 1] = '\n';
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    const int file = mkostemp(temporary, O_CLOEXEC);
    const bool is_made = file >= 0 && write(file, text, sizeof text) == sizeof text &&
                         fsync(file) == 0 && (link(temporary, path) == 0 || errno == EEXIST);
    const int error = errno;
    if (file >= 0) {
        close(file);
        unlink(temporary);
    }
    if (!is_made)
        return strerror(error);
    orr->log(orr, ORR_LOG_INFO, "made a new key in %s; keep it secret", path);
    return NULL;
}

const char *vault_keep_key(orr_context *orr, vault *v, const char *path)
{
    token_secret own = {0};
    const char *flaw = access(path, F_OK) != 0 ? make_key_file(orr, path) : NULL;
    if (!flaw && !(flaw = token_read_secret(path, &own)))
        crypto_generichash(v->key, sizeof v->key, own.bytes, own.count, NULL, 0);
    sodium_memzero(&own, sizeof own);
    return flaw;
}

static orr_status check_key_file(orr_context *orr, vault *v, const char *path)
{
    char folder[4200];
    if (access(path, F_OK) == 0) {
        const char *flaw = vault_keep_key(orr, v, path);
        return flaw ? orr->reject(orr, "key_file", "%s: %s", path, flaw) : ORR_OK;
    }
    snprintf(folder, sizeof folder, "%s", path);
    return errno == ENOENT && access(dirname(folder), W_OK | X_OK) == 0
               ? ORR_OK
               : orr->reject(orr, "key_file", "cannot make %s: %s", path, strerror(errno));
}

static orr_status read_secret(orr_context *orr, const char *setting, const char *path,
                              token_secret *secret)
{
    const char *flaw = *path ? token_read_secret(path, secret) : NULL;
    return flaw ? orr->reject(orr, setting, "%s: %s", path, flaw) : ORR_OK;
}

orr_status vault_open(orr_context *orr, vault *v, const char *key_file,
                      const char *join_secret_file, const char *handoff_secret_file)
{
    if (sodium_init() < 0)
        return orr->fail(orr, ORR_FAILED, "libsodium cannot start");
    randombytes_buf(v->key, sizeof v->key);
    ORR_TRY(read_secret(orr, "join_secret_file", join_secret_file, &v->join));
    ORR_TRY(read_secret(orr, "handoff_secret_file", handoff_secret_file, &v->handoff));
    return *key_file ? check_key_file(orr, v, key_file) : ORR_OK;
}

void vault_close(vault *v)
{
    free(v->spent);
    sodium_memzero(v, sizeof *v);
}

void vault_derive(const vault *v, const char *name, uint8_t *key)
{
    crypto_generichash(key, VAULT_KEY_BYTES, (const uint8_t *)name, strlen(name), v->key,
                       sizeof v->key);
}

uint64_t vault_next_serial(vault *v)
{
    const uint64_t now = (uint64_t)time(NULL) << 24;
    return v->serial = now > v->serial ? now : v->serial + 1;
}

/* No plugin's name has a space, so no transport can ask for one of these. */
static void key_for(const vault *v, vault_purpose purpose, uint8_t *key)
{
    static const char *const names[] = {[RESUME_TOKEN] = "resume token",
                                        [PASS] = "orrery handoff pass key",
                                        [ACCEPTANCE] = "orrery acceptance key",
                                        [TICKET] = "orrery ticket key"};
    const char *name = names[purpose];
    if (purpose == RESUME_TOKEN)
        vault_derive(v, name, key);
    else
        crypto_generichash(key, VAULT_KEY_BYTES, v->handoff.bytes, v->handoff.count,
                           (const uint8_t *)name, strlen(name));
}

void vault_seal(const vault *v, vault_purpose purpose, const wire_writer *plain, wire_writer *to)
{
    uint8_t key[VAULT_KEY_BYTES];
    to->has_failed |= plain->has_failed;
    wire_put_n(to, SEAL_BYTES + plain->count);
    if (!wire_reserve(to, SEAL_BYTES + plain->count))
        return;
    uint8_t *nonce = to->bytes + to->count;
    key_for(v, purpose, key);
    randombytes_buf(nonce, crypto_secretbox_NONCEBYTES);
    crypto_secretbox_easy(nonce + crypto_secretbox_NONCEBYTES, plain->bytes, plain->count, nonce,
                          key);
    to->count += SEAL_BYTES + plain->count;
}

wire_reader vault_unseal(const vault *v, vault_purpose purpose, wire_reader sealed, uint8_t *room)
{
    uint8_t key[VAULT_KEY_BYTES];
    key_for(v, purpose, key);
    const wire_reader nonce = wire_get_raw(&sealed, crypto_secretbox_NONCEBYTES);
    if (sealed.has_failed || sealed.count > WIRE_MAX_CLIENT_PACKET ||
        (purpose != RESUME_TOKEN && !v->handoff.count) ||
        crypto_secretbox_open_easy(room, sealed.bytes, sealed.count, nonce.bytes, key) != 0)
        return (wire_reader){.bytes = room, .has_failed = true};
    return wire_read(room, sealed.count - crypto_secretbox_MACBYTES);
}

/* Only a token that is signed gets this far, so the search is no stranger's to ask for. */
static wire_reason spend(vault *v, const token *t, uint64_t now_s)
{
    const uint64_t fingerprint = fnv_64(FNV_64_START ^ t->account, t->nonce, sizeof t->nonce);
    uint32_t place = v->spent_count;
    for (uint32_t i = v->spent_count; i-- > 0;) {
        if (v->spent[i].fingerprint == fingerprint && v->spent[i].expires_s == t->expires_s)
            return WIRE_USED;
        if (v->spent[i].expires_s + CLOCK_SKEW_S < now_s)
            place = i;
    }
    if (place == VAULT_MAX_SPENT ||
        (!v->spent && !(v->spent = calloc(VAULT_MAX_SPENT, sizeof *v->spent))))
        return WIRE_FULL;
    v->spent[v->last_spent = place] = (spent_token){fingerprint, t->expires_s};
    v->spent_count += place == v->spent_count;
    return 0;
}

wire_reason vault_redeem(vault *v, wire_reader text, const char *room, token *t, const char **why)
{
    const uint64_t now_s = (uint64_t)time(NULL);
    if (!token_read(&v->join, text, t))
        *why = text.count
                   ? "the join token is malformed, or is not signed with this server's secret"
                   : "this server needs a join token";
    else if (*t->room && strcmp(t->room, room) != 0)
        *why = "the join token is for another room";
    else if (t->expires_s > now_s + TOKEN_MAX_LIFE_S + CLOCK_SKEW_S)
        *why = "the join token would last for more than a day; its expiry is in seconds";
    else
        *why = NULL;
    if (*why)
        return WIRE_FORGED;

    const wire_reason reason = t->expires_s <= now_s ? WIRE_EXPIRED : spend(v, t, now_s);
    *why = reason == WIRE_EXPIRED ? "the join token has expired"
           : reason == WIRE_USED  ? "the join token has been used"
                                  : "the server remembers too many join tokens that are still good";
    return reason;
}

bool vault_refund(vault *v, spent_token spent)
{
    for (uint32_t i = v->spent_count; i-- > 0;) {
        if (memcmp(&v->spent[i], &spent, sizeof spent) == 0) {
            v->spent[v->last_spent = i] = (spent_token){0};
            return true;
        }
    }
    return false;
}
