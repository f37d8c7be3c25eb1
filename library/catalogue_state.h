// What the library's own files share: the catalogue's files, and the captures in them.
#pragma once

#include "analyzer/heap/packing.h"
#include "library/catalogue.h"
#include "library/traces.h"
#include "model/heap_results.h"
#include "model/process_samples.h"
#include "readers/heap/scan.h"
#include "readers/trace/throws.h"

// Needs that only the library has.
enum {
    TL_NEED_ALLOCATION_SAMPLES = 256, // The traces that say where a heap's types were allocated.
    TL_NEED_LATE_NAMES = 512,         // The last snapshot's list of methods, for a trace that lacks its own.
    TL_NEED_TWINS = 1024,             // The .gcdump copies of a recording's heap walks.
    TL_NEED_WALKS_AMONG_SAMPLES = 2048, // Heap walks in a capture that seemed to be a CPU trace.
    TL_EVERY_NEED = 4095,
    TL_NEED_GRAPHS = TL_NEED_ONE_GRAPH | TL_NEED_LAST_GRAPHS | TL_NEED_ALL_GRAPHS,
};

typedef enum {
    TL_ROLE_TRACE, // Samples, events or the names of methods.
    TL_ROLE_WALK,  // The session that took a heap snapshot.
    TL_ROLE_GCDUMP,
    TL_ROLE_PPROF,
} tl_capture_role;

// A folder, on disk or in an archive. It is a recording in the strict sense if it has notes.
typedef struct {
    const tl_recording_notes *notes; // From its manifest; NULL without one.
    bool is_named_in_part;           // Only some of its files are inputs; the manifest just identifies them.
    tl_process_samples process_samples; // In the catalogue's arena.
} tl_recording_folder;

typedef struct tl_catalogue_file tl_catalogue_file;

typedef struct {
    tl_capture_role role;
    const tl_catalogue_file *file;
    const char *name;      // For messages.
    const char *base_name; // As a manifest lists it.
    bool is_in_archive;
    uint32_t recording; // In the catalogue's `recordings`.
    uint32_t process;   // The same number for all captures of a process; TL_NONE when it is not known.

    // Each is NULL or empty unless that part was read.
    const tl_capture *capture;
    tl_trace *trace;
    tl_throw_log *throws; // Only of a program that an exception may have ended.
    const tl_pprof_input *pprof;
    tl_heap_scan heaps;
    struct tl_listed_snapshot *snapshots; // One for each in `heaps`.
} tl_catalogue_entry;

typedef TL_ARRAY(tl_catalogue_entry *) tl_entry_array;

// A file on disk, or standard input: the unit of reading and of refreshing.
struct tl_catalogue_file {
    tl_arena arena;
    tl_input_file source;
    size_t argument; // In the options' `paths`.
    bool is_pipe;
    int64_t grew_ns;        // When a refresh last found it longer. 0 once it has stopped growing.
    bool has_given_symbols; // The symbol store has those in this archive.
    const char *damage;     // Why a capture in it was left out; NULL if none was.
    unsigned passed_over;   // The needs that would make another reading worth while.
    unsigned details;       // Those that its traces were read with.
    tl_entry_array entries;
    tl_u32_array manifests; // The recordings whose notes live in its arena.
};

typedef TL_ARRAY(tl_warning) tl_warning_array;

typedef struct tl_listed_snapshot {
    tl_found_snapshot *found;
    const tl_catalogue_entry *entry;
    size_t order; // Among all that were found.
    int64_t rank; // For sorting.
    bool is_spare;

    tl_warning_array naming_warnings;
    tl_arena summary_arena;
    tl_heap_summary summary; // Packed.
    unsigned summary_parts;
    bool has_summary;
} tl_listed_snapshot;

typedef TL_ARRAY(tl_listed_snapshot *) tl_snapshot_list;

// What is derived from the files. It is made when it is first asked for, and dropped when a file changes.
typedef struct {
    tl_arena arena;
    tl_trace_set *traces;
    tl_warning_array trace_warnings;
    struct tl_cached_profile *profiles;
    struct tl_type_symbols *type_symbols;
    tl_snapshot_list *snapshots;
} tl_derived;

struct tl_catalogue {
    tl_arena arena;
    tl_open_options options;
    tl_symbol_store *symbols;
    tl_shared_names type_names;
    tl_graph_store graphs;
    tl_summary_pool summary_pool;
    struct tl_runtime_types *runtime_types;

    TL_ARRAY(tl_catalogue_file *) files; // In the order of the paths.
    tl_entry_array entries;              // Those of all files, in order.
    tl_intern_table recording_places;
    TL_ARRAY(tl_recording_folder) recordings; // Indexed as their places are.
    bool is_partial;                          // A refresh has failed, and some files may be missing.
    tl_derived derived;
};

// Reads what these further needs call for, if anything.
bool tl_require(tl_catalogue *catalogue, unsigned needs, unsigned details);
void tl_forget_derived(tl_catalogue *catalogue);
// A warning belongs to a call, so whatever is kept for later calls keeps the warnings that came with it.
bool tl_keep_warnings(tl_arena *arena, size_t first, tl_warning_array *kept);
bool tl_replay_warnings(tl_catalogue *catalogue, const tl_warning_array *kept);

static inline const tl_recording_notes *tl_notes_of(const tl_catalogue *catalogue,
                                                    const tl_catalogue_entry *entry) {
    return catalogue->recordings.items[entry->recording].notes;
}
