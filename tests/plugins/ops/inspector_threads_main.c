/* For ThreadSanitizer: viewers ask for everything, and swap what they look at, while frames run and
 * a thread logs. The kernel is then destroyed with requests in flight. */
#include "inspector_client.h"

#include <orrery/host.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    VIEWERS = 3,
    ANSWERS = 60, /* before the end */
};

#define GET(path) "GET " path " HTTP/1.1\r\nHost: localhost\r\n\r\n"

static const char *const requests[] = {
    GET("/api/status"),
    GET("/api/plugins"),
    GET("/api/frames"),
    GET("/api/log"),
    GET("/api/world"),
    GET("/api/world/entities"),
    GET("/api/flow"),
    GET("/api/graphs"),
    GET("/metrics"),
    GET("/healthz"),
    "POST /api/ctl HTTP/1.1\r\nHost: localhost\r\nContent-Length: 10\r\n\r\nswap world",
};

static uint16_t port;
static atomic_uint turns;
static atomic_uint answers;
static atomic_bool is_ending;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, orr_last_error());
    exit(1);
}

static void note_port(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    if (strstr(line, "open http://"))
        port = (uint16_t)strtol(strrchr(line, ':') + 1, NULL, 10);
}

static void *view(void *unused)
{
    for (bool is_served = true; is_served; answers++) {
        const char *request = requests[turns++ % (sizeof requests / sizeof *requests)];
        const response r = http_receive(http_send(port, request));
        is_served = r.status == 200;
        require(is_served || is_ending, r.head);
        free(r.head);
    }
    return unused;
}

static void *chatter(void *data)
{
    for (orr_context *orr = data; !is_ending; usleep(200))
        orr->log(orr, ORR_LOG_INFO, "%u answers", answers);
    return NULL;
}

int main(void)
{
    static const char *const plugins[] = {"inspector", NULL};
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins",
                                        .on_log = note_port,
                                        .default_plugins = plugins};
    orr_kernel *kernel = NULL;
    require(orr_kernel_create(&options, &kernel) == ORR_OK &&
                orr_kernel_read_config(kernel, SOURCE_DIR "/conf/world.ini") == ORR_OK &&
                orr_kernel_set(kernel, "inspector.port=0") == ORR_OK &&
                orr_kernel_set(kernel, "hob.count=20") == ORR_OK &&
                orr_kernel_set(kernel, "kernel.rate=200hz") == ORR_OK &&
                orr_kernel_start(kernel) == ORR_OK && orr_kernel_run(kernel, 1, 0) == ORR_OK,
            "the start");
    pthread_t threads[VIEWERS + 1];
    for (size_t i = 0; i <= VIEWERS; i++)
        pthread_create(&threads[i], NULL, i ? view : chatter, orr_kernel_context(kernel));
    while (answers < ANSWERS)
        require(orr_kernel_run(kernel, 5, 0) == ORR_OK, "a frame");
    is_ending = true;
    pthread_join(threads[0], NULL);
    orr_kernel_destroy(kernel);
    for (size_t i = 1; i <= VIEWERS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
