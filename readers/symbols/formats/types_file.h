// A type table as a file. A recording has one for each module whose assembly it does not carry, at about a
// hundredth of the size. docs/recording-format.md gives the layout.
#pragma once

#include "base/cursor.h"
#include "model/type_table.h"

#define TL_TYPES_FILE_ENDING ".types"

// `pdb_guid` identifies the module's build. False when there is no memory.
bool tl_encode_types_file(tl_arena *arena, const tl_type_table *table, const uint8_t *pdb_guid,
                          tl_bytes *file);
// Whether the file is for that build, in a version that can be read.
bool tl_is_types_file_for(tl_bytes file, const uint8_t *pdb_guid);
// False when it is damaged, or there is no memory.
bool tl_decode_types_file(tl_arena *arena, tl_bytes file, tl_type_table *table);
