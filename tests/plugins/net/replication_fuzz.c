/* All that replication takes from a client is its receipt, which `net` has decoded. The input is
 * such receipts, true or not, between changes to a few entities. */
#include "plugins/net/replication/acquaintance.c" // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/interest.c"     // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/object.c"       // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/record.c"       // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/scene.c"        // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/snapshot.c"     // NOLINT(bugprone-suspicious-include)
#include "plugins/net/replication/triage.c"       // NOLINT(bugprone-suspicious-include)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    ENTITIES = 32,
    BUDGET = 100,
};

typedef struct puppet {
    int64_t value; /* its one flagged field */
    orr_point at;
    uint8_t generation; /* it is there while this is even */
} puppet;

static void pull_strings(puppet *puppets, wire_reader *r)
{
    const uint64_t choice = wire_get_int(r, 1);
    puppet *p = &puppets[choice % ENTITIES];
    p->generation = (uint8_t)(p->generation + choice / 64);
    if (choice & 32)
        p->value = (int64_t)wire_get_int(r, 8);
    else
        p->at = (orr_point){(orr_fixed)wire_get_int(r, 4), (orr_fixed)wire_get_int(r, 4)};
}

/* The first is the client's own. */
static void capture(replication_self *self, puppet *puppets)
{
    self->easel.number++;
    self->scene.spots.count = 0;
    if (!scene_reserve(&self->scene, ENTITIES, ENTITIES))
        abort();
    for (uint32_t id = 0; id < ENTITIES; id++) {
        const orr_block block = {.count = 1, .capacity = 1, .rows = &puppets[id].value};
        const uint64_t key = (uint64_t)puppets[id].generation << 32 | id;
        recipe r;
        if (puppets[id].generation % 2)
            continue;
        recipe_clear(&r);
        recipe_add(&r, 0, &block, 0);
        object_capture(&self->easel, &self->scene.objects.items[id], WIRE_ENTITY, key, !id, &r);
        scene_place(&self->scene, id, puppets[id].at, self->easel.number);
    }
    scene_sweep(&self->scene, &self->easel);
    if (!interest_index(&self->interest, &self->scene, self->radius))
        abort();
    interest_find(&self->interest, puppets->at, self->radius, ENTITIES);
}

/* Its number is mostly near that of the latest snapshot, on either side. */
static orr_receipt take_receipt(wire_reader *r, uint32_t number)
{
    const uint64_t flags = wire_get_int(r, 1);
    orr_receipt receipt = {.session = flags & 1, .wants_digest = flags & 2};
    receipt.number = number + 2 - (uint32_t)wire_get_n(r, UINT32_MAX);
    receipt.earlier = (uint32_t)wire_get_int(r, 4);
    return receipt;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    flagged field = {.kind = ORR_I64, .bytes = sizeof(int64_t)};
    table only = {.field_count = 1, .kept_bytes = object_value_bytes(&field)};
    replication_self self = {.orr = &(orr_context){.frame = &(orr_frame){0}},
                             .radius = 8192 * ORR_FIXED_ONE,
                             .max_bytes = BUDGET,
                             .metrics = &(replication_metrics){0},
                             .schema = {.tables = {&only, 1, 1}, .fields = {&field, 1, 1}}};
    viewer v = {.first = 1, .owner = 1};
    puppet puppets[ENTITIES] = {0};
    self.easel.schema = &self.schema;
    for (wire_reader r = wire_read(data, size); r.count;) {
        pull_strings(puppets, &r);
        capture(&self, puppets);
        const orr_receipt receipt = take_receipt(&r, self.easel.number);
        snapshot_write(&self, &v, &receipt, BUDGET, receipt.wants_digest);
        if (self.body.has_failed || self.body.count > BUDGET || v.acquaintances.count > ENTITIES)
            abort();
    }
    scene_free(&self.scene, &self.schema);
    interest_free(&self.interest);
    wire_free(&self.packed.memory);
    wire_free(&self.body);
    free(self.merged.items);
    free(self.candidates.items);
    free(v.acquaintances.items);
    return 0;
}
