// pprof files among a command's inputs. They join the profile that is built from the traces.
#pragma once

#include "library/profiles.h"

// Reads an input of kind TL_INPUT_PPROF. NULL when there is no memory; any other failure is in the result.
const tl_pprof_input *tl_read_pprof_input(tl_arena *arena, const tl_input *input);
// Of one path's pprof files, which start at `first_pprof`, drops those that would count a recording twice:
// all of them beside a capture.
void tl_drop_exported_pprofs(const tl_catalogue *catalogue, tl_trace_set *set, size_t first_pprof,
                             bool has_captures);

// The metric to use: the one asked for, or else that of the pprof files.
tl_metric tl_metric_of_inputs(const tl_trace_set *set, const tl_profile_request *request);
// Fails for a file of another metric, and for a request that needs the samples' times.
bool tl_append_pprofs(const tl_trace_set *set, const tl_profile_request *request, tl_profile *profile);
