#include "kept.h"

#include "kernel.h"
#include "layout.h"
#include "name.h"

#include <string.h>

/* One consumer's hold on a field. Consumers that bind alike share `field`. */
typedef struct orr_binding {
    struct orr_binding *next;
    orr_claim claim;
    orr_field *field;
} orr_binding;

orr_kept_type *orr_kept_find(const orr_kernel *kernel, const orr_type *type)
{
    orr_kept_type *kept =
        type && type->name ? orr_index_find(kernel->kept_types_by_name, type->name) : NULL;
    while (kept && &kept->type != type)
        kept = kept->namesake;
    return kept;
}

/* A consumer has the members of a struct compiled in, so those cannot move under it. */
static bool nests_alike(const orr_field *a, const orr_field *b)
{
    return !a->type || orr_type_matches(a->type, b->type);
}

static orr_status follow(orr_field *bound, const orr_type *layout)
{
    const orr_field *field = NULL;
    ORR_TRY(orr_type_find_field(layout, bound->name, bound->kind, orr_field_count(bound), &field));
    if (!nests_alike(bound, field))
        return ORR_FAIL(ORR_INVALID, "the members of field \"%s\" have changed", bound->name);
    bound->offset = field->offset;
    return ORR_OK;
}

static void set_layout(orr_kept_type *kept, const orr_type *layout)
{
    kept->layout = layout;
    kept->type = (orr_type){sizeof kept->type, layout->row_bytes, kept->type.name, layout->fields};
    const orr_saved_error saved = orr_error_save();
    ORR_EACH (const orr_binding, binding, kept->bindings)
        follow(binding->field, layout); /* a failure counts only once all have attached */
    orr_error_restore(&saved);
}

orr_status orr_kept_verify(const orr_kernel *kernel)
{
    ORR_EACH (const orr_kept_type, kept, kernel->kept_types)
        ORR_EACH (const orr_binding, binding, kept->layout_before ? kept->bindings : NULL)
            if (orr_claim_holds(binding->claim))
                ORR_TRY(ORR_WITHIN(
                    orr_change_blame(kernel->change, follow(binding->field, kept->layout),
                                     kept->claim.owner->name),
                    "plugin \"%s\" uses \"%s.%s\"; rebuild the two together",
                    binding->claim.owner->name, kept->type.name, binding->field->name));
    return ORR_OK;
}

void orr_kept_warn_of_lapses(const orr_kernel *kernel)
{
    ORR_EACH (const orr_kept_type, kept, kernel->kept_types) {
        const orr_instance *owner = kept->claim.owner;
        /* The counter has moved twice: as the last `self` ended, and as this one began. */
        if (owner->member && owner->member->renews && kept->claim.attachment &&
            kept->claim.attachment + 2 == owner->attachment)
            orr_change_warn(kernel->change,
                            "%s does not declare \"%s\" in attach; its rows stay as they are",
                            owner->name, kept->type.name);
    }
}

void orr_kept_conclude(const orr_kernel *kernel, bool is_undone)
{
    ORR_EACH (orr_kept_type, kept, kernel->kept_types) {
        if (kept->layout_before && is_undone)
            set_layout(kept, kept->layout_before);
        kept->layout_before = NULL;
    }
}

static orr_status keep_again(orr_kept_type *kept, const orr_type *declared)
{
    orr_instance *owner = kept->claim.owner;
    const orr_type *old = orr_type_checked(kept->layout)->declared;
    const bool is_recalled = kept->claim.attachment == 0; /* so it has only what a schema says */
    const bool may_change = owner->kernel->change ? !orr_claim_holds(kept->claim) : is_recalled;
    if (!may_change && !orr_type_matches(old, declared))
        return ORR_FAIL(
            ORR_INVALID,
            "\"%s\" is kept already, with another layout; a swap can change one that is "
            "declared in attach",
            kept->type.name);
    kept->claim = orr_claim_by(owner);
    if (!may_change || old == declared)
        return ORR_OK;

    const orr_type *layout = NULL;
    ORR_TRY(orr_layout_succeed(owner, kept->layout, declared, &layout));
    orr_layout_describe(owner, kept->type.name, old, declared);
    kept->layout_before = owner->kernel->change ? kept->layout : NULL;
    set_layout(kept, layout);
    return orr_block_follow(owner->kernel, kept);
}

