/* orrery new. It writes a whole folder, or nothing. */
#include "command.h"
#include "home.h"
#include "templates.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_KIND "service"
#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"

typedef struct project {
    const char *name;
    const char *kind;
    char program[PATH_MAX];
} project;

static bool check_kind(const char *kind)
{
    char kinds[256] = "";
    const char *previous = "";
    for (const embedded_file *file = template_files; file->name; file++) {
        if (strcmp(file->folder, TEMPLATES_COMMON) == 0 || strcmp(file->folder, previous) == 0)
            continue;
        if (strcmp(file->folder, kind) == 0)
            return true;
        const size_t used = strlen(kinds);
        snprintf(kinds + used, sizeof kinds - used, "%s%s", used ? ", " : "", file->folder);
        previous = file->folder;
    }
    command_complain("there is no template of the kind \"%s\"; the kinds are: %s", kind, kinds);
    return false;
}

/* The rule for names is the kernel's, so a kernel is asked. */
static bool check_name(const char *name)
{
    const orr_plugin plugin = {ORR_PLUGIN_HEAD, .name = name};
    orr_kernel *kernel = NULL;
    const bool is_sound = orr_kernel_create(NULL, &kernel) == ORR_OK &&
                          orr_kernel_add_plugin(kernel, &plugin) == ORR_OK;
    if (!is_sound) {
        /* What comes before the quoted name is about registering, which the user did not do. */
        const char *reason = strchr(orr_last_error(), '"');
        command_complain("%s", reason ? reason : orr_last_error());
    }
    orr_kernel_destroy(kernel);
    return is_sound;
}

static bool is_bundled(const char *name)
{
    char folder[PATH_MAX];
    char file[PATH_MAX];
    return home_find(HOME_PLUGINS, folder) &&
           snprintf(file, sizeof file, "%s/%s.so", folder, name) < PATH_MAX &&
           access(file, F_OK) == 0;
}

/* Prints one word for a shell, which within a Makefile's $(shell ...) has to get past make too. */
static void print_word(FILE *out, const char *word, bool in_makefile)
{
    if (!word[strspn(word, PLAIN_LETTERS)]) {
        fputs(word, out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else if (in_makefile && strchr("$#()\\\n", *word))
            fprintf(out, "'\"$$(printf '\\%03o')\"'", *word);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

static bool skip(const char **text, const char *word)
{
    const bool is_there = strncmp(*text, word, strlen(word)) == 0;
    if (is_there)
        *text += strlen(word);
    return is_there;
}

static void print_template(FILE *out, const project *fresh, const char *text)
{
    while (*text) {
        if (skip(&text, "@NAME@"))
            fputs(fresh->name, out);
        else if (skip(&text, "@ORRERY@"))
            print_word(out, fresh->program, true);
        else
            fputc(*text++, out);
    }
}

/* False if the project has no such file. */
static bool find_path(const project *fresh, const embedded_file *file, char path[PATH_MAX])
{
    const char *rest = file->name;
    const char *start = skip(&rest, "NAME") ? fresh->name : "";
    snprintf(path, PATH_MAX, "%s/%s%s", fresh->name, start, rest);
    return strcmp(file->folder, fresh->kind) == 0 || strcmp(file->folder, TEMPLATES_COMMON) == 0;
}

static bool write_file(const project *fresh, const char *path, const char *text)
{
    FILE *out = fopen(path, "wx");
    if (!out)
        return false;
    print_template(out, fresh, text);
    const bool is_whole = !ferror(out);
    return fclose(out) == 0 && is_whole;
}

static void remove_folder(const project *fresh)
{
    char path[PATH_MAX];
    for (const embedded_file *file = template_files; file->name; file++)
        if (find_path(fresh, file, path))
            unlink(path);
    rmdir(fresh->name);
}

static int write_folder(const project *fresh)
{
    if (mkdir(fresh->name, 0777) != 0) {
        const bool exists = errno == EEXIST;
        command_complain("cannot make the folder ./%s: %s", fresh->name,
                         exists ? "it exists already; choose another name" : strerror(errno));
        return exists ? EXIT_BAD_INPUT : EXIT_FAILED;
    }
    char path[PATH_MAX];
    for (const embedded_file *file = template_files; file->name; file++) {
        if (find_path(fresh, file, path) && !write_file(fresh, path, file->text)) {
            command_complain("cannot write %s: %s", path, strerror(errno));
            remove_folder(fresh);
            return EXIT_FAILED;
        }
    }
    return 0;
}

static void print_next_steps(const char *name)
{
    printf("Wrote %s/. Build it, test it and run it:\n\n", name);
    printf("  make -C %s\n  make -C %s test\n  ", name, name);
    print_word(stdout, program_invocation_name, false);
    printf(" run %s/%s.ini --dev\n\n", name, name);
    printf("While it runs, edit %s/%s.c and make it again.\n", name, name);
}

int command_new(const command_line *line)
{
    project fresh = {.name = line->operand, .kind = line->kind ? line->kind : DEFAULT_KIND};
    if (!check_name(fresh.name) || !check_kind(fresh.kind))
        return EXIT_BAD_INPUT;
    if (!home_find_program(fresh.program))
        return EXIT_FAILED;
    const int status = write_folder(&fresh);
    if (status != 0)
        return status;
    if (is_bundled(fresh.name))
        command_complain("warning: a bundled plugin is called \"%s\" too; wherever this one is "
                         "dropped in, it takes that one's place",
                         fresh.name);
    print_next_steps(fresh.name);
    return 0;
}
