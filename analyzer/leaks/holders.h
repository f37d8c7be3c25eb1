// Says whose an account is, in the terms of the user's code.
#pragma once

#include "analyzer/leaks/accounts.h"

typedef struct {
    tl_holder holder;
    tl_reference_path path; // From a root down to the given path.
    size_t first_held;      // The first of its steps that lies inside the holder.
} tl_traced_holder;

// `path` is one of the last ownership tree's that has an account.
bool tl_trace_holder(tl_arena *arena, const tl_heap_summary *last, const tl_ledger *ledger, uint32_t path,
                     tl_traced_holder *traced);
