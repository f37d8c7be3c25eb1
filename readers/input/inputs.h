// Finds the captures behind a command-line argument: a file, "-", a directory (not its subfolders), or any of
// those in zstd, gzip, zip or tar.
#pragma once

#include "readers/input/manifest.h"
#include "readers/input/sniff.h"
#include "readers/input/stream.h"

// Nothing in it outlives the visit.
typedef struct {
    tl_input_kind kind; // Never a container.
    tl_stream *stream;  // At the first byte, decompressed. Its `name` is the one for messages.
    const char *member; // The path within the directory or archive; NULL for a file given directly.
    bool in_archive;
    const tl_recording_notes *notes; // NULL unless this is a manifest.
} tl_input;

typedef bool (*tl_input_visitor)(void *context, const tl_input *input);

// Visits a directory's files in natural order and an archive's as stored, those that are no captures
// included. Fails, saying what the input is instead, when it holds no capture at all.
// A recording's manifest comes first, and one of a newer format is refused.
bool tl_visit_inputs(tl_diag *diag, const char *path, tl_input_visitor visit, void *context);

// The paths of a folder's entries of one type (S_IFREG or S_IFDIR), in natural order, less the hidden ones.
bool tl_list_folder(tl_arena *arena, const char *folder, unsigned type, tl_string_array *paths);
