/* Has requests for memory fail, each in a process of its own.
 *
 *     shortage                  a seeded sample of each trial's
 *     shortage all [TRIAL]      every one
 *     shortage stacks [TRIAL]   the first with each backtrace
 *     shortage N TRIAL          that one, in this process, with a stop for the debugger
 */
#include "judge.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SAMPLE = 40,
    PATIENCE_SECONDS = 120
};

/* What the processes share. */
typedef struct docket {
    long requests;
    uint64_t stack_hashes[FAMINE_MAX_REQUESTS];
    bool is_chosen[FAMINE_MAX_REQUESTS];
    verdict verdicts[FAMINE_MAX_REQUESTS];
} docket;

static docket *shared;
static attempt current;
static standard expected;

static verdict verdict_of(int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) >= UNHARMED && WEXITSTATUS(status) <= FAULTY)
        return (verdict)WEXITSTATUS(status);
    return judge_blame(&current, "it crashes or hangs: ", strsignal(WTERMSIG(status)));
}

static bool refuse_one(long request)
{
    return request == current.refused;
}

static bool stop_and_refuse(long request)
{
    return refuse_one(request) && raise(SIGTRAP) == 0;
}

/* The child goes without, and the parent on to the next. That saves all the work before it. */
static bool fork_and_refuse(long request)
{
    int status = 0;
    if (current.refused || request >= FAMINE_MAX_REQUESTS || !shared->is_chosen[request])
        return false;
    current.refused = request;
    const int child = famine_fork(&status);
    alarm(PATIENCE_SECONDS);
    if (child == 0)
        return true;
    if (child > 0)
        shared->verdicts[request] = verdict_of(status);
    if (child > 0 && current.trial->reset)
        current.trial->reset(&current);
    current.refused = 0;
    return false;
}

static verdict try_apart(famine_plan plan)
{
    int status = 0;
    long requests = 0;
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit((int)judge_attempt(&current, &expected, plan,
                                 plan.stack_hashes ? &shared->requests : &requests));
    }
    return child > 0 && waitpid(child, &status, 0) == child
               ? verdict_of(status)
               : judge_blame(&current, "it cannot be forked", "");
}

static bool is_first_of_its_stack(long request)
{
    for (long earlier = 1; earlier < request; earlier++)
        if (shared->stack_hashes[earlier] == shared->stack_hashes[request])
            return false;
    return true;
}

static void choose(const char *how)
{
    long left = 0;
    for (long request = 1; request <= shared->requests; request++) {
        shared->is_chosen[request] = strcmp(how, "all") == 0 || is_first_of_its_stack(request);
        left += shared->is_chosen[request];
    }
    unsigned seed = 1;
    for (long request = 1, wanted = SAMPLE; !*how && left > 0; request++) {
        bool *is_chosen = &shared->is_chosen[request];
        *is_chosen = *is_chosen && rand_r(&seed) % left-- < wanted;
        wanted -= *is_chosen;
    }
}

static bool try_chosen(void)
{
    long counts[FAULTY + 1] = {0};
    if (try_apart((famine_plan){.refuses = fork_and_refuse}) != UNHARMED)
        counts[judge_blame(&current, "the forks have disturbed their parent", "")]++;
    for (long request = 1; request <= shared->requests; request++) {
        current.refused = request;
        if (shared->is_chosen[request] && shared->verdicts[request] == UNTRIED)
            shared->verdicts[request] = try_apart((famine_plan){.refuses = refuse_one});
        counts[shared->verdicts[request]]++;
    }
    printf("%-15s %5ld of %5ld requests refused: %5ld errors, %4ld did without, %ld faults\n",
           current.trial->name, shared->requests - counts[UNTRIED], shared->requests,
           counts[REPORTED], counts[UNHARMED], counts[FAULTY]);
    fflush(stdout);
    return counts[REPORTED] > 0 && counts[FAULTY] == 0;
}

static bool run(const trial *t, const char *how)
{
    current = (attempt){.trial = t};
    memset(shared, 0, sizeof *shared);
    if (judge_set_standard(&current, &expected) != ORR_OK)
        return judge_blame(&current, "it cannot be prepared: ", orr_last_error()) != FAULTY;
    if ((current.refused = strtol(how, NULL, 10)))
        return judge_attempt(&current, &expected, (famine_plan){.refuses = stop_and_refuse},
                             &shared->requests) != FAULTY;
    if (try_apart((famine_plan){.stack_hashes = shared->stack_hashes}) != UNHARMED ||
        shared->requests >= FAMINE_MAX_REQUESTS)
        return judge_blame(&current, "it cannot be surveyed; ", current.complaint) != FAULTY;
    choose(how);
    const bool has_passed = try_chosen();
    orr_kernel_destroy(current.kernel);
    return has_passed;
}

static int remove_file(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file;
    (void)kind;
    (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    char folder[] = BUILD_DIR "/tests/shortage/files-XXXXXX";
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || !mkdtemp(folder) || chdir(folder) != 0) {
        perror(folder);
        return 1;
    }
    famine_prepare();
    int passed = 0;
    int failed = 0;
    for (const trial *t = trials; t->name; t++)
        if (argc < 3 || strcmp(argv[2], t->name) == 0)
            ++*(run(t, argc > 1 ? argv[1] : "") ? &passed : &failed);
    nftw(folder, remove_file, 4, FTW_DEPTH | FTW_PHYS);
    return passed == 0 || failed > 0;
}
