// Gathers what a recording keeps of the framework's and the packages' inlined methods.
#include "readers/symbols/program_files.h"
#include "readers/symbols/store_state.h"

static bool note_tree(tl_arena *arena, const tl_trace *trace, const tl_map *module_by_id,
                      const tl_inline_tree *tree, tl_u64_array *methods) {
    for (uint32_t i = 0; i < tree->node_count; i++) {
        uint32_t index = tl_runtime_method_at(&trace->inlining, tree->nodes[i].method_id, tree->time);
        if (index == TL_NONE) continue;
        const tl_runtime_method *method = &trace->inlining.methods.items[index];
        uint32_t module = tl_map_get(module_by_id, method->module_id),
                 row = tl_token_index(method->token, TL_TOKEN_METHOD);
        if (module != TL_NONE && row != TL_NONE && !TL_PUSH(arena, methods, tl_pair(module, row)))
            return false;
    }
    return true;
}

// Each is an index of the trace's modules above a row. They are sorted, and may repeat.
static bool list_methods(tl_arena *arena, const tl_trace *trace, tl_u64_array *methods) {
    tl_map module_by_id = {0};
    for (uint32_t i = 0; i < trace->modules.count; i++)
        if (!tl_map_put(arena, &module_by_id, trace->modules.items[i].id, i)) return false;
    TL_EACH(const tl_inline_tree, tree, &trace->inlining.trees) {
        if (!note_tree(arena, trace, &module_by_id, tree, methods)) return false;
    }
    TL_SORT(methods, tl_compare_u64);
    return true;
}

// `*current` is the module that the file has reached.
static bool add_method(tl_arena *arena, tl_symbol_store *store, const tl_module *module, uint32_t row,
                       const tl_module **current, tl_text *file) {
    tl_symbol_finder finder = tl_symbol_finder_of(store);
    const tl_symbols *symbols = tl_find_symbols(store, module);
    tl_listed_method listed = {0};
    if (!symbols || symbols->is_own) return symbols != NULL;
    if (!finder.name_method(store, arena, module, row, &listed.name) ||
        !finder.read_il(store, arena, module, row, &listed.il))
        return false;
    if (!listed.name.type) return true;
    if (*current != module && !tl_list_module(arena, file, module)) return false;
    *current = module;
    return tl_list_method(arena, file, row, &listed);
}

bool tl_collect_inlined_names(tl_arena *arena, tl_symbol_store *store, const tl_trace *trace,
                              tl_program_file_array *files) {
    tl_u64_array methods = {0};
    tl_text file = {0};
    const tl_module *current = NULL;
    if (!list_methods(arena, trace, &methods)) return false;
    for (size_t i = 0; i < methods.count; i++) {
        uint64_t method = methods.items[i];
        if (i && method == methods.items[i - 1]) continue;
        if (!add_method(arena, store, &trace->modules.items[method >> 32], (uint32_t)method, &current, &file))
            return false;
    }
    tl_program_file listed = {"symbols/" TL_INLINED_NAMES_FILE, {(const uint8_t *)file.items, file.count}};
    return !file.count || TL_PUSH(arena, files, listed);
}
