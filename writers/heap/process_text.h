// The words for the process beside its heap. Each gives NULL when there is nothing worth saying.
#pragma once

#include "model/process_memory.h"
#include "writers/text/json.h"

// "The process went from 40.0 MB to 320.0 MB resident, and has 12 threads.", with any limits of its group.
const char *tl_show_process(tl_arena *arena, const tl_process_memory *process);
// What grew outside the managed heap, and where to look.
const char *tl_show_unmanaged_growth(tl_arena *arena, const tl_process_memory *process);
// Whether so much of a heap is gaps that a user should know.
bool tl_is_fragmented(int64_t object_bytes, int64_t free_bytes);
const char *tl_show_free_space(tl_arena *arena, int64_t object_bytes, int64_t free_bytes);

// The member "process", which is null when it was not sampled.
void tl_json_process(tl_json *json, const tl_process_memory *process);
