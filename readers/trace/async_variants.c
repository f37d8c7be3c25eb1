// From .NET 11 a method that returns a task may be compiled in two variants: as declared, and for callers
// that await it, returning the task's result. They have one name and token, and would pass for overloads.
#include "dotnet/functions.h"
#include "dotnet/versions.h"
#include "readers/trace/handlers.h"

// What the variants of a method have in common. NULL when there is no memory.
static const char *key_of(tl_arena *scratch, const tl_code_range *range) {
    return tl_format(scratch, "%llx %x %s%s", (unsigned long long)range->module_id, range->token, range->name,
                     tl_parameters_in(range->signature));
}

static bool is_declared_variant(const tl_code_range *range) {
    return range->name && range->token && tl_returns_task(range->signature);
}

bool tl_join_async_variants(tl_arena *scratch, tl_trace *trace) {
    if (!tl_has_async_variants(trace->runtime_major)) return true;
    tl_intern_table keys = {0};
    tl_string_array signatures = {0};
    tl_map tokens = {0};
    TL_EACH(tl_code_range, range, &trace->code) {
        if (!is_declared_variant(range)) continue;
        range->returns_task = true;
        const char *key = key_of(scratch, range);
        uint32_t method = key ? tl_intern_string(scratch, &keys, key) : TL_NONE;
        if (method == TL_NONE || !tl_map_put(scratch, &tokens, range->token, 0) ||
            (method == signatures.count && !TL_PUSH(scratch, &signatures, range->signature)))
            return false;
    }
    TL_EACH(tl_code_range, range, &trace->code) {
        if (!range->name || range->returns_task || tl_map_get(&tokens, range->token) == TL_NONE) continue;
        const char *key = key_of(scratch, range);
        if (!key) return false;
        uint32_t method = tl_intern_find(&keys, key, strlen(key));
        range->is_async_variant = method < signatures.count;
        if (range->is_async_variant) range->signature = signatures.items[method];
    }
    return true;
}
