#include "analyzer/leaks/tracer.h"

#include "base/text.h"

enum {
    LEAST_PARAMETERS = 300,
    SMALL_CACHE = 8 << 10
};

static int64_t parameters_in(const tl_heap_summary *summary) {
    int64_t count = 0;
    TL_EACH(const tl_heap_type, type, &summary->types) {
        if (strcmp(type->name, "System.Reflection.RuntimeParameterInfo") == 0) count += type->count;
    }
    return count;
}

static int64_t event_table_bytes(const tl_heap_summary *summary) {
    int64_t bytes = 0;
    TL_EACH(const tl_heap_type, type, &summary->types) {
        if (strstr(type->name, "EventMetadata") && tl_is_framework_type(type)) bytes += type->bytes;
    }
    return bytes;
}

// The runtime's event source describes each of its events by reflection.
bool tl_is_tracer_step(const tl_heap_summary *before, const tl_heap_summary *after) {
    return event_table_bytes(after) > event_table_bytes(before) &&
           parameters_in(after) - parameters_in(before) >= LEAST_PARAMETERS;
}

static bool is_tracer_type(const tl_heap_type *type) {
    static const char *const prefixes[] = {"System.Diagnostics.Tracing.",
                                           "System.Reflection.",
                                           "System.RuntimeType",
                                           "RuntimeTypeCache",
                                           "System.Resources.",
                                           "System.Globalization.",
                                           "System.Runtime.CompilerServices.GenericCache"};
    for (size_t i = 0; i < TL_COUNT_OF(prefixes); i++)
        if (tl_starts_with(type->name, prefixes[i])) return true;
    return false;
}

bool *tl_tracer_paths(tl_arena *arena, const tl_heap_summary *summary) {
    const tl_heap_path *paths = summary->paths.paths.items;
    bool *flags = TL_NEW(arena, bool, summary->paths.paths.count);
    for (size_t i = 0; flags && i < summary->paths.paths.count; i++) {
        if (paths[i].type == TL_NONE) {
            flags[i] =
                strcmp(paths[i].root, TL_NO_ROOT) == 0; // String literals and types, in the frozen heap.
            continue;
        }
        const tl_heap_type *type = &summary->types.items[paths[i].type];
        // Formatting the event manifest also fills some of the framework's own small caches.
        bool is_cache = paths[i].depth == 1 && type->is_array && paths[i].total_bytes < SMALL_CACHE &&
                        tl_starts_with(paths[i].root, "static s_");
        flags[i] = (flags[paths[i].parent] || is_cache || is_tracer_type(type)) && tl_is_framework_type(type);
    }
    return flags;
}
