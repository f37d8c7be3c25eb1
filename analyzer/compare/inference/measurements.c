#include "analyzer/compare/inference/measurements.h"

bool tl_begin_measurements(tl_arena *arena, const size_t recordings[TL_SIDES], const tl_criteria *criteria,
                           tl_measurements *measurements) {
    tl_design *design = &measurements->design;
    for (int side = 0; side < TL_SIDES; side++) design->recordings[side] = TL_MAX(recordings[side], 1);
    design->is_paired = criteria->design == TL_DESIGN_PAIRS && recordings[TL_BASE] == recordings[TL_NEW_SIDE];
    design->divisors = TL_NEW(arena, double, tl_recording_count(design));
    measurements->seconds = TL_NEW(arena, double, tl_recording_count(design));
    return tl_ok(arena->diag);
}

void tl_set_divisors(tl_measurements *measurements, const tl_criteria *criteria) {
    const tl_design *design = &measurements->design;
    for (size_t i = 0; i < tl_recording_count(design); i++) {
        switch (criteria->normalization) {
        case TL_PER_RECORDING: design->divisors[i] = 1; break;
        case TL_PER_SECOND: design->divisors[i] = measurements->seconds[i]; break;
        case TL_PER_WORK: design->divisors[i] = criteria->work[tl_side_of(design, i)]; break;
        case TL_PER_TOTAL: design->divisors[i] = 0; break;
        }
    }
    if (criteria->normalization != TL_PER_TOTAL) return;
    TL_EACH(const tl_observation, seen, &measurements->observations)
        design->divisors[seen->recording] += seen->amount;
}
