// Writes samples as nettrace version 6 with its Universal events, as `dotnet-trace collect-linux` does.
// A failure sticks in the arena's diag. Times are on the monotonic clock.
#pragma once

#include "base/intern.h"
#include "base/output.h"
#include "model/kernel_samples.h"
#include "recorder/kernel/address_space.h"

typedef struct {
    uint32_t process_id, cpu_count;
    const char *process_name;
    const char *thread_name; // The main thread's, which the others have until they are given their own.
    int64_t period, start;
    bool samples_kernel; // A reader can tell by the presence of its mark.
} tl_sample_file_header;

typedef struct {
    tl_arena *arena;
    tl_output *out;
    uint32_t process_id;
    tl_byte_array threads, stacks, events, payload; // The contents of the blocks to come.
    uint32_t thread_count, symbol_count;
    tl_arena stack_arena;
    tl_intern_table stack_ids; // Since the last sequence point.
    size_t stacks_written, stack_bytes;
    int64_t time;
    int64_t first_time, written_time; // Of the first and the last in `events`.
    uint32_t sequence_number, written_number;
} tl_sample_file;

void tl_begin_sample_file(tl_arena *arena, tl_output *out, tl_sample_file_header header,
                          tl_sample_file *file);
// Sets the time of the events that follow. It never goes back.
void tl_advance_sample_file(tl_sample_file *file, int64_t time);
// Returns the thread's index. A thread that is renamed is added again.
uint32_t tl_write_thread(tl_sample_file *file, uint32_t id, const char *name);
// `native` may be NULL.
void tl_write_mapping(tl_sample_file *file, const tl_code_mapping *mapping, const tl_native_place *native);
void tl_write_symbol(tl_sample_file *file, uint32_t mapping_id, uint64_t start, uint64_t size,
                     const char *name);
void tl_write_sample(tl_sample_file *file, uint32_t thread, uint32_t cpu, uint32_t periods,
                     const tl_unwound_stack *stack);
// `frames` may be empty.
void tl_write_off_cpu(tl_sample_file *file, uint32_t thread, tl_off_cpu_kind kind, tl_time_span span,
                      const tl_u64_array *frames);
void tl_note_lost_samples(tl_sample_file *file, uint64_t count);
// Stores what has been written so far, so that a reader finds it.
void tl_flush_sample_file(tl_sample_file *file);
void tl_end_sample_file(tl_sample_file *file, int64_t time);
