#include "analyzer/fields/subtyping.h"

#include <string.h>

enum {
    MOST_SUPERTYPES = 256,
    DEEPEST_COMPARISON = 4, // Arguments that are nested deeper count as fitting. This bounds the recursion.
};

typedef struct tl_supertypes {
    tl_u32_array terms; // The type itself, its base types and its interfaces.
    bool is_complete;
} supertypes;

static bool is_object(const tl_type_system *system, uint32_t term) {
    return strcmp(tl_name_of_term(system, term), "System.Object") == 0;
}

static void add_supertype(tl_type_system *system, supertypes *found, uint32_t term) {
    TL_EACH(const uint32_t, known, &found->terms) {
        if (*known == term) return;
    }
    if (found->terms.count == MOST_SUPERTYPES || !TL_PUSH(system->arena, &found->terms, term) ||
        (!tl_definition_of(system, term) && !is_object(system, term)))
        found->is_complete = false;
}

// NULL when there is no memory.
static const supertypes *supertypes_of(tl_type_system *system, uint32_t term) {
    if (tl_term_at(system, term)->supertypes) return tl_term_at(system, term)->supertypes;
    supertypes *found = TL_NEW(system->arena, supertypes, 1);
    if (!found) return NULL;
    found->is_complete = true;
    add_supertype(system, found, term);
    for (size_t i = 0; i < found->terms.count; i++) {
        tl_member_list members = tl_members_of(system, found->terms.items[i]);
        TL_EACH(const tl_table_member, member, &members) {
            if (member->storage == TL_STORAGE_BASE || member->storage == TL_STORAGE_INTERFACE)
                add_supertype(system, found, tl_member_type(system, found->terms.items[i], member));
        }
    }
    return system->terms.items[term].supertypes = found;
}

static bool fits(tl_type_system *system, uint32_t object, uint32_t field, int depth);

// Types are compared by name, because a process may load one assembly in several versions.
static bool may_be_same(const tl_type_system *system, uint32_t a, uint32_t b, int depth) {
    if (a == b || a == TL_UNKNOWN_TERM || b == TL_UNKNOWN_TERM || depth > DEEPEST_COMPARISON) return true;
    const tl_term *x = tl_term_at(system, a), *y = tl_term_at(system, b);
    if (x->name != y->name) return false;
    for (uint32_t i = 0; i < TL_MIN(x->argument_count, y->argument_count); i++)
        if (!may_be_same(system, tl_term_argument(system, a, i), tl_term_argument(system, b, i), depth + 1))
            return false;
    return true;
}

// The table does not say which way each parameter of an interface or a delegate varies, so both are allowed.
static bool may_vary_into(tl_type_system *system, uint32_t supertype, uint32_t field, int depth) {
    const tl_table_type *definition = tl_definition_of(system, field);
    if (definition && !(definition->flags & (TL_TYPE_IS_INTERFACE | TL_TYPE_IS_DELEGATE))) return false;
    uint32_t count =
        TL_MIN(tl_term_at(system, supertype)->argument_count, tl_term_at(system, field)->argument_count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t has = tl_term_argument(system, supertype, i), wants = tl_term_argument(system, field, i);
        if (may_be_same(system, has, wants, depth)) continue;
        if (tl_term_at(system, has)->is_struct || tl_term_at(system, wants)->is_struct) return false;
        if (!fits(system, has, wants, depth + 1) && !fits(system, wants, has, depth + 1)) return false;
    }
    return true;
}

static bool is_supertype_of_arrays(const char *name) {
    static const char *const names[] = {
        "System.Array",
        "System.ICloneable",
        "System.Collections.IList",
        "System.Collections.ICollection",
        "System.Collections.IEnumerable",
        "System.Collections.IStructuralComparable",
        "System.Collections.IStructuralEquatable",
        "System.Collections.Generic.IList`1",
        "System.Collections.Generic.ICollection`1",
        "System.Collections.Generic.IEnumerable`1",
        "System.Collections.Generic.IReadOnlyList`1",
        "System.Collections.Generic.IReadOnlyCollection`1",
    };
    for (size_t i = 0; i < TL_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0) return true;
    return false;
}

static bool array_fits(tl_type_system *system, uint32_t array, uint32_t field, int depth) {
    if (!tl_is_array_term(tl_term_at(system, field)))
        return is_supertype_of_arrays(tl_name_of_term(system, field));
    uint32_t has = tl_term_argument(system, array, 0), wants = tl_term_argument(system, field, 0);
    if (tl_term_at(system, has)->is_struct || tl_term_at(system, wants)->is_struct)
        return may_be_same(system, has, wants, depth);
    return fits(system, has, wants, depth + 1);
}

static bool fits(tl_type_system *system, uint32_t object, uint32_t field, int depth) {
    if (may_be_same(system, object, field, depth) || is_object(system, field)) return true;
    if (tl_is_array_term(tl_term_at(system, object))) return array_fits(system, object, field, depth);
    if (tl_is_array_term(tl_term_at(system, field))) return false;
    const supertypes *all = supertypes_of(system, object);
    if (!all || !all->is_complete) return true;
    TL_EACH(const uint32_t, supertype, &all->terms) {
        if (tl_term_at(system, *supertype)->name != tl_term_at(system, field)->name) continue;
        if (may_be_same(system, *supertype, field, depth) || may_vary_into(system, *supertype, field, depth))
            return true;
    }
    return false;
}

bool tl_term_fits(tl_type_system *system, uint32_t object, uint32_t field) {
    if (object == field) return true;
    uint32_t known = tl_map_get(&system->fits, tl_pair(object, field));
    if (known != TL_NONE) return known;
    bool result = fits(system, object, field, 0);
    tl_map_put(system->arena, &system->fits, tl_pair(object, field), result);
    return result;
}

const tl_u32_array *tl_known_supertypes(tl_type_system *system, uint32_t object) {
    if (tl_term_at(system, object)->name == TL_NONE) return NULL;
    const supertypes *all = supertypes_of(system, object);
    return all && all->is_complete ? &all->terms : NULL;
}

uint32_t tl_required_name(const tl_type_system *system, uint32_t field) {
    return is_object(system, field) ? TL_NONE : tl_term_at(system, field)->name;
}
