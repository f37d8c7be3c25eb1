// The kernel's side of sampling: a timer for each thread and CPU, which new threads inherit, and for each CPU
// a ring that the timers write to.
#pragma once

#include "recorder/kernel/unwind/unwinder.h"
#include "recorder/process/process.h"

typedef struct {
    uint8_t *memory; // NULL for a CPU that is offline.
    int descriptor;
    uint64_t head;
} tl_ring;

typedef enum {
    TL_KERNEL_SAMPLE,
    TL_KERNEL_MAPPING,
    TL_KERNEL_THREAD_START,
    TL_KERNEL_THREAD_NAME,
    TL_KERNEL_THREAD_EXIT,
    TL_KERNEL_LOSS,
    TL_KERNEL_THROTTLING,
    TL_KERNEL_SWITCH_OUT,
    TL_KERNEL_SWITCH_IN,
} tl_kernel_record_kind;

typedef struct {
    tl_kernel_record_kind kind;
    uint32_t pid, tid, cpu;
    int64_t time;
    size_t order;
    const char *name; // A mapping's path or a thread's name.
    union {
        struct {
            uint64_t timer;
            bool is_in_kernel; // Then the state is that in which the thread entered it.
            tl_thread_state state;
        } sample;
        struct {
            uint64_t start, size, offset, inode;
        } mapping;
        uint64_t lost;
        bool was_preempted;
        uint32_t parent; // The thread that started this one.
    };
} tl_kernel_record;

typedef enum {
    TL_FROM_TIMERS,
    TL_FROM_SWITCHES,      // A record when a thread leaves or gets a processor.
    TL_FROM_SWITCH_STACKS, // A sample when it leaves one.
} tl_ring_source;

typedef struct {
    tl_arena *arena;
    tl_ring_source source;
    bool borrows_rings;
    int pid;
    int64_t period;
    bool counts_losses, spares_children; // From Linux 6.0, and from 5.13.
    bool samples_kernel;                 // It takes more rights than sampling the program's own code.
    unsigned cpu_count, deepest_chain;
    size_t ring_size, stack_copy_size;
    tl_ring *rings;
    TL_ARRAY(int) timers;
    tl_u32_array first_threads;         // Those that existed at the start.
    TL_ARRAY(tl_kernel_record) records; // In time order.
    tl_arena wrapped;                   // Copies of the records that went round the end of a ring.
} tl_rings;

// `period` is in nanoseconds of a thread's running. The error says why the kernel refused, and what would
// help. Close the rings in either case.
bool tl_open_rings(tl_arena *arena, int pid, int64_t period, tl_rings *rings);
// The records of switches go to the timers' rings. Their samples have their own, which a flood may fill.
bool tl_open_switch_rings(tl_arena *arena, const tl_rings *timers, tl_ring_source source, tl_rings *rings);
void tl_pause_rings(const tl_rings *rings, bool is_paused);
void tl_close_rings(tl_rings *rings);

typedef struct {
    int64_t running; // In nanoseconds, with the time in the kernel. Unless `spares_children`, theirs too.
    uint64_t lost;   // 0 if the kernel is too old to tell.
} tl_timer_totals;

tl_timer_totals tl_stop_timers(tl_rings *rings);
// How long a ring can safely be left unread, in nanoseconds.
int64_t tl_rings_patience(const tl_rings *rings);

// Fills `records`, which are valid until they are released. False when there is no memory.
bool tl_read_rings(tl_rings *rings);
void tl_release_records(tl_rings *rings);
