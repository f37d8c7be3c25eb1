// A summary of a service's heap takes megabytes, and a recording may have thousands. Packed, it takes about a
// hundredth of that.
#pragma once

#include "base/intern.h"
#include "model/heap_results.h"

// The types and labels of packed summaries, each stored once. Set `arena`; it must outlive those summaries.
struct tl_summary_pool {
    tl_arena *arena;
    tl_heap_type_array types; // Without their figures.
    tl_map types_by_identity;
    tl_intern_table labels;
    TL_ARRAY(const tl_field *) fields;
    tl_map fields_by_identity;
};

// The result is in `arena`. Only its `snapshot` can be read as it is, and that shares its strings with
// `full`.
bool tl_pack_summary(tl_arena *arena, tl_summary_pool *pool, const tl_heap_summary *full,
                     tl_heap_summary *packed);

typedef enum {
    TL_UNPACK_TYPES,
    // These add one tree, without its `first_child`, `next_sibling` and `first_root`.
    TL_UNPACK_PATHS,
    TL_UNPACK_OWNERSHIP,
    TL_UNPACK_ALL,
} tl_unpacking;

// A summary that is not packed is given as it is. The result borrows from `stored` and its pool.
bool tl_unpack_summary(tl_arena *arena, const tl_heap_summary *stored, tl_unpacking parts,
                       tl_heap_summary *summary);
