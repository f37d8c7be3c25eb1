// Which code lay at an address at a given time. Addresses are used again after code is unloaded.
#pragma once

#include "model/trace.h"

typedef struct {
    uint64_t start;
    uint64_t reach; // The furthest end of this range and all before it.
    const tl_code_range *range;
} tl_code_entry;

typedef struct {
    const tl_trace *trace;
    TL_ARRAY(tl_code_entry) entries; // By start.
    tl_map first_module;             // By id; `next_module` chains the events about one id.
    uint32_t *next_module;
} tl_code_map;

// An answer that holds from `from` up to, but not including, `until`.
typedef struct {
    int64_t from, until;
} tl_validity;

static inline bool tl_is_valid(tl_validity validity, int64_t time) {
    return validity.from <= time && time < validity.until;
}

bool tl_code_map_build(tl_arena *arena, const tl_trace *trace, tl_code_map *map);
// NULL when no known code was there.
const tl_code_range *tl_code_at(const tl_code_map *map, uint64_t address, int64_t time,
                                tl_validity *validity);
// NULL when the capture does not describe it.
const tl_module *tl_module_of(const tl_code_map *map, const tl_code_range *range);
