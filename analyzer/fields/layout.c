#include "analyzer/fields/layout.h"

#include "dotnet/heap_types.h"

#include <stdio.h>

enum {
    LONGEST_NAME = 512,
    DEEPEST_NESTING = 48 // Of base types and structs. This bounds the recursion.
};

static const tl_layout unknown_layout = {0}, empty_layout = {.is_known = true, .is_ordered = true};

static const tl_layout *layout_at(tl_type_system *system, uint32_t term, int depth);

tl_field tl_describe_field(tl_type_system *system, uint32_t term, const tl_table_member *member) {
    tl_bytes written = tl_field_as_written(member->name);
    const char *name = tl_keep_name(system, written.data, written.size);
    const char *type = tl_declaring_type_as_written(tl_name_of_term(system, term));
    return (tl_field){.name = name,
                      .certainty = TL_FIELD_CERTAIN,
                      .declared_by = type,
                      .member = name,
                      .is_own = system->modules.items[tl_term_at(system, term)->module].is_own};
}

static void add_slot(tl_type_system *system, tl_layout *layout, tl_slot slot) {
    if (layout->slots.count == TL_MOST_SLOTS || !TL_PUSH(system->arena, &layout->slots, slot))
        layout->is_known = false;
}

static const char *join_names(tl_type_system *system, const char *outer, const char *inner) {
    char joined[LONGEST_NAME];
    snprintf(joined, sizeof joined, "%s.%s", outer, inner);
    return tl_keep_name(system, joined, strlen(joined));
}

// `outer` is the struct field that holds the part; NULL for a base type.
static void add_part(tl_type_system *system, tl_layout *layout, const tl_layout *part,
                     const tl_field *outer) {
    layout->is_known &= part->is_known;
    layout->is_ordered &= part->is_ordered;
    TL_EACH(const tl_slot, inner, &part->slots) {
        tl_slot slot = *inner;
        if (outer) {
            // The user's field is the one to change, even when it is a framework's struct that holds the
            // reference.
            if (outer->is_own && !inner->field.is_own) slot.field = *outer;
            slot.field.name = join_names(system, outer->name, inner->field.name);
        }
        add_slot(system, layout, slot);
    }
}

static void add_references(tl_type_system *system, tl_layout *layout, uint32_t term, int depth) {
    tl_member_list members = tl_members_of(system, term);
    TL_EACH(const tl_table_member, member, &members) {
        if (member->storage != TL_STORAGE_BASE && member->storage != TL_STORAGE_INSTANCE) continue;
        uint32_t type = tl_member_type(system, term, member);
        const tl_type_table *table = system->modules.items[tl_term_at(system, term)->module].table;
        tl_word_kind first = table->words.items[member->type.first].kind;
        if (member->storage == TL_STORAGE_BASE)
            add_part(system, layout, layout_at(system, type, depth + 1), NULL);
        else if (type == TL_UNKNOWN_TERM && first != TL_WORD_UNKNOWN) // It may be a struct.
            layout->is_known = false;
        else if (!tl_term_at(system, type)->is_struct)
            add_slot(system, layout, (tl_slot){tl_describe_field(system, term, member), type});
    }
}

static void add_structs(tl_type_system *system, tl_layout *layout, uint32_t term, int depth) {
    tl_member_list members = tl_members_of(system, term);
    TL_EACH(const tl_table_member, member, &members) {
        if (member->storage != TL_STORAGE_INSTANCE || !layout->is_known) continue;
        uint32_t type = tl_member_type(system, term, member);
        if (!tl_term_at(system, type)->is_struct) continue;
        const tl_layout *part = layout_at(system, type, depth + 1);
        tl_field outer = part->slots.count ? tl_describe_field(system, term, member) : (tl_field){0};
        add_part(system, layout, part, &outer);
    }
}

static const tl_layout *layout_at(tl_type_system *system, uint32_t term, int depth) {
    if (tl_term_at(system, term)->layout) return tl_term_at(system, term)->layout;
    const tl_table_type *definition = tl_definition_of(system, term);
    if (!definition)
        return tl_has_no_references(tl_name_of_term(system, term)) ? &empty_layout : &unknown_layout;
    tl_layout *layout = depth < DEEPEST_NESTING ? TL_NEW(system->arena, tl_layout, 1) : NULL;
    if (!layout) return &unknown_layout;
    // A type that contains itself finds this, and is then unknown.
    system->terms.items[term].layout = layout;
    tl_layout built = empty_layout;
    add_references(system, &built, term, depth);
    add_structs(system, &built, term, depth);
    if (built.slots.count && (definition->flags & TL_TYPE_HAS_OWN_LAYOUT || !system->has_usual_layout))
        built.is_ordered = false;
    *layout = built;
    return layout;
}

const tl_layout *tl_layout_of(tl_type_system *system, uint32_t term) {
    if (!tl_is_array_term(tl_term_at(system, term))) return layout_at(system, term, 0);
    uint32_t element = tl_term_argument(system, term, 0);
    return tl_term_at(system, element)->is_struct ? layout_at(system, element, 0) : &unknown_layout;
}
