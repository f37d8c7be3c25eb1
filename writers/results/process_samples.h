// The process as the operating system saw it, for the results that show that.
#pragma once

#include "model/process_samples.h"
#include "writers/text/facts.h"

// Either may be empty.
void tl_add_usage_facts(tl_facts *facts, const tl_process_usage *usage, const tl_process_samples *samples);
// Times, and CPU times, count from the first sample.
tl_table tl_process_sample_table(tl_arena *arena, const tl_process_samples *samples);
