// Turns the captures of one file into entries of the catalogue.
#pragma once

#include "library/catalogue_state.h"
#include "library/read_ahead.h"

typedef struct {
    tl_catalogue *catalogue;
    tl_catalogue_file *file;
    bool is_likely_last;
    tl_read_ahead *ahead; // May be NULL.
} tl_file_reader;

// These are the hooks of a tl_input_search, with a tl_file_reader as their context.
bool tl_wants_member(void *context, const char *name, const char *member);
bool tl_read_entry(void *context, const tl_input *input);

// The index of the folder that holds the capture of this name. TL_NONE when there is no memory.
uint32_t tl_recording_of(tl_catalogue *catalogue, const char *name, const char *member);
