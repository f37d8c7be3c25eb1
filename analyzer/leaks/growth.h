// How each type of the last whole snapshot changed over a history. A step is the change from one whole
// snapshot to the next; step 1 leads to the second of them.
#pragma once

#include "base/map.h"
#include "model/heap_results.h"

typedef struct {
    int64_t count, bytes;
} tl_amount;

typedef struct {
    int64_t bytes, objects;          // Gained in the last step.
    uint32_t streak;                 // Steps in a row that grew, up to the last.
    int64_t streak_bytes, all_bytes; // Gained over those steps, and over all.
    int64_t all_objects;
    uint32_t object_gains; // Steps in which it gained objects.
    uint32_t growths;      // Steps that grew, in a row or not.
    bool has_shrunk;
} tl_type_growth;

typedef struct {
    uint32_t type;
    int64_t bytes;
} tl_type_change;

typedef struct {
    size_t snapshot; // The one that it leads to, in the history.
    bool is_tracers; // It includes what a first tracing session leaves behind. Those bytes are not counted.
    size_t first_change, change_count;
} tl_growth_step;

typedef struct {
    const tl_heap_history *history;
    int64_t min_growth;
    TL_ARRAY(tl_growth_step) steps; // One for each whole snapshot; the first has no changes.
    TL_ARRAY(tl_type_change) changes;
    const tl_heap_summary *last;
    bool is_mixed; // Its formats spell names differently.
    // Beside the last summary's types. One that cannot be told from an earlier one stays zero.
    tl_type_growth *types;
    tl_map types_by_key;
    int64_t unnamed_bytes; // What the last step gained in types that one of its snapshots does not name.
} tl_growth;

// With fewer than two whole snapshots, `types` stays NULL. `last` is in `arena`, and the rest in `scratch`.
bool tl_measure_growth(tl_arena *arena, tl_arena *scratch, const tl_heap_history *history, int64_t min_growth,
                       tl_growth *growth);

// What identifies a type of any of the summaries.
static inline uint64_t tl_growth_key(const tl_growth *growth, const tl_heap_type *type) {
    return growth->is_mixed ? type->loose_key : type->key;
}

// The index in the last summary of another summary's type. TL_NONE for one that is gone by then.
static inline uint32_t tl_last_type(const tl_growth *growth, const tl_heap_summary *summary, uint32_t type) {
    if (type == TL_NONE) return TL_NONE;
    return tl_map_get(&growth->types_by_key, tl_growth_key(growth, &summary->types.items[type]));
}

void tl_extend_growth(tl_type_growth *growth, int64_t bytes, int64_t objects, int64_t min_growth);

// As much of the value as has the limit's sign, and no more than the limit.
static inline int64_t tl_clamp_towards_zero(int64_t value, int64_t limit) {
    return limit < 0 ? TL_MIN(TL_MAX(value, limit), 0) : TL_MAX(TL_MIN(value, limit), 0);
}

// Adds what each type gained in the step to `gains`, which lies beside the last summary's types.
void tl_add_step_gains(const tl_growth *growth, size_t step, int64_t *gains);
