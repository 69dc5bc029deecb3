/* The rows of a journal's two tables, in memory. `orrery replay` uses this too. */
#ifndef JOURNAL_ROW_H
#define JOURNAL_ROW_H

#include <orrery/base.h>

#define MAX_UNPACKED_BYTES (UINT64_C(4) << 30)
#define MAX_PACKED_BYTES 999999000 /* SQLite's limit for a row, less the other columns */

typedef enum entry_kind {
    ENTRY_NONE,
    ENTRY_TAPE,
    ENTRY_HASH,
    ENTRY_SNAPSHOT,
} entry_kind;

/* One step of the record. `frame` and `time_ns` are where it leads. */
typedef struct entry {
    int64_t id;
    int64_t chapter; /* the id of the snapshot that began it */
    entry_kind kind;
    uint64_t frame;
    int64_t time_ns;
    uint64_t hash;
    void *bytes; /* its own; a tape or a save, packed or not */
    size_t count;
} entry;

typedef enum fact_kind {
    FACT_BUILD = 1,
    FACT_PAUSED_BUILD,
    FACT_SETTING,
    FACT_FILE,
} fact_kind;

/* What a chapter ran with: a plugin's build, a setting's value, or a file's text. */
typedef struct fact {
    struct fact *next;
    fact_kind kind;
    int build_file;    /* open, for as long as the build has yet to be kept; otherwise -1 */
    const char *value; /* null for a file that could not be read */
    char name[];
} fact;

/* Each replaces the entry's bytes. Gives null, or why it cannot. */
extern const char entry_no_memory[];
extern const char entry_too_large[];
const char *entry_pack(entry *e);
const char *entry_unpack(entry *e);

/* Checksums of all that zstd's does not cover. */
uint64_t entry_sum(const entry *e);
uint64_t fact_sum(const fact *f, int64_t chapter);

/* Puts a new one at the head of a list. Null for want of memory. */
fact *fact_add(fact **list, fact_kind kind, const char *name, size_t name_bytes, const char *value);
fact *fact_find(fact *list, fact_kind kind, const char *name);
bool fact_has_value(const fact *f, const char *value);
void fact_free_all(fact **list);

/* An orr_asset_tap, which gives each file of a list as it was recorded. */
const char *fact_give_file(void *list, const char *path, const char *text);

#endif
