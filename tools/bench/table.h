/* The one table that every benchmark adds to. It goes to stdout, as Markdown or as JSON. */
#ifndef BENCH_TABLE_H
#define BENCH_TABLE_H

#include <math.h>
#include <stdbool.h>

#define NO_TARGET HUGE_VAL

/* Less is better in every row. */
typedef struct table_row {
    const char *work;
    const char *unit; /* "ns" is shown in whatever suits its size */
    double figure;
    const char *beside; /* what the baseline is, or null */
    double baseline;
    double at_most; /* for the ratio or, with no baseline, for the figure */
} table_row;

void table_begin(bool as_json);
void table_add(table_row row);
void table_end(void);

/* A time beside a time. */
static inline void table_compare(const char *work, double work_ns, const char *beside,
                                 double baseline_ns, double at_most)
{
    table_add((table_row){work, "ns", work_ns, beside, baseline_ns, at_most});
}

static inline void table_count(const char *work, double figure, const char *unit, double at_most)
{
    table_add((table_row){.work = work, .unit = unit, .figure = figure, .at_most = at_most});
}

/* A line on stderr: what shows that the work was done, or why it was not. */
__attribute__((format(printf, 1, 2))) void table_note(const char *format, ...);

#endif
