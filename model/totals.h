// What a profile adds up to, by function or by any other grouping.
#pragma once

#include "model/profile.h"

typedef struct {
    int64_t weight, samples; // Added up over threads.
    uint32_t ticks;          // Those in which any thread had it.
    uint32_t ticks_end;      // The tick after the last one counted.
} tl_amount;

// Samples must be added in the profile's order. Whether a tick is new is a coin toss, so this has no branch.
static inline void tl_amount_add(tl_amount *amount, const tl_sample *sample, int64_t weight,
                                 int64_t samples) {
    uint32_t counted = amount->ticks_end, first = sample->first, end = first + sample->count;
    end = TL_MAX(end, counted);
    amount->weight += weight;
    amount->samples += samples;
    amount->ticks += end - TL_MAX(first, counted);
    amount->ticks_end = end;
}

// An amount's `samples` are objects where the profile counts those.
static inline int64_t tl_sample_count(const tl_profile *profile, tl_amount amount) {
    return profile->counts_objects ? amount.ticks : amount.samples;
}

// Threads that wait are in every tick, so shares of wall time would not add up if they were of ticks.
static inline bool tl_has_shares_of_ticks(const tl_profile *profile) {
    return profile->has_ticks && profile->metric != TL_METRIC_WALL;
}

static inline double tl_share(const tl_profile *profile, tl_amount part, tl_amount whole) {
    if (tl_has_shares_of_ticks(profile)) return whole.ticks ? (double)part.ticks / whole.ticks : 0;
    return whole.weight ? (double)part.weight / (double)whole.weight : 0;
}

typedef enum {
    TL_BY_FUNCTION,
    TL_BY_MODULE,
    TL_BY_CODE_NAMESPACE,
    TL_BY_THREAD,
    TL_BY_LABEL,
    TL_BY_CATEGORY, // A row's `id` is a tl_category.
} tl_grouping;

typedef struct {
    const char *name;
    uint32_t id; // Of the function, thread or label; for other groupings, just the group's number.
    tl_amount self, total;
} tl_total;

typedef struct {
    tl_amount whole;
    TL_ARRAY(tl_total) rows;
} tl_totals;

typedef struct {
    tl_category category;
    int64_t weight;
    double share;
} tl_category_share;

// The categories that have samples, heaviest first.
typedef struct {
    tl_category_share items[TL_CATEGORY_COUNT];
    size_t count;
} tl_category_split;

// Parents come before their children, and siblings in order of weight.
typedef struct {
    uint32_t function, parent, depth; // A root's parent is TL_NONE.
    bool is_last_child;
    tl_amount self, total;
    int64_t inlined_weight; // The part of `total` in which the function was inlined.
} tl_tree_node;

typedef struct {
    tl_amount whole;
    TL_ARRAY(tl_tree_node) nodes;
    bool truncated; // Some branches were too small or too deep.
} tl_call_tree;
