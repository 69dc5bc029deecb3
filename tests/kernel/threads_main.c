/* What threads may do to a kernel. It is a plain program, so that ThreadSanitizer can run it. */
#include <orrery/clock.h>
#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REQUIRE(condition) require((condition), #condition, __LINE__)

static void require(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s is false (%s)\n", __FILE__, line, condition, orr_last_error());
    abort();
}

enum {
    SENDERS = 4,
    LETTERS_EACH = 5000,
    LINES_EACH = 50,
    PATIENCE_SECONDS = 300, /* for a lost wake-up; no run comes near it */
};

typedef struct letter {
    uint32_t sender;
    uint32_t serial;
} letter;

typedef struct ledger {
    uint32_t received[SENDERS];
    uint64_t luck;
} ledger;

ORR_TYPE(letter_type, letter, ORR_FIELD(letter, sender, ORR_U32),
         ORR_FIELD(letter, serial, ORR_U32));
ORR_TYPE(ledger_type, ledger, ORR_FIELD(ledger, received, ORR_U32),
         ORR_FIELD(ledger, luck, ORR_U64));

typedef struct office_self {
    ledger *ledger;
    const orr_clock *clock;
} office_self;

/* The last letter of all stops the clock. */
static orr_status receive(orr_context *orr, void *payload, uint32_t bytes)
{
    const office_self *self = orr->self;
    const letter *got = payload;
    REQUIRE(bytes == sizeof *got && got->serial == self->ledger->received[got->sender]++);
    for (size_t sender = 0; sender < SENDERS; sender++)
        if (self->ledger->received[sender] < LETTERS_EACH)
            return ORR_OK;
    return self->clock->stop(self->clock);
}

static orr_status take_turn(orr_context *orr)
{
    ((office_self *)orr->self)->ledger->luck += orr->random(orr, 0);
    return ORR_OK;
}

static orr_status clean_up(orr_context *orr)
{
    orr->log(orr, ORR_LOG_INFO, "luck is %s",
             ((office_self *)orr->self)->ledger->luck % 2 ? "odd" : "even");
    return ORR_OK;
}

static const orr_plugin office = {
    ORR_PLUGIN_HEAD,
    .name = "office",
    .tier = 1,
    .self_bytes = sizeof(office_self),
    .blocks = ORR_TABLE(orr_block_info, ORR_STATE(office_self, ledger, &ledger_type)),
    .needs = ORR_TABLE(orr_need, ORR_NEED(office_self, clock, ORR_CLOCK_ID)),
    .callbacks = ORR_TABLE(orr_callback_info, ORR_CALLBACK(receive, &letter_type)),
    .on_frame_active = take_turn,
    .on_frame_cleanup = clean_up,
};

typedef struct host {
    orr_kernel *kernel;
    orr_context *orr;
    const orr_clock *clock;
    const orr_reflect *reflect;
    uint32_t greetings; /* not atomic: the kernel hands over one line at a time */
    _Atomic uint32_t senders_begun;
    _Atomic uint64_t ticks;
    uint64_t hash;
} host;

static void on_log(void *user, orr_log_level level, const char *line)
{
    REQUIRE(level == ORR_LOG_INFO);
    ((host *)user)->greetings += strstr(line, "hello from") != NULL;
}

static void on_tick(void *user, int64_t tick_ns)
{
    (void)tick_ns;
    ((host *)user)->ticks++;
}

static void start(host *h)
{
    const orr_kernel_options options = {
        .size = sizeof options, .is_dev = true, .user = h, .on_log = on_log, .on_tick = on_tick};
    REQUIRE(orr_kernel_create(&options, &h->kernel) == ORR_OK);
    REQUIRE(orr_kernel_add_plugin(h->kernel, &office) == ORR_OK);
    REQUIRE(orr_kernel_set(h->kernel, "kernel.interval=3ms") == ORR_OK);
    REQUIRE(orr_kernel_set(h->kernel, "kernel.max_catch_up=100000") == ORR_OK);
    REQUIRE(orr_kernel_set(h->kernel, "kernel.on_fault=abort") == ORR_OK);
    REQUIRE(orr_kernel_start(h->kernel) == ORR_OK);
    h->orr = orr_kernel_context(h->kernel);
    h->clock = h->orr->lookup(h->orr, ORR_CLOCK_ID, sizeof *h->clock);
    h->reflect = h->orr->lookup(h->orr, ORR_REFLECT_ID, sizeof *h->reflect);
    REQUIRE(h->clock && h->reflect);
}

static pthread_t spawn(void *(*function)(void *), host *h)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, function, h) == 0);
    return thread;
}

