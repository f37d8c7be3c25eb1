// What went wrong in the catalogue's captures.
#pragma once

#include "library/catalogue.h"
#include "model/findings.h"
#include "model/profile.h"
#include "model/trace.h"

// Open the catalogue with these, so that the query needs no second pass.
enum {
    TL_EXPLAIN_NEEDS = TL_NEED_WALK_EVENTS | TL_NEED_ALL_GRAPHS,
    TL_EXPLAIN_DETAILS = TL_READ_ALLOCATIONS | TL_READ_EXCEPTIONS | TL_READ_GC | TL_READ_COMPILATIONS,
};

// What the caller has worked out already, and need not be again. Each may be NULL.
typedef struct {
    const tl_profile *cpu; // Without a filter.
    const tl_leak_report *leaks;
} tl_known_results;

// The result is in `arena`, and points into the catalogue and the known leaks.
bool tl_query_findings(tl_catalogue *catalogue, tl_arena *arena, tl_known_results known,
                       tl_explanation *explanation);
// Sets `tripped` if there is a problem, or with `on_notes` any finding. Fails if no rule could be checked.
bool tl_check_findings_gate(const tl_catalogue *catalogue, const tl_explanation *explanation, bool on_notes,
                            bool *tripped);
