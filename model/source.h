// A source file, and whether it is the one that was compiled.
#pragma once

#include "model/symbols.h"

typedef enum {
    TL_SOURCE_MISSING,
    TL_SOURCE_VERIFIED,  // It has the PDB's checksum, give or take line endings and encoding.
    TL_SOURCE_EDITED,    // It has another, so its lines may have moved.
    TL_SOURCE_UNCHECKED, // The PDB has no checksum for it.
    TL_SOURCE_TOO_LARGE, // There is a file of its name, but it was not read.
} tl_source_status;

typedef struct {
    tl_source_status status;
    tl_language language;
    const char *local_path; // Where an editor would open it; NULL when it is not on this disk.
    bool local_is_edited;   // Even so, the text may be a verified copy from elsewhere.
    const char *url;        // From Source Link, and never fetched. NULL when there is none.
    tl_bytes file;
    // Without line ends. A file that is not verified has lines only if it lies in a folder that the user
    // named: a PDB must not be able to put any file of its choice into a report.
    tl_string_array lines;
} tl_source;

// As scripts see it.
static inline const char *tl_source_status_name(tl_source_status status) {
    static const char *const names[] = {"missing", "verified", "edited", "unchecked", "too_large"};
    return names[status];
}
