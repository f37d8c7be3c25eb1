#pragma once

#include "base/output.h"
#include "model/heap.h"

// Every object and reference, as the heap graph that Perfetto knows from Android. The types must be named.
bool tl_write_perfetto_heap(tl_output *out, const tl_heap *heap);
