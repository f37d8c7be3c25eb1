// For each CPU, a ring of memory to which the kernel writes its records.
#pragma once

#include "recorder/kernel/unwind/unwinder.h"
#include "recorder/process/process.h"

enum {
    // Any more is a reserve, for machines with so few CPUs that we may have to wait for one.
    TL_LARGE_RING = 4 << 20
};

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
            int64_t period;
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

typedef struct {
    tl_arena *arena;
    int pid; // The records of other processes are passed over.
    unsigned cpu_count, deepest_chain;
    size_t ring_size;
    tl_ring *rings;
    TL_ARRAY(tl_kernel_record) records; // In time order.
    tl_arena wrapped;                   // Copies of the records that went round the end of a ring.
} tl_rings;

// The error says why the kernel refused, and what would help. Close the rings in either case.
bool tl_open_rings(tl_arena *arena, int pid, size_t largest_size, tl_rings *rings);
void tl_close_rings(tl_rings *rings);

// Fills `records`, which are valid until they are released. False when there is no memory.
bool tl_read_rings(tl_rings *rings);
void tl_release_records(tl_rings *rings);

struct perf_event_attr;

// All events of one ring must be on one clock. Returns a descriptor, or -1 with errno set.
int tl_open_software_event(struct perf_event_attr *attributes, int tid, unsigned cpu);
// Fails with what that errno means to the user.
bool tl_explain_perf_refusal(tl_arena *arena, int pid, int error);
