#include "probe.h"

#include <dirent.h>
#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MODS "[kernel]\nplugin_dirs = mods\n"

static void note_path(void *user, const orr_plugin_view *view)
{
    (void)user;
    const size_t folder = view->path[0] ? strlen(scratch_path("")) : 0;
    note("%s", folder ? view->path + folder : view->plugin->name);
}

/* Starts a kernel whose bundled plugins are those in the scratch folder "bundled", and notes where
 * each plugin came from. */
static orr_status load(const char *config, const orr_plugin *registered)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = scratch_path("bundled/")};
    rig r = {0};
    ASSERT_OK(orr_kernel_create(&options, &r.kernel));
    ASSERT_OK(orr_kernel_set(r.kernel, "kernel.log_level=error"));
    if (registered)
        ASSERT_OK(orr_kernel_add_plugin(r.kernel, registered));
    const orr_status status = rig_try_start(&r, config);
    r.orr = orr_kernel_context(r.kernel);
    r.reflect = RIG_LOOKUP(&r, orr_reflect, ORR_REFLECT_ID);
    if (status == ORR_OK)
        ASSERT_OK(r.reflect->plugins(r.reflect, note_path, NULL));
    orr_kernel_destroy(r.kernel);
    return status;
}

Test(kernel_loader, a_bundled_plugin_is_off_until_it_is_enabled_or_needed)
{
    copy_fixture("lamp", "bundled/lamp.so");
    ASSERT_OK(load("[lamp]\nthis section = is left alone", NULL));
    assert_journal("");
    ASSERT_OK(load("[plugins]\nlamp = on", NULL));
    assert_journal("bundled/lamp.so");
    ASSERT_OK(load("", PLUGIN("ant", NEEDS("lamp/1"))));
    assert_journal("bundled/lamp.so ant");
    ASSERT_OK(load("", PLUGIN("ant", NEEDS("lamp/1", .flags = ORR_OPTIONAL))));
    assert_journal("ant");
}

Test(kernel_loader, a_drop_in_is_on_unless_set_off_and_replaces_a_bundled_plugin)
{
    scratch_write("bundled/lamp.so", "never opened");
    copy_fixture("lamp", "mods/lamp.so");
    scratch_write("mods/lamp.c", "");
    scratch_write("mods/.lamp.so", "");
    scratch_write("mods/lamp.so.old", "");
    ASSERT_OK(load(MODS, NULL));
    assert_journal("mods/lamp.so");
    ASSERT_OK(load(MODS "[plugins]\nlamp = off", NULL));
    assert_journal("");
}

Test(kernel_loader, directories_are_listed_with_commas_and_may_be_named_twice)
{
    copy_fixture("lamp", "mods/lamp.so");
    copy_fixture("tripwire", "more mods/tripwire.so");
    ASSERT_OK(load("[kernel]\nplugin_dirs = mods/, ./more mods ,mods,", NULL));
    assert_journal("mods/lamp.so more mods/tripwire.so");
    ASSERT_FAILS(load("[kernel]\nplugin_dirs = nowhere", NULL), ORR_INVALID,
                 "test.ini:2: cannot read the plugin directory");
}

Test(kernel_loader, a_file_that_is_not_enabled_is_never_opened)
{
    copy_fixture("tripwire", "bundled/tripwire.so");
    ASSERT_OK(load("", NULL));
    copy_fixture("tripwire", "mods/tripwire.so");
    ASSERT_OK(load(MODS "[plugins]\ntripwire = off", NULL));
    cr_assert(!getenv("TRIPWIRE"));
    ASSERT_OK(load(MODS, NULL));
    cr_assert(getenv("TRIPWIRE"));
}

static void assert_refused(const char *path, const char *reason)
{
    ASSERT_FAILS(load(MODS, NULL), ORR_INVALID, scratch_text("%s: %s", path, reason));
    cr_assert(remove(path) == 0);
}

Test(kernel_loader, another_abi_version_is_refused)
{
    assert_refused(copy_fixture("future", "mods/future.so"),
                   "it was built for ABI 2.0, and this kernel has ABI 1.");
    orr_plugin newer = {ORR_PLUGIN_HEAD, .name = "newer"};
    newer.abi_minor++;
    rig *r = rig_create(NULL);
    ASSERT_FAILS(orr_kernel_add_plugin(r->kernel, &newer), ORR_INVALID, "rebuild it");
    rig_stop(r);
}

Test(kernel_loader, a_file_that_is_no_plugin_is_refused)
{
    assert_refused(scratch_write("mods/text.so", "#!/bin/sh\n"),
                   "it is not a plugin: it is no ELF");
    assert_refused(copy_fixture("stranger", "mods/stranger.so"),
                   "it is not a plugin: it gives no descriptor");
    const char *path = scratch_path("mods/odd.so");
    cr_assert(mkdir(path, 0700) == 0);
    assert_refused(path, "it is not a plugin: it is no regular file");
    cr_assert(mkfifo(path, 0600) == 0);
    assert_refused(path, "it is not a plugin: it is no regular file");
    cr_assert(symlink("missing", path) == 0);
    assert_refused(path, "cannot open it");
}

