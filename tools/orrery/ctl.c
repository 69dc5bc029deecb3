/* orrery ctl. The commands are the server's: this finds it, sends the words and prints the answer.
 */
#include "command.h"

#include "../../plugins/ops/control/address.h"
#include "../../plugins/ops/control/grammar.h"
#include "quote.h"

#include <dirent.h>
#include <stdarg.h>

#define SOCKET_OPTION "--socket"

typedef struct session {
    const char *socket; /* null until one is named or found */
    bool is_json;
    bool wants_help;
    char directory[sizeof DIRECTORY_OPTION + PATH_MAX]; /* as an option */
    const char *words[MAX_WORDS + 1];
    char found[PATH_MAX + NAME_MAX + 1];
    char complaint[2 * MAX_MESSAGE_BYTES];
} session;

ORR_PRINTF(3) static int fail(session *s, int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(s->complaint, sizeof s->complaint, format, arguments);
    va_end(arguments);
    return exit_status;
}

static int print_help(void)
{
    puts("Usage: orrery ctl [--socket PATH] [--json] COMMAND\n");
    for (const verb_form *form = verb_forms; form < verb_forms + VERB_COUNT; form++)
        printf("  %-33s %s\n", form->usage, form->help);
    puts(
        "\nA PATH is a setting (kernel.interval), a field (door.ticks, world.slots[3].row) or a\n"
        "component's field (world.entity[3].position.x). `get` lists what is under a part of one.\n"
        "\nWithout --socket, it takes your only server, or the one that runs in this folder.");
    return 0;
}

/* Takes out its own options, and keeps the rest for the server. */
static int read_words(session *s, const char *const *words)
{
    size_t count = 0;
    int status = 0;
    if (getcwd(stpcpy(s->directory, DIRECTORY_OPTION), PATH_MAX))
        s->words[count++] = s->directory;
    for (bool takes_options = true; *words; words++) {
        const char *word = *words;
        const char *option = takes_options ? word : "";
        takes_options &= strcmp(word, "--") != 0;
        s->is_json |= strcmp(option, "--json") == 0;
        s->wants_help |= strcmp(option, "--help") == 0 || (count <= 1 && strcmp(option, "-h") == 0);
        if (strcmp(option, SOCKET_OPTION) == 0)
            s->socket = words[1] ? *++words : "";
        else if (strncmp(option, SOCKET_OPTION "=", strlen(SOCKET_OPTION "=")) == 0)
            s->socket = word + strlen(SOCKET_OPTION "=");
        else if (count < MAX_WORDS)
            s->words[count++] = word;
        else
            status = fail(s, EXIT_BAD_INPUT, "a request has at most %d words", MAX_WORDS);
    }
    if (s->socket && !s->socket[0])
        return fail(s, EXIT_BAD_INPUT, SOCKET_OPTION " needs a path");
    return status;
}

/* Finding the server. */

/* Whether a server listens there, and in which folder it runs. It is not asked, so one that is
 * stuck holds nobody up. */
static bool probe(const char *path, char directory[PATH_MAX])
{
    const int connection = address_reach(path, SOCK_NONBLOCK, false);
    snprintf(directory, PATH_MAX, "an unknown folder");
    if (connection < 0)
        return errno == EAGAIN;
    char link[32];
    snprintf(link, sizeof link, "/proc/%d/cwd", (int)address_peer(connection).pid);
    close(connection);
    const ssize_t length = readlink(link, directory, PATH_MAX - 1);
    if (length > 0)
        directory[length] = '\0';
    return true;
}

typedef struct census {
    unsigned live;
    unsigned here; /* of those, the ones that run in the working directory */
} census;

