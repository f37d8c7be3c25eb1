// The lines that take most of the CPU time. Work has to be done somewhere, so this is always a note.
#include "analyzer/findings/rule.h"

enum {
    MOST_PLACES = 3,
    FEWEST_SAMPLES = 50 // With fewer, the order is chance.
};
static const double NOTABLE_SHARE = 0.1;

static bool is_kernel(const tl_function *function) {
    return function->category == TL_CATEGORY_KERNEL;
}

static int64_t weight_at(const tl_charged_places *places, tl_finding_place place) {
    TL_EACH(const tl_charged_place, row, &places->rows) {
        if (row->place.function == place.function && row->place.line == place.line) return row->weight;
    }
    return 0;
}

static bool has_enough_samples(const tl_profile *cpu) {
    int64_t samples = 0;
    TL_EACH_SAMPLE(sample, cpu) {
        if ((samples += TL_MIN(tl_sample_occurrences(cpu, sample), FEWEST_SAMPLES)) >= FEWEST_SAMPLES) break;
    }
    return samples >= FEWEST_SAMPLES;
}

// `amount` of the `whole` CPU time is at the place, and `part` of that in the kernel.
bool tl_check_hot_code(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    tl_charged_places all, kernel;
    if (!has_enough_samples(evidence->cpu)) return true;
    if (!tl_charge_places(rule->scratch, evidence->cpu, (tl_sample_choice){0}, &all) ||
        !tl_charge_places(rule->scratch, evidence->cpu, (tl_sample_choice){.takes_callee = is_kernel},
                          &kernel))
        return false;
    for (size_t i = 0; i < TL_MIN(all.rows.count, MOST_PLACES); i++) {
        const tl_charged_place *row = &all.rows.items[i];
        double share = tl_ratio(row->weight, all.weight);
        if (i && share < NOTABLE_SHARE) break;
        double cost = evidence->duration ? share * tl_share_of_time(evidence, all.weight) : share;
        if (!tl_add_finding(rule, (tl_finding){.cost = cost,
                                               .place = row->place,
                                               .amount = row->weight,
                                               .whole = all.weight,
                                               .part = weight_at(&kernel, row->place)}))
            return false;
    }
    return true;
}
