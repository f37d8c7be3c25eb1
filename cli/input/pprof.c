#include "cli/input/pprof.h"

#include "analyzer/profile/copy.h"
#include "analyzer/profile/totals.h"
#include "cli/output/facts.h"
#include "readers/pprof/pprof.h"

bool tl_add_pprof_input(tl_trace_set *set, const tl_input *input) {
    // Whatever is wrong with an export in a folder matters only if the folder holds nothing better.
    tl_diag own = {.strict = set->arena->diag->strict}, *diag = set->arena->diag;
    tl_pprof_input pprof = {.name = tl_copy_string(set->arena, input->stream->name),
                            .is_member = input->member,
                            .profile = TL_NEW(set->arena, tl_profile, 1)};
    if (!tl_ok(diag)) return false;
    set->arena->diag = &own;
    tl_read_pprof(set->arena, input->stream, pprof.profile);
    set->arena->diag = diag;
    pprof.error = own.error;
    if (own.error || own.warning_count) {
        pprof.warning = own.error ? NULL : own.warnings[0].code;
        pprof.message = tl_copy_string(set->arena, own.error ? own.message : own.warnings[0].message);
    }
    tl_diag_free(&own);
    return TL_PUSH(set->arena, &set->pprofs, pprof) && tl_ok(diag);
}

static bool holds_recording(const tl_pprof_input *pprof, uint32_t process_id, int64_t start_unix_ns) {
    TL_EACH(const tl_part, part, &pprof->profile->parts) {
        if (part->process_id == process_id && part->start_unix_ns == start_unix_ns && start_unix_ns)
            return true;
    }
    return false;
}

static bool comes_from_traces(const tl_trace_set *set, size_t first_trace, const tl_pprof_input *pprof) {
    for (size_t i = first_trace; i < set->traces.count; i++) {
        const tl_capture *capture = &set->traces.items[i]->capture;
        if (holds_recording(pprof, capture->process_id, capture->start_unix_ns)) return true;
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

void tl_drop_exported_pprofs(tl_trace_set *set, size_t first_pprof, size_t first_trace, bool has_captures) {
    tl_diag *diag = set->arena->diag;
    for (size_t i = first_pprof; i < set->pprofs.count; i++) {
        tl_pprof_input *pprof = &set->pprofs.items[i];
        const tl_pprof_input *twin = has_captures ? NULL : better_twin(set, first_pprof, pprof);
        pprof->is_dropped = has_captures || twin;
        if (twin)
            tl_warn(diag, "DUPLICATE_CAPTURE", "%s and %s hold the same recording; only %s is counted.",
                    pprof->name, twin->name, twin->name);
        else if (has_captures && !pprof->error && pprof->profile->metric != TL_METRIC_RETAINED &&
                 !comes_from_traces(set, first_trace, pprof))
            tl_warn(diag, "FILE_SKIPPED",
                    "%s is not counted, as it lies beside a capture. Name it to include it.", pprof->name);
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
    const char *name = tl_metric_describe(wanted)->name;
    return tl_fail(diag, TL_ERROR_NO_DATA,
                   "%s holds the metric %s, not %s. A pprof file has one: convert the recording again with "
                   "--metric %s.",
                   pprof->name, tl_metric_describe(pprof->profile->metric)->name, name, name);
}

bool tl_append_pprofs(const tl_trace_set *set, const tl_profile_request *request, tl_profile *profile) {
    tl_diag *diag = profile->arena->diag;
    const tl_pprof_input *passed_over = NULL;
    TL_EACH(const tl_pprof_input, pprof, &set->pprofs) {
        if (pprof->error == TL_ERROR_UNSUPPORTED_FORMAT && pprof->is_member && set->pprofs.count > 1) {
            tl_warn(diag, "FILE_SKIPPED", "%s", pprof->message);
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
            return tl_fail(diag, TL_ERROR_USAGE,
                           "%s is a pprof file, whose samples have no times. Give --from and --to when "
                           "converting the recording.",
                           pprof->name);
        if (pprof->warning) tl_warn(diag, pprof->warning, "%s", pprof->message);
        if (!tl_append_profile(profile, pprof->profile)) return false;
    }
    return profile->parts.count || !passed_over || refuse_metric(diag, passed_over, profile->metric);
}

bool tl_print_pprof_info(tl_cli *cli, const tl_profile *profile) {
    if (!profile->parts.count)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA, "none of the pprof files could be read.");
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    tl_amount whole = tl_whole_amount(profile);
    bool complete = true;
    uint64_t lost = 0;
    TL_EACH(const tl_part, part, &profile->parts) {
        complete &= part->complete;
        lost += part->lost_events;
    }
    const tl_part *last = &TL_LAST(&profile->parts);
    tl_facts facts = {.arena = cli->arena};
    tl_add_text_fact(&facts, "format", "Format", "pprof");
    tl_add_text_fact(&facts, "command_line", "Program", last->command_line);
    tl_add_text_fact(&facts, "runtime", ".NET version", last->runtime);
    tl_add_integer_fact(&facts, "recordings", "Recordings", TL_CELL_COUNT, (int64_t)profile->parts.count);
    tl_add_integer_fact(&facts, "duration_ms", "Duration", TL_CELL_DURATION, last->start + last->duration);
    tl_add_integer_fact(&facts, "complete", "Complete", TL_CELL_FLAG, complete);
    tl_add_integer_fact(&facts, "lost_events", "Lost events", TL_CELL_COUNT, (int64_t)lost);
    tl_add_text_fact(&facts, "metric", "Metric", metric->name);
    tl_add_integer_fact(&facts, "total", metric->title, metric->kind, whole.weight);
    tl_add_integer_fact(&facts, "samples", "Samples", TL_CELL_COUNT, tl_sample_count(profile, whole));
    if (tl_chosen_format(cli) == TL_FORMAT_JSON) {
        tl_json json = tl_begin_json(cli);
        tl_json_facts(&json, &facts);
        tl_end_json(cli, &json);
    } else {
        tl_print_facts(cli, &facts);
    }
    return tl_ok(cli->diag);
}
