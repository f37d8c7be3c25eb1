// The line of a throw that the runtime reports at another.
#pragma once

#include "analyzer/symbolizer/methods.h"

// The runtime reports a throw from a catch block at the line in the try block that failed. This gives the
// frame at the one place where its method makes an exception of that type and throws it, or else the same
// frame. TL_NONE on failure.
uint32_t tl_frame_of_throw(tl_methods *methods, uint32_t frame, const char *thrown_type);
