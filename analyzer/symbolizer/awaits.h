// The code that suspends an F# `task` is hidden, and so has no line of its own.
#pragma once

#include "analyzer/symbolizer/bodies.h"

// Moves an offset in such code to its `let!` or `do!`, and leaves any other as it is.
uint32_t tl_go_back_to_await(tl_methods *methods, const tl_body *body, uint32_t il_offset);
