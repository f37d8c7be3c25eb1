#include "library/type_symbols.h"

#include "dotnet/native_aot.h"
#include "dotnet/ownership.h"
#include "library/links.h"
#include "library/native_types.h"
#include "library/profiles.h"
#include "library/symbols.h"
#include "readers/symbols/type_tables.h"
#include "readers/trace/allocation_events.h"

typedef struct tl_type_symbols {
    tl_catalogue *catalogue;
    tl_arena *arena;
    tl_symbol_store *store;

    // Each is read when it is first needed.
    size_t modules_in_program; // How many the store had then.
    tl_own_program program;
    tl_allocation_index *allocations;
    tl_warning_array warnings; // That reading those gave.
} tl_type_symbols;

static tl_type_symbols *symbols_of(tl_catalogue *catalogue) {
    tl_derived *derived = &catalogue->derived;
    if (!derived->type_symbols && (derived->type_symbols = TL_NEW(&derived->arena, tl_type_symbols, 1)))
        *derived->type_symbols =
            (tl_type_symbols){.catalogue = catalogue, .arena = &derived->arena, .store = catalogue->symbols};
    return derived->type_symbols;
}

// A folder may hold other processes too. A .gcdump does not say which it is of.
static bool is_of_snapshots(const tl_catalogue *catalogue, const tl_catalogue_entry *entry) {
    bool has_walks = false;
    TL_EACH(tl_catalogue_entry *const, walk, &catalogue->entries) {
        if ((*walk)->role != TL_ROLE_WALK) continue;
        if ((*walk)->process == entry->process) return true;
        has_walks = true;
    }
    return !has_walks;
}

// A heap walk's session sees a few allocations too, but they are the tracer's.
static bool link_allocating_traces(const tl_catalogue *catalogue, tl_arena *arena, tl_trace_array *traces) {
    tl_entry_array entries = {0};
    bool has_allocations = false;
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if (!(*entry)->trace || (*entry)->role != TL_ROLE_TRACE || !is_of_snapshots(catalogue, *entry))
            continue;
        has_allocations |= tl_samples_allocations((*entry)->capture);
        if (!TL_PUSH(arena, &entries, *entry)) return false;
    }
    if (has_allocations && !tl_link_traces(arena, catalogue, &entries, traces)) return false;
    // A GC log would add warnings about the allocations' totals, which do not matter here.
    TL_EACH(tl_trace *const, trace, traces) (*trace)->gc = (tl_gc_log){0};
    return true;
}

// Empty if no capture has allocation samples. NULL on failure.
static const tl_allocation_index *recorded_allocations(tl_type_symbols *symbols) {
    if (symbols->allocations)
        return tl_replay_warnings(symbols->catalogue, &symbols->warnings) ? symbols->allocations : NULL;
    size_t first_warning = symbols->arena->diag->warning_count;
    tl_arena *arena = symbols->arena, scratch = tl_arena_new(arena->diag);
    tl_profile *profile = TL_NEW(arena, tl_profile, 1);
    tl_allocation_index *index = TL_NEW(arena, tl_allocation_index, 1);
    tl_trace_set set = {.symbols = symbols->store};
    tl_profile_request request = {
        .metric = TL_METRIC_ALLOC, .build = {.is_auxiliary = true}, .filter = TL_NO_FILTER};
    bool ok = profile && index && link_allocating_traces(symbols->catalogue, &scratch, &set.traces) &&
              tl_profile_from_traces(arena, &set, &request, profile, NULL) &&
              tl_index_allocations(arena, profile, index) &&
              tl_keep_warnings(arena, first_warning, &symbols->warnings);
    tl_arena_free(&scratch);
    return symbols->allocations = ok ? index : NULL;
}

// NULL on failure.
static const tl_own_program *own_program(tl_type_symbols *symbols) {
    size_t known = tl_symbol_store_count(symbols->store);
    if (symbols->modules_in_program != known &&
        !tl_load_own_program(symbols->arena, symbols->store, &symbols->program))
        return NULL;
    symbols->modules_in_program = known;
    return &symbols->program;
}

static bool find_where_built(tl_type_symbols *symbols, tl_arena *arena, const tl_own_module *module,
                             uint32_t index, const tl_reported_type *type, tl_source_line *anchor) {
    if (!own_program(symbols)) return false;
    tl_source_line_array lines;
    if (!tl_lines_that_build(arena, &symbols->program.sites, module, index, &lines)) return false;
    if (lines.count) *anchor = lines.items[0];
    // A closure without lines of its own is often built under the sequence point of the line before.
    uint32_t written = tl_line_in_name(module->assembly->types.items[index].name);
    if (written && lines.count == 1) anchor->line = written;
    if (lines.count < 2) return true;

    const tl_allocation_index *allocations = recorded_allocations(symbols);
    const char *definition = tl_full_type_name(arena, module->assembly, index);
    const char *name =
        definition ? tl_format(arena, "%s%s", definition, type->name + strcspn(type->name, "[")) : NULL;
    if (!allocations || !name) return false;
    *anchor =
        tl_line_seen_allocating(allocations, tl_stacks_allocating(arena, allocations, name, true), &lines);
    return true;
}

