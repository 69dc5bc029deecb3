#include "crowd.h"

#include "dice.h"
#include "monotonic.h"

#define ARRIVING_NS (5 * ORR_SECOND)
#define DIGEST_PERIOD_NS (2 * ORR_SECOND)

/* Each poll asks the system for packets, so a larger crowd is polled less often. */
#define ROUND_NS_PER_BOT INT64_C(30000)
#define SHORTEST_ROUND_NS (2 * ORR_MILLISECOND)
#define LONGEST_ROUND_NS (50 * ORR_MILLISECOND)

enum {
    MAX_JOINING = 64,
    BOTS_PER_NAP = 64,
    TOKEN_LIFE_S = 60,
};

static bool start_bot(crowd *c)
{
    token t = {.expires_s = (uint64_t)time(NULL) + TOKEN_LIFE_S};
    char credential[TOKEN_BYTES] = "";
    snprintf(t.name, sizeof t.name, "net bot %u", c->started + 1);
    if (c->secret) {
        /* Not by the seed, or one crowd would take the accounts of another. */
        randombytes_buf(&t.account, sizeof t.account);
        randombytes_buf(t.nonce, sizeof t.nonce);
        t.account = t.account >> 1 | 1;
        token_write(c->secret, &t, credential);
    }
    const orr_client_options options = {.size = sizeof options,
                                        .address = c->address,
                                        .name = t.name,
                                        .credential = credential,
                                        .credential_bytes = (uint32_t)strlen(credential),
                                        .carrier = c->carrier,
                                        .digest_period_ns = DIGEST_PERIOD_NS};
    bot *b = &c->bots[c->started];
    *b =
        (bot){orr_client_create(&options), .dice = (uint64_t)dice_roll(&c->seed, 0, INT64_MAX - 1)};
    if (!b->client)
        return false;
    c->started++;
    c->counts[b->state]++;
    return true;
}

/* The first goes alone, to see whether there is a server that will have it. */
static bool may_start(const crowd *c)
{
    const uint32_t joining =
        c->counts[ORR_CLIENT_PENDING_HANDSHAKE] + c->counts[ORR_CLIENT_SYNCHRONIZING];
    const bool is_let_in = c->bots[0].state != ORR_CLIENT_PENDING_HANDSHAKE &&
                           (c->bots[0].state != ORR_CLIENT_CLOSED || c->bots[0].departures);
    return c->started < c->count && joining < MAX_JOINING && (c->started != 1 || is_let_in);
}

static void nap_until(int64_t time_ns)
{
    const struct timespec until = monotonic_timespec(time_ns);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

/* Turns are spread over the round, so that the server gets no burst. */
static void run_round(crowd *c)
{
    const int64_t start_ns = monotonic_ns();
    int64_t round_ns = c->started * ROUND_NS_PER_BOT;
    round_ns = round_ns > SHORTEST_ROUND_NS ? round_ns : SHORTEST_ROUND_NS;
    round_ns = round_ns < LONGEST_ROUND_NS ? round_ns : LONGEST_ROUND_NS;
    for (uint32_t i = 0; i < c->started; i++) {
        bot *b = &c->bots[i];
        if (i && i % BOTS_PER_NAP == 0)
            nap_until(start_ns + round_ns * i / c->started);
        c->counts[b->state]--;
        bot_poll(b, monotonic_ns());
        c->counts[b->state]++;
    }
    nap_until(start_ns + round_ns);
}

static void sample(crowd *c)
{
    for (const bot *b = c->bots; b < c->bots + c->started; b++) {
        orr_client_statistics s = {.size = sizeof s};
        orr_client_get_statistics(b->client, &s);
        if (b->state == ORR_CLIENT_PLAYING)
            histogram_add(&c->round_trips_ns, (uint64_t)s.round_trip_ns);
    }
}

/* After Ctrl-C, a bot that has no answer from a server is not waited for. */
static bool is_settled(const crowd *c)
{
    const uint32_t unanswered = *c->interrupts ? c->counts[ORR_CLIENT_PENDING_HANDSHAKE] : 0;
    return c->counts[ORR_CLIENT_CLOSED] + c->counts[ORR_CLIENT_PLAYING] + unanswered == c->started;
}

void crowd_play(crowd *c, int64_t duration_ns)
{
    int64_t sampled_ns = monotonic_ns();
    int64_t end_ns = sampled_ns + duration_ns;
    while (*c->interrupts < 2) {
        if (*c->interrupts && monotonic_ns() < end_ns)
            end_ns = monotonic_ns();
        while (!*c->interrupts && may_start(c) && start_bot(c))
            ;
        if (c->counts[ORR_CLIENT_CLOSED] == c->started ||
            monotonic_ns() >= end_ns + (is_settled(c) ? 0 : ARRIVING_NS))
            break;
        run_round(c);
        if (monotonic_ns() - sampled_ns >= ORR_SECOND) {
            sampled_ns = monotonic_ns();
            sample(c);
        }
    }
    sample(c);
}

void crowd_leave(crowd *c)
{
    for (uint32_t i = 0; i < c->started; i++) {
        orr_client_quit(c->bots[i].client);
        if (i % BOTS_PER_NAP == BOTS_PER_NAP - 1)
            nap_until(monotonic_ns() + SHORTEST_ROUND_NS);
    }
    while (c->counts[ORR_CLIENT_CLOSED] < c->started)
        run_round(c);
    for (uint32_t i = 0; i < c->started; i++)
        orr_client_destroy(c->bots[i].client);
}
