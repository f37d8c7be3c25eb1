// The state that the trace reader's event handlers share. Each handler's context is the reader.
#pragma once

#include "base/text.h"
#include "readers/trace/inlining.h"
#include "readers/trace/trace_reader.h"
#include "readers/trace/universal.h"

typedef struct {
    uint64_t id;
    uint64_t state;  // The stack and mark of its latest sample.
    uint32_t next;   // The thread that was sampled after it last time.
    uint32_t sample; // Its latest, whose `count` is set when it ends.
    uint32_t ticks;  // How many ticks had begun at its latest sample.
} tl_sampled_thread;

typedef struct {
    tl_incident_array incidents;
    int64_t bytes;
} tl_allocation_series;

typedef struct {
    tl_arena *arena;
    tl_arena scratch;
    tl_trace *trace;
    tl_text text;
    tl_intern_table loaded_names; // In `arena`, since the trace keeps the names.
    unsigned details;

    tl_map thread_numbers;
    TL_ARRAY(tl_sampled_thread) threads;
    uint32_t last_thread;
    uint32_t openers[2];     // The first threads of the current tick and of the one before.
    uint32_t doubted_thread; // The new thread that opened a tick which may be none; 0 if there is no doubt.
    int64_t last_sample_time;

    tl_map open_lock_waits, open_handle_waits; // By thread.
    tl_map open_jobs;                          // By thread and job.

    tl_allocation_series ticks, sampled;
    tl_map open_compilations; // Indices of `compilation_starts`.
    tl_i64_array compilation_starts;

    tl_inlining_reader inlining;
    tl_universal_reader universal;
} tl_trace_reader;

// These return NULL for events that are not theirs.
tl_series_handler tl_select_sample_handler(void *context, const tl_event_type *type);
tl_event_handler tl_select_code_handler(const tl_event_type *type, unsigned details);
tl_event_handler tl_select_process_handler(const tl_event_type *type);
tl_event_handler tl_select_wait_handler(const tl_event_type *type);
tl_event_handler tl_select_incident_handler(const tl_event_type *type, unsigned details);
tl_event_handler tl_select_job_handler(const tl_event_type *type);

// For each code range, just before it is added to the trace.
bool tl_end_compilation(tl_trace_reader *reader, uint64_t thread_id, const tl_code_range *range);

bool tl_join_async_variants(tl_arena *scratch, tl_trace *trace);
// For the handler that reads a throw as an incident.
bool tl_begin_dispatch(void *context, const tl_event *event);

void tl_finish_samples(tl_trace_reader *reader);
void tl_finish_jobs(tl_trace *trace);
void tl_finish_waits(tl_trace *trace);
void tl_finish_allocations(tl_trace_reader *reader);