static bool add_anchor(tl_type_symbols *symbols, tl_arena *arena, const tl_own_module *module, uint32_t index,
                       tl_reported_type *type) {
    tl_source_line anchor;
    tl_anchor_kind kind = tl_anchor_of(module, index, &anchor);
    if (kind == TL_ANCHOR_WHERE_BUILT && !find_where_built(symbols, arena, module, index, type, &anchor))
        return false;
    if (kind == TL_ANCHOR_ABOVE) {
        const tl_source *source = tl_find_source(symbols->store, anchor.file);
        if (!source) return false;
        anchor.line = tl_find_declaration(source, module->assembly->types.items[index].name, anchor);
    }
    type->never_suspect = kind == TL_ANCHOR_NEVER;
    type->file = anchor.file;
    type->line = anchor.line;
    return true;
}

// Whether the reported name, up to its type arguments, ends with the definition's own.
static bool is_named(const char *reported, const char *name) {
    size_t length = strlen(name), end = strcspn(reported, "[");
    if (strchr(name, '[')) return strstr(reported, name) != NULL;
    return length <= end && memcmp(reported + end - length, name, length) == 0;
}

// A name with a namespace is not nested, so most of the framework's tables are not needed for this.
static bool describe_library_type(tl_type_symbols *symbols, tl_heap *heap, tl_reported_type *type) {
    if (memchr(type->name, '.', strcspn(type->name, "["))) return true;
    const tl_type_table *table = tl_find_type_table(symbols->store, &heap->modules.items[type->module]);
    uint32_t index = tl_token_index(type->token, TL_TOKEN_TYPE);
    if (!table || index >= table->definition_count) return tl_ok(heap->arena->diag);
    const char *name = table->types.items[index].name, *last = strrchr(name, '+');
    if (!last || !is_named(type->name, last + 1)) return true;
    return (type->enclosing = tl_copy(heap->arena, name, (size_t)(last - name))) != NULL;
}

static bool describe_type(tl_type_symbols *symbols, tl_heap *heap, tl_reported_type *type) {
    const tl_module *module = &heap->modules.items[type->module];
    if (tl_is_framework_module(module)) return describe_library_type(symbols, heap, type);
    tl_own_module own = {module->name, tl_find_symbols(symbols->store, module), NULL};
    if (!own.symbols) return false;
    type->has_owner = true;
    type->owner = own.symbols->owner;
    own.assembly = type->owner == TL_CATEGORY_OWN ? tl_find_assembly(symbols->store, module) : NULL;
    if (!own.assembly) return tl_ok(heap->arena->diag) && describe_library_type(symbols, heap, type);
    uint32_t index = tl_token_index(type->token, TL_TOKEN_TYPE);
    if (index >= own.assembly->types.count || !is_named(type->name, own.assembly->types.items[index].name))
        return true;
    uint32_t enclosing = own.assembly->types.items[index].enclosing;
    if (enclosing != TL_NONE && !(type->enclosing = tl_full_type_name(heap->arena, own.assembly, enclosing)))
        return false;
    return !type->has_instances || !own.symbols->is_own ||
           add_anchor(symbols, heap->arena, &own, index, type);
}

bool tl_add_type_symbols(tl_catalogue *catalogue, tl_heap *heap) {
    if (tl_is_native_aot(&heap->modules)) return tl_name_native_types(catalogue->symbols, heap);
    if (!tl_has_type_tokens(heap)) return true;
    tl_type_symbols *symbols = symbols_of(catalogue);
    if (!symbols || !tl_symbol_store_add_modules(symbols->store, &heap->modules, NULL)) return false;
    TL_EACH(tl_reported_type, type, &heap->reported) {
        if (type->token && type->module != TL_NONE && !type->is_array && !describe_type(symbols, heap, type))
            return false;
    }
    return true;
}

const tl_allocation_index *tl_recorded_allocations(tl_catalogue *catalogue) {
    tl_type_symbols *symbols = symbols_of(catalogue);
    return symbols ? recorded_allocations(symbols) : NULL;
}

const tl_own_program *tl_own_program_of(tl_catalogue *catalogue) {
    tl_type_symbols *symbols = symbols_of(catalogue);
    return symbols ? own_program(symbols) : NULL;
}
