#include "library/type_symbols.h"

#include "analyzer/anchors/allocations.h"
#include "analyzer/anchors/sites.h"
#include "dotnet/ownership.h"
#include "library/links.h"
#include "library/profiles.h"
#include "library/symbols.h"
#include "readers/trace/allocation_events.h"

typedef struct tl_type_symbols {
    const tl_catalogue *catalogue;
    tl_arena *arena;
    tl_symbol_store *store;

    // Each is read when it is first needed.
    size_t modules_in_program; // How many the store had then.
    tl_own_program program;
    tl_allocation_index *allocations;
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
    return !has_allocations || tl_link_traces(arena, catalogue, &entries, traces);
}

// Empty if no capture has allocation samples. NULL on failure.
static const tl_allocation_index *recorded_allocations(tl_type_symbols *symbols) {
    if (symbols->allocations) return symbols->allocations;
    tl_arena *arena = symbols->arena, scratch = tl_arena_new(arena->diag);
    tl_profile *profile = TL_NEW(arena, tl_profile, 1);
    tl_allocation_index *index = TL_NEW(arena, tl_allocation_index, 1);
    tl_trace_set set = {.symbols = symbols->store};
    tl_profile_request request = {.metric = TL_METRIC_ALLOC, .filter = TL_NO_FILTER};
    bool ok = profile && index && link_allocating_traces(symbols->catalogue, &scratch, &set.traces) &&
              tl_profile_from_traces(arena, &set, &request, profile, NULL) &&
              tl_index_allocations(arena, profile, index);
    tl_arena_free(&scratch);
    return symbols->allocations = ok ? index : NULL;
}

static bool find_where_built(tl_type_symbols *symbols, tl_arena *arena, const tl_own_module *module,
                             uint32_t index, const tl_reported_type *type, tl_source_line *anchor) {
    size_t known = tl_symbol_store_count(symbols->store);
    if (symbols->modules_in_program != known &&
        !tl_load_own_program(symbols->arena, symbols->store, &symbols->program))
        return false;
    symbols->modules_in_program = known;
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

// Whether the reported name, up to its type arguments, ends with the definition's.
static bool is_named(const char *reported, const tl_type_definition *definition) {
    size_t length = strlen(definition->name), end = strcspn(reported, "[");
    if (strchr(definition->name, '[')) return strstr(reported, definition->name) != NULL;
    return length <= end && memcmp(reported + end - length, definition->name, length) == 0;
}

static bool describe_type(tl_type_symbols *symbols, tl_heap *heap, tl_reported_type *type) {
    const tl_module *module = &heap->modules.items[type->module];
    // A name with a namespace is not nested, so most of the framework's assemblies are never opened.
    if (tl_is_framework_module(module) && memchr(type->name, '.', strcspn(type->name, "["))) return true;
    tl_own_module own = {module->name, tl_find_symbols(symbols->store, module),
                         tl_find_assembly(symbols->store, module)};
    if (!own.symbols) return false;
    type->has_owner = true;
    type->owner = own.symbols->owner;
    uint32_t index = tl_token_index(type->token, TL_TOKEN_TYPE);
    if (!own.assembly || index >= own.assembly->types.count ||
        !is_named(type->name, &own.assembly->types.items[index]))
        return tl_ok(heap->arena->diag);
    uint32_t enclosing = own.assembly->types.items[index].enclosing;
    if (enclosing != TL_NONE && !(type->enclosing = tl_full_type_name(heap->arena, own.assembly, enclosing)))
        return false;
    return !type->has_instances || !own.symbols->is_own ||
           add_anchor(symbols, heap->arena, &own, index, type);
}

bool tl_add_type_symbols(tl_catalogue *catalogue, tl_heap *heap) {
    if (strcmp(heap->snapshot.format, "nettrace") != 0) return true; // A .gcdump has no tokens.
    tl_type_symbols *symbols = symbols_of(catalogue);
    if (!symbols || !tl_symbol_store_add_modules(symbols->store, &heap->modules, NULL)) return false;
    TL_EACH(tl_reported_type, type, &heap->reported) {
        if (type->token && type->module != TL_NONE && !type->is_array && !describe_type(symbols, heap, type))
            return false;
    }
    return true;
}

bool tl_add_allocation_sites(tl_catalogue *catalogue, tl_arena *arena, tl_leak_report *report) {
    tl_type_symbols *symbols = symbols_of(catalogue);
    if (!symbols) return false;
    TL_EACH(tl_suspect, suspect, &report->suspects) {
        const tl_allocation_index *allocations = recorded_allocations(symbols);
        if (!allocations || !tl_find_allocation_sites(arena, allocations, suspect)) return false;
    }
    return true;
}
