// How a recorded program ended.
#pragma once

#include "model/event_record.h"

// Scripts see these names, and the manifest holds them: add to them, never rename one.
// clang-format off
#define TL_ENDING_KINDS(X) \
    X(EXIT, "exit") X(SIGNAL, "signal") X(EXCEPTION, "exception") X(OUT_OF_MEMORY, "out_of_memory") \
    X(UNKNOWN, "unknown") /* It went without ending its trace, and only its parent knows why. */
// clang-format on

#define TL_ENDING_ENUMERATOR(kind, name) TL_ENDING_##kind,
typedef enum {
    TL_ENDING_NONE, // It outlived the recording.
    TL_ENDING_KINDS(TL_ENDING_ENUMERATOR) TL_ENDING_KIND_COUNT
} tl_ending_kind;

// NULL for TL_ENDING_NONE.
static inline const char *tl_ending_name(tl_ending_kind kind) {
#define TL_ENDING_NAME(kind, name) name,
    static const char *const names[] = {NULL, TL_ENDING_KINDS(TL_ENDING_NAME)};
    return names[kind];
}

enum {
    TL_ABORT_SIGNAL = 6 // The runtime raises it for an unhandled exception.
};

// What the recorder saw from outside. So it never says TL_ENDING_EXCEPTION.
typedef struct {
    tl_ending_kind kind;
    int exit_code, signal; // Negative when there is none, or it is not known.
    bool is_crash;
    int64_t memory_limit; // Of its control group, after an out-of-memory kill; else 0.
} tl_process_end;

typedef struct {
    const char *type, *message; // NULL if the program died before it sent them: the stack is then a sample's.
    const char *handled_type;   // Of the exception whose handler threw this one; may be NULL.
    uint64_t thread_id;
    tl_event_frame_array frames; // Leaf first.
    size_t place;                // The frame to look at first.
} tl_fatal_exception;

typedef struct {
    tl_process_end process;
    tl_fatal_exception exception; // For TL_ENDING_EXCEPTION.
} tl_ending;
