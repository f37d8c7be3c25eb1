#include "library/native_types.h"

#include "base/text.h"
#include "dotnet/native_aot.h"
#include "dotnet/ownership.h"
#include "readers/symbols/native_types.h"

static bool apply_name(tl_heap *heap, tl_reported_type *type, const char *mangled, const char *program) {
    tl_demangled_type demangled;
    if (!tl_demangle_type(heap->arena, mangled, program, &demangled)) return false;
    type->name = demangled.name;
    type->is_unnamed = false;
    type->is_array = tl_ends_with(type->name, "[]");
    type->has_owner = true;
    type->owner = tl_owner_of_type(type->name, demangled.assembly);
    return true;
}

static bool name_types(tl_symbol_store *store, tl_arena *scratch, tl_heap *heap) {
    tl_native_type *found = TL_NEW(scratch, tl_native_type, heap->reported.count);
    const char *path = heap->modules.items[0].path;
    if (!found) return false;
    // The module's id is where its image lies.
    for (size_t i = 0; i < heap->reported.count; i++)
        found[i].address = heap->reported.items[i].id - heap->modules.items[0].id;
    if (!tl_find_native_types(store, scratch, path, found, heap->reported.count)) return false;
    size_t named = 0;
    for (size_t i = 0; i < heap->reported.count; i++) {
        if (found[i].mangled &&
            !apply_name(heap, &heap->reported.items[i], found[i].mangled, tl_base_name(path)))
            return false;
        named += found[i].mangled != NULL;
    }
    if (!named) TL_WARN(heap->arena->diag, native_types_unnamed, heap->snapshot.name);
    return true;
}

bool tl_name_native_types(tl_symbol_store *store, tl_heap *heap) {
    tl_arena scratch = tl_arena_new(heap->arena->diag);
    bool ok = name_types(store, &scratch, heap);
    tl_arena_free(&scratch);
    return ok;
}