static void join(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void *send_letters(void *argument)
{
    host *h = argument;
    orr_context *orr = h->orr;
    for (letter next = {.sender = h->senders_begun++}; next.serial < LETTERS_EACH; next.serial++) {
        REQUIRE(orr->post(orr, orr->callback(orr, "office.receive"), &next, sizeof next) == ORR_OK);
        if (next.serial % (LETTERS_EACH / LINES_EACH) == 0) {
            orr->log(orr, ORR_LOG_INFO, "hello from %u", next.sender);
            usleep(100);
        }
    }
    return NULL;
}

static void posts_and_logs_arrive_once_and_in_order(bool paused)
{
    host h = {0};
    pthread_t senders[SENDERS];
    start(&h);
    REQUIRE(!paused || h.clock->pause(h.clock) == ORR_OK);
    for (size_t i = 0; i < SENDERS; i++)
        senders[i] = spawn(send_letters, &h);
    REQUIRE(orr_kernel_run(h.kernel, ORR_FOREVER, 0) == ORR_OK);
    for (size_t i = 0; i < SENDERS; i++)
        join(senders[i]);
    REQUIRE(h.greetings == SENDERS * LINES_EACH && (h.ticks == 0) == paused);
    orr_kernel_destroy(h.kernel);
}

static void wait_for_a_tick(const host *h, uint64_t seen)
{
    while (h->ticks == seen)
        usleep(100);
}

static void *give_orders(void *argument)
{
    const host *h = argument;
    for (int round = 0; round < 20; round++) {
        REQUIRE(h->clock->pause(h->clock) == ORR_OK);
        uint64_t seen = h->ticks;
        REQUIRE(h->clock->step(h->clock, 1) == ORR_OK);
        wait_for_a_tick(h, seen);
        seen = h->ticks;
        REQUIRE(h->clock->resume(h->clock) == ORR_OK);
        wait_for_a_tick(h, seen);
    }
    REQUIRE(h->clock->set_interval(h->clock, ORR_SECOND) == ORR_WRONG_THREAD);
    REQUIRE(h->clock->stop(h->clock) == ORR_OK);
    return NULL;
}

static void the_clock_takes_orders_from_another_thread(void)
{
    host h = {0};
    start(&h);
    const pthread_t thread = spawn(give_orders, &h);
    REQUIRE(orr_kernel_run(h.kernel, ORR_FOREVER, 0) == ORR_OK);
    join(thread);
    REQUIRE(h.ticks >= 40);
    orr_kernel_destroy(h.kernel);
}

enum {
    FRAMES = 100
};

static void *run_whole_kernel(void *argument)
{
    host *h = argument;
    start(h);
    REQUIRE(orr_kernel_run(h->kernel, FRAMES, ORR_RUN_FAST) == ORR_OK);
    REQUIRE(h->reflect->hash(h->reflect, &h->hash) == ORR_OK);
    orr_kernel_destroy(h->kernel);
    return NULL;
}

static uint64_t two_kernels_run_on_two_threads(void)
{
    host hosts[2] = {0};
    const pthread_t threads[] = {spawn(run_whole_kernel, &hosts[0]),
                                 spawn(run_whole_kernel, &hosts[1])};
    join(threads[0]);
    join(threads[1]);
    REQUIRE(hosts[0].hash == hosts[1].hash);
    return hosts[0].hash;
}

static void *start_kernel(void *h)
{
    start(h);
    return NULL;
}

static void *begin_frame(void *h)
{
    REQUIRE(orr_kernel_begin_frame(((host *)h)->kernel, NULL, NULL) == ORR_OK);
    return NULL;
}

/* The main thread is older than the protection keys, so it begins with no rights at all. */
static void frames_are_driven_from_alternating_threads(uint64_t expected_hash)
{
    host h = {0};
    join(spawn(start_kernel, &h));
    for (int frame = 0; frame < FRAMES; frame++) {
        join(spawn(begin_frame, &h));
        REQUIRE(orr_kernel_end_frame(h.kernel) == ORR_OK);
    }
    REQUIRE(h.reflect->hash(h.reflect, &h.hash) == ORR_OK && h.hash == expected_hash);
    orr_kernel_destroy(h.kernel);
}

int main(void)
{
    alarm(PATIENCE_SECONDS);
    frames_are_driven_from_alternating_threads(two_kernels_run_on_two_threads());
    posts_and_logs_arrive_once_and_in_order(false);
    posts_and_logs_arrive_once_and_in_order(true);
    the_clock_takes_orders_from_another_thread();
    return 0;
}
