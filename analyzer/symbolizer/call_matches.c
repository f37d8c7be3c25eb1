#include "analyzer/symbolizer/call_matches.h"

#include "dotnet/fsharp.h"

tl_callee tl_callee_of(const tl_function *function) {
    const char *method = function->name + function->type_length;
    method += *method == '.';
    const char *dot = strrchr(method, '.');
    return (tl_callee){*function, method, dot && dot != method ? dot + 1 : method,
                       tl_helps_collections(function->name)};
}

static bool is_of_type(const tl_function *function, const char *simple_name) {
    const char *bracket = strchr(function->name, '[');
    size_t end = TL_MIN((size_t)(bracket ? bracket - function->name : UINT32_MAX), function->type_length),
           length = strlen(simple_name);
    return length && length <= end && memcmp(function->name + end - length, simple_name, length) == 0 &&
           (length == end || strchr(".+", function->name[end - length - 1]));
}

static bool equals(const char *a, const char *b) {
    return *a == *b && strcmp(a, b) == 0;
}

tl_call_match tl_match_call(const tl_call *call, const tl_callee *callee) {
    if (!call->name) return TL_MATCH_NONE;
    bool is_named = equals(call->name, callee->member) ||
                    (callee->member != callee->method && equals(call->name, callee->method));
    if (!is_named && !callee->helps_collections) return TL_MATCH_NONE;
    if (is_named && is_of_type(&callee->function, call->type)) return TL_MATCH_EXACT;
    if (tl_is_collection_module(call->type))
        return callee->helps_collections && tl_does_work_of(&callee->function, call->name) ? TL_MATCH_NAME
                                                                                           : TL_MATCH_NONE;
    return is_named && strcmp(call->name, ".ctor") != 0 ? TL_MATCH_NAME : TL_MATCH_NONE;
}

static size_t calls_before(const tl_call_array *calls, uint32_t il_offset) {
    size_t low = 0;
    for (size_t high = calls->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (calls->items[middle].il_offset < il_offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

tl_call_span tl_calls_within(const tl_method_il *il, tl_il_range range) {
    size_t first = calls_before(&il->calls, range.start), end = calls_before(&il->calls, range.end);
    return first < end ? (tl_call_span){il->calls.items + first, end - first} : (tl_call_span){0};
}
