#include "assets.h"

#include "config.h"
#include "kernel.h"
#include "table.h"
#include "value.h"

#include <stdlib.h>

static orr_status read_text(const orr_assets *assets, const char *path, size_t max_bytes,
                            char **text)
{
    return orr_recorder_read_asset(orr_kernel_of(assets->slot.provider), path, max_bytes, text);
}

static orr_status release(const orr_assets *assets, char *text)
{
    (void)assets;
    free(text);
    return ORR_OK;
}

static orr_status show_lines(const orr_config *config, orr_ini_visitor *visit, void *user)
{
    ORR_EACH (const orr_config_entry, entry, config->entries) {
        const orr_ini_line line = {sizeof line, entry->section, entry->key, entry->value,
                                   entry->place};
        ORR_TRY(ORR_WITHIN(visit(user, &line), "%s", entry->place));
    }
    return ORR_OK;
}

static orr_status read_ini(const orr_assets *assets, const char *path, orr_ini_visitor *visit,
                           void *user)
{
    char *text = NULL;
    if (!path || !visit)
        return ORR_FAIL(ORR_INVALID, "`read_ini` needs a path and a visitor");
    orr_arena arena = {0};
    orr_config config = {.arena = &arena};
    ORR_TRY(read_text(assets, path, ORR_MAX_CONFIG_BYTES, &text));
    orr_status status = orr_config_parse(&config, path, text);
    free(text);
    if (status == ORR_OK)
        status = show_lines(&config, visit, user);
    orr_arena_free(&arena);
    return status;
}

static orr_status parse(const orr_assets *assets, const orr_setting *given, const char *text,
                        int64_t *number)
{
    (void)assets;
    orr_setting setting;
    orr_table_copy_entry(&setting, sizeof setting, given);
    if (!orr_value_bytes(setting.kind) || !text || !number)
        return ORR_FAIL(ORR_INVALID,
                        "`parse` needs a text, a setting with a kind, and a place for the number");
    if (setting.kind == ORR_SETTING_CHOICE && !setting.choices)
        return ORR_FAIL(ORR_INVALID, "a setting of ORR_SETTING_CHOICE needs `choices`");
    int64_t parsed = 0;
    ORR_TRY(orr_value_parse(&setting, text, &parsed));
    *number = parsed;
    return ORR_OK;
}

const orr_assets orr_assets_interface = {
    .read_text = read_text, .release = release, .read_ini = read_ini, .parse = parse};
