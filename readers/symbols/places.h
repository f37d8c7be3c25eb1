// The places where symbols and sources may be, and reading the files there. Paths come from captures and
// PDBs, so nothing but a regular file is ever opened, and a file that cannot be read is simply not there.
#pragma once

#include "base/intern.h"
#include "readers/input/inputs.h"

typedef struct {
    const char *path;
    bool in_archive;    // Then `path` is only for messages, and `bytes` is filled in.
    bool named_by_user; // It lies under --symbols or --source.
    tl_bytes bytes;
} tl_candidate;

typedef TL_ARRAY(tl_candidate) tl_candidate_array;

// Folders that the user named, or files, with everything below them.
typedef struct {
    tl_string_array roots;
    bool listed;
    tl_candidate_array files; // By name.
} tl_file_tree;

typedef struct {
    tl_arena *arena;
    const char *root; // Goes before recorded paths.
    tl_file_tree symbols, sources;
    tl_string_array capture_folders;
    tl_candidate_array members;
    bool members_sorted;
    uint64_t member_bytes;

    tl_intern_table opened_paths;
    TL_ARRAY(tl_bytes) opened;
    uint64_t folders_stamp;
} tl_places;

// All of these return false only when the diag holds an error.
bool tl_places_add_capture(tl_places *places, const char *path);
bool tl_places_add_member(tl_places *places, const tl_input *input);

// Whether a recording's symbols/ or sources/ has changed since the last call.
bool tl_places_have_changed(tl_places *places);

// These append candidates: the files of this name in any case, or one path, which need not exist.
bool tl_candidates_in_archives(tl_places *places, const char *name, tl_candidate_array *candidates);
bool tl_candidates_in_tree(tl_places *places, tl_file_tree *tree, const char *name,
                           tl_candidate_array *candidates);
bool tl_candidate_at(tl_places *places, const char *path, bool named_by_user, tl_candidate_array *candidates);
// A file that recordings keep under symbols/: in each of those that are open.
bool tl_candidates_in_recordings(tl_places *places, const char *name, tl_candidate_array *candidates);
// `name` in the folder of the recorded path `neighbour`.
bool tl_candidate_as_recorded(tl_places *places, const char *neighbour, const char *name,
                              tl_candidate_array *candidates);

// Fills in the bytes, which last as long as the arena. False when there is no such file to read.
bool tl_open_candidate(tl_places *places, tl_candidate *candidate);

// The path with forward slashes, and no root, drive, "." or "..": it cannot lead out of a folder.
const char *tl_confined_path(tl_arena *arena, const char *path);
