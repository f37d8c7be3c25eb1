#include "analyzer/compare/merge.h"

#include "analyzer/compare/names.h"
#include "analyzer/profile/categories.h"
#include "base/hash.h"

enum {
    FARTHEST_OWN_CALLER = 16
};

typedef struct {
    uint32_t bucket; // Of its family's name.
    uint32_t last_stack;
    tl_traits *traits; // Only where a rebuild can change the name.
} function_notes;

static bool is_left_out(const tl_merged_side *side, uint32_t stack) {
    return side->left_out &&
           side->left_out >> tl_stack_category(side->profile, tl_profile_stack(side->profile, stack)) & 1;
}

static bool weigh_stacks(tl_arena *scratch, tl_merged_side *side) {
    if (!(side->stack_weights = TL_NEW(scratch, double, tl_profile_stack_count(side->profile)))) return false;
    TL_EACH_SAMPLE(sample, side->profile) {
        side->stack_weights[sample->stack] += (double)tl_sample_weight(side->profile, sample);
    }
    for (uint32_t id = 0; id < tl_profile_stack_count(side->profile); id++) {
        if (is_left_out(side, id)) side->stack_weights[id] = 0;
        side->total += side->stack_weights[id];
    }
    return true;
}

static bool begin_notes(tl_arena *scratch, const tl_function *function, tl_text *family,
                        function_notes *notes) {
    family->count = 0;
    if (!tl_add_family_name(scratch, family, function->name)) return false;
    notes->bucket = (uint32_t)(XXH3_64bits(family->items, family->count) % TL_TRAIT_BUCKETS);
    notes->last_stack = TL_NONE;
    if (!tl_add_family_name(scratch, family, function->signature)) return false;
    return family->count == strlen(function->name) + strlen(function->signature) ||
           (notes->traits = TL_NEW(scratch, tl_traits, 1));
}

// Above a closure: its caller, and the program's own code that led there. Below: its callee, or else which of
// its lines was running.
static void add_traits(const tl_profile *profile, const function_notes *notes, tl_stack stack, uint32_t level,
                       float weight) {
    const tl_frame *frames = profile->frames.items, *frame = &frames[stack.frames[level]];
    const tl_function *function = &profile->functions.items[frame->function];
    tl_traits *traits = notes[frame->function].traits;
    traits->below[level ? notes[frames[stack.frames[level - 1]].function].bucket
                        : (frame->line - function->line) % TL_TRAIT_BUCKETS] += weight;
    for (uint32_t up = level + 1; up < TL_MIN(stack.depth, level + FARTHEST_OWN_CALLER); up++) {
        uint32_t caller = frames[stack.frames[up]].function;
        bool is_own = profile->functions.items[caller].module == function->module;
        traits->above[notes[caller].bucket] += weight * (float)(is_own + (up == level + 1));
        if (is_own) break;
    }
}

static bool list_functions(tl_arena *scratch, const tl_merged_side *side, tl_named_list *list) {
    const tl_profile *profile = side->profile;
    tl_named *named = TL_NEW(scratch, tl_named, profile->functions.count);
    function_notes *notes = TL_NEW(scratch, function_notes, profile->functions.count);
    if (!named || !notes) return false;
    tl_text family = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
        const tl_function *function = &profile->functions.items[i];
        if (!begin_notes(scratch, function, &family, &notes[i])) return false;
        named[i] = (tl_named){function->name, function->module, function->signature, 0, notes[i].traits, 0};
    }
    for (uint32_t id = 0; id < tl_profile_stack_count(profile); id++) {
        if (side->stack_weights[id] <= 0) continue;
        double share = side->stack_weights[id] / side->total;
        tl_stack stack = tl_profile_stack(profile, id);
        for (uint32_t level = 0; level < stack.depth; level++) {
            uint32_t function = profile->frames.items[stack.frames[level]].function;
            if (notes[function].last_stack == id) continue;
            notes[function].last_stack = id;
            named[function].share += share;
            if (notes[function].traits) add_traits(profile, notes, stack, level, (float)share);
        }
    }
    *list = (tl_named_list){named, profile->functions.count};
    return true;
}

static bool copy_stacks(tl_merged_side *side) {
    for (uint32_t id = 0; id < tl_profile_stack_count(side->profile); id++)
        if (side->stack_weights[id] > 0 && tl_copy_stack(&side->copier, id) == TL_NONE) return false;
    return true;
}

static uint32_t add_unmatched(tl_arena *scratch, tl_profile *merged, tl_function function) {
    size_t known = merged->functions.count;
    uint32_t id = tl_profile_add_function(merged, function);
    if (id == TL_NONE || id >= known) return id;
    function.name = tl_format(scratch, "%s" TL_BASE_MARK, function.name);
    return function.name ? tl_profile_add_function(merged, function) : TL_NONE;
}

bool tl_merge_sides(tl_arena *scratch, tl_merged_side sides[TL_SIDES], tl_profile *merged) {
    tl_named_list lists[TL_SIDES];
    for (int i = 0; i < TL_SIDES; i++)
        if (!weigh_stacks(scratch, &sides[i]) || !list_functions(scratch, &sides[i], &lists[i]) ||
            !tl_copier_begin(scratch, sides[i].profile, merged, &sides[i].copier))
            return false;
    tl_merged_side *base = &sides[TL_BASE], *new = &sides[TL_NEW_SIDE];
    const uint32_t *partners = tl_match_names(scratch, lists);
    if (!partners || !copy_stacks(new)) return false;
    for (size_t i = 0; i < lists[TL_BASE].count; i++) {
        if (lists[TL_BASE].items[i].share <= 0) continue;
        base->copier.functions[i] = partners[i] != TL_NONE
                                        ? new->copier.functions[partners[i]]
                                        : add_unmatched(scratch, merged, base->profile->functions.items[i]);
    }
    return tl_ok(scratch->diag) && copy_stacks(base);
}
