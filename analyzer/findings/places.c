#include "analyzer/findings/places.h"

#include "base/saturate.h"

enum {
    LARGE_OBJECT_SIZE = 85000,
    // A random sample of such an object stands for 1.8 objects and so many bytes. Its count is rounded.
    LARGE_SAMPLE_WEIGHT = 150700
};

typedef struct {
    int64_t weight, count;
    uint32_t label;
} stack_total;

typedef struct {
    tl_arena *arena;
    const tl_profile *profile;
    tl_map row_by_line;
    tl_i64_array heaviest_stack; // Beside the rows.
    tl_charged_places *places;
} charging;

bool tl_is_large_allocation(const tl_profile *profile, const tl_sample *sample) {
    if (!profile->counts_objects) return false;
    int64_t weight = tl_sample_weight(profile, sample), objects = tl_sample_occurrences(profile, sample);
    return objects == 2 ? weight >= LARGE_SAMPLE_WEIGHT : weight / TL_MAX(objects, 1) >= LARGE_OBJECT_SIZE;
}

static uint32_t depth_of_place(const tl_profile *profile, tl_stack stack) {
    uint32_t package = TL_NONE;
    for (uint32_t i = 0; i < stack.depth; i++) {
        tl_category category = tl_function_of(profile, stack.frames[i])->category;
        if (category == TL_CATEGORY_OWN) return i;
        if (category == TL_CATEGORY_PACKAGE && package == TL_NONE) package = i;
    }
    return package == TL_NONE ? 0 : package;
}

static tl_finding_place place_of_frame(const tl_profile *profile, uint32_t index) {
    const tl_frame *frame = &profile->frames.items[index];
    const tl_function *function = tl_function_of(profile, index);
    bool has_line = tl_frame_is_own(profile, frame);
    return (tl_finding_place){function->name, function->display, has_line ? frame->file : NULL,
                              has_line ? frame->line : 0};
}

tl_finding_place tl_place_of_stack(const tl_profile *profile, uint32_t stack) {
    tl_stack frames = tl_profile_stack(profile, stack);
    return place_of_frame(profile, frames.frames[depth_of_place(profile, frames)]);
}

static bool has_callee(const tl_profile *profile, tl_stack stack, uint32_t depth, tl_sample_choice choice) {
    for (uint32_t i = 0; choice.takes_callee && i <= depth; i++)
        if (choice.takes_callee(tl_function_of(profile, stack.frames[i]))) return true;
    return !choice.takes_callee;
}

// TL_NONE when there is no memory.
static uint32_t row_of(charging *self, uint32_t frame) {
    tl_charged_place row = {place_of_frame(self->profile, frame),
                            tl_function_of(self->profile, frame)->category == TL_CATEGORY_OWN,
                            .order = (uint32_t)self->places->rows.count};
    uint64_t key = (uint64_t)self->profile->frames.items[frame].function << 32 | row.place.line;
    uint32_t *index = tl_map_at(self->arena, &self->row_by_line, key);
    if (!index || *index != TL_NONE) return index ? *index : TL_NONE;
    if (!TL_PUSH(self->arena, &self->places->rows, row) || !TL_PUSH(self->arena, &self->heaviest_stack, -1))
        return TL_NONE;
    return *index = row.order;
}

static bool charge(charging *self, tl_stack stack, uint32_t depth, const stack_total *total) {
    uint32_t index = row_of(self, stack.frames[depth]);
    if (index == TL_NONE) return false;
    tl_charged_place *row = &self->places->rows.items[index];
    row->weight = tl_add_saturating(row->weight, total->weight);
    row->count += total->count;
    self->places->weight = tl_add_saturating(self->places->weight, total->weight);
    self->places->count += total->count;
    if (total->weight <= self->heaviest_stack.items[index]) return true;
    self->heaviest_stack.items[index] = total->weight;
    row->label = total->label == TL_NONE ? NULL : tl_interned_string(&self->profile->labels, total->label);
    row->leaf = depth ? tl_function_of(self->profile, stack.frames[0])->display : NULL;
    return true;
}

static stack_total *total_stacks(tl_arena *arena, const tl_profile *profile, tl_sample_choice choice) {
    stack_total *totals = TL_NEW(arena, stack_total, tl_profile_stack_count(profile));
    if (!totals) return NULL;
    TL_EACH_SAMPLE(sample, profile) {
        if (choice.takes_sample && !choice.takes_sample(profile, sample)) continue;
        if (choice.from && profile->times.items[sample->first + sample->count - 1] < choice.from) continue;
        stack_total *total = &totals[sample->stack];
        total->weight = tl_add_saturating(total->weight, tl_sample_weight(profile, sample));
        total->count++;
        total->label = tl_sample_label(profile, sample);
    }
    return totals;
}

static int compare_places(const void *left, const void *right) {
    const tl_charged_place *a = left, *b = right;
    return a->weight != b->weight ? TL_COMPARE(b->weight, a->weight) : TL_COMPARE(a->order, b->order);
}

bool tl_charge_places(tl_arena *arena, const tl_profile *profile, tl_sample_choice choice,
                      tl_charged_places *places) {
    *places = (tl_charged_places){0};
    const stack_total *totals = profile ? total_stacks(arena, profile, choice) : NULL;
    if (!totals) return false;
    charging self = {arena, profile, .places = places};
    for (uint32_t i = 0; i < tl_profile_stack_count(profile); i++) {
        if (!totals[i].count) continue;
        tl_stack stack = tl_profile_stack(profile, i);
        uint32_t depth = depth_of_place(profile, stack);
        if (has_callee(profile, stack, depth, choice) && !charge(&self, stack, depth, &totals[i]))
            return false;
    }
    TL_SORT(&places->rows, compare_places);
    return true;
}

tl_charged_place tl_heaviest_own_place(const tl_charged_places *places, double least_share) {
    TL_EACH(const tl_charged_place, row, &places->rows) {
        if (row->is_own && (double)row->weight >= least_share * (double)places->weight) return *row;
    }
    return (tl_charged_place){0};
}
