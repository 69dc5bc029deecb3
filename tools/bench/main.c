/* Every figure is a ratio to a baseline that is measured beside it. README.md has the method. */
#include "bare.h"
#include "bench.h"

#include <stdio.h>
#include <string.h>

typedef struct benchmark {
    const char *name;
    orr_status (*run)(const bench_paths *paths);
} benchmark;

static const benchmark benchmarks[] = {
    {"frame", bench_frame},         {"lateness", bench_lateness}, {"columns", bench_columns},
    {"entt", bench_entt},           {"tick", bench_tick},         {"crowd", bench_crowd},
    {"swap", bench_swap},           {"migrate", bench_migrate},   {"recover", bench_recover},
    {"graph", bench_graph},         {"sizes", bench_sizes},       {"physics", bench_physics},
    {"views", bench_views},         {"bots", bench_bots},         {"journal", bench_journal},
    {"inspector", bench_inspector}, {"scale", bench_scale},       {0},
};

static const benchmark *find(const char *name)
{
    const benchmark *found = benchmarks;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    return found->name ? found : NULL;
}

static int show_usage(void)
{
    fputs("usage: bench PLUGINS CONFIGS MAP PEERS [--json] [ROW]...\nThe rows are:", stderr);
    for (const benchmark *each = benchmarks; each->name; each++)
        fprintf(stderr, " %s", each->name);
    fputc('\n', stderr);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return show_usage();
    const bench_paths paths = {argv[1], argv[2], argv[3], argv[4]};
    uint64_t chosen = 0;
    bool as_json = false;
    for (char **word = argv + 5; *word; word++) {
        if (strcmp(*word, "--json") == 0)
            as_json = true;
        else if (find(*word))
            chosen |= UINT64_C(1) << (find(*word) - benchmarks);
        else
            return show_usage();
    }

    int failures = 0;
    table_note("The bare loop is %s.", bare_kind());
    table_begin(as_json);
    for (const benchmark *each = benchmarks; each->name; each++) {
        if ((!chosen || chosen >> (each - benchmarks) & 1) && each->run(&paths) != ORR_OK) {
            fprintf(stderr, "bench: %s: %s\n", each->name, orr_last_error());
            failures++;
        }
    }
    table_end();
    return failures > 0;
}
