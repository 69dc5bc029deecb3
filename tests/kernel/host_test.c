/* Embedding: the life of a kernel, several at once, the thread rules and liborrery.so. */
#include "probe.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
    KERNELS = 40 /* more than a process has protection keys */
};

static rig *start_lamp(const char *config)
{
    copy_fixture("lamp", "mods/lamp.so");
    return rig_start(scratch_text("[kernel]\nplugin_dirs = mods\n%s", config), NULL);
}

Test(kernel_host, kernels_in_one_process_share_nothing)
{
    rig *alone = start_lamp("");
    rig_frames(alone, 3);
    const uint64_t hash = rig_hash(alone);
    rig_stop(alone);

    rig *rigs[KERNELS];
    for (size_t i = 0; i < KERNELS; i++)
        rigs[i] = start_lamp(i % 2 ? "guard = pages\nseed = 2" : "");
    for (int frame = 0; frame < 3; frame++) {
        for (size_t i = 0; i < KERNELS; i++)
            ASSERT_OK(orr_kernel_begin_frame(rigs[i]->kernel, NULL, NULL));
        for (size_t i = 0; i < KERNELS; i++)
            ASSERT_OK(orr_kernel_end_frame(rigs[i]->kernel));
    }
    for (size_t i = 0; i < KERNELS; i++) {
        cr_assert((rig_hash(rigs[i]) == hash) == (i % 2 == 0));
        cr_assert(rig_metric(rigs[i], "lamp", "flickers") == 3);
        rig_stop(rigs[i]);
    }
}

Test(kernel_host, set_up_comes_before_the_start_and_only_once)
{
    rig *r = rig_start("", NULL);
    ASSERT_FAILS(orr_kernel_start(r->kernel), ORR_WRONG_PHASE, "started already");
    ASSERT_FAILS(orr_kernel_set(r->kernel, "kernel.seed=2"), ORR_WRONG_PHASE, "started already");
    ASSERT_FAILS(orr_kernel_add_plugin(r->kernel, PLUGIN("late")), ORR_WRONG_PHASE,
                 "started already");
    ASSERT_FAILS(orr_kernel_add_directory(r->kernel, "."), ORR_WRONG_PHASE, "started already");
    rig_frames(r, 1);
    rig_stop(r);

    r = rig_create(NULL);
    ASSERT_OK(orr_kernel_read_config(r->kernel, scratch_write("one.ini", "")));
    ASSERT_FAILS(rig_try_start(r, ""), ORR_INVALID, "one config file");
    rig_stop(r);
    orr_kernel_destroy(NULL);
}

Test(kernel_host, a_kernel_does_not_start_on_half_a_config_or_half_a_directory)
{
    rig *r = rig_create(NULL);
    ASSERT_FAILS(rig_try_start(r, "[kernel]\nseed = 2\nnonsense"), ORR_INVALID, "test.ini:3");
    ASSERT_FAILS(orr_kernel_start(r->kernel), ORR_WRONG_PHASE, "has failed");
    rig_stop(r);

    r = rig_create(NULL);
    copy_fixture("lamp", "mods/lamp.so");
    copy_fixture("lamp", "mods/lamp copy.so");
    ASSERT_FAILS(orr_kernel_add_directory(r->kernel, scratch_path("mods")), ORR_INVALID,
                 "lamp copy.so");
    ASSERT_FAILS(orr_kernel_start(r->kernel), ORR_WRONG_PHASE, "has failed");
    rig_stop(r);
}

Test(kernel_host, a_kernel_can_be_destroyed_in_the_middle_of_a_frame)
{
    rig *r = start_lamp("");
    ASSERT_OK(orr_kernel_begin_frame(r->kernel, NULL, NULL));
    orr_kernel_destroy(r->kernel);
    r->kernel = NULL;
    ASSERT_CONTAINS(r->log, ": put out");
    rig_stop(r);
}

static void *trespass(void *argument)
{
    const rig *r = argument;
    orr_context *orr = r->orr;
    const orr_status statuses[] = {
        orr->may_write(orr, ORR_CLASS_LOCAL),
        orr->make_block(orr, NULL, NULL),
        orr->keep_type(orr, "a", NULL, NULL),
        orr->store_list(orr, "a", 1, NULL),
        orr->emit(orr, NULL, NULL, 0),
        orr->subscribe(orr, "a.b", NULL, 0, NULL),
        orr->read(orr, NULL, &(orr_events){0}),
        orr->call(orr, 1, NULL, 0),
        orr->defer(orr, 1, NULL, 0),
        orr->listen(orr, "a", 1, 0, 0),
        orr->fire(orr, NULL, NULL, 0),
        r->reflect->hash(r->reflect, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (statuses[i] != ORR_WRONG_THREAD)
            return NULL;
    return orr->scratch(orr, 1) || clock_of(orr) ? NULL : argument;
}

Test(kernel_host, other_threads_are_refused_and_keep_their_own_error_messages)
{
    rig *r = rig_start("", NULL);
    r->orr->fail(r->orr, ORR_FAILED, "mine");
    pthread_t thread;
    void *refused = NULL;
    cr_assert(pthread_create(&thread, NULL, trespass, r) == 0 &&
              pthread_join(thread, &refused) == 0);
    cr_assert(refused);
    r->orr->fail(r->orr, ORR_FAILED, "still %s", r->orr->error(r->orr));
    cr_assert_str_eq(orr_last_error(), "still mine");
    rig_stop(r);
}

#define IMPORT(library, function)                                                                  \
    __typeof__(function) *shared_##function =                                                      \
        __extension__(__typeof__(function) *) dlsym((library), #function);                         \
    cr_assert(shared_##function, "liborrery.so lacks " #function)

Test(kernel_host, the_shared_library_runs_plugins_and_exports_nothing_internal)
{
    void *library = dlopen(BUILD_DIR "/liborrery.so", RTLD_NOW | RTLD_LOCAL);
    cr_assert(library, "%s", dlerror());
    cr_assert(!dlsym(library, "orr_arena_new"));
    IMPORT(library, orr_kernel_create);
    IMPORT(library, orr_kernel_add_directory);
    IMPORT(library, orr_kernel_start);
    IMPORT(library, orr_kernel_run);
    IMPORT(library, orr_kernel_context);
    IMPORT(library, orr_kernel_set);
    IMPORT(library, orr_kernel_destroy);

    rig *linked = start_lamp("");
    rig_frames(linked, 5);
    orr_kernel *kernel = NULL;
    cr_assert(shared_orr_kernel_create(NULL, &kernel) == ORR_OK);
    cr_assert(shared_orr_kernel_set(kernel, "kernel.log_level=error") == ORR_OK);
    cr_assert(shared_orr_kernel_add_directory(kernel, scratch_path("mods")) == ORR_OK);
    cr_assert(shared_orr_kernel_start(kernel) == ORR_OK);
    cr_assert(shared_orr_kernel_run(kernel, 5, ORR_RUN_FAST) == ORR_OK);
    orr_context *orr = shared_orr_kernel_context(kernel);
    const orr_reflect *reflect = orr->lookup(orr, ORR_REFLECT_ID, sizeof *reflect);
    uint64_t hash = 0;
    cr_assert(reflect->hash(reflect, &hash) == ORR_OK && hash == rig_hash(linked));
    shared_orr_kernel_destroy(kernel);
    rig_stop(linked);
    dlclose(library);
}
