// All that the catalogue has to say about the user's source lines.
#pragma once

#include "library/profiles.h"
#include "model/annotations.h"

// The request's metric comes first, then the allocations. Whatever the inputs lack is simply not there.
// The catalogue must be long-lived, and the result does not point into it.
bool tl_query_annotations(tl_catalogue *catalogue, const tl_profile_request *request,
                          tl_annotations *annotations);
