/* `orrery bots`: players that join a server over real sockets. */
#include "arguments.h"
#include "summary.h"
#include "websocket.h"

#include <sys/resource.h>

static const char help[] =
    "Usage: orrery bots ADDRESS [OPTION]...\n"
    "\n"
    "Has bots join a server and play, and then prints how they fared. ADDRESS is HOST:PORT,\n"
    "HOST:PORT/KEY to pin the server's key, or a ws:// or wss:// URL.\n"
    "\n"
    "  --count N           how many; 1 by default\n"
    "  --seconds S         for how long; until Ctrl-C by default\n"
    "  --json              end with one JSON object on stdout\n"
    "  --secret-file FILE  the server's join secret, to sign a token for each bot\n"
    "  --ca FILE           for wss://: the certificate to trust, in place of the system's\n"
    "  --seed N            for what they choose at random; 1 by default\n"
    "\n"
    "The exit status is 0 if all were playing at the end, or else 1; 2 is for bad usage.\n";

enum {
    MAX_COUNT = 10000,
    MAX_SECONDS = 1000000000,
};

static volatile sig_atomic_t interrupts;

static void interrupt(int number)
{
    (void)number;
    interrupts = interrupts ? 2 : 1;
}

static void prepare_process(void)
{
    const struct sigaction action = {.sa_handler = interrupt};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);

    struct rlimit files; /* each bot has a socket */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int report(const crowd *c, bool is_json)
{
    orr_client_status first = {.size = sizeof first};
    if (c->started)
        orr_client_get_status(c->bots[0].client, &first);
    if (first.reason == ORR_CLIENT_BAD_OPTIONS) {
        command_complain("cannot use the address \"%s\": %s", c->address, first.why);
        return EXIT_BAD_INPUT;
    }
    summary_print(c, is_json);
    return command_finish_output(0) | summary_judge(c);
}

static int run(crowd *c, const char *trusted, uint64_t seconds, bool is_json)
{
    orr_carrier websocket;
    if (!websocket_carrier_open(&websocket, trusted)) {
        if (trusted)
            command_complain("cannot use %s: --ca takes a certificate in a PEM file", trusted);
        else
            command_complain("cannot start libwebsockets");
        return trusted ? EXIT_BAD_INPUT : EXIT_FAILED;
    }
    int status = EXIT_FAILED;
    c->carrier = &websocket; /* whatever the address, since a handoff may lead to a URL */
    c->bots = calloc(c->count, sizeof *c->bots);
    if (c->bots) {
        crowd_play(c, (int64_t)seconds * ORR_SECOND);
        status = report(c, is_json);
        crowd_leave(c);
    } else {
        command_complain("out of memory");
    }
    free(c->bots);
    c->carrier = NULL;
    websocket_carrier_close(&websocket);
    return status;
}

int main(int argc, char **argv)
{
    crowd c = {.seed = 1, .interrupts = &interrupts};
    uint64_t count = 1;
    uint64_t seconds = MAX_SECONDS;
    bool is_json = false;
    const char *secret_file = NULL;
    const char *trusted = NULL;
    const argument table[] = {
        {"a server's address", .is_needed = true, .text = &c.address},
        {"--count", .number = &count, .least = 1, .most = MAX_COUNT},
        {"--seconds", .number = &seconds, .most = MAX_SECONDS},
        {"--json", .flag = &is_json},
        {"--secret-file", .text = &secret_file},
        {"--ca", .text = &trusted},
        {"--seed", .number = &c.seed, .most = UINT64_MAX},
        {0},
    };
    int status;
    if (!arguments_read("bots", help, table, argv + (argc > 0), &status))
        return status;
    if (sodium_init() < 0) {
        command_complain("cannot start libsodium");
        return EXIT_FAILED;
    }
    token_secret secret;
    const char *fault = secret_file ? token_read_secret(secret_file, &secret) : NULL;
    if (fault) {
        command_complain("cannot use the secret in %s: %s", secret_file, fault);
        return EXIT_BAD_INPUT;
    }
    c.secret = secret_file ? &secret : NULL;
    c.count = (uint32_t)count;
    prepare_process();
    return run(&c, trusted, seconds, is_json);
}
