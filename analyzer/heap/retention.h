// Why the instances of some types are alive.
#pragma once

#include "model/heap_results.h"

typedef struct {
    uint32_t nodes; // At most a quarter are instances.
    uint32_t depth; // References followed back from an instance.
} tl_retention_budget;

#define TL_DEFAULT_RETENTION_BUDGET ((tl_retention_budget){.nodes = 200, .depth = 6})

// `chosen` has a flag for each of the heap's types.
bool tl_explain_retention(tl_arena *arena, const tl_heap *heap, const bool *chosen,
                          tl_retention_budget budget, tl_retention *retention);

// The flags for a full name, else a short name that only one type has, else a pattern. NULL on failure.
bool *tl_choose_types(tl_arena *arena, const tl_heap *heap, const char *wanted);