static const char *copy_with_patch(size_t offset, uint16_t value)
{
    size_t count = 0;
    char *bytes = (char *)scratch_read(copy_fixture("lamp", "mods/lamp.so"), &count);
    memcpy(bytes + offset, &value, sizeof value);
    return scratch_write_bytes("mods/lamp.so", bytes, count);
}

Test(kernel_loader, an_object_file_or_another_processors_plugin_is_refused)
{
    assert_refused(copy_with_patch(offsetof(Elf64_Ehdr, e_type), ET_REL),
                   "it is not a plugin: it is no 64-bit shared object");
    assert_refused(copy_with_patch(offsetof(Elf64_Ehdr, e_machine), EM_SPARCV9),
                   "it was built for another kind of processor");
}

static size_t count_open_files(void)
{
    DIR *listing = opendir("/proc/self/fd");
    size_t count = 0;
    while (listing && readdir(listing))
        count++;
    cr_assert(listing && closedir(listing) == 0);
    return count;
}

Test(kernel_loader, a_file_that_is_cut_short_anywhere_is_refused_and_leaves_nothing_open)
{
    size_t count = 0;
    const char *bytes = scratch_read(copy_fixture("lamp", "mods/lamp.so"), &count);
    ASSERT_OK(load(MODS, NULL));
    const size_t open_files = count_open_files();
    const char *reason = "the file is cut short";
    for (size_t percent = 0; percent < 100; percent += 5)
        assert_refused(scratch_write_bytes("mods/lamp.so", bytes, count * percent / 100), reason);
    assert_refused(scratch_write_bytes("mods/lamp.so", bytes, count - 1), reason);
    assert_refused(scratch_write_bytes("mods/lamp.so", bytes, 3), reason);

    const char *path = scratch_write_bytes("mods/lamp.so", bytes, count / 2);
    cr_assert(truncate(path, (off_t)count) == 0); /* as a linker leaves it, half way */
    assert_refused(path, reason);
    copy_fixture("lamp", "mods/lamp.so");
    ASSERT_OK(load(MODS, NULL));
    cr_assert(count_open_files() == open_files);
}

Test(kernel_loader, overwriting_a_loaded_file_harms_nothing)
{
    copy_fixture("lamp", "mods/lamp.so");
    rig *r = rig_start(MODS, NULL);
    scratch_write("mods/lamp.so", "");
    rig_frames(r, 2);
    cr_assert(rig_metric(r, "lamp", "flickers") == 2);
    rig_stop(r);
}

Test(kernel_loader, an_unresolved_symbol_is_named)
{
    assert_refused(copy_fixture("dangling", "mods/dangling.so"),
                   "cannot link it: undefined symbol: orr_last_error; a plugin imports nothing");
}

Test(kernel_loader, a_name_is_not_shared)
{
    assert_refused(copy_fixture("lamp", "mods/torch.so"),
                   "it calls itself \"lamp\", so its file must be lamp.so");
    const char *first = copy_fixture("lamp", "mods/lamp.so");
    const char *second = copy_fixture("lamp", "more/lamp.so");
    ASSERT_FAILS(load("[kernel]\nplugin_dirs = mods, more", NULL), ORR_INVALID,
                 scratch_text("two plugins are called \"lamp\": %s and %s", first, second));
    ASSERT_FAILS(load(MODS, PLUGIN("lamp")), ORR_INVALID, "a registered descriptor and");
}

