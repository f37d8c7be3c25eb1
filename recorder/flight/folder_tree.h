// Whole folders, for saved spans and for the recordings of earlier runs. Links are never followed.
#pragma once

#include "base/array.h"

// The paths within it, each folder before its contents and with a slash at its end. Of the top level, it
// leaves out hidden files and the names in `skipped`, which ends with NULL.
bool tl_list_tree(tl_arena *arena, const char *folder, const char *const *skipped, tl_string_array *paths);
void tl_remove_tree(tl_diag *diag, const char *folder);
// The copy appears whole.
bool tl_copy_file(tl_diag *diag, const char *from, const char *to);

// Of the folders in it that are named `prefix`, a number and anything: their names, in order.
tl_string_array tl_list_numbered_folders(tl_arena *arena, const char *folder, const char *prefix);
// The number after the last of those.
uint64_t tl_next_folder_number(const tl_string_array *names, const char *prefix);
