// pprof files among a command's inputs. They join the profile that is built from the traces.
#pragma once

#include "cli/input/profile.h"

// Reads an input of kind TL_INPUT_PPROF into the set's `pprofs`.
bool tl_add_pprof_input(tl_trace_set *set, const tl_input *input);
// Called when an argument has been read, whose pprof files and traces start at these indices. Drops the files
// that would count a recording twice: all of them beside a capture.
void tl_drop_exported_pprofs(tl_trace_set *set, size_t first_pprof, size_t first_trace, bool has_captures);

// The metric to use: the one asked for, or else that of the pprof files.
tl_metric tl_metric_of_inputs(const tl_trace_set *set, const tl_profile_request *request);
// Fails for a file of another metric, and for a request that needs the samples' times.
bool tl_append_pprofs(const tl_trace_set *set, const tl_profile_request *request, tl_profile *profile);

// What `info` says of a profile that came from pprof files alone.
bool tl_print_pprof_info(tl_cli *cli, const tl_profile *profile);
