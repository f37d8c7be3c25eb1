// The passes that put a frame such as "[GC]" or "[JIT]" in the place of the runtime's own frames.
#pragma once

#include "analyzer/symbolizer/stack_resolver.h"

// For the runtime's native frames.
bool tl_name_runtime_jobs(tl_stack_resolver *resolver);
// For the managed code that dispatches exceptions from .NET 9 on.
bool tl_name_exception_dispatch(tl_stack_resolver *resolver);
