// Finds the captures behind a path: a file, "-", a folder, a folder of recordings, or any of those in zstd,
// gzip, zip or tar.
#pragma once

#include "base/os/file.h"
#include "readers/input/manifest.h"
#include "readers/input/sniff.h"
#include "readers/input/stream.h"

// Nothing in it outlives the visit, except the notes if the search has an arena.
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

// The rest is for a caller that decides file by file what to read.

typedef struct {
    const char *path;
    bool is_member; // It was found in a folder.
    tl_file_info info;
} tl_input_file;

typedef TL_ARRAY(tl_input_file) tl_input_files;

typedef struct {
    tl_diag *diag;
    // Set these before each tl_search_file(). `arena` receives a manifest's notes, and may be NULL.
    tl_arena *arena;
    tl_input_visitor visit;
    // Optional. False passes over a folder's or an archive's capture without opening it.
    bool (*wants_member)(void *context, const char *name, const char *member);
    void *context;

    size_t captures, raw_captures; // The second leaves out pprof files.
    size_t listed_captures;        // As many as the manifests so far account for.
    char refusal[TL_MESSAGE_SIZE]; // Why the likeliest file was no use.
} tl_input_search;

// It calls tl_search_file() for files->items[index], or tl_count_capture() for the captures that it knows are
// there.
typedef bool (*tl_file_visitor)(void *context, tl_input_search *search, const tl_input_files *files,
                                size_t index);

// Offers the files behind a path in the order of tl_visit_inputs(), and fails as that does.
bool tl_search_path(tl_diag *diag, const char *path, tl_file_visitor visit, void *context);
bool tl_search_file(tl_input_search *search, const tl_input_file *file);
void tl_count_capture(tl_input_search *search, bool is_raw);

// Whether the path gives its bytes only once.
bool tl_is_pipe(const char *path);
// The notes of the manifest in a folder, whose path is empty or ends with a separator. NULL, and no error, if
// there is no readable one.
const tl_recording_notes *tl_notes_in_folder(tl_arena *arena, const char *folder);
