/* A kernel with the inspector, whose frames have a thread of their own. Its clock is paused after
 * the first, so the rest come by `step`. */
#ifndef TESTS_INSPECTOR_RIG_H
#define TESTS_INSPECTOR_RIG_H

#include "command.h"
#include "inspector_client.h"
#include "rig.h"

#include <orrery/api/souls.h>
#include <orrery/clock.h>

#include <pthread.h>

#define INSPECTOR_SUITE(name) TestSuite(name, .fini = inspector_stop)
#define OWN_HOST "Host: localhost\r\n"
#define ASSERT_JSON(root, path, text) cr_assert_str_eq(dumped(json_at((root), (path))), (text))

static struct {
    orr_kernel *kernel;
    const orr_clock *clock;
    const orr_souls *souls;
    pthread_t thread;
    uint16_t port;
    response last;
    json_t *parsed;
} served;

static inline void note_port(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    const char *address = strstr(line, "open http://127.0.0.1:");
    if (address)
        served.port = (uint16_t)strtol(strrchr(address, ':') + 1, NULL, 10);
}

static inline void *run_frames(void *unused)
{
    orr_kernel_run(served.kernel, ORR_FOREVER, 0);
    return unused;
}

/* `config` may be null, and so may `own`. The assignments end with null. */
static inline void inspector_start(const char *config, const orr_plugin *own,
                                   const char *const *assignments)
{
    static const char *const plugins[] = {"inspector", NULL};
    const orr_kernel_options options = {.size = sizeof options,
                                        .is_dev = own != NULL,
                                        .bundled_dir = BUILD_DIR "/plugins",
                                        .on_log = note_port,
                                        .default_plugins = plugins};
    setenv("XDG_RUNTIME_DIR", scratch_path("runtime/"), 1);
    ASSERT_OK(orr_kernel_create(&options, &served.kernel));
    ASSERT_OK(config ? orr_kernel_read_config(served.kernel, config) : ORR_OK);
    ASSERT_OK(own ? orr_kernel_add_plugin(served.kernel, own) : ORR_OK);
    ASSERT_OK(orr_kernel_set(served.kernel, "inspector.port=0"));
    for (; *assignments; assignments++)
        ASSERT_OK(orr_kernel_set(served.kernel, *assignments));
    ASSERT_OK(orr_kernel_start(served.kernel));
    ASSERT_OK(orr_kernel_run(served.kernel, 1, 0));
    orr_context *orr = orr_kernel_context(served.kernel);
    served.clock = orr->lookup(orr, ORR_CLOCK_ID, sizeof *served.clock);
    served.souls = orr->lookup(orr, ORR_SOULS_ID, sizeof *served.souls);
    served.clock->pause(served.clock);
    cr_assert(served.port && pthread_create(&served.thread, NULL, run_frames, NULL) == 0);
}

#define SERVE(config, own, ...)                                                                    \
    inspector_start((config), (own), (const char *const[]){__VA_ARGS__, NULL})

static inline void inspector_stop(void)
{
    if (served.thread) {
        served.clock->stop(served.clock);
        pthread_join(served.thread, NULL);
    }
    orr_kernel_destroy(served.kernel);
    free(served.last.head);
    json_decref(served.parsed);
    memset(&served, 0, sizeof served);
}

/* `line` is as in "GET /". A null `body` is none. */
static inline int begin(const char *line, const char *headers, const char *body)
{
    const char *length = body ? scratch_text("Content-Length: %zu\r\n", strlen(body)) : "";
    return http_send(served.port, scratch_text("%s HTTP/1.1\r\n%s%s\r\n%s", line, headers, length,
                                               body ? body : ""));
}

/* Gives the status. The response is `served.last`. */
static inline int await(int socket)
{
    free(served.last.head);
    served.last = http_receive(socket);
    return served.last.status;
}

static inline int ask(const char *line, const char *headers, const char *body)
{
    return await(begin(line, headers, body));
}

/* The last response's JSON, until the next is parsed. */
static inline json_t *parse(int status, int expected)
{
    json_error_t error;
    cr_assert(status == expected, "status %d: %s", status, served.last.body);
    json_decref(served.parsed);
    served.parsed = json_loads(served.last.body, 0, &error);
    cr_assert(served.parsed, "%s in %s", error.text, served.last.body);
    return served.parsed;
}

static inline json_t *fetch(const char *path)
{
    return parse(ask(scratch_text("GET %s", path), OWN_HOST, NULL), 200);
}

static inline json_t *ctl(const char *line)
{
    return parse(ask("POST /api/ctl", OWN_HOST, line), 200);
}

static inline const char *dumped(const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    const char *kept = scratch_text("%s", text);
    free(text);
    return kept;
}

static inline long long number_at(json_t *root, const char *path)
{
    return json_integer_value(json_at(root, path));
}

/* The member of the array at `path` whose `key` is that text. */
static inline json_t *member(json_t *root, const char *path, const char *key, const char *text)
{
    json_t *array = json_at(root, path);
    for (size_t i = 0; i < json_array_size(array); i++)
        if (strcmp(json_string_value(json_at(json_array_get(array, i), key)), text) == 0)
            return json_array_get(array, i);
    cr_assert_fail("no %s is \"%s\" in %s", key, text, dumped(array));
    return NULL;
}

#endif
