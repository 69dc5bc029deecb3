/* Looking at plugins that are not loaded. */
#include "kernel.h"
#include "reflect.h"

#include <string.h>

/* A visitor is shown only names and types that have been checked. */
static orr_status check_types(orr_kernel *kernel, const orr_plugin *plugin)
{
    const orr_type *copy = NULL;
    ORR_EACH_ENTRY (orr_block_info, block, plugin->blocks) {
        ORR_TRY(orr_name_check_key("a block", block->name));
        ORR_TRY(orr_type_copy(kernel, block->type, 0, &copy));
    }
    ORR_EACH_ENTRY (orr_event_info, event, plugin->events) {
        ORR_TRY(orr_name_check_key("an event", event->name));
        ORR_TRY(orr_type_copy(kernel, event->type, 0, &copy));
    }
    return ORR_OK;
}

static orr_status show(orr_kernel *kernel, const orr_candidate *candidate,
                       orr_plugin_visitor *visit, void *user)
{
    orr_build *build = NULL;
    ORR_TRY(orr_build_open(candidate->name, candidate->path, candidate->descriptor, &build));
    const orr_status status = check_types(kernel, &build->plugin);
    if (status == ORR_OK)
        visit(user, &(orr_plugin_view){.size = sizeof(orr_plugin_view),
                                       .path = build->path,
                                       .plugin = &build->plugin,
                                       .build = build->label});
    orr_build_release(build);
    return orr_build_blame(status, candidate->name, candidate->path);
}

orr_status orr_kernel_browse(orr_kernel *kernel, const char *name, orr_plugin_visitor *visit,
                             void *user)
{
    const orr_catalog *catalog = &kernel->roster->catalog;
    if (!name) {
        uint32_t failures = 0;
        for (uint32_t i = 0; i < catalog->count; i++) {
            if (show(kernel, catalog->candidates[i], visit, user) != ORR_OK) {
                orr_log_failure(kernel);
                failures++;
            }
        }
        return failures ? ORR_FAIL(ORR_INVALID, "%u of the files cannot be loaded", failures)
                        : ORR_OK;
    }
    if (strcmp(name, kernel->host.name) == 0) {
        orr_reflect_show(&kernel->host, visit, user);
        return ORR_OK;
    }
    const orr_candidate *candidate = orr_catalog_find(catalog, name);
    if (candidate)
        return show(kernel, candidate, visit, user);
    orr_suggestion suggestion = {.typed = name};
    orr_catalog_suggest(catalog, &suggestion);
    return ORR_FAIL(ORR_INVALID, "there is no such plugin as \"%.80s\"%s", name,
                    suggestion.hint[0]
                        ? suggestion.hint
                        : "; one of your own needs its folder added as a drop-in directory");
}
