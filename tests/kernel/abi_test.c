/* Plugin files from another language, and from other releases. `make check-abi` pins the layouts.
 */
#include "probe.h"

#include <dlfcn.h>

/* Drops in a fixture under `name`, and checks that its turns reach its state. */
static rig *run_fixture(const char *fixture, const char *name)
{
    copy_fixture(fixture, scratch_text("%s/%s.so", fixture, name));
    rig *r = rig_start(scratch_text("[kernel]\nplugin_dirs = %s\n", fixture), NULL);
    rig_frames(r, 7);
    cr_assert(rig_metric(r, name, "ticks") == 7);
    return r;
}

Test(kernel_abi, a_file_with_a_shorter_descriptor_runs_and_is_not_read_past_its_end)
{
    rig *r = run_fixture("elder", "elder");
    cr_assert(rig_metric(r, "elder", "frame") == 7);
    rig_stop(r);
}

Test(kernel_abi, a_file_with_a_longer_descriptor_runs)
{
    rig *r = run_fixture("upstart", "upstart");
    cr_assert(rig_metric(r, "upstart", "frame") == 7);
    rig_stop(r);
}

Test(kernel_abi, a_cpp_plugin_runs_and_so_does_its_next_build_in_the_same_process)
{
    rig *r = run_fixture("limpet", "limpet");
    cr_assert(rig_metric(r, "limpet", "edition") == 1);
    rig_stop(r);
    r = run_fixture("limpet-2", "limpet");
    cr_assert(rig_metric(r, "limpet", "edition") == 2);
    rig_stop(r);
}

static bool outlasts_dlclose(const char *fixture)
{
    const char *path = scratch_text(BUILD_DIR "/tests/fixtures/%s.so", fixture);
    rig *r = rig_create(NULL);
    void *file = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    cr_assert(file, "%s", dlerror());
    const orr_plugin *(*describe)(void) = NULL;
    *(void **)&describe = dlsym(file, "orrery_plugin");
    ASSERT_OK(orr_kernel_add_plugin(r->kernel, describe()));
    ASSERT_OK(rig_try_start(r, ""));
    rig_frames(r, 1);
    rig_stop(r);
    dlclose(file);
    return dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL;
}

/* Otherwise the tests that use it would prove nothing. */
Test(kernel_abi, the_cpp_fixture_is_one_that_dlclose_cannot_unload)
{
    cr_assert(outlasts_dlclose("limpet"));
    cr_assert(!outlasts_dlclose("elder"));
}