Test(kernel_loader, bad_names_and_heads_are_refused)
{
    static const char *const names[] = {
        "",  "Lamp", "two words", "a.b", "kernel", "plugins", "a_name_of_thirty_two_characters_",
        NULL};
    rig *r = rig_create(NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ASSERT_FAILS(orr_kernel_add_plugin(r->kernel, PLUGIN(names[i])), ORR_INVALID,
                     "cannot name a plugin");
    ASSERT_FAILS(orr_kernel_add_plugin(r->kernel, &(orr_plugin){.name = "headless"}), ORR_INVALID,
                 "ORR_PLUGIN_HEAD");
    ASSERT_FAILS(orr_kernel_add_plugin(r->kernel, NULL), ORR_INVALID, "ORR_PLUGIN_HEAD");
    rig_stop(r);
}

Test(kernel_loader, a_missing_dependency_says_who_needs_it_and_why_it_is_missing)
{
    copy_fixture("lamp", "bundled/lamp.so");
    ASSERT_FAILS(
        load("", PLUGIN("moth", NEEDS("moon/1"))), ORR_INVALID,
        "plugin \"moth\" needs moon/1: no enabled plugin provides it, and there is no moon.so");
    ASSERT_FAILS(load("", PLUGIN("moth", NEEDS("lamp/2"))), ORR_INVALID,
                 "needs lamp/2: plugin \"lamp\" does not provide it");
    ASSERT_FAILS(load("[plugins]\nlamp = off", PLUGIN("moth", NEEDS("lamp/1"))), ORR_INVALID,
                 "test.ini:2 sets \"lamp\" off");
}

Test(kernel_loader, a_hard_need_for_a_shorter_lived_plugin_is_refused)
{
    rig_refuse("",
               PLUGINS(PLUGIN("oak", NEEDS("leaf/1")),
                       PLUGIN("leaf", .lifetime = ORR_SCOPE_LEVEL, PROVIDES("leaf/1"))),
               ORR_INVALID, "its lifetime is Persistent, and \"leaf\" lives only with the Level");
}

Test(kernel_loader, a_cycle_is_refused_with_its_members_in_order)
{
    rig_refuse("",
               PLUGINS(PLUGIN("ant", NEEDS("bee/1")),
                       PLUGIN("bee", PROVIDES("bee/1"), NEEDS("cat/1")),
                       PLUGIN("cat", PROVIDES("cat/1"), NEEDS("dog/1")),
                       PLUGIN("dog", PROVIDES("dog/1"), NEEDS("bee/1"))),
               ORR_INVALID, "in a cycle: bee -> cat -> dog -> bee");
    rig_refuse("", PLUGINS(PLUGIN("ant", PROVIDES("ant/1"), NEEDS("ant/1"))), ORR_INVALID,
               "ant -> ant");
}

Test(kernel_loader, a_failed_start_names_the_plugin_and_its_reason)
{
    copy_fixture("lamp", "mods/lamp.so");
    ASSERT_FAILS(load(MODS "[lamp]\nfault = start", NULL), ORR_FAILED,
                 "plugin \"lamp\" failed to start: there is no oil");
}

NOTING(start)
NOTING(turn)
NOTING_CALLBACK(one)
NOTING_CALLBACK(two)

/* `count` structs of `old_bytes` as a release with structs of `bytes` would have them, and then a
 * zeroed one. The allocation is exact, so that a sanitizer sees any read past it. */
static void *rebuild(const void *entries, size_t count, size_t old_bytes, uint32_t bytes,
                     size_t ends)
{
    char *table = calloc(count + ends, bytes);
    if (!table)
        abort();
    for (size_t i = 0; i < count; i++) {
        memset(table + i * bytes, 0x77, bytes);
        memcpy(table + i * bytes, (const char *)entries + i * old_bytes,
               bytes < old_bytes ? bytes : old_bytes);
        memcpy(table + i * bytes, &bytes, sizeof bytes);
    }
    return table;
}

static void run_rebuilt(uint32_t descriptor_bytes, uint32_t entry_bytes)
{
    const orr_callback_info entries[] = {ORR_CALLBACK(one, NULL), ORR_CALLBACK(two, NULL)};
    orr_callback_info *table = rebuild(entries, 2, sizeof *entries, entry_bytes, 1);
    orr_plugin *plugin =
        rebuild(PLUGIN("other", .callbacks = table, .start = start, .on_frame_cleanup = turn), 1,
                sizeof *plugin, descriptor_bytes, 0);
    rig *r = rig_start("", PLUGINS(plugin));
    ASSERT_OK(r->orr->call(r->orr, r->orr->callback(r->orr, "other.two"), NULL, 0));
    rig_frames(r, 1);
    rig_stop(r);
    free(plugin);
    free(table);
}

Test(kernel_loader, shorter_descriptors_and_entries_are_filled_with_zeroes)
{
    run_rebuilt(offsetof(orr_plugin, stop), offsetof(orr_callback_info, payload));
    assert_journal("other.start other.two");
}

Test(kernel_loader, longer_descriptors_and_entries_are_cut)
{
    run_rebuilt(sizeof(orr_plugin) + 64, sizeof(orr_callback_info) + 16);
    assert_journal("other.start other.two other.turn");
}

Test(kernel_loader, a_malformed_or_endless_table_is_refused)
{
    static orr_callback_info table[ORR_MAX_TABLE + 2];
    for (size_t i = 0; i <= ORR_MAX_TABLE; i++)
        table[i].size = sizeof *table;
    rig_refuse("", PLUGINS(PLUGIN("odd", .callbacks = table)), ORR_INVALID,
               "more than 1024 callbacks");
    table[1].size = 12345;
    rig_refuse("", PLUGINS(PLUGIN("odd", .callbacks = table)), ORR_INVALID,
               "must end with a zeroed entry");
}

Test(kernel_loader, as_many_plugins_as_the_limit_run_and_one_more_is_refused)
{
    static orr_plugin plugins[ORR_MAX_PLUGINS + 1];
    static const orr_plugin *list[ORR_MAX_PLUGINS + 2];
    for (size_t i = 0; i < COUNT_OF(plugins); i++) {
        plugins[i] = *PLUGIN(scratch_text("p%zu", i));
        list[i] = &plugins[i];
    }
    rig_refuse("", list, ORR_INVALID, "more than 512 plugins");
    rig *r = rig_start("[plugins]\np0 = off", list);
    rig_frames(r, 1);
    rig_stop(r);
}
