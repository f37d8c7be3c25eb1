#include "analyzer/symbolizer/throw_lines.h"

#include "analyzer/symbolizer/bodies.h"

static const char *simple_name(const char *type) {
    const char *name = type;
    for (const char *at = type; *at && *at != '['; at++)
        if (*at == '.' || *at == '+') name = at + 1;
    return name;
}

// NULL unless there is exactly one.
static const tl_call *only_throw_of(const tl_method_il *il, const char *type) {
    const tl_call *found = NULL;
    for (size_t i = 1; i < il->calls.count; i++) {
        const tl_call *call = &il->calls.items[i], *before = call - 1;
        if (call->name || !before->name || strcmp(before->name, ".ctor") != 0 ||
            strcmp(before->type, type) != 0)
            continue;
        if (found) return NULL;
        found = call;
    }
    return found;
}

uint32_t tl_frame_of_throw(tl_methods *methods, uint32_t frame, const char *thrown_type) {
    tl_frame reported = methods->profile->frames.items[frame];
    tl_method *method = tl_method_of_function(methods, reported.function);
    const tl_call *call = method ? only_throw_of(tl_il_of(methods, method), simple_name(thrown_type)) : NULL;
    if (!call) return tl_ok(methods->scratch->diag) ? frame : TL_NONE;
    tl_place place = tl_place_of_call((tl_place){.method = method, .inlined = reported.inlined}, call);
    return tl_frame_of_place(methods, &place);
}
