// The files that a recording keeps so that it has source lines on any machine.
#pragma once

#include "readers/symbols/store.h"

typedef struct {
    const char *path; // In the recording: under symbols/ or sources/, with forward slashes and no "..".
    tl_bytes bytes;   // The store's.
} tl_program_file;

typedef TL_ARRAY(tl_program_file) tl_program_file_array;

// Appends the assemblies, PDBs and sources of the user's own modules among those added to the store.
// Each has passed the check of its id or checksum, and no two have the same path.
bool tl_collect_program_files(tl_arena *arena, tl_symbol_store *store, tl_program_file_array *files);
