// The source of frames for managed code: from a place in a compiled method to functions and lines.
#pragma once

#include "analyzer/symbolizer/bodies.h"
#include "analyzer/symbolizer/lookup.h"

typedef struct tl_call_site tl_call_site;

typedef struct {
    tl_arena *scratch;
    tl_code_map code;
    tl_bodies bodies;
    TL_ARRAY(tl_call_site) call_sites;
} tl_symbolizer;

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbol_finder finder, tl_symbolizer *symbolizer);
// For a look-up that has `code`.
bool tl_method_frames(tl_symbolizer *symbolizer, tl_lookup *lookup);
// The frame of a method as a whole, at its first line. TL_NONE on failure.
uint32_t tl_frame_of_method(tl_symbolizer *symbolizer, const tl_code_range *code);

// Appends the frames of a call site's address, given the function that it called: see call_paths.h. There are
// none if the callee changes nothing.
bool tl_find_frames_of_call(tl_symbolizer *symbolizer, uint32_t call_site, uint32_t callee,
                            tl_u32_array *frames);
// Whether an exception's address can be that of an instruction that faulted, rather than a return address.
// `before` is the byte before it, which must have been looked up.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint64_t before, int64_t time);
