/* For the libFuzzer targets that read files. PROGRAM works in the folder PROGRAM.scratch, and
 * writes its seeds to PROGRAM.corpus. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <orrery/host.h>

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The target's own. It is called once, in the scratch folder. */
void fuzz_set_up(void);

#define INSIST(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

typedef struct fuzz_bytes {
    char *bytes; /* the holder frees them; a NUL follows them */
    size_t count;
} fuzz_bytes;

fuzz_bytes fuzz_read(const char *path);
void fuzz_write(const char *path, const void *bytes, size_t count);

/* A copy with "_" for each "/". The working directory is two levels down in the scratch folder, so
 * no path in such a text leads out of that, nor do two that are joined. */
fuzz_bytes fuzz_confine(const void *bytes, size_t count);

/* Copies the files that match into the working directory, with `prefix` before their names. */
void fuzz_bring(const char *pattern, const char *prefix);

void fuzz_seed(const void *bytes, size_t count);

/* Each gives two seeds: the text as it is, and as Windows saves it, in UTF-16 with CRLF. */
void fuzz_seed_text(const char *text);
void fuzz_seed_texts(const char *pattern);

/* libFuzzer cannot let go of code that it measures. So a bundled plugin is opened once, and added
 * to each kernel as a descriptor. Null if it has not been built. */
const orr_plugin *fuzz_plugin(const char *name);

/* A kernel with no log, and with the bundled plugins in `names`, which ends with null. */
orr_kernel *fuzz_kernel(const char *const *names, const char *const *settings);
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

void fuzz_ignore_line(void *user, orr_log_level level, const char *line);

/* Starts the kernel, and says whether that worked. If not, the input has the blame, at `place`. */
bool fuzz_start(orr_kernel *kernel, const char *place);

#endif
