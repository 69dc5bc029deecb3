/* The gate's reading of headers, and the writers that take any bytes for text. */
// NOLINTBEGIN(bugprone-suspicious-include)
#include "plugins/ops/inspector/gate.c"
#include "plugins/ops/inspector/json.c"
#include "plugins/ops/inspector/prometheus.c"
#include "plugins/ops/inspector/reply.c"
// NOLINTEND(bugprone-suspicious-include)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

/* It is UTF-8, with so many of `mark` unescaped, and no other control character. */
static void check_text(const wire_writer *text, char mark, size_t marks)
{
    bool is_escaped = false;
    for (size_t at = 0, length = 0; at < text->count; at += length) {
        uint32_t code = 0;
        length = utf8_decode(text->bytes + at, text->count - at, &code);
        require(length && (code >= ' ' || code == (uint32_t)mark));
        marks -= code == (uint32_t)mark && !is_escaped;
        is_escaped = code == '\\' && !is_escaped;
    }
    require(marks == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    credentials shown = {0};
    char *const headers[] = {shown.host, shown.origin, shown.fetch_site, shown.authorization};
    for (size_t i = 0; i < sizeof headers / sizeof *headers && size; i++) {
        const size_t length = strnlen((const char *)data, size);
        memcpy(headers[i], data, length < MAX_HEADER_BYTES ? length : MAX_HEADER_BYTES - 1);
        data += length + (length < size);
        size -= length + (length < size);
    }
    const gate g = {.host = "a", .names = "b, c", .token = "t"};
    if (!gate_judge(&g, &shown, FOR_OPERATORS).status)
        require(strcasecmp(shown.authorization, "Bearer t") == 0 &&
                !strpbrk(shown.host, " ;*\r\n"));

    reply r = {0};
    json_text(&r.body, NULL, shown.origin);
    check_text(&r.body, '"', 2);
    wire_clear(&r.body);
    prometheus_put(&r, "plugin", shown.host, shown.origin, size % 2, 1);
    check_text(&r.body, '\n', 3);
    reply_free(&r);
    return 0;
}
