// A recording that holds those of child processes is still one run of one program.
#pragma once

#include "library/profiles.h"

// As tl_query_profile(), with one part for each run.
bool tl_query_profile_by_run(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *request,
                             tl_profile *profile);
