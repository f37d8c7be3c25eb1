#include "library/field_names.h"

#include "analyzer/fields/heap_terms.h"
#include "analyzer/fields/references.h"
#include "analyzer/fields/statics.h"
#include "dotnet/ownership.h"
#include "library/catalogue_state.h"
#include "readers/symbols/type_tables.h"

// A system grows with the modules of each snapshot. Two versions of .NET must not share one, since a name
// would then stand for two layouts.
typedef struct tl_runtime_types {
    const tl_type_table *core_library; // NULL if it was not found.
    tl_type_system system;
    tl_map modules_by_table;
    struct tl_runtime_types *next;
} tl_runtime_types;

static tl_runtime_types *types_for(tl_catalogue *catalogue, const tl_heap *heap) {
    const tl_type_table *core_library = NULL;
    TL_EACH(const tl_module, module, &heap->modules) {
        if (strcmp(module->name, "System.Private.CoreLib") == 0)
            core_library = tl_find_type_table(catalogue->symbols, module);
    }
    tl_runtime_types *types = catalogue->runtime_types;
    while (types && types->core_library != core_library) types = types->next;
    if (types || !(types = TL_NEW(&catalogue->arena, tl_runtime_types, 1))) return types;
    *types = (tl_runtime_types){.core_library = core_library, .next = catalogue->runtime_types};
    return tl_begin_type_system(&catalogue->arena, &types->system) ? catalogue->runtime_types = types : NULL;
}

static bool is_own_module(tl_symbol_store *store, const tl_module *module) {
    const tl_symbols *symbols = tl_is_framework_module(module) ? NULL : tl_find_symbols(store, module);
    return symbols && symbols->owner == TL_CATEGORY_OWN;
}

// The module's index in the system; TL_NONE if it has no table.
static uint32_t add_module(tl_catalogue *catalogue, tl_runtime_types *types, const tl_module *module) {
    const tl_type_table *table = tl_find_type_table(catalogue->symbols, module);
    uint32_t *index = table ? tl_map_at(&catalogue->arena, &types->modules_by_table, (uintptr_t)table) : NULL;
    if (index && *index == TL_NONE &&
        tl_add_module_types(&types->system, table, is_own_module(catalogue->symbols, module)))
        *index = (uint32_t)types->system.modules.count - 1;
    return index ? *index : TL_NONE;
}

static bool name_fields(tl_catalogue *catalogue, tl_arena *scratch, tl_heap *heap, bool with_references) {
    tl_runtime_types *types = types_for(catalogue, heap);
    uint32_t *modules = TL_NEW(scratch, uint32_t, heap->modules.count);
    if (!types || !modules) return false;
    for (size_t i = 0; i < heap->modules.count; i++)
        modules[i] = add_module(catalogue, types, &heap->modules.items[i]);
    if (!types->system.modules.count) return true;
    const uint32_t *terms =
        tl_ok(scratch->diag) ? tl_terms_of_heap(scratch, &types->system, heap, modules) : NULL;
    if (terms) tl_mark_delegates(&types->system, terms, heap);
    if (!terms || (!heap->has_named_statics && !tl_name_statics(&types->system, terms, heap))) return false;
    heap->has_named_statics = true;
    return !with_references || tl_name_references(&types->system, terms, heap);
}

bool tl_add_field_names(tl_catalogue *catalogue, tl_heap *heap, bool with_references) {
    bool is_done = with_references ? heap->edge_fields != NULL : heap->has_named_statics;
    if (is_done || !tl_has_type_tokens(heap)) return true;
    tl_arena scratch = tl_arena_new(heap->arena->diag);
    bool ok = name_fields(catalogue, &scratch, heap, with_references);
    tl_arena_free(&scratch);
    return ok && tl_ok(heap->arena->diag);
}
