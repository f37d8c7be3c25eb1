#include "library/process_samples.h"

#include "base/saturate.h"
#include "library/catalogue_state.h"

tl_process_samples tl_process_samples_of(const tl_catalogue *catalogue, uint32_t recording) {
    return recording < catalogue->recordings.count ? catalogue->recordings.items[recording].process_samples
                                                   : (tl_process_samples){0};
}

// A flight recording also keeps the sample before each of its older snapshots.
static tl_process_samples samples_in_span(const tl_recording_folder *recording) {
    tl_process_samples samples = recording->process_samples;
    while (recording->notes && recording->notes->is_flight && samples.count &&
           samples.items->before_snapshot > 0) {
        samples.items++;
        samples.count--;
    }
    return samples;
}

tl_process_samples tl_only_process_samples(const tl_catalogue *catalogue) {
    tl_process_samples only = {0};
    TL_EACH(const tl_recording_folder, recording, &catalogue->recordings) {
        if (!recording->process_samples.count) continue;
        if (only.count) return (tl_process_samples){0};
        only = samples_in_span(recording);
    }
    return only;
}

typedef struct {
    int64_t start, end;
} clock_span;

typedef TL_ARRAY(clock_span) clock_spans;

static int64_t covered_time(clock_spans *spans) {
    int64_t covered = 0, reached = 0;
    TL_SORT(spans, tl_compare_i64); // By their first member.
    TL_EACH(const clock_span, span, spans) {
        covered += TL_MAX(span->end - TL_MAX(span->start, reached), 0);
        reached = TL_MAX(reached, span->end);
    }
    return covered;
}

bool tl_total_process_usage(const tl_catalogue *catalogue, tl_process_usage *usage) {
    tl_arena scratch = tl_arena_new(catalogue->arena.diag);
    clock_spans spans = {0};
    *usage = (tl_process_usage){.throttled_ns = -1};
    TL_EACH(const tl_recording_folder, recording, &catalogue->recordings) {
        tl_process_usage own;
        tl_process_samples samples = samples_in_span(recording);
        if (!tl_usage_of_process(&samples, &own)) continue;
        int64_t start = samples.items[0].clock_ns;
        (void)TL_PUSH(&scratch, &spans, (clock_span){start, start + own.duration_ns});
        usage->user_ns = tl_add_saturating(usage->user_ns, own.user_ns);
        usage->system_ns = tl_add_saturating(usage->system_ns, own.system_ns);
        usage->throttled_ns = TL_MAX(usage->throttled_ns, own.throttled_ns); // They may share a group.
    }
    usage->duration_ns = covered_time(&spans);
    tl_arena_free(&scratch);
    return usage->duration_ns > 0;
}
