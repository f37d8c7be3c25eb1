// A recording's manifest.json, as far as readers need it. docs/recording-format.md describes the whole.
#pragma once

#include "readers/input/stream.h"

#define TL_MANIFEST_NAME "manifest.json"
#define TL_RECORDING_FORMAT "tracelift-recording"

enum {
    TL_RECORDING_VERSION = 1 // Raised only for a change that older readers would misread.
};

// What a manifest says that the captures cannot.
typedef struct {
    bool exact_frames;
    bool has_exit_code, has_exit_signal; // Of a launched program.
    int64_t exit_value;
} tl_recording_notes;

struct json_t;

// Parses the stream, leaving it unread. `*manifest` is NULL for another program's file of that name, and for
// a damaged one, which is reported; otherwise release it with json_decref(). Fails for a newer format.
bool tl_peek_manifest(tl_diag *diag, tl_stream *stream, struct json_t **manifest);
// The same, for the verdict and the notes alone.
bool tl_check_manifest(tl_diag *diag, tl_stream *stream, tl_recording_notes *notes);
