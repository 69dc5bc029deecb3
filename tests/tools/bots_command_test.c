/* `orrery bots`, where there is no server to play on. */
#include "command.h"
#include "rig.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* A port of the test's own, at which nothing answers. */
static int open_port(int type, const char **address)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t bytes = sizeof own;
    const int port = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    cr_assert(bind(port, (struct sockaddr *)&own, bytes) == 0);
    cr_assert(getsockname(port, (struct sockaddr *)&own, &bytes) == 0);
    *address =
        scratch_text("%s127.0.0.1:%d", type == SOCK_STREAM ? "ws://" : "", ntohs(own.sin_port));
    return port;
}

Test(bots_command, bad_usage_says_what_is_wrong)
{
    static const char *const cases[][3] = {
        {"--count", "0", "--count takes a whole number from 1 to 10000"},
        {"--seconds", "1.5", "--seconds takes a whole number"},
        {"--json=yes", NULL, "--json takes no value"},
        {"--fast", NULL, "bots has no option --fast; see orrery bots --help"},
        {"another", NULL, "\"another\" is one argument too many"},
        {"--secret-file", "none", "cannot use the secret in none"},
        {"--ca", "none", "--ca takes a certificate"},
        {NULL, NULL, "cannot use the address \"no port\": the address is not HOST:PORT"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const outcome run = ORRERY("bots", "no port", cases[i][0], cases[i][1]);
        cr_assert(run.status == 2 && !*run.out, "case %zu", i);
        ASSERT_CONTAINS(run.err, cases[i][2]);
    }
    ASSERT_CONTAINS(ORRERY("bots").err, "bots needs a server's address");
}

Test(bots_command, with_no_server_it_ends_early_and_says_so)
{
    for (int i = 0; i < 2; i++) {
        const char *address;
        const int port = open_port(i ? SOCK_STREAM : SOCK_DGRAM, &address);
        const outcome run = ORRERY("bots", address, "--count", "9", "--seconds", "999", "--json");
        close(port);
        cr_assert_eq(run.status, 1);
        ASSERT_CONTAINS(run.out, "{\"count\": 9, \"playing\": 0, \"disconnects\": 0,");
        ASSERT_CONTAINS(run.err, scratch_text("1 of 9 bots cannot play at %s: ", address));
        json_t *result = json_loads(run.out, 0, NULL);
        cr_assert(json_is_number(json_at(result, "round_trip_ms.p99")));
        json_decref(result);
    }
}

Test(bots_command, ctrl_c_ends_it_with_the_report)
{
    const char *address;
    struct pollfd port = {.fd = open_port(SOCK_DGRAM, &address), .events = POLLIN};
    const pid_t bots = command_begin(WORDS("bots", address), -1);
    cr_assert_eq(poll(&port, 1, 30000), 1);
    kill(bots, SIGINT);
    const outcome run = command_finish(bots);
    close(port.fd);
    cr_assert_eq(run.status, 1);
    ASSERT_CONTAINS(run.out, "playing        0\n");
}
