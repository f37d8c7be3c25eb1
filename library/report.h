// The HTML report of everything in a catalogue.
#pragma once

#include "base/output.h"
#include "library/profiles.h"

// Open the catalogue with these and the details of the first metric, so that the report needs no second pass.
enum {
    TL_REPORT_NEEDS = TL_NEED_WALK_EVENTS | TL_NEED_ALL_GRAPHS,
    TL_REPORT_DETAILS = TL_READ_ALLOCATIONS | TL_READ_EXCEPTIONS | TL_READ_GC | TL_READ_COMPILATIONS,
};

typedef struct {
    tl_profile_request profile; // Its metric is shown first, and its filter narrows every profile.
    const char *filters;        // The filter as the user typed it, for the page to name; empty without one.
    const char *title;          // For a page whose captures do not name their program. May be empty.
} tl_report_request;

// A request for everything, unfiltered.
#define TL_WHOLE_REPORT ((tl_report_request){.profile.filter = TL_NO_FILTER, .filters = "", .title = ""})

// The page includes the warnings in the catalogue's diag. Nothing stays allocated after the call.
bool tl_write_report(tl_catalogue *catalogue, const tl_report_request *request, tl_output *out);
