// Decides what to take from a capture, so that one pass serves every need and nothing else is read.
// A wrong guess here costs a second pass, never a wrong result.
#pragma once

#include "library/catalogue_state.h"

typedef struct {
    bool trace;  // Its samples and events.
    bool names;  // Its names of types, or the contents of a .gcdump.
    bool walks;  // Its heap walks.
    bool graphs; // Their graphs, too.
    unsigned details;
    unsigned passed_over; // The needs that would have it read more.
} tl_reading_plan;

typedef struct {
    const tl_recording_notes *notes; // Of its recording; may be NULL.
    const char *base_name;
    bool is_pipe;
    bool is_likely_last; // Judging by the names of the files around it.
    // Until the capture is opened, only its recording's manifest says anything about it.
    const tl_input *input;
} tl_capture_clues;

tl_reading_plan tl_plan_reading(const tl_open_options *options, const tl_capture_clues *clues);
// What the manifest says of the file; NULL if nothing. A .gcdump is known by the walk that it was made from.
const tl_listed_capture *tl_listing_of(const tl_recording_notes *notes, const char *base_name, bool *is_twin);
