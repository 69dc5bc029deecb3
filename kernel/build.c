#include "build.h"

#include "descriptor.h"
#include "error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static orr_status fill(orr_build *build, const char *name, const char *path,
                       const orr_plugin *descriptor)
{
    if (!(build->path = orr_arena_copy_text(&build->arena, path)))
        return ORR_NO_MEMORY;
    if (!descriptor) {
        ORR_TRY(orr_image_open(&build->image, path, &descriptor));
        snprintf(build->label, sizeof build->label, "%016" PRIx64, build->image.hash);
    }
    ORR_TRY(orr_descriptor_copy(&build->arena, descriptor, &build->plugin));
    if (strcmp(build->plugin.name, name) != 0)
        return ORR_FAIL(ORR_INVALID, "it calls itself \"%s\", so its file must be %s.so",
                        build->plugin.name, build->plugin.name);
    return ORR_OK;
}

orr_status orr_build_open(const char *name, const char *path, const orr_plugin *descriptor,
                          orr_build **build)
{
    orr_build *made = calloc(1, sizeof *made);
    if (!made)
        return ORR_OUT_OF_MEMORY();
    path = descriptor ? "" : path;
    const orr_status status = fill(orr_build_hold(made), name, path, descriptor);
    if (status == ORR_OK)
        *build = made;
    else
        orr_build_release(made);
    return orr_build_blame(status, name, path);
}

orr_build *orr_build_hold(orr_build *build)
{
    build->holders++;
    return build;
}

void orr_build_release(orr_build *build)
{
    if (--build->holders > 0)
        return;
    orr_image_close(&build->image);
    orr_arena_free(&build->arena);
    free(build);
}

orr_status orr_build_blame(orr_status status, const char *name, const char *path)
{
    return path[0] ? ORR_WITHIN(status, "%s", path) : ORR_WITHIN(status, "plugin \"%s\"", name);
}
