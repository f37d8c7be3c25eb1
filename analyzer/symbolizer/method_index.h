// Finds the events that have the names of methods and types which the runtime gives only as ids and tokens.
#pragma once

#include "model/trace.h"

#define TL_SHARED_TYPE "System.__Canon"

typedef struct {
    const tl_trace *trace;    // NULL until it is built.
    uint32_t *code_by_method; // Beside the trace's runtime methods.
    tl_map code_by_token, member_by_type;
    uint64_t shared_type; // The id of __Canon, which stands for any class; 0 when not known.
} tl_method_index;

bool tl_index_methods(tl_arena *arena, const tl_trace *trace, tl_method_index *index);

// All of these give NULL when the trace has none.
const tl_runtime_method *tl_runtime_method_of(const tl_trace *trace, const tl_code_range *code);
// `method` is one of the trace's, or else has the id 0.
const tl_code_range *tl_named_code_of(const tl_method_index *index, const tl_runtime_method *method);
// Of any instantiation.
const tl_code_range *tl_named_code_of_token(const tl_method_index *index, const tl_runtime_method *method);
// A compiled one if there is one, since its event spells the type with its arguments.
const tl_runtime_method *tl_member_of_type(const tl_method_index *index, uint64_t type_id);
