// The Universal events of nettrace version 6: the kernel's samples, and the mappings and symbols that name
// their frames. A capture may hold many processes, of which the trace keeps one.
#pragma once

#include "model/kernel_samples.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    uint32_t id;
    uint64_t samples;
    const char *name;
} tl_sampled_process;

typedef struct {
    uint32_t process_id;
    tl_kernel_sample sample;
} tl_sample_in_process;

typedef struct {
    uint32_t process_id;
    tl_code_range range; // Its `module_id` is a mapping's id.
} tl_process_code;

// Zero it but for the arenas.
typedef struct {
    tl_arena *arena, *scratch;
    tl_map process_by_id;
    TL_ARRAY(tl_sampled_process) processes;
    TL_ARRAY(tl_sample_in_process) samples;
    tl_off_cpu_array off_cpu; // In `arena`. Only a file of one process has them.
    TL_ARRAY(tl_process_code) mappings, symbols;
} tl_universal_reader;

// The handler's context is the trace reader. NULL for other events.
tl_event_handler tl_select_universal_handler(const tl_event_type *type);
// Sets the trace's `kernel`, if it was sampled. `was_chosen` says that the user named the process.
bool tl_finish_universal(tl_universal_reader *reader, tl_trace *trace, bool was_chosen);
