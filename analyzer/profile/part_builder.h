// What the builder hands to a metric, which adds one trace's samples to the profile's last part.
#pragma once

#include "analyzer/profile/builder.h"
#include "analyzer/symbolizer/stack_resolver.h"

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_trace *trace;
    const tl_build_options *options;
    tl_profile_quality *quality;
    tl_stack_resolver resolver; // Begun by tl_begin_resolving().
    tl_map thread_by_id;
} tl_part_builder;

// The file metrics/NAME.c defines tl_NAME_source.
typedef struct {
    unsigned details; // The TL_READ_ bits that a trace must be read with.
    bool (*is_in)(const tl_trace *trace);
    bool (*add_samples)(tl_part_builder *builder);
} tl_metric_source;

#define TL_DECLARE_METRIC_SOURCE(id, name, ...) extern const tl_metric_source tl_##name##_source;
TL_TRACE_METRICS(TL_DECLARE_METRIC_SOURCE)

// `raisers` may be NULL: see tl_resolver_options.
bool tl_begin_resolving(tl_part_builder *builder, tl_stack_origin origin, tl_name_list raisers);
// Counts `occurrences` of a resolved stack towards the profile's quality.
void tl_note_stack_quality(tl_part_builder *builder, uint32_t raw_stack, const tl_resolved_stack *resolved,
                           uint32_t occurrences);
// For samples that are left out as the cost of recording.
void tl_note_tracers_work(tl_part_builder *builder, uint32_t occurrences, int64_t weight);
// The profile's thread for an id, added if it is new. `name` is the system's, or NULL. TL_NONE on failure.
uint32_t tl_part_thread(tl_part_builder *builder, uint64_t id, const char *name);
