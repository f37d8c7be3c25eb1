#include "analyzer/symbolizer/methods.h"

#include "analyzer/symbolizer/instantiations.h"
#include "dotnet/display_names.h"
#include "dotnet/fsharp.h"
#include "dotnet/ownership.h"

enum {
    NAMELESS = TL_NONE - 1, // In a map of methods.
    FARTHEST_NEIGHBOUR = 4096
};

static const tl_method_il no_il = {0};

static const tl_method_il *read_il(tl_methods *methods, const tl_method *method, uint32_t row) {
    const tl_symbol_finder *finder = &methods->finder;
    tl_method_il *il = method->symbols ? TL_NEW(methods->scratch, tl_method_il, 1) : NULL;
    return il && finder->read_il(finder->context, methods->scratch, method->module, row, il) ? il : &no_il;
}

const tl_method_il *tl_il_of(tl_methods *methods, tl_method *method) {
    bool has_pdb = method->symbols && method->symbols->status == TL_SYMBOLS_LOADED;
    if (!has_pdb && !method->is_in_tree) return &no_il;
    if (!method->il) method->il = read_il(methods, method, method->row);
    return method->il;
}

// A top-level type lies in one file, and its methods have consecutive rows. `step` is 1 or -1.
static const tl_sequence_point *neighbouring_point(tl_methods *methods, tl_method *method, int step) {
    uint32_t row = method->row;
    const tl_sequence_point *point = NULL;
    for (unsigned distance = 0; !point && distance < FARTHEST_NEIGHBOUR; distance++)
        point = tl_first_point(tl_points_of(method->symbols, row += (uint32_t)step));
    uint32_t type = point ? tl_il_of(methods, method)->outermost_type : 0;
    return type && read_il(methods, method, row)->outermost_type == type ? point : NULL;
}

// F# gives many closures no sequence points, but puts their line in their name.
static bool place_closure(tl_methods *methods, tl_method *method, const tl_function *function) {
    uint32_t line = method->symbols->status == TL_SYMBOLS_LOADED ? tl_line_of_closure(function) : 0;
    const tl_sequence_point *neighbour = line ? neighbouring_point(methods, method, -1) : NULL;
    if (line && !neighbour) neighbour = neighbouring_point(methods, method, 1);
    tl_sequence_point *point = neighbour ? TL_NEW(methods->scratch, tl_sequence_point, 1) : NULL;
    if (!point) return tl_ok(methods->scratch->diag);
    *point = (tl_sequence_point){.document = neighbour->document, .line = line, .end_line = line};
    method->points = (tl_method_points){point, 1};
    method->first_point = point;
    return true;
}

// The finder may have to take a lock, so it is asked once for each module.
static const tl_symbols *symbols_of(tl_methods *methods, const tl_module *module) {
    const tl_module_array *modules = &methods->trace->modules;
    if (!methods->symbols_by_module &&
        !(methods->symbols_by_module = TL_NEW(methods->scratch, const tl_symbols *, modules->count)))
        return NULL;
    const tl_symbols **known = &methods->symbols_by_module[module - modules->items];
    return *known ? *known : (*known = methods->finder.find(methods->finder.context, module));
}

static bool find_lines(tl_methods *methods, tl_method *method, tl_function *function) {
    if (!method->module || !methods->finder.find || method->row == TL_NONE) return true;
    if (!(method->symbols = symbols_of(methods, method->module))) return false;
    method->points = tl_points_of(method->symbols, method->row);
    method->first_point = tl_first_point(method->points);
    if (!method->first_point && !place_closure(methods, method, function)) return false;
    if (!method->first_point) return true;
    const tl_document *document = &method->symbols->documents.items[method->first_point->document];
    method->is_fsharp = document->language == TL_LANGUAGE_FSHARP;
    function->file = document->path;
    function->line = method->first_point->line;
    function->in_library = !method->symbols->is_own;
    return true;
}

static tl_category owner_of(const tl_method *method, const tl_function *function) {
    if (method->symbols) return method->symbols->owner;
    if (method->module && tl_is_framework_module(method->module)) return TL_CATEGORY_FRAMEWORK;
    return tl_owner_of_type(function->name, function->module);
}

tl_method *tl_method_of_function(const tl_methods *methods, uint32_t function) {
    uint32_t index = tl_map_get(&methods->by_function, function);
    return index == TL_NONE ? NULL : methods->all.items[index];
}

// `function` has its name and signature. The method becomes the last of `all`.
static tl_method *add_method(tl_methods *methods, const tl_module *module, uint32_t token,
                             tl_function function) {
    tl_method *method = TL_NEW(methods->scratch, tl_method, 1);
    if (!method) return NULL;
    *method = (tl_method){.module = module, .row = tl_token_index(token, TL_TOKEN_METHOD)};
    function.module = module ? module->name : "";
    if (!methods->is_raw) tl_merge_generated_method(&function);
    if (!find_lines(methods, method, &function) || !tl_set_display_name(methods->scratch, &function))
        return NULL;
    function.category = owner_of(method, &function);
    if (function.file && !(method->file = tl_profile_string(methods->profile, function.file))) return NULL;
    method->function = tl_profile_add_function(methods->profile, function);
    bool ok =
        method->function != TL_NONE &&
        tl_map_put(methods->scratch, &methods->by_function, method->function, (uint32_t)methods->all.count) &&
        TL_PUSH(methods->scratch, &methods->all, method);
    if (ok) method->as_callee = tl_callee_of(tl_function_of_method(methods, method));
    return ok ? method : NULL;
}

tl_method *tl_method_of_code(tl_methods *methods, const tl_code_range *code) {
    tl_function function = {
        .name = code->name, .signature = code->signature, .type_length = code->type_length};
    // A runtime that is recorded below the verbose level gives no names.
    if (!code->name && !(function.name = tl_format(methods->scratch, "[method 0x%08x]", code->token)))
        return NULL;
    if (!tl_add_type_arguments(methods, tl_runtime_method_of(methods->trace, code), &function)) return NULL;
    return add_method(methods, tl_module_of(methods->code, code), code->token, function);
}

static tl_method *find_or_add(tl_methods *methods, tl_map *known, uint64_t key,
                              const tl_runtime_method *described, const tl_module *module) {
    uint32_t index = tl_map_get(known, key);
    if (index != TL_NONE) return index == NAMELESS ? NULL : methods->all.items[index];
    tl_function function;
    if (!tl_name_runtime_method(methods, described, module, &function)) return NULL;
    tl_method *method = function.name && tl_add_type_arguments(methods, described, &function)
                            ? add_method(methods, module, described->token, function)
                            : NULL;
    return tl_map_put(methods->scratch, known, key, method ? (uint32_t)methods->all.count - 1 : NAMELESS)
               ? method
               : NULL;
}

tl_method *tl_method_of_inlinee(tl_methods *methods, uint32_t runtime_method) {
    if (runtime_method == TL_NONE) return NULL;
    const tl_runtime_method *described = &methods->trace->inlining.methods.items[runtime_method];
    return find_or_add(methods, &methods->by_runtime_method, runtime_method, described,
                       tl_module_of_runtime_method(methods, described));
}

tl_method *tl_method_in_module(tl_methods *methods, const tl_module *module, uint32_t row) {
    tl_runtime_method described = {.module_id = module->id, .token = TL_TOKEN_METHOD + row + 1};
    uint64_t key = tl_pair((uint32_t)(module - methods->trace->modules.items), row);
    return find_or_add(methods, &methods->by_row, key, &described, module);
}
