// Follows each thread on and off the processors, and writes a span for each time that it was off. The span's
// stack comes from the kernel, or else from reading the thread while it stays blocked.
#pragma once

#include "recorder/kernel/sample_file.h"
#include "recorder/kernel/switches.h"

typedef struct tl_watched_thread tl_watched_thread;

// Zero it but for the first five fields.
typedef struct {
    tl_arena *arena;
    tl_address_space *space;
    tl_sample_file *file;
    tl_code_guide guide;
    uint32_t (*index_in_file)(void *context, uint32_t thread_id); // Takes the guide's context.

    tl_switches switches;
    bool can_read_threads;
    tl_map thread_by_id;
    TL_ARRAY(tl_watched_thread) threads;
    size_t stacks_taken;  // Of the records in hand.
    int64_t switch_count; // Since they were last charged for.
    int64_t paused_at, reading_time;
    tl_unwound_stack stack;
} tl_wait_watch;

void tl_begin_wait_watch(tl_wait_watch *watch, tl_timers *timers);
// Whether a long wait will have a stack.
bool tl_sees_wait_stacks(const tl_wait_watch *watch);
// How long the rings may be left unread, given what the timers allow.
int64_t tl_wait_watch_patience(const tl_wait_watch *watch, int64_t timers_patience);

// A round: once the timers' rings are read, it begins, sees each of their records, and ends.
void tl_begin_wait_round(tl_wait_watch *watch);
void tl_watch_record(tl_wait_watch *watch, const tl_kernel_record *record);
void tl_end_wait_round(tl_wait_watch *watch);

// Writes the spans that are still open, up to now. They then go on, so it may be called again.
void tl_write_open_waits(tl_wait_watch *watch);
// Shows the guide the stacks that are yet to be written, so that a new file gets their symbols.
void tl_describe_held_stacks(tl_wait_watch *watch);
void tl_close_wait_watch(tl_wait_watch *watch);
