#include "analyzer/symbolizer/native_frames.h"

#include "base/intern.h"
#include "base/text.h"
#include "model/frame_marks.h"

#define STUB_FRAME "[stub]"
#define RUNTIME_MODULE ".NET runtime"

// A self-contained single file has the runtime linked in, and the name of the program's own assembly.
static const char *find_single_file(tl_arena *scratch, const tl_trace *trace) {
    tl_intern_table names = {0};
    TL_EACH(const tl_module, module, &trace->modules) {
        tl_intern_string(scratch, &names, module->name);
    }
    size_t module_names = names.entries.count;
    const char *found = NULL;
    TL_EACH(const tl_code_range, mapping, &trace->kernel->mappings) {
        const char *file = tl_base_name(mapping->name);
        if (tl_starts_with(file, "libcoreclr.so")) return NULL;
        if (*file && tl_intern_string(scratch, &names, file) < module_names) found = mapping->name;
    }
    return found;
}

bool tl_native_namer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                           tl_native_namer *namer) {
    *namer = (tl_native_namer){.scratch = scratch,
                               .profile = profile,
                               .kernel = trace->kernel,
                               .knows_all_methods = trace->has_whole_rundown,
                               .single_file = find_single_file(scratch, trace),
                               .mapping_holder.code = trace->kernel->mappings,
                               .symbol_holder.code = trace->kernel->symbols};
    return tl_code_map_build(scratch, &namer->mapping_holder, &namer->mappings) &&
           tl_code_map_build(scratch, &namer->symbol_holder, &namer->symbols);
}

static bool holds_compiled_code(const char *path) {
    return !*path || strstr(path, "doublemapper") || strstr(path, "shm-dotnet");
}

static tl_frame_kind kind_of_mark(const char *name) {
    if (strcmp(name, TL_CUT_FRAME) == 0) return TL_FRAME_CUT;
    return strcmp(name, TL_FRAME_POINTER_MARK) == 0 ? TL_FRAME_BY_FRAME_POINTER : TL_FRAME_MISSING;
}

// As in the runtime's perf map: "int32 [Shop] Shop.Cart::Total(int32)[OptimizedTier1]".
static bool parse_method(tl_arena *scratch, const char *text, tl_function *function) {
    const char *separator = strstr(text, "::"), *module = strstr(text, " [");
    const char *type = module ? strstr(module, "] ") : NULL,
               *parameters = separator ? strchr(separator, '(') : NULL;
    const char *end = strrchr(text, ')');
    if (!type || !parameters || type + 2 > separator || !end || end < parameters) return false;
    type += 2;
    function->type_length = (uint32_t)(separator - type);
    function->name = tl_format(scratch, "%.*s.%.*s", (int)function->type_length, type,
                               (int)(parameters - separator - 2), separator + 2);
    function->module = tl_copy(scratch, module + 2, (size_t)(type - module) - 4);
    function->signature =
        tl_format(scratch, "%.*s  %.*s", (int)(module - text), text, (int)(end + 1 - parameters), parameters);
    return true;
}

// "gc_heap::mark_phase(int)" has its parameters apart, like a method.
static void split_parameters(tl_arena *scratch, tl_function *function) {
    const char *name = function->name, *at = strrchr(name, ')');
    for (int depth = 0; at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth) continue;
        function->signature = at;
        function->name = tl_copy(scratch, name, (size_t)(at - name));
        return;
    }
}

static tl_frame_kind describe_symbol(tl_arena *scratch, const char *name, const char *path,
                                     tl_function *function) {
    function->name = name;
    if (strcmp(path, TL_MARKS_MODULE) == 0) return kind_of_mark(name);
    bool is_compiled = holds_compiled_code(path), is_precompiled = tl_ends_with(path, ".dll");
    if ((is_compiled || is_precompiled) && parse_method(scratch, name, function)) return TL_FRAME_MANAGED;
    if (is_compiled) return TL_FRAME_STUB;
    function->module = tl_base_name(path);
    split_parameters(scratch, function);
    return is_precompiled ? TL_FRAME_MANAGED : TL_FRAME_NATIVE;
}

static tl_frame_kind describe_mapping(const tl_native_namer *namer, const char *path, tl_function *function) {
    if (holds_compiled_code(path)) {
        if (namer->knows_all_methods) function->name = STUB_FRAME;
        return namer->knows_all_methods ? TL_FRAME_STUB : TL_FRAME_UNKNOWN;
    }
    bool is_runtime = namer->single_file && strcmp(path, namer->single_file) == 0;
    const char *file = function->module = is_runtime ? RUNTIME_MODULE : tl_base_name(path);
    function->name = *file == '[' ? file : tl_format(namer->scratch, "[%s]", file);
    if (!tl_ends_with(file, ".dll")) return TL_FRAME_MODULE;
    function->module = tl_copy(namer->scratch, file, strlen(file) - strlen(".dll"));
    return namer->knows_all_methods ? TL_FRAME_STUB : TL_FRAME_UNKNOWN;
}

bool tl_name_native_frame(tl_native_namer *namer, uint64_t instruction, int64_t time,
                          tl_kernel_frame *named) {
    tl_validity of_symbol;
    const tl_code_range *mapping = tl_code_at(&namer->mappings, instruction, time, &named->validity),
                        *symbol = tl_code_at(&namer->symbols, instruction, time, &of_symbol);
    named->validity.from = TL_MAX(named->validity.from, of_symbol.from);
    named->validity.until = TL_MIN(named->validity.until, of_symbol.until);
    const char *symbol_path = symbol ? namer->kernel->mappings.items[symbol->module_id].name : NULL;
    tl_function function = {.name = TL_UNKNOWN_FRAME, .module = "", .signature = ""};
    // Another library may have been loaded where the symbol's was.
    if (symbol && *symbol->name && (!mapping || strcmp(mapping->name, symbol_path) == 0))
        named->kind = describe_symbol(namer->scratch, symbol->name, symbol_path, &function);
    else
        named->kind = mapping ? describe_mapping(namer, mapping->name, &function) : TL_FRAME_UNKNOWN;
    if (!tl_ok(namer->scratch->diag)) return false;
    uint32_t index = tl_profile_add_function(namer->profile, function);
    named->frame =
        index == TL_NONE ? TL_NONE : tl_profile_add_frame(namer->profile, (tl_frame){.function = index});
    return named->frame != TL_NONE;
}
