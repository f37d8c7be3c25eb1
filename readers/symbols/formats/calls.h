// What a method's IL calls, and which F# closures it passes to those calls.
#pragma once

#include "base/map.h"
#include "model/symbols.h"
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/formats/pe.h"

// What has been learnt of the methods that one assembly calls. Zero it but for the arena.
typedef struct {
    tl_arena *arena;
    TL_ARRAY(struct tl_call_target) targets;
    tl_map target_by_token;
    tl_map indexed_types, method_by_member;
    uint64_t indexed_methods;
} tl_call_targets;

// Reads as far as it can. Names are borrowed from the file. False when there is no memory.
bool tl_read_method_il(tl_arena *arena, const tl_pe *pe, tl_metadata *metadata, tl_call_targets *targets,
                       uint32_t method, tl_method_il *il);
