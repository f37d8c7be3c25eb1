// What the garbage collector did during one capture. Times are nanoseconds since the capture's start.
#pragma once

#include "model/process_memory.h"

enum {
    TL_GENERATIONS = 3, // Those that can be collected: 0, 1 and 2.
    TL_LARGE_OBJECT_HEAP = 3,
    TL_PINNED_OBJECT_HEAP = 4,
    TL_HEAP_AREAS = 5,
    TL_GC_REASON_INDUCED = 1,
    TL_GC_REASONS = 19, // The last stands for all that are not known.
    TL_GC_PERIODS = 10,
    TL_NOT_MEASURED = -1, // A size or a pause that the capture does not give.
};

typedef enum {
    TL_GC_BLOCKING,
    TL_GC_BACKGROUND,
    TL_GC_FOREGROUND, // A blocking one while a background one runs.
} tl_gc_kind;

typedef struct {
    uint32_t number;     // The runtime's, which counts from the start of the process.
    uint32_t generation; // The oldest that was collected; below TL_GENERATIONS.
    uint32_t reason;     // See tl_gc_reason_name().
    tl_gc_kind kind;
    bool finished; // Otherwise `end` is the capture's.
    int64_t start, end;
    int64_t clock_ns;         // Of its start. Only in a merged log.
    uint64_t requester;       // The thread that set it off; 0 when not known.
    uint32_t requester_stack; // Then its raw stack in the trace; may be TL_NONE.

    // Each of these may be TL_NOT_MEASURED. Sizes include the gaps between objects.
    int64_t pause; // A background collection has several; this is their sum.
    int64_t bytes_before, bytes_after, bytes_promoted;
    int64_t area_bytes[TL_HEAP_AREAS]; // Afterwards.
    int64_t free_bytes;                // Those gaps, afterwards.
    int64_t committed_before;          // All the memory that the collector had taken from the system.
} tl_collection;

typedef TL_ARRAY(tl_collection) tl_collection_array;

// From the request to stop the program's threads until they are let go. The sampler's stops are not pauses.
typedef struct {
    int64_t start, duration;
    uint32_t collection; // The last that began or ran in it; TL_NONE if the capture shows none.
} tl_gc_pause;

typedef enum {
    TL_ALLOCATION_UNKNOWN,
    TL_ALLOCATION_TICKS,
    TL_ALLOCATION_SAMPLES,
    TL_ALLOCATION_HEAP_SIZES, // The growth between collections, from the first to the last.
} tl_allocation_source;

typedef struct {
    bool recorded; // The capture has GC events of some kind, so no collections means that there were none.
    int64_t duration;
    uint32_t heap_count;             // More than one with server GC; 0 when not known.
    tl_collection_array collections; // By start.
    TL_ARRAY(tl_gc_pause) pauses;    // By start; they never overlap.

    // Only in a merged log, whose `collections` and `pauses` are the program's alone.
    tl_collection_array snapshot_collections;
    bool has_program_events; // Otherwise it covers just the moments in which snapshots were taken.

    tl_allocation_source allocation_source;
    int64_t allocated_bytes;
    int64_t allocation_span;  // The time in which those were allocated.
    int64_t unreported_bytes; // Growth of the heap that the allocation events plainly missed.
} tl_gc_log;

typedef struct {
    uint32_t count;
    int64_t pause, longest_pause;
} tl_collection_totals;

// Made by tl_summarize_gc().
typedef struct {
    tl_collection_totals generations[TL_GENERATIONS]; // By the oldest generation collected.
    tl_collection_totals reasons[TL_GC_REASONS];
    tl_collection_totals snapshots; // These are in no other figure.
    int64_t total_pause;
    double pause_share; // Of the capture's duration.
    // By nearest rank, over the log's pauses; 0 when there are none.
    int64_t median_pause, p90_pause, p95_pause, p99_pause, longest_pause;
    int64_t peak_bytes;                  // TL_NOT_MEASURED when no collection has sizes.
    int64_t last_bytes, last_free_bytes; // After the last collection that gives both; else TL_NOT_MEASURED.
    double allocation_rate;              // Bytes a second; NaN when not known.
} tl_gc_summary;

// A period of the capture, and the collections that ended in it.
typedef struct {
    int64_t end, pause;
    uint32_t collections;
    int64_t bytes_after, measured_at; // After the last of them; the size may be TL_NOT_MEASURED.
} tl_gc_period;

typedef struct {
    tl_gc_log log;
    tl_gc_summary summary;
    tl_gc_period periods[TL_GC_PERIODS];
    tl_collection_array longest; // As many of the log's collections as were asked for, by start.
    tl_process_memory process;
} tl_gc_result;

// Warns if the allocation events missed enough to matter. `name` is the capture's.
void tl_warn_of_unreported_allocation(tl_diag *diag, const tl_gc_log *log, const char *name);

const char *tl_gc_reason_name(uint32_t reason); // "AllocSmall", "Induced"
const char *tl_gc_kind_name(tl_gc_kind kind);   // "blocking"
