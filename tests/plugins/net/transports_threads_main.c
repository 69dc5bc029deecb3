/* For ThreadSanitizer: bots come, play and vanish on both transports, and then the server stops
 * with others still there. */
#include <orrery/host.h>
#include <orrery/reflect.h>

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BOTS = 8,        /* as the command below has it */
    PATIENCE = 3600, /* frames */
};

static orr_kernel *kernel;

typedef struct search {
    const char *name;
    int64_t value;
} search;

static void match(void *user, const orr_metric *metric)
{
    search *s = user;
    if (strcmp(metric->field->name, s->name) == 0)
        s->value = metric->integer;
}

static int read_metric(const char *plugin, const char *name)
{
    orr_context *orr = orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    search s = {name, -1};
    reflect->metrics(reflect, plugin, match, &s);
    return (int)s.value;
}

static pid_t start_bots(const char *transport, const char *scheme)
{
    char address[64];
    char command[] = BUILD_DIR "/orrery-bots";
    pid_t bots = 0;
    snprintf(address, sizeof address, "%s127.0.0.1:%d", scheme, read_metric(transport, "port"));
    char *words[] = {command, address, "--count", "8", "--seconds", "120", NULL};
    return posix_spawn(&bots, command, NULL, NULL, words, environ) == 0 ? bots : 0;
}

static void end_bots(pid_t bots)
{
    if (bots && kill(bots, SIGKILL) == 0)
        waitpid(bots, NULL, 0);
}

static orr_status await(const char *name, int count)
{
    for (int frames = 0; frames < PATIENCE; frames += 6) {
        if (read_metric("net", name) >= count)
            return orr_kernel_run(kernel, 20, 0);
        ORR_TRY(orr_kernel_run(kernel, 6, 0));
    }
    orr_context *orr = orr_kernel_context(kernel);
    return orr->fail(orr, ORR_FAILED, "net.%s never came to %d", name, count);
}

static orr_status play(pid_t bots[2])
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    ORR_TRY(orr_kernel_create(&options, &kernel));
    ORR_TRY(orr_kernel_read_config(kernel, SOURCE_DIR "/conf/server.ini"));
    ORR_TRY(orr_kernel_set(kernel, "enet.port=0"));
    ORR_TRY(orr_kernel_set(kernel, "websocket.port=0"));
    ORR_TRY(orr_kernel_start(kernel));
    ORR_TRY(orr_kernel_run(kernel, 1, 0)); /* which publishes the ports */
    bots[0] = start_bots("enet", "");
    bots[1] = start_bots("websocket", "ws://");
    ORR_TRY(await("playing", 2 * BOTS));
    end_bots(bots[1]);
    bots[1] = start_bots("websocket", "ws://");
    ORR_TRY(await("drops", BOTS));
    return await("playing", 2 * BOTS);
}

int main(void)
{
    pid_t bots[2] = {0};
    const orr_status status = play(bots);
    if (status != ORR_OK)
        fprintf(stderr, "%s\n", orr_last_error());
    orr_kernel_destroy(kernel);
    end_bots(bots[0]);
    end_bots(bots[1]);
    return status != ORR_OK;
}
