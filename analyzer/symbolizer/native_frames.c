#include "analyzer/symbolizer/native_frames.h"

#include "base/intern.h"
#include "base/text.h"
#include "dotnet/display_names.h"
#include "dotnet/jobs.h"
#include "dotnet/native_aot.h"
#include "dotnet/ownership.h"
#include "model/frame_marks.h"

#define STUB_FRAME "[stub]"
#define RUNTIME_LIBRARY "libcoreclr.so"

// What a symbol or a mapping gives for all of its addresses.
typedef struct {
    bool is_known;
    uint32_t frame_plus_one; // 0 if the code has no name.
    unsigned traits;
} native_frame;

struct tl_native_namer {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_kernel_samples *kernel;
    int64_t shift;           // From the samples' clock to the trace's.
    int64_t all_known_until; // Before then, compiled code that is in no method is a stub.
    bool has_runtime_library;
    const char *native_program; // The executable's path, if NativeAOT compiled it.
    const char *single_file;    // The executable's path, if the runtime is part of it.
    tl_code_map mappings, symbols;
    native_frame *by_symbol;
    native_frame *by_mapping; // Two for each: before `all_known_until`, and after.
};

static bool has_runtime_library(const tl_kernel_samples *kernel) {
    TL_EACH(const tl_code_range, mapping, &kernel->mappings) {
        if (tl_starts_with(tl_base_name(mapping->name), RUNTIME_LIBRARY)) return true;
    }
    return false;
}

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
        if (*file && tl_intern_string(scratch, &names, file) < module_names) found = mapping->name;
    }
    return found;
}

// The module's id is where the file's first page lies, and its code is the first to follow.
static const char *find_native_program(const tl_trace *trace) {
    const tl_code_range *first = NULL;
    if (!tl_is_native_aot(&trace->modules)) return NULL;
    TL_EACH(const tl_code_range, mapping, &trace->kernel->mappings) {
        if (mapping->start >= trace->modules.items[0].id && (!first || mapping->start < first->start))
            first = mapping;
    }
    return first ? first->name : NULL;
}

static bool is_native_program(const tl_native_namer *namer, const char *path) {
    return namer->native_program && strcmp(path, namer->native_program) == 0;
}

static bool has_listed_methods(const tl_trace *trace) {
    TL_EACH(const tl_code_range, range, &trace->code) {
        if (range->change == TL_CODE_LISTED && tl_is_jitted(range)) return true;
    }
    return false;
}

// A flight recording has an event for each method that came after its rundown, but a kill loses the last.
static int64_t end_of_known_methods(const tl_trace *trace) {
    const tl_capture *capture = &trace->capture;
    if (trace->has_whole_rundown) return INT64_MAX;
    if (!capture->is_segmented || capture->lost_events || capture->damaged_bytes) return INT64_MIN;
    if (!capture->cut_off) return INT64_MAX;
    return has_listed_methods(trace) ? tl_end_of_sure_samples(trace) + tl_kernel_clock_shift(trace)
                                     : INT64_MIN;
}

tl_native_namer *tl_native_namer_new(tl_arena *scratch, const tl_trace *trace, tl_profile *profile) {
    const tl_kernel_samples *kernel = trace->kernel;
    const tl_module_array no_modules = {0};
    tl_native_namer *namer = TL_NEW(scratch, tl_native_namer, 1);
    if (!namer) return NULL;
    *namer = (tl_native_namer){.scratch = scratch,
                               .native_program = find_native_program(trace),
                               .profile = profile,
                               .kernel = kernel,
                               .shift = tl_kernel_clock_shift(trace),
                               .all_known_until = end_of_known_methods(trace),
                               .has_runtime_library = has_runtime_library(kernel),
                               .by_symbol = TL_NEW(scratch, native_frame, kernel->symbols.count),
                               .by_mapping = TL_NEW(scratch, native_frame, 2 * kernel->mappings.count)};
    if (!namer->has_runtime_library) namer->single_file = find_single_file(scratch, trace);
    bool ok =
        namer->by_symbol && namer->by_mapping &&
        tl_code_map_build(scratch, kernel->capture->name, &kernel->mappings, &no_modules, &namer->mappings) &&
        tl_code_map_build(scratch, kernel->capture->name, &kernel->symbols, &no_modules, &namer->symbols);
    return ok ? namer : NULL;
}

