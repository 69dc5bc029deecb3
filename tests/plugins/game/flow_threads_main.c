/* For ThreadSanitizer: players join, steer, talk, drop and ask for travel from threads of their own
 * while frames run. Nothing is lost or put out of order, and each callback is on the frame thread.
 */
#include <orrery/api/flow.h>
#include <orrery/host.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PLAYERS = 3,
    ROUNDS = 40
};

#define CHECK(condition)                                                                           \
    (void)((condition) ||                                                                          \
           (fprintf(stderr, "line %d: %s\n", __LINE__, orr_last_error()), exit(1), 0))
#define MAP BUILD_DIR "/tests/flow_threads.map"

typedef struct count {
    int32_t value;
} count;

ORR_TYPE(count_type, count, ORR_FIELD(count, value, ORR_I32));

typedef struct player {
    pthread_t thread;
    _Atomic orr_soul soul;
    atomic_int steered;
    int heard, resumes, leaves;
} player;

typedef struct game_self {
    const orr_flow *flow;
    const orr_souls *souls;
    const orr_constructs *constructs;
} game_self;

static game_self own;
static player players[PLAYERS];
static pthread_t frame_thread;
static int levels, refusals, gone;

static player *player_of(orr_context *orr, orr_soul soul)
{
    const game_self *self = orr->self;
    orr_soul_info info = {.size = sizeof info};
    CHECK(pthread_equal(pthread_self(), frame_thread));
    CHECK(self->souls->get(self->souls, soul, &info) == ORR_OK);
    return &players[info.account - 1];
}

static orr_status embody(orr_context *orr, orr_soul soul)
{
    player *p = player_of(orr, soul);
    orr_construct body = 0;
    p->resumes += atomic_exchange(&p->soul, soul) == soul;
    ORR_TRY(own.constructs->create(own.constructs, "body", (orr_point){0, 0}, &body));
    return own.souls->claim_body(own.souls, soul, body);
}

static orr_status part(orr_context *orr, orr_soul soul)
{
    player_of(orr, soul)->leaves++;
    gone++;
    return ORR_OK;
}

static orr_status steer(orr_context *orr, const orr_construct_info *it, const void *input)
{
    player_of(orr, it->soul)->steered = ((const count *)input)->value;
    return ORR_OK;
}

static orr_status hear(orr_context *orr, orr_soul soul, const void *payload)
{
    CHECK(((const count *)payload)->value == ++player_of(orr, soul)->heard);
    return ORR_OK;
}

static orr_status count_level(orr_context *orr)
{
    levels += orr != NULL;
    return ORR_OK;
}

static orr_status count_refusal(orr_context *orr, const char *why)
{
    refusals += orr && why;
    return ORR_OK;
}

static orr_status attach(orr_context *orr)
{
    static const orr_message_info messages[] = {
        ORR_MESSAGE("count", 128, &count_type, .receive = hear), {0}};
    ORR_FLOW_STATE(play, .name = "play", .needs_level = true);
    ORR_RULES(match, .name = "match", .messages = messages, .input = &count_type,
              .on_level_opened = count_level, .on_joined = embody, .on_resumed = embody,
              .on_left = part, .on_refused = count_refusal);
    ORR_CONSTRUCT(body, .name = "body", .lifetime = ORR_SCOPE_WORLD, .on_input = steer);
    own = *(const game_self *)orr->self;
    ORR_TRY(own.flow->add_state(own.flow, &play));
    ORR_TRY(own.flow->add_mode(own.flow, &match));
    return own.constructs->add_type(own.constructs, &body);
}

static const orr_plugin game = {
    ORR_PLUGIN_HEAD, .name = "game", .self_bytes = sizeof(game_self), .attach = attach,
    .needs = ORR_TABLE(orr_need, ORR_NEED(game_self, flow, ORR_FLOW_ID),
                       ORR_NEED(game_self, souls, ORR_SOULS_ID),
                       ORR_NEED(game_self, constructs, ORR_CONSTRUCTS_ID))};

static void *play(void *data)
{
    player *p = data;
    const orr_souls *souls = own.souls;
    const orr_player me = {.size = sizeof me, .account = (uint64_t)(p - players) + 1};
    CHECK(souls->join(souls, &me) == ORR_OK);
    while (!p->soul)
        sched_yield();
    CHECK(souls->set_team(souls, p->soul, 1) == ORR_WRONG_THREAD);
    for (count round = {1}; round.value <= ROUNDS; round.value++) {
        CHECK(souls->say(souls, p->soul, "count", &round, sizeof round) == ORR_OK);
        CHECK(souls->say(souls, p->soul, "count", &round, 1) == ORR_OK);
        CHECK(own.flow->travel(own.flow, ORR_TRAVEL(NULL)) == ORR_OK);
        CHECK(own.flow->push(own.flow, ORR_TO("nowhere")) == ORR_OK);
        CHECK(souls->drop(souls, p->soul) == ORR_OK && souls->join(souls, &me) == ORR_OK);
        CHECK(souls->set_input(souls, p->soul, &round, sizeof round) == ORR_OK);
        while (p->steered != round.value)
            sched_yield();
    }
    CHECK(souls->leave(souls, p->soul, ORR_FAREWELL_QUIT) == ORR_OK);
    return NULL;
}

static void log_errors(void *user, orr_log_level level, const char *line)
{
    (void)user;
    if (level == ORR_LOG_ERROR)
        fprintf(stderr, "%s\n", line);
}

int main(void)
{
    static const char *const settings[] = {("level.map=" MAP), "flow.state=play", "flow.mode=match",
                                           "flow.load_frames=0"};
    const orr_kernel_options options = {
        .size = sizeof options, .bundled_dir = BUILD_DIR "/plugins", .on_log = log_errors};
    orr_kernel *kernel = NULL;
    FILE *map = fopen(MAP, "w");
    CHECK(map && fputs("type octile\nheight 1\nwidth 1\nmap\n.\n", map) >= 0 && fclose(map) == 0);
    CHECK(orr_kernel_create(&options, &kernel) == ORR_OK);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        CHECK(orr_kernel_set(kernel, settings[i]) == ORR_OK);
    CHECK(orr_kernel_add_plugin(kernel, &game) == ORR_OK && orr_kernel_start(kernel) == ORR_OK);
    frame_thread = pthread_self();
    alarm(60); /* a player whose input is lost waits for ever */
    for (player *p = players; p < players + PLAYERS; p++)
        CHECK(pthread_create(&p->thread, NULL, play, p) == 0);
    while (gone < PLAYERS) {
        CHECK(orr_kernel_run(kernel, 1, ORR_RUN_FAST) == ORR_OK);
        sched_yield();
    }
    for (player *p = players; p < players + PLAYERS; p++) {
        pthread_join(p->thread, NULL);
        CHECK(p->heard == ROUNDS && p->resumes == ROUNDS && p->leaves == 1);
    }
    CHECK(levels == 1 + PLAYERS * ROUNDS && refusals == PLAYERS * ROUNDS);
    orr_kernel_destroy(kernel);
    return 0;
}
