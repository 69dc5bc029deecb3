#include "wire.h"

#include "command.h"

#include <stdlib.h>

#define BLANKS " \t\r"

/* Unquotes the word at `*rest` in place, and moves on to the next. */
static orr_status take_word(orr_context *orr, char **rest)
{
    char *from = *rest;
    char *to = from;
    bool is_quoted = false;
    for (; *from && (is_quoted || !strchr(BLANKS, *from)); from++) {
        const bool is_escaped = is_quoted && *from == '\\';
        from += is_escaped;
        if (is_escaped && (!*from || !strchr("\"\\n", *from)))
            return orr->fail(orr, ORR_INVALID, "in quotes, the escapes are \\\", \\\\ and \\n");
        if (is_escaped && *from == 'n')
            *to++ = '\n';
        else if (is_escaped || *from != '"')
            *to++ = *from;
        else
            is_quoted = !is_quoted;
    }
    *rest = from + strspn(from, BLANKS);
    *to = '\0';
    return is_quoted ? orr->fail(orr, ORR_INVALID, "a quote is not closed") : ORR_OK;
}

static orr_status split(orr_context *orr, char *line, const char *words[MAX_WORDS + 1])
{
    line += strspn(line, BLANKS);
    for (size_t count = 0; *line; count++) {
        if (count == MAX_WORDS)
            return orr->fail(orr, ORR_INVALID, "a request has at most %d words", MAX_WORDS);
        words[count] = line;
        ORR_TRY(take_word(orr, &line));
    }
    return ORR_OK;
}

static wire_reply wrap(int exit_status, const char *text, const char *end)
{
    wire_reply reply = {0};
    const int count =
        asprintf(&reply.bytes, "%d %zu\n%s%s", exit_status, strlen(text) + strlen(end), text, end);
    return count < 0 ? (wire_reply){0} : (wire_reply){reply.bytes, (size_t)count, false};
}

wire_reply wire_refuse(orr_context *orr, orr_status status)
{
    return wrap(status == ORR_INVALID ? 2 : 1, orr->error(orr), "\n");
}

wire_reply wire_answer(orr_context *orr, char *line)
{
    const char *words[MAX_WORDS + 1] = {0};
    char *text = NULL;
    size_t bytes = 0;
    command call = {.orr = orr, .out = open_memstream(&text, &bytes)};
    if (!call.out)
        return (wire_reply){0};
    orr_status status = split(orr, line, words);
    if (status == ORR_OK)
        status = command_run(&call, words);
    if (fclose(call.out) != 0 || !text)
        status = orr->fail(orr, ORR_NO_MEMORY, "there is no memory for the answer");

    wire_reply reply = status == ORR_OK && text ? wrap(0, text, "") : wire_refuse(orr, status);
    reply.is_last = call.ends_run;
    free(text);
    return reply;
}
