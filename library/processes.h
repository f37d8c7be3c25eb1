// The one place that decides which captures are of the same process.
#pragma once

#include "library/catalogue_state.h"

// Sets `process` in every entry.
bool tl_identify_processes(tl_catalogue *catalogue);
// For a file that was named by itself: lets the manifest beside it, if any, say which process it is of.
bool tl_identify_by_neighbour(tl_catalogue *catalogue, const tl_input_file *file);
