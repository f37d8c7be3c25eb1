#include "library/pprof.h"

#include "analyzer/profile/copy.h"
#include "library/catalogue_state.h"
#include "readers/pprof/pprof.h"

// Whatever is wrong with an export in a folder matters only if the folder holds nothing better, so it is
// kept for later.
const tl_pprof_input *tl_read_pprof_input(tl_arena *arena, const tl_input *input) {
    tl_diag own = {.strict = arena->diag->strict}, *diag = arena->diag;
    tl_pprof_input *pprof = TL_NEW(arena, tl_pprof_input, 1);
    if (!pprof) return NULL;
    *pprof = (tl_pprof_input){.name = tl_copy_string(arena, input->stream->name),
                              .is_member = input->member,
                              .profile = TL_NEW(arena, tl_profile, 1)};
    if (!tl_ok(diag)) return NULL;
    arena->diag = &own;
    tl_read_pprof(arena, input->stream, pprof->profile);
    arena->diag = diag;
    pprof->error = own.error;
    if (own.error) pprof->message = tl_copy_string(arena, own.message);
    tl_warning *warning = own.warning_count ? TL_NEW(arena, tl_warning, 1) : NULL;
    if (warning) *warning = own.warnings[0];
    pprof->warning = warning;
    tl_diag_free(&own);
    return tl_ok(diag) ? pprof : NULL;
}

static bool holds_recording(const tl_pprof_input *pprof, uint32_t process_id, int64_t start_unix_ns) {
    TL_EACH(const tl_part, part, &pprof->profile->parts) {
        if (part->process_id == process_id && part->start_unix_ns == start_unix_ns && start_unix_ns)
            return true;
    }
    return false;
}

static bool comes_from_traces(const tl_catalogue *catalogue, const tl_pprof_input *pprof) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        const tl_capture *capture = (*entry)->capture;
        if (capture && holds_recording(pprof, capture->process_id, capture->start_unix_ns)) return true;
    }
    return false;
}

static bool overlap(const tl_pprof_input *a, const tl_pprof_input *b) {
    if (a->error || b->error || a->profile->metric != b->profile->metric) return false;
    TL_EACH(const tl_part, part, &a->profile->parts) {
        if (holds_recording(b, part->process_id, part->start_unix_ns)) return true;
    }
    return false;
}

// Of files that overlap, the one with most recordings counts, and of equals the first.
static const tl_pprof_input *better_twin(const tl_trace_set *set, size_t first, const tl_pprof_input *pprof) {
    for (const tl_pprof_input *other = set->pprofs.items + first;
         other != set->pprofs.items + set->pprofs.count; other++) {
        int order = TL_COMPARE(other->profile->parts.count, pprof->profile->parts.count);
        if ((order > 0 || (order == 0 && other < pprof)) && overlap(pprof, other)) return other;
    }
    return NULL;
}

void tl_drop_exported_pprofs(const tl_catalogue *catalogue, tl_trace_set *set, size_t first_pprof,
                             bool has_captures) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    for (size_t i = first_pprof; i < set->pprofs.count; i++) {
        tl_pprof_input *pprof = &set->pprofs.items[i];
        const tl_pprof_input *twin = has_captures ? NULL : better_twin(set, first_pprof, pprof);
        pprof->is_dropped = has_captures || twin;
        if (twin)
            TL_WARN(diag, pprof_repeated, pprof->name, twin->name);
        else if (has_captures && !pprof->error && pprof->profile->metric != TL_METRIC_RETAINED &&
                 !comes_from_traces(catalogue, pprof))
            TL_WARN(diag, pprof_beside_capture, pprof->name);
    }
    size_t kept = first_pprof;
    for (size_t i = first_pprof; i < set->pprofs.count; i++)
        if (!set->pprofs.items[i].is_dropped) set->pprofs.items[kept++] = set->pprofs.items[i];
    set->pprofs.count = kept;
}

tl_metric tl_metric_of_inputs(const tl_trace_set *set, const tl_profile_request *request) {
    tl_metric metric = request->metric;
    TL_EACH(const tl_pprof_input, pprof, &set->pprofs) {
        if (request->metric_is_given || set->traces.count || pprof->error) continue;
        if (pprof->profile->metric == request->metric) return request->metric;
        if (metric == request->metric) metric = pprof->profile->metric;
    }
    return metric;
}

static bool refuse_metric(tl_diag *diag, const tl_pprof_input *pprof, tl_metric wanted) {
    return TL_FAIL(diag, pprof_of_other_metric, pprof->name, tl_metric_describe(pprof->profile->metric)->name,
                   tl_metric_describe(wanted)->name);
}

bool tl_append_pprofs(const tl_trace_set *set, const tl_profile_request *request, tl_profile *profile) {
    tl_diag *diag = profile->arena->diag;
    const tl_pprof_input *passed_over = NULL;
    TL_EACH(const tl_pprof_input, pprof, &set->pprofs) {
        if (pprof->error == TL_ERROR_UNSUPPORTED_FORMAT && pprof->is_member && set->pprofs.count > 1) {
            TL_WARN(diag, pprof_skipped, pprof->message);
            continue;
        }
        if (pprof->error) return tl_fail(diag, pprof->error, "%s", pprof->message);
        if (pprof->profile->metric != profile->metric) {
            if (request->metric_is_optional) continue;
            if (!pprof->is_member) return refuse_metric(diag, pprof, profile->metric);
            passed_over = pprof;
            continue;
        }
        if (request->filter.from || request->filter.to != INT64_MAX)
            return TL_FAIL(diag, pprof_has_no_times, pprof->name);
        if (pprof->warning) tl_repeat_warning(diag, pprof->warning);
        if (!tl_append_profile(profile, pprof->profile)) return false;
    }
    return profile->parts.count || !passed_over || refuse_metric(diag, passed_over, profile->metric);
}
