// CPU time from the kernel's samples. Each weighs one period of its thread's running.
#pragma once

#include "analyzer/profile/builder.h"

// Adds the samples of the trace's `kernel`, and their threads, to the profile's last part.
bool tl_add_kernel_time(tl_arena *scratch, tl_profile *profile, const tl_trace *trace,
                        const tl_build_options *options, tl_profile_quality *quality);
