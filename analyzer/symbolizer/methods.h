// Managed methods as the profile's functions, each with its lines and its IL. A method is known through a
// compiled body, an inline tree, or a call in another method's IL.
#pragma once

#include "analyzer/symbolizer/call_matches.h"
#include "analyzer/symbolizer/code_map.h"
#include "analyzer/symbolizer/method_index.h"
#include "model/profile.h"

typedef struct {
    uint32_t function; // TL_NONE until it is named: see tl_method_in_module().
    uint32_t index;    // In `all`.
    tl_callee as_callee;
    const tl_module *module; // NULL when the capture does not describe it.
    uint32_t row;            // In its module, from 0. TL_NONE for a generated method.
    const tl_symbols *symbols;
    tl_method_points points;
    const tl_sequence_point *first_point; // NULL when the method has no lines.
    const char *file;                     // The profile's copy of that point's path.
    uint32_t lineless_frames_plus_one[2]; // Not inlined, and inlined.
    bool is_fsharp;
    bool is_in_tree; // Of some body that has inlined calls.
    bool has_il;
    tl_method_il il; // Read it with tl_il_of().
} tl_method;

// Set the first group of fields and zero the rest.
typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_trace *trace;
    const tl_code_map *code;
    tl_method_index index; // If it is not built, that is done when it is first needed.
    tl_symbol_finder finder;
    bool is_raw; // Merge no functions, and bring back no frames.

    TL_ARRAY(tl_method *) all;
    // Indices of those.
    tl_u32_array by_function;
    uint32_t *by_runtime_method;
    tl_map by_row;
    const tl_symbols **symbols_by_module; // Those that have been asked for.
    tl_map type_numbers;                  // Of the type arguments whose names are not known.
} tl_methods;

// These give NULL on failure, and the second also when the method's name is not known.
tl_method *tl_method_of_code(tl_methods *methods, const tl_code_range *code);
tl_method *tl_method_of_inlinee(tl_methods *methods, uint32_t runtime_method);
// Few of the methods whose IL is looked at turn out to have run, so this one may have no function yet.
// NULL on failure.
tl_method *tl_method_in_module(tl_methods *methods, const tl_module *module, uint32_t row);
// Gives it its function, which may also give it lines. False on failure, and when its name is not known.
bool tl_name_method_in_module(tl_methods *methods, tl_method *method);
// NULL if none of those has made the function.
tl_method *tl_method_of_function(const tl_methods *methods, uint32_t function);

// Empty unless the method has lines or is in an inline tree: a recording keeps no other. A failure leaves it
// empty too, with the error in the diag.
const tl_method_il *tl_il_of(tl_methods *methods, tl_method *method);

static inline const tl_function *tl_function_of_method(const tl_methods *methods, const tl_method *method) {
    return &methods->profile->functions.items[method->function];
}
