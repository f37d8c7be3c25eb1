// Works out the profiles of a report, one to a thread, with all that the page shows of them.
#pragma once

#include "library/profiles.h"
#include "writers/html/sections/sections.h"

typedef struct {
    tl_profile_request request; // Set this and `section.is_main`, and zero the rest.
    tl_profile_section section;
    tl_profile profile;
    bool was_recorded; // Whatever the filter leaves of it.
    bool is_summarized;
    tl_diag diag;
    tl_arena arena;
    char apart[128]; // Keeps two threads out of one cache line.
} tl_report_profile;

typedef struct {
    tl_catalogue *catalogue;
    const tl_trace_set *set;
    const tl_trace_set *activity; // The traces that give the samples.
} tl_report_inputs;

// Builds the first few of `count` profiles, and returns how many. Each then has its warnings and error in its
// own diag, and must not move. A profile of CPU time is left without its filter, for the findings.
size_t tl_build_report_profiles(const tl_report_inputs *inputs, tl_report_profile *profiles, size_t count);
// Applies the filter and fills the section, unless that has been done.
bool tl_summarize_report_profile(const tl_report_inputs *inputs, tl_report_profile *profile);
void tl_free_report_profile(tl_report_profile *profile);
