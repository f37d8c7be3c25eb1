#include "writers/results/profile.h"

#include "model/frame_marks.h"
#include "writers/results/waiting.h"

tl_shown tl_show_weight(const tl_profile *profile, int64_t weight) {
    return tl_show_cell(&(tl_column){.kind = tl_metric_describe(profile->metric)->kind},
                        &(tl_cell){.integer = weight});
}

const char *tl_function_label(tl_arena *arena, const char *display, bool inlined) {
    const char *marked = inlined ? tl_format(arena, "%s" TL_INLINED_MARK, display) : NULL;
    return marked ? marked : display;
}

static bool hides_inlined_code(const tl_profile *profile) {
    TL_EACH(const tl_part, part, &profile->parts) {
        if (part->hides_inlined_code) return true;
    }
    return false;
}

void tl_note_unknown_inlining(const tl_printer *printer, const tl_profile *profile) {
    if (hides_inlined_code(profile))
        tl_write_note(printer, "Inlined functions count as their callers here. To see them, start the "
                               "program with `tracelift record -- COMMAND`.");
}

void tl_json_profile_basis(tl_json *json, const tl_profile *profile, tl_amount whole) {
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    tl_json_string(json, "metric", metric->name);
    tl_json_string(json, "unit", metric->unit);
    tl_json_cell(json, "total", metric->kind, &(tl_cell){.integer = whole.weight});
    tl_json_integer(json, "samples", tl_sample_count(profile, whole));
    tl_json_integer(json, "busy_ticks", profile->has_ticks ? whole.ticks : 0);
    tl_json_string(json, "share_basis", tl_has_shares_of_ticks(profile) ? "ticks" : "weight");
    tl_json_bool(json, "hides_inlined_code", hides_inlined_code(profile));
    tl_json_integer(json, "captures", (int64_t)profile->parts.count);
    tl_json_waiting(json, profile->waiting);
}

// The runtime's sampler cannot tell a running thread from one that is waiting for a core.
static void note_overload(const tl_printer *printer, const tl_profile *profile, tl_amount whole) {
    if (profile->metric != TL_METRIC_CPU || !profile->has_ticks) return;
    uint32_t processors = 0;
    TL_EACH(const tl_part, part, &profile->parts) {
        processors = TL_MAX(processors, part->processors);
    }
    if (processors && (double)whole.samples > 1.25 * processors * whole.ticks)
        tl_write_note(printer,
                      "On average %.1f threads were ready to run on %u processor%s, so these times include "
                      "waiting for one.",
                      (double)whole.samples / whole.ticks, processors, tl_plural(processors));
}

void tl_write_profile_heading(const tl_printer *printer, const tl_profile *profile, tl_amount whole) {
    const char *merged =
        profile->parts.count > 1 ? tl_format(printer->arena, " from %zu captures", profile->parts.count) : "";
    const char *basis = "";
    // With one busy thread at a time, shares are simply parts of the whole and need no comment.
    if (tl_has_shares_of_ticks(profile) && (double)whole.samples > 1.1 * whole.ticks)
        basis = tl_format(printer->arena,
                          ". Times add up over threads; a share is of the %s ticks, where any thread counts",
                          tl_show_count(whole.ticks).text);
    if (!merged || !basis) return;
    const char *title = tl_metric_describe(profile->metric)->title;
    int64_t samples = tl_sample_count(profile, whole);
    if (profile->metric == TL_METRIC_CPU) tl_write_waiting_lead(printer, profile->waiting);
    if (profile->metric == TL_METRIC_EXCEPTIONS)
        tl_write_heading(printer, "%s: %s thrown%s", title, tl_show_count(whole.weight).text, merged);
    else
        tl_write_heading(printer, "%s: %s%s in %s %s%s%s%s%s", title,
                         profile->metric == TL_METRIC_ALLOC ? "about " : "",
                         tl_show_weight(profile, whole.weight).text, tl_show_count(samples).text,
                         tl_metric_describe(profile->metric)->sample_noun, tl_plural((uint64_t)samples),
                         merged, tl_show_cores_used(printer->arena, profile->waiting), basis);
    note_overload(printer, profile, whole);
    if (profile->metric == TL_METRIC_WAIT) tl_write_thread_pool(printer, profile->waiting);
}

// The user's own code is named however small it is, since its size is the news.
const char *tl_show_categories(tl_arena *arena, const tl_category_split *split) {
    const double least_share = 0.01;
    const char *text = "";
    for (size_t i = 0; text && i < split->count; i++) {
        const tl_category_share *part = &split->items[i];
        if (part->share >= least_share || part->category == TL_CATEGORY_OWN)
            text = tl_format(arena, "%s%s%s %s", text, *text ? ", " : "", tl_category_name(part->category),
                             tl_show_percent(part->share).text);
    }
    return text;
}

const char *tl_explain_category(tl_category category) {
    static const char *const meanings[TL_CATEGORY_COUNT] = {
        [TL_CATEGORY_NONE] = "Stacks without any named frame",
        [TL_CATEGORY_OWN] = "Your code",
        [TL_CATEGORY_PACKAGE] = "NuGet packages",
        [TL_CATEGORY_FRAMEWORK] = "The libraries of .NET and F#",
        [TL_CATEGORY_GC] = "Collecting garbage",
        [TL_CATEGORY_ALLOCATION] = "Making new objects",
        [TL_CATEGORY_JIT] = "Compiling, and counting what to recompile",
        [TL_CATEGORY_LOADER] = "Starting up, and loading assemblies and types",
        [TL_CATEGORY_EXCEPTIONS] = "Throwing and catching",
        [TL_CATEGORY_RUNTIME] = "The rest of the runtime",
        [TL_CATEGORY_NATIVE] = "Other native libraries",
        [TL_CATEGORY_KERNEL] = "System calls and page faults",
    };
    return meanings[category];
}
