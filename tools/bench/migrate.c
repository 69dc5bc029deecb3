/* Migrating a million rows, beside copying them. */
#include "bench.h"
#include "copy.h"
#include "stall.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 1000000,
    ROUNDS = 21,
};

typedef struct old_unit {
    uint64_t id;
    orr_fixed x;
    orr_fixed y;
    uint16_t hp;
    uint16_t team;
    float speed;
    uint32_t orders;
    uint32_t legacy;
} old_unit;

/* One field is widened and renamed, one added and one removed, and all are reordered. */
typedef struct new_unit {
    orr_fixed x;
    orr_fixed y;
    uint32_t health;
    uint16_t armour;
    uint16_t team;
    uint64_t id;
    uint32_t orders;
    float speed;
} new_unit;

ORR_TYPE(old_type, old_unit, ORR_FIELD(old_unit, id, ORR_U64), ORR_FIELD(old_unit, x, ORR_FIXED),
         ORR_FIELD(old_unit, y, ORR_FIXED), ORR_FIELD(old_unit, hp, ORR_U16),
         ORR_FIELD(old_unit, team, ORR_U16), ORR_FIELD(old_unit, speed, ORR_F32),
         ORR_FIELD(old_unit, orders, ORR_U32), ORR_FIELD(old_unit, legacy, ORR_U32));

ORR_TYPE(new_type, new_unit, ORR_FIELD(new_unit, x, ORR_FIXED), ORR_FIELD(new_unit, y, ORR_FIXED),
         ORR_FIELD(new_unit, health, ORR_U32, .was = "hp"),
         ORR_FIELD(new_unit, armour, ORR_U16, .initial = 5), ORR_FIELD(new_unit, team, ORR_U16),
         ORR_FIELD(new_unit, id, ORR_U64), ORR_FIELD(new_unit, orders, ORR_U32),
         ORR_FIELD(new_unit, speed, ORR_F32));

typedef struct army_self {
    const orr_block *units;
    bool has_columns;
} army_self;

static orr_status muster(orr_context *orr)
{
    const army_self *self = orr->self;
    const orr_block *units = self->units;
    ORR_TRY(orr->resize(orr, units, ROWS));
    ORR_EACH_ENTRY (orr_field, field, self->has_columns ? old_type.fields : NULL)
        memset(orr_column(units, field->offset), 1, (size_t)ROWS * field->bytes);
    if (!self->has_columns)
        memset(units->rows, 1, ROWS * sizeof(old_unit));
    return ORR_OK;
}

static orr_status time_migration_ns(const bench_paths *paths, orr_layout layout, double *ns)
{
    const orr_block_info before[] = {ORR_BLOCK(army_self, units, &old_type, .layout = layout), {0}};
    const orr_block_info after[] = {ORR_BLOCK(army_self, units, &new_type, .layout = layout), {0}};
    const orr_plugin old = {
        ORR_PLUGIN_HEAD,
        .name = "army",
        .self_bytes = sizeof(army_self),
        .settings =
            ORR_TABLE(orr_setting, ORR_SETTING(army_self, has_columns, ORR_SETTING_BOOL,
                                               layout == ORR_LAYOUT_COLUMNS ? "on" : "off", "")),
        .blocks = before,
        .start = muster};
    orr_plugin fresh = old;
    fresh.blocks = after;

    stall_timer timer = {0};
    orr_kernel *kernel = NULL;
    orr_status status = bench_create_kernel(paths, stall_options(&timer), &kernel);
    if (status == ORR_OK)
        status = orr_kernel_add_plugin(kernel, &old);
    if (status == ORR_OK)
        status = orr_kernel_start(kernel);
    if (status == ORR_OK)
        status =
            stall_time_ns(kernel, &timer,
                          (orr_edit)ORR_EDIT(ORR_EDIT_SWAP, .name = "army", .plugin = &fresh), ns);
    orr_kernel_destroy(kernel);
    return status;
}

static orr_status measure(const bench_paths *paths, orr_layout layout)
{
    double migrations_ns[ROUNDS];
    double copies_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        ORR_TRY(time_migration_ns(paths, layout, &migrations_ns[round]));
        if ((copies_ns[round] = copy_time_ns(ROWS * sizeof(old_unit))) < 0)
            return ORR_NO_MEMORY;
    }
    table_compare(layout == ORR_LAYOUT_ROWS ? "Migrating 1M rows of 32 bytes"
                                            : "The same, in columns",
                  bench_percentile(migrations_ns, ROUNDS, 50), "memcpy",
                  bench_percentile(copies_ns, ROUNDS, 50), 4);
    return ORR_OK;
}

orr_status bench_migrate(const bench_paths *paths)
{
    ORR_TRY(measure(paths, ORR_LAYOUT_ROWS));
    return measure(paths, ORR_LAYOUT_COLUMNS);
}
