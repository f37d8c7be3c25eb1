// Turns one trace's addresses into a profile's frames. Each address is looked up once per change of its code.
#pragma once

#include "analyzer/symbolizer/code_map.h"
#include "analyzer/symbolizer/il_maps.h"
#include "model/profile.h"
#include "model/symbols.h"

typedef struct {
    tl_validity validity; // Zeroed: never looked up.
    uint32_t frame;
    uint32_t il_range; // TL_NONE, unless the line depends on the callee: see tl_frame_of_call().
} tl_symbol;

typedef struct tl_body tl_body;
typedef struct tl_il_range tl_il_range;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    tl_symbol_finder finder; // Set it after beginning, to get source lines.
    tl_code_map code;
    tl_il_map_index il_maps;
    tl_body **bodies; // By code range.
    TL_ARRAY(tl_il_range) il_ranges;
    tl_map calling_frames; // By IL range and callee.
    tl_symbol *symbols;    // Two per address: as the current instruction, and as a return address.
} tl_symbolizer;

bool tl_symbolizer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                         tl_symbolizer *symbolizer);
const tl_symbol *tl_look_up_symbol(tl_symbolizer *symbolizer, uint32_t address, bool is_return, int64_t time);

// The JIT marks a statement only if no value is pending when it begins, and compilers do leave a variable
// pending across statements. Such statements are one IL range in the map, and only the callee tells which was
// running. TL_NONE when there is no memory.
uint32_t tl_frame_of_call(tl_symbolizer *symbolizer, const tl_symbol *caller, uint32_t callee_frame);

// Whether an exception's address can be that of an instruction that faulted, rather than a return address. It
// must have been looked up as the latter.
bool tl_may_have_faulted(tl_symbolizer *symbolizer, uint32_t address, int64_t time);

// `address` is an index of the trace's addresses. NULL when there is no memory.
static inline const tl_symbol *tl_symbolize(tl_symbolizer *symbolizer, uint32_t address, bool is_return,
                                            int64_t time) {
    const tl_symbol *symbol = &symbolizer->symbols[2 * (size_t)address + is_return];
    return tl_is_valid(symbol->validity, time) ? symbol
                                               : tl_look_up_symbol(symbolizer, address, is_return, time);
}
