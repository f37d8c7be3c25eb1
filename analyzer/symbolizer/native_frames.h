// The source of frames for the addresses of kernel samples that no method event covers: native code, stubs
// and the recorder's marks.
#pragma once

#include "analyzer/symbolizer/lookup.h"
#include "model/kernel_samples.h"
#include "model/profile.h"

typedef struct tl_native_namer tl_native_namer;

// For a trace that has `kernel`. NULL on failure.
tl_native_namer *tl_native_namer_new(tl_arena *scratch, const tl_trace *trace, tl_profile *profile);
bool tl_native_frames(tl_native_namer *namer, tl_lookup *lookup);
// The module that the runtime's code is in. `namer` may be NULL.
const char *tl_runtime_module(const tl_native_namer *namer);
