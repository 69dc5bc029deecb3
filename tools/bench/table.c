#include "table.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool is_json;
static unsigned row_count;

void table_begin(bool as_json)
{
    is_json = as_json;
    if (is_json)
        fputs("{\"rows\": [", stdout);
    else
        printf("| %-56s | %12s | %-40s | %7s | %-17s |\n| --- | --: | --- | --: | --- |\n", "Work",
               "Figure", "Baseline", "Ratio", "At most");
}

void table_end(void)
{
    if (is_json)
        puts("\n]}");
}

static double score(const table_row *row)
{
    return row->beside ? row->figure / row->baseline : row->figure;
}

typedef struct cell {
    char text[96];
} cell;

/* To three figures. */
static cell show(double value, const char *unit)
{
    static const char *const times[] = {"ns", "us", "ms", "s"};
    for (size_t i = 0; i < 3 && strcmp(unit, times[i]) == 0 && value >= 999.5; i++) {
        value /= 1000;
        unit = times[i + 1];
    }
    cell shown;
    const int decimals = value == floor(value) ? 0 : (value < 99.95) + (value < 9.995);
    snprintf(shown.text, sizeof shown.text, "%.*f%s%s", decimals, value,
             strchr("x%", *unit) ? "" : " ", unit);
    return shown;
}

static void print_markdown(const table_row *row)
{
    char baseline[192] = "";
    char target[128] = "";
    if (row->beside)
        snprintf(baseline, sizeof baseline, "%s: %s", row->beside,
                 show(row->baseline, row->unit).text);
    if (row->at_most < NO_TARGET)
        snprintf(target, sizeof target, "%s, %s",
                 show(row->at_most, row->beside ? "x" : row->unit).text,
                 score(row) <= row->at_most ? "met" : "MISSED");
    printf("| %-56s | %12s | %-40s | %7s | %-17s |\n", row->work, show(row->figure, row->unit).text,
           baseline, row->beside ? show(score(row), "x").text : "", target);
}

/* The texts are the benchmarks' own, and need no escapes. */
static void print_json(const table_row *row)
{
    printf("%s\n  {\"work\": \"%s\", \"unit\": \"%s\", \"figure\": %.6g", row_count ? "," : "",
           row->work, row->unit, row->figure);
    if (row->beside)
        printf(", \"beside\": \"%s\", \"baseline\": %.6g", row->beside, row->baseline);
    if (row->beside && isfinite(score(row)))
        printf(", \"ratio\": %.4g", score(row));
    if (row->at_most < NO_TARGET)
        printf(", \"at_most\": %.4g, \"met\": %s", row->at_most,
               score(row) <= row->at_most ? "true" : "false");
    putchar('}');
}

void table_add(table_row row)
{
    if (is_json)
        print_json(&row);
    else
        print_markdown(&row);
    row_count++;
    fflush(stdout);
}

void table_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("    ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
