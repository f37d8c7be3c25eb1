// Which code lay at an address at a given time. Addresses are used again after code is unloaded.
#pragma once

#include "model/trace.h"

// The events about code at one address and of one size, all with names or all without.
typedef struct {
    uint64_t start, end;
    uint32_t first, count; // In `ranges`.
    uint32_t outer;        // The nearest place before this one that ends later, or TL_NONE.
} tl_code_place;

// Each thread searches its own copy, with its own `diag`. The copies share the arrays.
typedef struct {
    const char *capture_name;
    tl_diag *diag;
    const tl_code_range **ranges;   // By place, then time.
    TL_ARRAY(tl_code_place) places; // By start.
    // The starts of all places, and of every 16th. A search of the second list stays in the cache.
    tl_u64_array starts, some_starts;
    const tl_module **modules; // By id, then time.
    size_t range_count, module_count;
    int64_t spare_steps;
} tl_code_map;

// An answer that holds from `from` up to, but not including, `until`.
typedef struct {
    int64_t from, until;
} tl_validity;

#define TL_ALWAYS ((tl_validity){INT64_MIN, INT64_MAX})

static inline void tl_narrow_validity(tl_validity *validity, tl_validity to) {
    validity->from = TL_MAX(validity->from, to.from);
    validity->until = TL_MIN(validity->until, to.until);
}

static inline bool tl_is_valid(tl_validity validity, int64_t time) {
    return validity.from <= time && time < validity.until;
}

bool tl_code_map_build(tl_arena *arena, const char *capture_name, const tl_code_array *code,
                       const tl_module_array *modules, tl_code_map *map);
// The same for some of the code. The map takes the list over.
bool tl_map_code_list(tl_arena *arena, const char *capture_name, tl_code_list code,
                      const tl_module_array *modules, tl_code_map *map);
// NULL when no known code was there. Code that overlaps beyond reason also leaves an error in the diag.
const tl_code_range *tl_code_at(tl_code_map *map, uint64_t address, int64_t time, tl_validity *validity);
// NULL when the capture does not describe it.
const tl_module *tl_module_of(const tl_code_map *map, const tl_code_range *range);
