#include "ledger.h"

#include "failure.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#define FORMAT UINT64_C(0x316e656b6f74726f) /* "ortoken1", whose last byte is the version */

/* The file has a head, an entry for each owner id, and then the vault's spent tokens. Each is
 * written in place, and is left to the system to flush: that outlasts a kill, and waits for no
 * disk. */
typedef struct head {
    uint64_t format;
    uint64_t serial;
} head;

typedef struct entry {
    orr_soul soul;
    uint64_t account;
    uint64_t first_token;
} entry;

enum {
    SPENT_AT = sizeof(head) + MAX_OWNERS * sizeof(entry),
    BATCH = 256,
};

static void complain(net_self *self)
{
    if (!self->ledger.has_failed)
        self->orr->log(self->orr, ORR_LOG_WARNING,
                       "cannot keep the .tokens file beside the journal: %s. After a restart, a "
                       "token that has been used may work once more",
                       strerror(errno));
    self->ledger.has_failed = true;
}

static void put(net_self *self, size_t at, const void *bytes, size_t count)
{
    if (self->ledger.has_file &&
        pwrite(self->ledger.file, bytes, count, (off_t)at) != (ssize_t)count)
        complain(self);
}

/* Gives how many whole items have come. */
static uint32_t get(const net_self *self, size_t at, void *items, size_t item_bytes, size_t count)
{
    const ssize_t got = pread(self->ledger.file, items, item_bytes * count, (off_t)at);
    return got < 0 ? 0 : (uint32_t)((size_t)got / item_bytes);
}

void ledger_note_seat(net_self *self, orr_soul soul)
{
    const seat *s = &self->seats[orr_owner_id(soul)];
    put(self, 0, &(head){FORMAT, self->vault.serial}, sizeof(head));
    put(self, sizeof(head) + orr_owner_id(soul) * sizeof(entry),
        &(entry){s->soul, s->account, s->first_token}, sizeof(entry));
}

void ledger_note_spent(net_self *self)
{
    const vault *v = &self->vault;
    put(self, SPENT_AT + v->last_spent * sizeof *v->spent, v->spent + v->last_spent,
        sizeof *v->spent);
}

void ledger_vacate(net_self *self, orr_soul soul)
{
    seat *s = &self->seats[orr_owner_id(soul)];
    if (s->soul != soul)
        return;
    s->account = 0;
    ledger_note_seat(self, soul);
}

/* A journal that begins afresh has none of the old one's Souls. */
static void read_seats(net_self *self)
{
    entry batch[BATCH];
    for (size_t first = 0; first < MAX_OWNERS; first += BATCH) {
        const uint32_t count =
            get(self, sizeof(head) + first * sizeof *batch, batch, sizeof *batch, BATCH);
        for (const entry *e = batch; e < batch + count; e++) {
            if (!e->soul)
                continue;
            self->seats[orr_owner_id(e->soul)] =
                (seat){.soul = e->soul, .first_token = e->first_token, .account = e->account};
            if (!self->has_moved)
                ledger_vacate(self, e->soul);
        }
    }
}

static void leave_to_later_release(net_self *self)
{
    self->orr->log(self->orr, ORR_LOG_WARNING,
                   "%s.tokens is of a later release, and is left as it is. A token that has been "
                   "used may work once more",
                   self->ledger.journal);
    close(self->ledger.file);
    self->ledger.has_file = false;
}

static void read_file(net_self *self)
{
    vault *v = &self->vault;
    head h = {0};
    const bool has_head = get(self, 0, &h, sizeof h, 1);
    if (h.format << 8 == FORMAT << 8 && h.format > FORMAT) {
        leave_to_later_release(self);
        return;
    }
    if (!has_head || h.format != FORMAT) {
        if (ftruncate(self->ledger.file, 0) != 0)
            complain(self);
        put(self, 0, &(head){FORMAT, 0}, sizeof h);
        return;
    }
    v->serial = h.serial;
    read_seats(self);
    if (v->join.count && (v->spent = calloc(VAULT_MAX_SPENT, sizeof *v->spent)))
        v->spent_count = get(self, SPENT_AT, v->spent, sizeof *v->spent, VAULT_MAX_SPENT);
}

orr_status ledger_prepare(net_self *self)
{
    const char *journal = "";
    self->ledger.key_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ORR_TRY(self->saves->slot.is_available ? self->saves->path(self->saves, &journal) : ORR_OK);
    return (self->ledger.journal = strdup(journal)) ? ORR_OK : OUT_OF_MEMORY(self->orr);
}

void ledger_keep_key(net_self *self)
{
    char beside[PATH_MAX + 8];
    snprintf(beside, sizeof beside, "%s.key", self->ledger.journal);
    const char *path = *self->key_file ? self->key_file : beside;
    pthread_mutex_lock(&self->ledger.key_lock);
    const bool is_due = !self->ledger.has_key && (*self->key_file || *self->ledger.journal);
    const char *flaw = is_due ? vault_keep_key(self->orr, &self->vault, path) : NULL;
    self->ledger.has_key = true;
    pthread_mutex_unlock(&self->ledger.key_lock);
    if (flaw)
        self->orr->log(self->orr, ORR_LOG_ERROR,
                       "%s: %s. This run has a key of its own, so no resume token and no pinned "
                       "key works over a restart",
                       path, flaw);
}

void ledger_open(net_self *self)
{
    char path[PATH_MAX + 8];
    ledger_keep_key(self);
    if (!*self->ledger.journal)
        return;
    snprintf(path, sizeof path, "%s.tokens", self->ledger.journal);
    self->ledger.file = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if ((self->ledger.has_file = self->ledger.file >= 0))
        read_file(self);
    else
        complain(self);
}

void ledger_close(net_self *self)
{
    if (self->ledger.has_file)
        close(self->ledger.file);
    free(self->ledger.journal);
}
