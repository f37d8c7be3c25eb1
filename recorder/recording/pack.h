// A recording as one tar archive. The same files give the same bytes.
#pragma once

#include "base/output.h"

// The paths, from the folder, of the files to pack: the manifest first. Fails unless it holds a capture.
bool tl_list_recording(tl_arena *arena, const char *folder, tl_string_array *files);
// Writes them under the folder's own name. A file that is still growing is taken as far as it has come.
bool tl_write_pack(tl_output *out, const char *folder, const tl_string_array *files);