static bool holds_compiled_code(const char *path) {
    return !*path || strstr(path, "doublemapper") || strstr(path, "shm-dotnet");
}

static unsigned traits_of_mark(const char *name) {
    if (strcmp(name, TL_CUT_FRAME) == 0) return TL_TRAIT_MARK | TL_TRAIT_CUT;
    if (strcmp(name, TL_FRAME_POINTER_MARK) == 0) return TL_TRAIT_MARK | TL_TRAIT_BY_FRAME_POINTER;
    return TL_TRAIT_MARK;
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

static const char *module_of(const tl_native_namer *namer, const char *path) {
    return namer->single_file && strcmp(path, namer->single_file) == 0 ? TL_RUNTIME_MODULE
                                                                       : tl_base_name(path);
}

// What is not a managed method there is the runtime, which is linked in.
static unsigned describe_native_method(const tl_native_namer *namer, const char *path,
                                       tl_function *function) {
    tl_demangle_method(namer->scratch, function->name, tl_base_name(path), function);
    if (function->type_length) return TL_TRAIT_MANAGED;
    function->module = TL_RUNTIME_MODULE;
    split_parameters(namer->scratch, function);
    return 0;
}

// Returns the frame's traits.
static unsigned describe_symbol(const tl_native_namer *namer, const char *name, const char *path,
                                tl_function *function) {
    tl_arena *scratch = namer->scratch;
    function->name = name;
    if (strcmp(path, TL_MARKS_MODULE) == 0) return traits_of_mark(name);
    if (is_native_program(namer, path)) return describe_native_method(namer, path, function);
    bool is_compiled = holds_compiled_code(path), is_precompiled = tl_ends_with(path, ".dll");
    if ((is_compiled || is_precompiled) && parse_method(scratch, name, function)) return TL_TRAIT_MANAGED;
    if (is_compiled) return 0;
    function->module = module_of(namer, path);
    split_parameters(scratch, function);
    return is_precompiled ? TL_TRAIT_MANAGED : 0;
}

static bool knows_all_methods(const tl_native_namer *namer, tl_lookup *lookup) {
    int64_t until = namer->all_known_until;
    bool is_before = lookup->time < until;
    tl_narrow_validity(&lookup->validity,
                       is_before ? (tl_validity){INT64_MIN, until} : (tl_validity){until, INT64_MAX});
    return is_before;
}

// Returns the frame's traits. It leaves the function nameless if the code may be a method without an event.
static unsigned describe_mapping(const tl_native_namer *namer, const char *path, bool knows_methods,
                                 tl_function *function) {
    unsigned stub_traits = knows_methods ? 0 : TL_TRAIT_MANAGED | TL_TRAIT_UNKNOWN;
    if (holds_compiled_code(path)) {
        if (knows_methods) function->name = STUB_FRAME;
        return stub_traits;
    }
    const char *file = function->module = module_of(namer, path);
    function->name = *file == '[' ? file : tl_format(namer->scratch, "[%s]", file);
    if (!tl_ends_with(file, ".dll")) return TL_TRAIT_FILE_ONLY;
    function->module = tl_copy(namer->scratch, file, strlen(file) - strlen(".dll"));
    return stub_traits;
}

// As collect-linux names it.
static bool is_kernel_image(const char *module) {
    return tl_starts_with(module, "vmlinux") || tl_starts_with(module, "[kernel");
}

// A stub or a mark has none: it is part of the call that leads through it.
static tl_category category_of(const tl_function *function, unsigned traits) {
    if (strcmp(function->name, TL_KERNEL_FRAME) == 0) return TL_CATEGORY_KERNEL;
    if (strcmp(function->name, TL_HOST_FRAME) == 0) return TL_CATEGORY_LOADER;
    if (!*function->module) return TL_CATEGORY_NONE;
    if (tl_is_runtime_library(function->module)) return TL_CATEGORY_RUNTIME;
    if (is_kernel_image(function->module)) return TL_CATEGORY_KERNEL;
    if (!traits && function->name[0] == '[') return TL_CATEGORY_NONE;
    if (traits & TL_TRAIT_MANAGED) return tl_owner_of_type(function->name, function->module);
    return TL_CATEGORY_NATIVE;
}

// The mappings and symbols are on the samples' clock, and the look-up on the trace's.
static const tl_code_range *find_range(const tl_native_namer *namer, tl_code_map *map, tl_lookup *lookup) {
    tl_validity validity;
    const tl_code_range *range = tl_code_at(map, lookup->instruction, lookup->time - namer->shift, &validity);
    if (validity.from != INT64_MIN) validity.from += namer->shift;
    if (validity.until != INT64_MAX) validity.until += namer->shift;
    tl_narrow_validity(&lookup->validity, validity);
    return range;
}

// It is not known if there was a failure.
static native_frame add_frame(tl_native_namer *namer, tl_function function, unsigned traits) {
    if (!tl_ok(namer->scratch->diag)) return (native_frame){0};
    if (!function.name) return (native_frame){true, 0, traits};
    if (!tl_set_display_name(namer->scratch, &function)) return (native_frame){0};
    function.category = category_of(&function, traits);
    tl_frame added = {.function = tl_profile_add_function(namer->profile, function)};
    uint32_t frame = tl_profile_add_frame(namer->profile, added);
    return (native_frame){frame != TL_NONE, frame + 1, traits};
}

static native_frame frame_of_symbol(tl_native_namer *namer, const tl_code_range *symbol, const char *path) {
    native_frame *known = &namer->by_symbol[symbol - namer->kernel->symbols.items];
    if (known->is_known) return *known;
    tl_function function = {.module = "", .signature = ""};
    unsigned traits = describe_symbol(namer, symbol->name, path, &function);
    return *known = add_frame(namer, function, traits);
}

static native_frame frame_of_mapping(tl_native_namer *namer, const tl_code_range *mapping,
                                     bool knows_methods) {
    native_frame *known = &namer->by_mapping[2 * (mapping - namer->kernel->mappings.items) + !knows_methods];
    if (known->is_known) return *known;
    tl_function function = {.module = "", .signature = ""};
    unsigned traits = describe_mapping(namer, mapping->name, knows_methods, &function);
    return *known = add_frame(namer, function, traits);
}

bool tl_native_frames(tl_native_namer *namer, tl_lookup *lookup) {
    const tl_code_range *mapping = find_range(namer, &namer->mappings, lookup);
    const tl_code_range *symbol = find_range(namer, &namer->symbols, lookup);
    const char *symbol_path = symbol ? namer->kernel->mappings.items[symbol->module_id].name : NULL;
    // Another library may have been loaded where the symbol's was.
    bool has_symbol = symbol && *symbol->name && (!mapping || strcmp(mapping->name, symbol_path) == 0);
    if (!has_symbol && !mapping) return tl_ok(namer->scratch->diag);
    native_frame found = has_symbol ? frame_of_symbol(namer, symbol, symbol_path)
                                    : frame_of_mapping(namer, mapping, knows_all_methods(namer, lookup));
    lookup->traits = found.traits;
    return found.is_known &&
           (!found.frame_plus_one || tl_add_found_frame(namer->scratch, lookup, found.frame_plus_one - 1));
}

const char *tl_runtime_module(const tl_native_namer *namer) {
    return namer && namer->has_runtime_library ? RUNTIME_LIBRARY : TL_RUNTIME_MODULE;
}
