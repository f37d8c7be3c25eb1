// A recording's manifest.json, as far as readers need it. docs/recording-format.md describes the whole.
#pragma once

#include "base/intern.h"
#include "model/ending.h"
#include "model/kept_warnings.h"
#include "readers/input/stream.h"

#define TL_MANIFEST_NAME "manifest.json"
#define TL_CHILDREN_FOLDER "children" // It holds a recording of each further process.
#define TL_SAVES_FOLDER "saved"       // It holds a recording of each span that a trigger saved.
#define TL_TRACE_FILE "trace.nettrace"
#define TL_SAMPLES_FILE "samples.nettrace"
#define TL_RECORDING_FORMAT "tracelift-recording"

enum {
    // A recording has the lowest version whose readers do not misread it.
    TL_RECORDING_VERSION = 1,
    TL_FLIGHT_RECORDING_VERSION = 2,
};

typedef enum {
    TL_LISTED_TRACE,
    TL_LISTED_SAMPLES,
    TL_LISTED_HEAP,
    TL_LISTED_OTHER
} tl_listed_kind;

typedef struct {
    tl_listed_kind kind;
    int64_t start_clock_ns, end_clock_ns; // Of a snapshot: when the program was busy with it.
    size_t snapshot_number;               // Counting from 1; 0 for any other kind.
} tl_listed_capture;

// What a manifest says that the captures cannot.
typedef struct {
    bool exact_frames;
    bool has_children;
    bool is_flight;                      // It keeps only the latest span.
    bool is_child;                       // Of the recording two folders up.
    bool has_exit_code, has_exit_signal; // Of a launched program.
    int64_t exit_value;
    tl_process_end end;
    const char *trigger; // The rule that saved this span; NULL for any other recording.
    bool ran_to_exit;    // It was launched, recorded until it exited, and exited with 0.

    uint32_t pid, inner_pid; // Outside and inside its container; 0 when not known.
    uint64_t start_ticks;
    int64_t start_clock_ns, start_unix_ns; // One moment on both clocks.

    const char
        *warnings[TL_KEPT_WARNING_COUNT]; // As `record` worded them; NULL for those that it did not give.

    bool has_cpu, has_allocations;
    bool has_whole_trace; // It ends with the list of methods.
    size_t snapshots;
    tl_intern_table file_names;
    TL_ARRAY(tl_listed_capture) captures; // Indexed as their names are.
} tl_recording_notes;

struct json_t;

// Parses the stream, leaving it unread. `*manifest` is NULL for another program's file of that name, and for
// a damaged one, which is reported; otherwise release it with json_decref(). Fails for a newer format.
bool tl_peek_manifest(tl_diag *diag, tl_stream *stream, struct json_t **manifest);
// The same for the notes, which are in `arena`. They are NULL where the manifest would be.
bool tl_read_manifest(tl_arena *arena, tl_stream *stream, const tl_recording_notes **notes);
// NULL if the manifest does not list that file.
const tl_listed_capture *tl_find_listed_capture(const tl_recording_notes *notes, const char *file);
