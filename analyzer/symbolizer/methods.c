#include "analyzer/symbolizer/methods.h"

#include "analyzer/symbolizer/instantiations.h"
#include "dotnet/display_names.h"
#include "dotnet/fsharp.h"
#include "dotnet/ownership.h"

enum {
    NAMELESS = TL_NONE - 1, // In a map of methods.
    FARTHEST_NEIGHBOUR = 4096
};

const tl_method_il *tl_il_of(tl_methods *methods, tl_method *method) {
    const tl_symbol_finder *finder = &methods->finder;
    if (method->has_il || !method->symbols ||
        (method->symbols->status != TL_SYMBOLS_LOADED && !method->is_in_tree))
        return &method->il;
    method->has_il = true;
    if (!finder->read_il(finder->context, methods->scratch, method->module, method->row, &method->il))
        method->il = (tl_method_il){0};
    return &method->il;
}

// A top-level type lies in one file, and its methods have consecutive rows. `step` is 1 or -1.
static const tl_sequence_point *neighbouring_point(tl_methods *methods, tl_method *method, int step) {
    uint32_t row = method->row;
    const tl_sequence_point *point = NULL;
    for (unsigned distance = 0; !point && distance < FARTHEST_NEIGHBOUR; distance++)
        point = tl_first_point(tl_points_of(method->symbols, row += (uint32_t)step));
    const tl_symbol_finder *finder = &methods->finder;
    uint32_t type = point ? finder->outermost_type(finder->context, method->module, method->row) : 0;
    return type && finder->outermost_type(finder->context, method->module, row) == type ? point : NULL;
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
    if (!method->symbols) return true;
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
    uint32_t index = function < methods->by_function.count ? methods->by_function.items[function] : TL_NONE;
    return index == TL_NONE ? NULL : methods->all.items[index];
}

// It becomes the last of `all`. NULL on failure.
static tl_method *new_method(tl_methods *methods, const tl_module *module, uint32_t row) {
    tl_method *method = TL_NEW(methods->scratch, tl_method, 1);
    if (!method) return NULL;
    *method =
        (tl_method){.function = TL_NONE, .index = (uint32_t)methods->all.count, .module = module, .row = row};
    if (!TL_PUSH(methods->scratch, &methods->all, method)) return NULL;
    if (!module || !methods->finder.find || row == TL_NONE) return method;
    if (!(method->symbols = symbols_of(methods, module))) return NULL;
    method->points = tl_points_of(method->symbols, row);
    return method;
}

// `function` has its name and signature.
static bool give_function(tl_methods *methods, tl_method *method, tl_function function) {
    function.module = method->module ? method->module->name : "";
    if (!methods->is_raw) tl_merge_generated_method(&function);
    if (!find_lines(methods, method, &function) || !tl_set_display_name(methods->scratch, &function))
        return false;
    function.category = owner_of(method, &function);
    if (function.file && !(method->file = tl_profile_string(methods->profile, function.file))) return false;
    method->function = tl_profile_add_function(methods->profile, function);
    if (method->function == TL_NONE) return false;
    method->as_callee = tl_callee_of(tl_function_of_method(methods, method));
    while (methods->by_function.count <= method->function)
        if (!TL_PUSH(methods->scratch, &methods->by_function, TL_NONE)) return false;
    methods->by_function.items[method->function] = method->index;
    return true;
}

static tl_method *add_method(tl_methods *methods, const tl_module *module, uint32_t token,
                             tl_function function) {
    tl_method *method = new_method(methods, module, tl_token_index(token, TL_TOKEN_METHOD));
    return method && give_function(methods, method, function) ? method : NULL;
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

tl_method *tl_method_of_inlinee(tl_methods *methods, uint32_t runtime_method) {
    const tl_inlining *inlining = &methods->trace->inlining;
    if (runtime_method == TL_NONE ||
        (!methods->by_runtime_method &&
         !(methods->by_runtime_method = tl_new_indices(methods->scratch, inlining->methods.count))))
        return NULL;
    uint32_t *known = &methods->by_runtime_method[runtime_method];
    if (*known != TL_NONE) return *known == NAMELESS ? NULL : methods->all.items[*known];
    const tl_runtime_method *described = &inlining->methods.items[runtime_method];
    const tl_module *module = tl_module_of_runtime_method(methods, described);
    tl_function function;
    if (!tl_name_runtime_method(methods, described, module, &function)) return NULL;
    tl_method *method = function.name && tl_add_type_arguments(methods, described, &function)
                            ? add_method(methods, module, described->token, function)
                            : NULL;
    *known = method ? method->index : NAMELESS;
    return method;
}

tl_method *tl_method_in_module(tl_methods *methods, const tl_module *module, uint32_t row) {
    uint64_t key = tl_pair((uint32_t)(module - methods->trace->modules.items), row);
    uint32_t *known = tl_map_at(methods->scratch, &methods->by_row, key);
    if (!known || *known != TL_NONE) return known ? methods->all.items[*known] : NULL;
    tl_method *method = new_method(methods, module, row);
    if (method) *known = method->index;
    return method;
}

bool tl_name_method_in_module(tl_methods *methods, tl_method *method) {
    if (method->function != TL_NONE) return true;
    tl_runtime_method described = {.module_id = method->module->id,
                                   .token = TL_TOKEN_METHOD + method->row + 1};
    tl_function function;
    return tl_name_runtime_method(methods, &described, method->module, &function) && function.name &&
           give_function(methods, method, function);
}
