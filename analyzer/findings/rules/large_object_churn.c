// Short-lived large objects, which only a collection of the whole heap can free. A heap that merely grows
// needs ever fewer of those, so what counts is their rate.
#include "analyzer/findings/rule.h"

enum {
    REASON_LARGE_ALLOCATION = 4,
    FEWEST_FOR_NOTE = 5,
    FEWEST_FOR_PROBLEM = 10,
    LEAST_SAMPLED_TIME = 3 * TL_NS_PER_MS // A sample or two may be chance.
};
static const double NOTE_RATE = 0.2, PROBLEM_RATE = 1;

static bool is_collector(const tl_function *function) {
    return function->category == TL_CATEGORY_GC || function->category == TL_CATEGORY_ALLOCATION;
}

static int64_t first_forced_collection(const tl_collection_array *collections) {
    TL_EACH(const tl_collection, collection, collections) {
        if (collection->reason == REASON_LARGE_ALLOCATION) return collection->start;
    }
    return 0;
}

// The CPU samples show who was allocating meanwhile. Server GC collects on threads of its own, so only the
// samples under the user's lines are compared.
static bool find_sampled_allocator(tl_rule *rule, tl_charged_place *allocator) {
    tl_sample_choice choice = {.takes_callee = is_collector,
                               .from = first_forced_collection(&rule->evidence->gc.log.collections)};
    tl_charged_places places;
    if (!tl_charge_places(rule->scratch, rule->evidence->cpu, choice, &places)) return false;
    places.weight = 0;
    TL_EACH(const tl_charged_place, row, &places.rows) {
        if (row->is_own) places.weight = tl_add_saturating(places.weight, row->weight);
    }
    *allocator = tl_heaviest_own_place(&places, 0.5);
    if (allocator->weight < LEAST_SAMPLED_TIME) *allocator = (tl_charged_place){0};
    return true;
}

// Without allocation samples, CPU samples will do if most collections were of this kind.
static bool find_allocator(tl_rule *rule, tl_finding *finding) {
    const tl_evidence *evidence = rule->evidence;
    tl_charged_places places;
    if (!tl_charge_places(rule->scratch, tl_profile_for(evidence, TL_METRIC_ALLOC),
                          (tl_sample_choice){.takes_sample = tl_is_large_allocation}, &places))
        return false;
    tl_charged_place allocator = tl_heaviest_own_place(&places, 0.25);
    finding->part = allocator.weight;
    finding->subject = allocator.label;
    bool are_most = (size_t)finding->count > evidence->gc.log.collections.count / 2;
    if (!places.count && are_most && !find_sampled_allocator(rule, &allocator)) return false;
    finding->place = allocator.place;
    return true;
}

// `count` collections paused for `amount`. The place allocated `part` bytes of the type `subject`.
bool tl_check_large_object_churn(tl_rule *rule) {
    const tl_collection_totals *forced = &rule->evidence->gc.summary.reasons[REASON_LARGE_ALLOCATION];
    double rate = tl_per_second(rule->evidence, forced->count);
    if (forced->count < FEWEST_FOR_NOTE || rate < NOTE_RATE) return true;
    tl_finding finding = {.is_problem = forced->count >= FEWEST_FOR_PROBLEM && rate >= PROBLEM_RATE,
                          .cost = tl_share_of_time(rule->evidence, forced->pause),
                          .amount = forced->pause,
                          .count = forced->count};
    return find_allocator(rule, &finding) && tl_add_finding(rule, finding);
}