/* Makes it, with no claim, if there is none of that name. */
static orr_status find_or_make(orr_instance *owner, const char *name, const orr_type *layout,
                               orr_kept_type **found)
{
    orr_kernel *kernel = owner->kernel;
    ORR_TRY(orr_name_check_key("a type", name));
    orr_kept_type *namesake = orr_index_find(kernel->kept_types_by_name, name);
    for (*found = namesake; *found; *found = (*found)->namesake)
        if ((*found)->claim.owner == owner)
            return ORR_OK;
    if (kernel->kept_type_count == ORR_MAX_KEPT_TYPES)
        return ORR_FAIL(ORR_LIMIT, "more than %d types are kept", ORR_MAX_KEPT_TYPES);
    orr_kept_type *made = orr_arena_new(&kernel->arena, sizeof *made);
    if (!made || !(made->type.name = orr_arena_copy_text(&kernel->arena, name)))
        return ORR_NO_MEMORY;
    ORR_TRY(orr_index_put(&kernel->kept_types_by_name, &kernel->arena, name, made));
    made->namesake = namesake;
    made->claim.owner = owner;
    set_layout(made, layout);
    made->next = kernel->kept_types;
    *found = kernel->kept_types = made;
    kernel->kept_type_count++;
    return ORR_OK;
}

orr_status orr_kept_recall(orr_instance *owner, const char *name, const orr_type *type,
                           orr_kept_type **kept)
{
    ORR_TRY(orr_type_copy(owner->kernel, type, ORR_TYPE_WHOLE, &type));
    return find_or_make(owner, name, type, kept);
}

orr_status orr_kept_keep(orr_context *orr, const char *name, const orr_type *type,
                         const orr_type **kept)
{
    orr_instance *owner = orr_instance_of(orr);
    orr_kernel *kernel = owner->kernel;
    const orr_type *declared = NULL;
    orr_kept_type *found = NULL;
    ORR_TRY(orr_kernel_check_thread(kernel, "keep a type"));
    ORR_TRY(orr_type_copy(kernel, type, ORR_TYPE_WHOLE, &declared));
    ORR_TRY(find_or_make(owner, name, declared, &found));
    ORR_TRY(keep_again(found, declared));
    *kept = &found->type;
    return ORR_OK;
}

static orr_status bind(orr_instance *consumer, orr_kept_type *kept, orr_field wanted,
                       const orr_field **field)
{
    orr_arena *arena = &consumer->kernel->arena;
    orr_field *shared = NULL;
    ORR_EACH (orr_binding, binding, kept->bindings) {
        orr_field *bound = binding->field;
        if (strcmp(bound->name, wanted.name) != 0 || bound->kind != wanted.kind ||
            bound->bytes != wanted.bytes || !nests_alike(bound, &wanted))
            continue;
        *field = shared = bound;
        if (binding->claim.owner == consumer) {
            binding->claim = orr_claim_by(consumer);
            return ORR_OK;
        }
    }
    if (!shared) {
        wanted.name = orr_arena_copy_text(arena, wanted.name);
        if (!wanted.name || !(shared = orr_arena_new(arena, sizeof *shared)))
            return ORR_NO_MEMORY;
        *shared = wanted;
    }
    orr_binding *added = orr_arena_new(arena, sizeof *added);
    if (!added)
        return ORR_NO_MEMORY;
    *added = (orr_binding){kept->bindings, orr_claim_by(consumer), shared};
    kept->bindings = added;
    *field = shared;
    return ORR_OK;
}

orr_status orr_kept_bind(orr_context *orr, const orr_type *type, const char *name, orr_kind kind,
                         uint32_t count, const orr_field **field)
{
    ORR_TRY(orr_kernel_check_thread(orr_kernel_of(orr), "bind a field"));
    orr_kept_type *kept = orr_kept_find(orr_kernel_of(orr), type);
    if (!kept)
        return ORR_FAIL(ORR_INVALID, "fields are bound in a type that keep_type gave");
    ORR_TRY(orr_name_check_key("a field", name));
    const orr_field *found = NULL;
    ORR_TRY(ORR_WITHIN(orr_type_find_field(type, name, kind, count, &found), "%s", type->name));
    orr_field wanted = *found;
    wanted.name = name;
    return bind(orr_instance_of(orr), kept, wanted, field);
}
