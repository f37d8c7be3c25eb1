// CPU time from the kernel's samples. Each weighs one period of its thread's running.
#pragma once

#include "analyzer/profile/part_builder.h"

// For a trace that has `kernel`.
bool tl_add_kernel_time(tl_part_builder *builder);
