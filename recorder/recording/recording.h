// A recording's folder and its manifest. Several recorders may add to one at the same time.
#pragma once

#include "model/module.h"
#include "readers/input/manifest.h"
#include "readers/symbols/program_files.h"
#include "recorder/ipc/target.h"

#define TL_RUNDOWN_FILE "rundown.nettrace"

typedef struct {
    const char *folder;
    bool no_sources;
    tl_string_array symbol_folders, source_folders; // Further places to look for the program's files.
} tl_recording_options;

typedef struct {
    tl_recording_options options;
    tl_arena *arena;
    int root; // The target's; it stays usable after the target has gone.
    bool made_folder, made_manifest;

    const char *executable;
    tl_module_array modules;
    size_t modules_copied;
    int64_t copied_bytes;
    size_t warnings_seen;
} tl_recording;

typedef struct {
    const char *file;
    const char *kind;                     // "trace", "samples", "rundown" or "heap".
    int64_t start_clock_ns, end_clock_ns; // The end is 0 while the file grows.
    bool complete;
    uint64_t lost_events, objects, object_bytes;
    // Of a snapshot: around every session and collection that it took, and how long those stopped the
    // program.
    int64_t session_start_clock_ns, session_end_clock_ns, pause_ns;
} tl_capture_entry;

// Makes the folder, or takes an empty one; with `may_exist`, a recording too. Close it even if this fails.
bool tl_open_recording(tl_arena *arena, const tl_recording_options *options, bool may_exist,
                       tl_recording *recording);
// Writes the manifest of a new recording, or checks that an existing one is of this process.
bool tl_begin_recording(tl_recording *recording, const tl_target *target);
// Takes away a folder or manifest that we made and that got no capture.
void tl_close_recording(tl_recording *recording);

// Adds the capture to the manifest, or replaces the entry for that file.
bool tl_list_capture(tl_diag *diag, const tl_recording *recording, const tl_capture_entry *entry);
bool tl_unlist_capture(const tl_recording *recording, const char *file);
// For a copy of a recording that goes on: its captures are whole, and end at that time.
bool tl_end_growing_captures(const tl_recording *recording, int64_t end_clock_ns);
// Sets a member of the manifest to the value that json_pack() makes of the remaining arguments.
bool tl_set_in_manifest(const tl_recording *recording, const char *key, const char *format, ...);
// Stores the new warnings of the arena's diag that a later reader must see.
bool tl_store_warnings(tl_recording *recording);

// NULL when there is no memory.
const char *tl_recording_path(tl_arena *arena, const tl_recording *recording, const char *file);
// Takes away a file, or a folder that is empty.
void tl_remove_from_recording(const tl_recording *recording, const char *name);
// False when there is no memory. Any other failure shows when the file itself is made.
bool tl_make_parents(tl_arena *arena, const char *path, unsigned mode);
// The name that follows the last snapshot's, such as "heap-003.nettrace.zst".
const char *tl_next_snapshot_file(tl_arena *arena, const tl_recording *recording);
// In bytes: the captures, and the program's files that we copied.
int64_t tl_recording_size(const tl_recording *recording);

// A store that finds these modules' files as the target sees them. NULL on failure.
tl_symbol_store *tl_open_target_files(tl_arena *arena, const tl_recording *recording,
                                      const tl_module_array *modules);
// Writes the file, unless the recording has one at that path.
bool tl_add_to_recording(tl_arena *arena, tl_recording *recording, const tl_program_file *file);

// Remembers a module of the target. Its strings are copied.
bool tl_note_module(tl_recording *recording, tl_module module);
// Copies in the assemblies, PDBs and sources of the program's own modules among those noted.
bool tl_copy_program_files(tl_recording *recording);
