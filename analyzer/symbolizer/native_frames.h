// Names the addresses of kernel samples that no method event covers: native code, stubs and the recorder's
// marks.
#pragma once

#include "analyzer/symbolizer/code_map.h"
#include "model/kernel_samples.h"
#include "model/profile.h"

typedef enum {
    TL_FRAME_MANAGED,
    TL_FRAME_NATIVE,
    TL_FRAME_MODULE, // Native, and known only by its file.
    TL_FRAME_STUB,   // The runtime's glue between methods.
    TL_FRAME_UNKNOWN,
    TL_FRAME_CUT,
    TL_FRAME_MISSING,
    TL_FRAME_BY_FRAME_POINTER,
} tl_frame_kind;

typedef struct {
    tl_validity validity; // Zeroed: never looked up.
    uint32_t frame;
    tl_frame_kind kind;
} tl_kernel_frame;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_kernel_samples *kernel;
    bool knows_all_methods;  // So compiled code that is in none is a stub.
    const char *single_file; // The executable's path, if the runtime is part of it.
    tl_trace mapping_holder, symbol_holder;
    tl_code_map mappings, symbols;
} tl_native_namer;

// The namer must not move afterwards.
bool tl_native_namer_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                           tl_native_namer *namer);
// `time` and the validity count from the start of the samples' own capture. False when there is no memory.
bool tl_name_native_frame(tl_native_namer *namer, uint64_t instruction, int64_t time, tl_kernel_frame *named);
