#include "library/overview.h"

#include "analyzer/heap/paths.h"
#include "analyzer/profile/totals.h"
#include "library/catalogue_state.h"
#include "library/ending.h"
#include "library/heaps.h"
#include "library/process_samples.h"
#include "library/profiles.h"
#include "library/symbols.h"

#include <math.h>

static void add_up_traces(tl_overview *overview) {
    TL_EACH(tl_trace *const, trace, &overview->traces) {
        if (!overview->main_trace || (*trace)->samples > overview->main_trace->samples)
            overview->main_trace = *trace;
    }
    double duration = 0;
    TL_EACH(tl_trace *const, trace, &overview->traces) {
        const tl_capture *capture = &(*trace)->capture;
        overview->complete &= tl_capture_is_complete(capture);
        overview->events += capture->events;
        overview->lost_events += capture->lost_events;
        overview->damaged_bytes += capture->damaged_bytes;
        overview->managed_samples += (*trace)->managed_samples;
        // The other captures of a recording cover the same time again.
        if ((*trace)->samples || !overview->main_trace->samples) duration += (double)capture->duration_ns;
    }
    overview->duration_ns = (int64_t)TL_MIN(duration, 0x1p62);
}

// A recording with children is described by its first process, and their times overlap.
static void describe_parent(const tl_recording_notes *notes, tl_overview *overview) {
    const tl_trace *parent = NULL;
    double start = INFINITY, end = -INFINITY;
    TL_EACH(tl_trace *const, trace, &overview->traces) {
        const tl_capture *capture = &(*trace)->capture;
        if (capture->process_id == notes->inner_pid && (!parent || (*trace)->samples > parent->samples))
            parent = *trace;
        start = fmin(start, (double)capture->start_clock_ns);
        end = fmax(end, (double)capture->start_clock_ns + (double)capture->duration_ns);
    }
    if (!parent) return;
    overview->main_trace = parent;
    overview->duration_ns = (int64_t)fmin(end - start, 0x1p62);
}

static bool add_up_pprofs(tl_diag *diag, tl_overview *overview) {
    if (!overview->profile.parts.count)
        return tl_fail(diag, TL_ERROR_NO_DATA, "none of the pprof files could be read.");
    TL_EACH(const tl_part, part, &overview->profile.parts) {
        overview->complete &= part->complete;
        overview->lost_events += part->lost_events;
        overview->duration_ns = part->start + part->duration;
    }
    return true;
}

static bool survey_snapshots(tl_catalogue *catalogue, tl_arena *arena, tl_overview *overview) {
    overview->last_whole_snapshot = tl_last_whole_snapshot(catalogue);
    for (size_t i = 0; i < tl_snapshot_count(catalogue); i++) {
        const tl_snapshot *snapshot = tl_snapshot_at(catalogue, i);
        // The scan has counted a walk's objects, but not a .gcdump's.
        const tl_heap *heap = snapshot->stored_nodes ? tl_query_bare_heap(catalogue, i) : NULL;
        if (heap && i == overview->last_whole_snapshot)
            overview->reachable_objects = tl_count_reachable(arena->diag, heap);
        if (!tl_report_snapshot(arena->diag, snapshot) ||
            !TL_PUSH(arena, &overview->snapshots, (tl_heap_summary){.snapshot = *snapshot}))
            return false;
        overview->complete &= snapshot->complete;
    }
    return tl_ok(arena->diag);
}

static bool weigh_samples(tl_arena *arena, const tl_trace_set *set, tl_overview *overview) {
    if (!tl_profile_from_traces(arena, set, &(tl_profile_request){.filter = TL_NO_FILTER}, &overview->profile,
                                &overview->quality))
        return false;
    const tl_profile waiting = tl_profile_left_out(&overview->profile);
    overview->busy = tl_whole_amount(&overview->profile);
    overview->waiting = tl_whole_amount(&waiting);
    return true;
}

static void copy_notes(const tl_recording_notes *notes, tl_overview *overview) {
    overview->exact_frames = notes->exact_frames;
    overview->has_exit_code = notes->has_exit_code;
    overview->has_exit_signal = notes->has_exit_signal;
    overview->exit_value = notes->exit_value;
}

bool tl_query_overview(tl_catalogue *catalogue, tl_arena *arena, tl_overview *overview) {
    const tl_trace_set *set = tl_list_snapshots(catalogue) ? tl_query_traces(catalogue, 0) : NULL;
    if (!set) return false;
    *overview = (tl_overview){
        .traces = set->traces, .is_pprof = !set->traces.count && set->pprofs.count, .complete = true};
    if (!weigh_samples(arena, set, overview)) return false;
    if (overview->is_pprof) return add_up_pprofs(arena->diag, overview);
    if (!set->traces.count && !tl_require_snapshots(catalogue)) return false;
    add_up_traces(overview);
    if (set->notes.has_children && catalogue->options.paths.count == 1)
        describe_parent(&set->notes, overview);
    overview->process_samples = tl_only_process_samples(catalogue);
    tl_total_process_usage(catalogue, &overview->usage);
    if (catalogue->options.paths.count == 1) {
        copy_notes(&set->notes, overview);
        if (!tl_find_ending(catalogue, arena, set, &overview->profile, &overview->ending)) return false;
    }
    return tl_count_providers(arena, &set->traces, &overview->providers) &&
           survey_snapshots(catalogue, arena, overview) &&
           tl_list_modules(arena, set->symbols, &overview->modules);
}
