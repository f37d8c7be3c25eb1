// The source of frames for managed code: from a place in a compiled method to its function and line.
#pragma once

#include "analyzer/symbolizer/il_maps.h"
#include "analyzer/symbolizer/lookup.h"
#include "model/profile.h"
#include "model/symbols.h"

typedef struct tl_body tl_body;
typedef struct tl_call_site tl_call_site;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_trace *trace;
    tl_symbol_finder finder;
    tl_code_map code;
    tl_il_map_index il_maps;
    tl_body **bodies; // By code range.
    TL_ARRAY(tl_call_site) call_sites;
    tl_map calling_frames; // By call site and callee.
    uint32_t answer;       // What tl_frames_of_call() last gave.
} tl_symbolizer;

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbol_finder finder, tl_symbolizer *symbolizer);
// For a look-up that has `code`.
bool tl_method_frames(tl_symbolizer *symbolizer, tl_lookup *lookup);
// The frame of a method as a whole, at its first line. TL_NONE on failure.
uint32_t tl_frame_of_method(tl_symbolizer *symbolizer, const tl_code_range *code);

// The JIT marks a statement only if no value is pending when it begins, and compilers do leave a variable
// pending across statements. Such statements share one entry of the map, and only the callee tells which was
// running. `span` is left empty if it does not tell, and is valid until the next call.
bool tl_frames_of_call(tl_symbolizer *symbolizer, uint32_t call_site, uint32_t callee_frame, tl_stack *span);

// Whether an exception's address can be that of an instruction that faulted, rather than a return address.
// `before` is the byte before it, which must have been looked up.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint64_t before, int64_t time);
