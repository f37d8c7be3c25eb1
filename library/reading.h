// Reads the catalogue's files, each in one pass that serves every need.
#pragma once

#include "library/catalogue_state.h"

// Brings `files` and `entries` up to date with what the paths hold now.
bool tl_read_paths(tl_catalogue *catalogue, bool *changed);
// Forgets what was read from the file, and reads it for the catalogue's present needs.
bool tl_read_file_again(tl_catalogue *catalogue, tl_catalogue_file *file);
// Frees what was read from the file. Call tl_index_entries() afterwards.
void tl_empty_file(tl_catalogue *catalogue, tl_catalogue_file *file);
// Lists the entries of all files, and says which process each is of.
bool tl_index_entries(tl_catalogue *catalogue);
