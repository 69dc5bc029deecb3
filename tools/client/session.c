#include "session.h"

enum {
    ALLOWANCE = 256 << 20,
    FIRST_BUCKETS = 64,
};

session *session_create(wire_reader *r)
{
    session *s = calloc(1, sizeof *s);
    if (!s)
        return NULL;
    s->number = wire_get_n(r, UINT64_MAX);
    s->allowance = ALLOWANCE;
    s->buckets = calloc(s->bucket_count = FIRST_BUCKETS, sizeof(object *));
    schema_read(&s->schema, r);
    if (s->buckets && !r->has_failed)
        return s;
    session_destroy(s);
    return NULL;
}

void session_destroy(session *s)
{
    if (!s)
        return;
    for (stream *each = s->streams; each < s->streams + STREAM_COUNT; each++) {
        for (uint32_t i = 0; i < each->count; i++)
            object_destroy(each->entries[i].object, &s->allowance);
        free(each->entries);
        free(each->arrivals);
    }
    trails_free(&s->trails);
    pool_free(&s->schema.pool);
    free(s->buckets);
    free(s);
}

entry *stream_seek(stream *s, uint32_t id, uint32_t *cursor)
{
    /* Records are mostly close together, so it gallops before it halves. */
    uint32_t low = *cursor;
    uint32_t high = low;
    for (uint32_t stride = 1; high < s->count && s->entries[high].id < id; stride *= 2) {
        low = high + 1;
        high += stride;
    }
    for (high = high < s->count ? high : s->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (s->entries[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_found = low < s->count && s->entries[low].id == id;
    *cursor = low + is_found;
    return is_found ? &s->entries[low] : NULL;
}

entry *stream_arrive(stream *s, uint32_t id)
{
    const uint32_t count = s->arrival_count + 1;
    if (!array_reserve(&s->arrivals, &s->arrival_capacity, count, sizeof(entry)) ||
        !array_reserve(&s->entries, &s->capacity, s->count + count, sizeof(entry)))
        return NULL;
    s->arrivals[s->arrival_count] = (entry){id, OBJECT_NONE, NULL};
    return &s->arrivals[s->arrival_count++];
}

void stream_settle(stream *s)
{
    uint32_t old = s->count;
    s->count += s->arrival_count;
    for (uint32_t at = s->count; s->arrival_count;) {
        const bool is_old = old && s->entries[old - 1].id > s->arrivals[s->arrival_count - 1].id;
        s->entries[--at] = is_old ? s->entries[--old] : s->arrivals[--s->arrival_count];
    }
    if (!s->has_gaps)
        return;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->count; i++)
        if (s->entries[i].object)
            s->entries[kept++] = s->entries[i];
    s->count = kept;
    s->has_gaps = false;
}

static object **bucket_of(const session *s, uint64_t key)
{
    const uint64_t mixed = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return &s->buckets[mixed >> 32 & (s->bucket_count - 1)];
}

static void push(session *s, object *o)
{
    object **bucket = bucket_of(s, o->key);
    o->next = *bucket;
    *bucket = o;
}

/* Without the memory, the chains just get longer. */
static void double_buckets(session *s)
{
    object **old = s->buckets;
    const uint32_t old_count = s->bucket_count;
    object **buckets = calloc(old_count, 2 * sizeof(object *));
    if (!buckets)
        return;
    s->buckets = buckets;
    s->bucket_count *= 2;
    for (uint32_t i = 0; i < old_count; i++) {
        for (object *o = old[i], *next; o; o = next) {
            next = o->next;
            push(s, o);
        }
    }
    free(old);
}

void session_link(session *s, object *o)
{
    if (++s->object_count > s->bucket_count)
        double_buckets(s);
    push(s, o);
}

void session_unlink(session *s, const object *o)
{
    object **at = bucket_of(s, o->key);
    while (*at != o)
        at = &(*at)->next;
    *at = o->next;
    s->object_count--;
}

object *session_bucket(const session *s, uint64_t key)
{
    return *bucket_of(s, key);
}

uint32_t session_digest(const session *s, stream_kind kind)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < s->streams[kind].count; i++) {
        const entry *e = &s->streams[kind].entries[i];
        const place p = kind == SNAPSHOTS ? trails_latest(&s->trails, e->trail) : (place){0};
        sum += object_digest(e->object, kind == SNAPSHOTS ? p.at : NULL);
    }
    return sum;
}
