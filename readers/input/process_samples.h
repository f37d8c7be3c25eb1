// Reads a recording's process.csv.
#pragma once

#include "model/process_samples.h"
#include "readers/input/stream.h"

// Adds the stream's samples. Another program's file of that name has none, and is no error.
bool tl_read_process_samples(tl_arena *arena, tl_stream *stream, tl_process_samples *samples);
