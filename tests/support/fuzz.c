#include "fuzz.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char corpus[PATH_MAX];

/* libFuzzer leaves a signal alone once a kernel has a handler for it, and would keep no input. */
// NOLINTBEGIN(*-reserved-identifier)
ORR_EXPORT const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "handle_abort=1:handle_sigill=1";
}
// NOLINTEND(*-reserved-identifier)

void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: %s is false. The last error: %s\n", file, line, condition,
            orr_last_error());
    abort();
}

static void enter(const char *folder)
{
    mkdir(folder, 0700);
    INSIST(chdir(folder) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    static char whole_paths[64][PATH_MAX]; /* which still hold in another directory */
    char scratch[PATH_MAX];
    INSIST(*count <= 64 && realpath("/proc/self/exe", whole_paths[0]));
    for (int i = 1; i < *count; i++)
        if (realpath((*words)[i], whole_paths[i]))
            (*words)[i] = whole_paths[i];
    INSIST(snprintf(corpus, sizeof corpus, "%s.corpus", whole_paths[0]) < PATH_MAX);
    INSIST(snprintf(scratch, sizeof scratch, "%s.scratch", whole_paths[0]) < PATH_MAX);
    mkdir(corpus, 0700);
    enter(scratch);
    enter("one");
    enter("two");
    fuzz_set_up();
    return 0;
}

fuzz_bytes fuzz_read(const char *path)
{
    struct stat facts;
    FILE *file = fopen(path, "rbe");
    INSIST(file && fstat(fileno(file), &facts) == 0);
    const fuzz_bytes read = {calloc((size_t)facts.st_size + 1, 1), (size_t)facts.st_size};
    INSIST(read.bytes && fread(read.bytes, 1, read.count, file) == read.count);
    fclose(file);
    return read;
}

void fuzz_write(const char *path, const void *bytes, size_t count)
{
    unlink(path); /* ext4 flushes a file that is cut to nothing and written again */
    FILE *file = fopen(path, "wbe");
    INSIST(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

fuzz_bytes fuzz_confine(const void *bytes, size_t count)
{
    const char *given = bytes;
    char *copy = calloc(count + 1, 1);
    INSIST(copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = (char)(given[i] == '/' ? '_' : given[i]);
    return (fuzz_bytes){copy, count};
}

void fuzz_bring(const char *pattern, const char *prefix)
{
    glob_t found;
    INSIST(glob(pattern, 0, NULL, &found) == 0);
    for (char **path = found.gl_pathv; *path; path++) {
        char name[NAME_MAX + 1];
        const fuzz_bytes file = fuzz_read(*path);
        snprintf(name, sizeof name, "%s%s", prefix, basename(*path));
        fuzz_write(name, file.bytes, file.count);
        free(file.bytes);
    }
    globfree(&found);
}

void fuzz_seed(const void *bytes, size_t count)
{
    static unsigned seeds;
    char path[PATH_MAX];
    INSIST(snprintf(path, sizeof path, "%s/seed-%u", corpus, ++seeds) < PATH_MAX);
    fuzz_write(path, bytes, count);
}

void fuzz_seed_text(const char *text)
{
    char *wide = calloc(strlen(text) + 1, 4);
    INSIST(wide);
    size_t count = (size_t)sprintf(wide, "\xff\xfe");
    for (const char *at = text; *at; at++) {
        wide[count] = '\r';
        count += *at == '\n' ? 2 : 0;
        wide[count] = *at;
        count += 2;
    }
    fuzz_seed(text, strlen(text));
    fuzz_seed(wide, count);
    free(wide);
}

void fuzz_seed_texts(const char *pattern)
{
    glob_t found;
    INSIST(glob(pattern, 0, NULL, &found) == 0);
    for (char **path = found.gl_pathv; *path; path++) {
        const fuzz_bytes file = fuzz_read(*path);
        fuzz_seed_text(file.bytes);
        free(file.bytes);
    }
    globfree(&found);
}

const orr_plugin *fuzz_plugin(const char *name)
{
    char path[PATH_MAX];
    const orr_plugin *(*entry)(void) = NULL;
    snprintf(path, sizeof path, BUILD_DIR "/plugins/%s.so", name);
    void *image = dlopen(path, RTLD_NOW);
    const void *symbol = image ? dlsym(image, "orrery_plugin") : NULL;
    memcpy(&entry, &symbol, sizeof entry);
    return entry ? entry() : NULL;
}

void fuzz_ignore_line(void *user, orr_log_level level, const char *line)
{
    (void)user;
    (void)level;
    (void)line;
}

orr_kernel *fuzz_kernel(const char *const *names, const char *const *settings)
{
    const orr_kernel_options options = {sizeof options, .on_log = fuzz_ignore_line};
    orr_kernel *kernel = NULL;
    INSIST(orr_kernel_create(&options, &kernel) == ORR_OK);
    for (; names && *names; names++)
        INSIST(orr_kernel_add_plugin(kernel, fuzz_plugin(*names)) == ORR_OK);
    for (; settings && *settings; settings++)
        INSIST(orr_kernel_set(kernel, *settings) == ORR_OK);
    return kernel;
}

bool fuzz_start(orr_kernel *kernel, const char *place)
{
    const orr_status status = orr_kernel_start(kernel);
    INSIST(status == ORR_OK || (status == ORR_INVALID && strstr(orr_last_error(), place)));
    return status == ORR_OK;
}
