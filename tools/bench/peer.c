#include "peer.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

bool peer_start(peer *p, const char *const *words)
{
    int in[2];
    int out[2];
    signal(SIGPIPE, SIG_IGN);
    if (pipe2(in, O_CLOEXEC) || pipe2(out, O_CLOEXEC))
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    const int error =
        posix_spawnp(&p->process, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    p->commands = fdopen(in[1], "w");
    p->answers = fdopen(out[0], "r");
    return !error && p->commands && p->answers;
}

bool peer_ask(const peer *p, char *answer, int capacity)
{
    return fputs("\n", p->commands) >= 0 && fflush(p->commands) == 0 &&
           fgets(answer, capacity, p->answers);
}

void peer_stop(const peer *p)
{
    if (p->commands)
        fclose(p->commands);
    if (p->answers)
        fclose(p->answers);
    if (p->process && kill(p->process, SIGKILL) == 0)
        waitpid(p->process, NULL, 0);
}