/* Leaves the likeliest server in `found`. With `lists`, it tells the user of each. */
static census count_servers(session *s, const char *folder, bool lists)
{
    census seen = {0};
    DIR *entries = opendir(folder);
    for (const struct dirent *entry = NULL; entries && (entry = readdir(entries));) {
        char path[sizeof s->found];
        char directory[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (!probe(path, directory))
            continue;
        const bool is_here = strcmp(directory, s->directory + strlen(DIRECTORY_OPTION)) == 0;
        if (is_here || seen.here == 0)
            memcpy(s->found, path, sizeof path);
        seen.live++;
        seen.here += is_here;
        if (lists)
            command_complain(SOCKET_OPTION " %s runs in %s", path, directory);
    }
    if (entries)
        closedir(entries);
    return seen;
}

static int find_server(session *s)
{
    char folder[PATH_MAX];
    address_default_folder(folder);
    const int opened = address_open_private(folder);
    if (opened < 0 && errno != ENOENT)
        return fail(s, EXIT_FAILED, "cannot use %s: %s", folder, address_why_not_private(errno));
    const census seen = opened < 0 ? (census){0} : count_servers(s, folder, false);
    if (opened >= 0)
        close(opened);
    if (seen.live == 0)
        return fail(s, EXIT_FAILED,
                    "no server listens in %s; start one with `orrery run CONFIG --dev`, or name "
                    "its [control] socket with " SOCKET_OPTION,
                    folder);
    if (seen.live > 1 && seen.here != 1)
        return fail(s, EXIT_BAD_INPUT, "%u servers are running; choose one with " SOCKET_OPTION,
                    count_servers(s, folder, true).live);
    s->socket = s->found;
    return 0;
}

static int reach_server(session *s, int *connection)
{
    const int status = s->socket ? 0 : find_server(s);
    if (status != 0 || (*connection = address_reach(s->socket, 0, false)) >= 0)
        return status;
    if (errno == ENAMETOOLONG)
        return fail(s, EXIT_BAD_INPUT,
                    "a socket's path is too long: its last part may have %d bytes",
                    MAX_SOCKET_NAME);
    return fail(s, EXIT_FAILED, "no server answers at %s: %s", s->socket, strerror(errno));
}

/* Talking to it. */

static int write_request(session *s, char line[MAX_REQUEST_BYTES], size_t *bytes)
{
    FILE *out = fmemopen(line, MAX_REQUEST_BYTES, "w");
    if (!out)
        return fail(s, EXIT_FAILED, "out of memory");
    for (const char *const *word = s->words; *word; word++) {
        fputc('"', out);
        for (const char *at = *word; *at; at++)
            fprintf(out, strchr("\n\"\\", *at) ? "\\%c" : "%c", *at == '\n' ? 'n' : *at);
        fputs("\" ", out);
    }
    fputc('\n', out);
    const bool fits = fflush(out) == 0 && !ferror(out) && ftell(out) < MAX_REQUEST_BYTES;
    *bytes = (size_t)ftell(out);
    fclose(out);
    return fits ? 0 : fail(s, EXIT_BAD_INPUT, "a request has at most %d bytes", MAX_REQUEST_BYTES);
}

static bool read_head(FILE *in, int *status, size_t *bytes)
{
    char head[32];
    char *end = NULL;
    if (!fgets(head, sizeof head, in) || head[0] < '0' || head[0] > '2' || head[1] != ' ')
        return false;
    *status = head[0] - '0';
    *bytes = strtoul(head + 2, &end, 10);
    return *end == '\n' && *bytes < INT_MAX;
}

/* All of it is read before any is printed, so that a slow pager does not keep the server waiting.
 */
static int hear_answer(session *s, FILE *in)
{
    int status = 0;
    size_t bytes = 0;
    char *text = read_head(in, &status, &bytes) ? calloc(1, bytes + 1) : NULL;
    if (!text || fread(text, 1, bytes, in) != bytes) {
        status = fail(s, EXIT_FAILED, "the server at %s gave no whole answer", s->socket);
    } else if (status != 0) {
        fail(s, status, "%.*s", (int)bytes - (bytes > 0), text);
    } else {
        fwrite(text, 1, bytes, stdout);
        fflush(stdout);
        fgetc(in); /* after `quit`, the server hangs up once its socket is gone */
    }
    free(text);
    return status;
}

static int converse(session *s)
{
    char line[MAX_REQUEST_BYTES];
    size_t bytes = 0;
    int connection = -1;
    int status = write_request(s, line, &bytes);
    if (status != 0)
        return status;
    if ((status = reach_server(s, &connection)) != 0) {
        /* A server may know more commands than these, so words are judged here only without one. */
        request read;
        return grammar_read(s->words, &read) ? status
                                             : fail(s, EXIT_BAD_INPUT, "%s", read.complaint);
    }
    send(connection, line, bytes, MSG_NOSIGNAL); /* if that fails, the answer may say why */
    FILE *in = fdopen(connection, "r");
    status = in ? hear_answer(s, in) : fail(s, EXIT_FAILED, "out of memory");
    if (in)
        fclose(in);
    else
        close(connection);
    return status;
}

int command_ctl(const char *const *words)
{
    session s = {0};
    int status = read_words(&s, words);
    if (s.wants_help)
        return print_help();
    if (status != 0 || (status = converse(&s)) != 0)
        command_complain("%s", s.complaint);
    if (status != 0 && s.is_json) {
        fputs("{\"error\": ", stdout);
        quote_json(stdout, s.complaint);
        puts("}");
    }
    return status;
}
