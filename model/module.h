// A managed module, as the runtime reported it.
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t id;          // The runtime's; it may be used again after an unload.
    int64_t time;         // Of the event.
    bool is_load;         // The event marks the start of the module's life, not its end or a rundown.
    const char *path;     // On the recorded machine.
    const char *name;     // The file's name without its extension.
    const char *pdb_path; // Where the build wrote it; empty when not known.
    uint8_t pdb_guid[16]; // The first 16 bytes of a portable PDB's id; zeros when not known.
    uint32_t pdb_age;
    bool is_native_program; // The whole of a NativeAOT program, which has no assemblies. Its id is its
                            // address.
} tl_module;

typedef TL_ARRAY(tl_module) tl_module_array;

// The `name` for a path; a precompiled image has that of its assembly. NULL when there is no memory.
const char *tl_module_name(tl_arena *arena, const char *path);
// The PDB's id in hexadecimal. NULL when there is no memory.
const char *tl_pdb_id_text(tl_arena *arena, const tl_module *module);
// The first word of a command line, without quotes. NULL when there is no memory.
const char *tl_program_path(tl_arena *arena, const char *command_line);
