// From command-line arguments to a filtered profile: the first half of every profile command.
#pragma once

#include "analyzer/profile/builder.h"
#include "analyzer/profile/filter.h"
#include "cli/input/trace.h"

// --metric, the filters, --raw-frames, --symbols and --source.
extern const tl_option tl_profile_options[];

typedef struct {
    tl_metric metric;
    bool metric_is_given;    // Otherwise pprof files bring their own.
    bool metric_is_optional; // A pprof file of another is passed over.
    tl_build_options build;
    tl_filter filter;
} tl_profile_request;

// Several patterns for one flag, as one that matches when any of them does. NULL when none was given.
const char *tl_joined_patterns(tl_cli *cli, const char *name);

// False for a usage error, before any file is read.
bool tl_read_profile_options(tl_cli *cli, tl_profile_request *request);

// The traces that have the metric, merged and filtered, in `arena`. It does not point into the traces.
// `quality` may be NULL. Warns about unnamed frames, but not about an empty profile.
bool tl_profile_from_traces(tl_arena *arena, const tl_trace_set *set, const tl_profile_request *request,
                            tl_profile *profile, tl_profile_quality *quality);

// Warns why a profile has no runs, or fails if the set has no trace. `name` is the input's.
bool tl_explain_emptiness(const tl_trace_set *set, const char *name, const tl_profile_request *request,
                          const tl_profile *profile);

// Reads the paths, by the command's options. A profile without runs comes with a warning that says why.
bool tl_load_profile_from(tl_cli *cli, tl_arena *arena, const char *const *paths, size_t count,
                          tl_profile *profile);
// The same with the caller's symbol store, in which it can then find sources.
bool tl_load_profile_with(tl_cli *cli, tl_arena *arena, tl_symbol_store *symbols, const char *const *paths,
                          size_t count, tl_profile *profile);
// The same for the command's operands, in its arena.
bool tl_load_profile(tl_cli *cli, tl_profile *profile);
// Without lines or callers, in a fraction of the memory. Only its self times are right.
bool tl_load_self_times(tl_cli *cli, const char *path, tl_profile *profile);
// The same with the hooks in `set`. It tells when the operands have heap snapshots and no samples.
bool tl_load_profile_to_export(tl_cli *cli, tl_trace_set set, bool with_timelines, tl_profile *profile,
                               bool *only_heaps);
