// What the metrics share whose samples are events of their own, such as allocations and throws.
#pragma once

#include "analyzer/profile/part_builder.h"

typedef struct {
    int64_t time;
    uint64_t thread_id;
    uint32_t raw_stack; // The trace's; may be TL_NONE.
    uint32_t label;     // The trace's; may be TL_NONE.
    int64_t weight;
    double objects; // How many it stands for, where the profile counts objects.
    tl_sample_state state;
    bool may_be_fault; // See tl_resolve_fault().
} tl_event_sample;

typedef struct {
    size_t count;
    tl_event_sample (*at)(const tl_trace *trace, size_t index); // In any order of time.
    tl_name_list raisers;                                       // May be NULL: see tl_resolver_options.
} tl_event_list;

bool tl_add_event_samples(tl_part_builder *builder, tl_event_list events);
