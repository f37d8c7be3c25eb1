#include "library/symbols.h"

#include "dotnet/ownership.h"

enum {
    MOST_MODULES_NAMED = 5
};

bool tl_load_own_program(tl_arena *arena, tl_symbol_store *store, tl_own_program *program) {
    *program = (tl_own_program){0};
    for (size_t i = 0; i < tl_symbol_store_count(store); i++) {
        const tl_module *module = tl_symbol_store_module(store, i).module;
        if (tl_is_framework_module(module)) continue;
        tl_own_module own = {module->name, tl_find_symbols(store, module), NULL};
        if (own.symbols && own.symbols->is_own && (own.assembly = tl_find_assembly(store, module)) &&
            (!TL_PUSH(arena, &program->modules, own) || !tl_add_building_sites(arena, &own, &program->sites)))
            return false;
    }
    return tl_ok(arena->diag);
}

const char *tl_modules_without_symbols(tl_arena *arena, const tl_symbol_store *store) {
    const char *names = "";
    size_t count = 0;
    for (size_t i = 0; names && i < tl_symbol_store_count(store); i++) {
        tl_module_symbols entry = tl_symbol_store_module(store, i);
        if (!entry.symbols || entry.symbols->status == TL_SYMBOLS_LOADED ||
            entry.symbols->owner != TL_CATEGORY_OWN)
            continue;
        if (count++ < MOST_MODULES_NAMED)
            names = tl_format(arena, "%s%s%s", names, count > 1 ? ", " : "", entry.module->name);
    }
    if (!names || !count) return NULL;
    return count > MOST_MODULES_NAMED ? tl_format(arena, "%s and %zu more", names, count - MOST_MODULES_NAMED)
                                      : names;
}

static int compare_modules(const void *left, const void *right) {
    const tl_module_symbols *a = left, *b = right;
    int order = TL_COMPARE(b->symbols->is_own, a->symbols->is_own);
    if (!order) order = TL_COMPARE(a->symbols->owner, b->symbols->owner);
    if (!order) order = strcmp(a->module->name, b->module->name);
    return order ? order : memcmp(a->module->pdb_guid, b->module->pdb_guid, sizeof a->module->pdb_guid);
}

bool tl_list_modules(tl_arena *arena, tl_symbol_store *store, tl_module_list *modules) {
    *modules = (tl_module_list){0};
    for (size_t i = 0; i < tl_symbol_store_count(store); i++) {
        tl_module_symbols entry = tl_symbol_store_module(store, i);
        if (!(entry.symbols = tl_find_symbols(store, entry.module)) || !TL_PUSH(arena, modules, entry))
            return false;
    }
    TL_SORT(modules, compare_modules);
    return true;
}
