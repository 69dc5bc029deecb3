#include "summary.h"

#include "complain.h"

enum {
    MAX_REASONS = 8
};

typedef struct totals {
    orr_client_statistics of_clients;
    uint64_t disconnects;
    uint64_t travels;
    uint64_t matches;
    uint64_t schemas;
} totals;

static totals add_up(const crowd *c)
{
    totals t = {0};
    for (const bot *b = c->bots; b < c->bots + c->started; b++) {
        orr_client_statistics s = {.size = sizeof s};
        orr_client_get_statistics(b->client, &s);
        t.of_clients.bytes_in += s.bytes_in;
        t.of_clients.bytes_out += s.bytes_out;
        t.of_clients.snapshots += s.snapshots;
        t.of_clients.corrections += s.corrections;
        t.of_clients.resumes += s.resumes;
        t.of_clients.handoffs += s.handoffs;
        t.of_clients.digests += s.digests;
        t.of_clients.mismatches += s.mismatches;
        t.disconnects += b->departures - s.handoffs;
        t.travels += b->travels;
        t.schemas += b->schemas;
        t.matches = b->matches > t.matches ? b->matches : t.matches;
    }
    return t;
}

static double round_trip_ms(const crowd *c, unsigned percent)
{
    return (double)histogram_percentile(&c->round_trips_ns, percent) / ORR_MILLISECOND;
}

/* The arena's, as the first bot sees it. */
static void print_scores(const crowd *c, bool is_json)
{
    const orr_replica board = c->started ? orr_client_first(c->bots->client, "arena.frame") : 0;
    if (!board)
        return;
    printf(is_json ? "\"scores\": [%" PRId64 ", %" PRId64 "], "
                   : "scores         %" PRId64 " to %" PRId64 "\n",
           orr_client_get(c->bots->client, board, "arena.frame.scores", 0).integer,
           orr_client_get(c->bots->client, board, "arena.frame.scores", 1).integer);
}

void summary_print(const crowd *c, bool is_json)
{
    const totals t = add_up(c);
    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {
        {"count", c->count},
        {"playing", c->counts[ORR_CLIENT_PLAYING]},
        {"disconnects", t.disconnects},
        {"resumes", t.of_clients.resumes},
        {"handoffs", t.of_clients.handoffs},
        {"travels", t.travels},
        {"matches", t.matches},
        {"schemas", t.schemas},
        {"bytes_in", t.of_clients.bytes_in},
        {"bytes_out", t.of_clients.bytes_out},
        {"snapshots", t.of_clients.snapshots},
        {"corrections", t.of_clients.corrections},
        {"digests", t.of_clients.digests},
        {"mismatches", t.of_clients.mismatches},
    };
    fputs(is_json ? "{" : "", stdout);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
        printf(is_json ? "\"%s\": %" PRIu64 ", " : "%-14s %" PRIu64 "\n", figures[i].name,
               figures[i].value);
    print_scores(c, is_json);
    printf(is_json ? "\"round_trip_ms\": {\"p50\": %.2f, \"p99\": %.2f, \"max\": %.2f}}\n"
                   : "round_trip_ms  p50 %.2f, p99 %.2f, max %.2f\n",
           round_trip_ms(c, 50), round_trip_ms(c, 99), round_trip_ms(c, 100));
}

/* Null for one that plays. */
static const char *reason_of(const bot *b)
{
    static const char *const waits[ORR_CLIENT_CLOSED] = {
        [ORR_CLIENT_PENDING_HANDSHAKE] = "the server has yet to answer",
        [ORR_CLIENT_SYNCHRONIZING] = "the server has yet to name a level",
        [ORR_CLIENT_LOADING] = "the level has yet to arrive",
        [ORR_CLIENT_LEVEL_LOADING] = "the level has yet to load",
        [ORR_CLIENT_LEVEL_LOADED] = "the mode has yet to approve",
        [ORR_CLIENT_LOADED] = "the first replication has yet to end",
    };
    orr_client_status status = {.size = sizeof status};
    orr_client_get_status(b->client, &status);
    return status.state == ORR_CLIENT_CLOSED ? status.why : waits[status.state];
}

int summary_judge(const crowd *c)
{
    const char *reasons[MAX_REASONS] = {0};
    uint32_t counts[MAX_REASONS] = {0};
    for (const bot *b = c->bots; b < c->bots + c->started; b++) {
        const char *reason = reason_of(b);
        size_t i = 0;
        while (reason && i < MAX_REASONS && reasons[i] && strcmp(reasons[i], reason) != 0)
            i++;
        if (reason && i < MAX_REASONS) {
            reasons[i] = reason;
            counts[i]++;
        }
    }
    for (size_t i = 0; i < MAX_REASONS && reasons[i]; i++)
        command_complain("%u of %u bots cannot play at %s: %s", counts[i], c->count, c->address,
                         reasons[i]);
    if (c->started < c->count)
        command_complain("%u of %u bots did not get to try", c->count - c->started, c->count);
    return c->counts[ORR_CLIENT_PLAYING] == c->count ? 0 : EXIT_FAILED;
}
