#include "analyzer/compare/inference/reference.h"

#include <math.h>

enum {
    ITERATIONS = 4
};

static double weight_of(const tl_study *study, const tl_sums *function) {
    tl_estimate estimate = tl_estimate_against_rest(study, function, NULL);
    double observed = estimate.observed[TL_BASE] + estimate.observed[TL_NEW_SIDE];
    double counting = estimate.counting[TL_BASE] + estimate.counting[TL_NEW_SIDE];
    return observed > counting ? counting / observed : 1;
}

// Only the functions' own sums are needed meanwhile, which spares going through the stacks.
static void apply_weights(tl_study *study) {
    for (size_t i = 0; i < tl_recording_count(&study->measurements->design); i++) {
        study->whole.in_reference[i] = 0;
        for (size_t id = 0; id < study->counts[TL_PART_FUNCTION]; id++) {
            tl_sums *function = &study->sums[TL_PART_FUNCTION][id];
            function->in_reference[i] = study->weights[id] * function->amounts[i];
            study->whole.in_reference[i] += function->in_reference[i];
        }
    }
}

void tl_weigh_reference(tl_study *study) {
    const tl_measurements *measurements = study->measurements;
    if (measurements->sampling == TL_EXACT || tl_recording_count(&measurements->design) <= TL_SIDES) return;
    for (int i = 0; i < ITERATIONS; i++) {
        for (size_t id = 0; id < study->counts[TL_PART_FUNCTION]; id++)
            study->weights[id] = weight_of(study, &study->sums[TL_PART_FUNCTION][id]);
        apply_weights(study);
    }
    tl_sum_parts(study);
}
