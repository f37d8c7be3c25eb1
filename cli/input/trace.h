// From command-line arguments to traces.
#pragma once

#include "cli/command.h"
#include "model/profile.h"
#include "readers/input/inputs.h"
#include "readers/symbols/store.h"
#include "readers/trace/trace_reader.h"

// A pprof file, or why it could not be read.
typedef struct {
    const char *name;
    tl_profile *profile;
    tl_error_code error;
    const char *warning, *message; // The message is the error's or the warning's.
    bool is_member, is_dropped;
} tl_pprof_input;

typedef struct {
    tl_arena
        *arena; // Where the traces live. Free it early: they are larger than the profiles made from them.
    // Optional. Offered every file that is not a nettrace, in the same pass, which a pipe allows only once.
    tl_input_visitor visit_other;
    // Optional. Called before each nettrace, to add up to TL_MOST_CONSUMERS - 2 consumers to its pass.
    bool (*before_trace)(void *context, const tl_input *input, tl_nettrace_readers *others);
    void *context;
    // Optional, for source lines: see tl_open_symbol_store(). It is told of the paths, members and modules.
    tl_symbol_store *symbols;
    uint32_t process_id; // Which one to read of a capture that holds several; 0 leaves it to the reader.
    unsigned details;    // TL_READ_ bits; tl_details_for() gives those that a metric needs.

    tl_trace_array traces;           // With names shared among them. Copies of one capture are here once.
    TL_ARRAY(tl_pprof_input) pprofs; // Those that are no export of a capture beside them.
    size_t heap_dumps;               // How many .gcdump files there were.
    tl_recording_notes notes;        // Of the last recording among the inputs.
} tl_trace_set;

// clang-format off
#define TL_PROCESS_OPTION {"pid", 0, "PID", "Read only this process, where the captures hold several"}
// clang-format on
// For a command without tl_profile_options, which has it too.
extern const tl_option tl_process_options[];
// For the set's `process_id`.
uint32_t tl_chosen_process(tl_cli *cli);

// Also reports each capture's damage.
bool tl_load_traces(const char *const *paths, size_t count, tl_trace_set *set);
bool tl_has_heap_snapshots(const tl_trace_set *set);
// "27,671 events (12,547 of Microsoft-Windows-DotNETRuntime, ...) and a heap walk"
const char *tl_describe_contents(tl_arena *arena, const tl_trace_set *set);

typedef struct {
    const char *name;
    uint64_t events;
} tl_provider_count;
typedef TL_ARRAY(tl_provider_count) tl_provider_counts;

// The providers that have events, the busiest first.
bool tl_count_providers(tl_arena *arena, const tl_trace_array *traces, tl_provider_counts *counts);
