#include "library/traces.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"
#include "library/links.h"
#include "library/pprof.h"
#include "library/recorded_warnings.h"

enum {
    MOST_PROVIDERS_NAMED = 4
};

typedef struct {
    tl_catalogue *catalogue;
    tl_arena *arena;
    tl_entry_array chosen; // Those whose traces are in the set.
    tl_trace_set *set;
} set_builder;

// A folder may hold a capture beside its compressed copy. Naming one twice is taken as meant.
static bool choose_trace(set_builder *builder, size_t first_of_argument, tl_catalogue_entry *entry) {
    for (size_t i = first_of_argument; i < builder->chosen.count; i++) {
        tl_catalogue_entry **known = &builder->chosen.items[i];
        if (!tl_same_session((*known)->capture, entry->capture)) continue;
        tl_catalogue_entry *fuller = entry->capture->events > (*known)->capture->events ? entry : *known;
        TL_WARN(builder->arena->diag, capture_repeated, (*known)->name, entry->name, fuller->name);
        *known = fuller;
        return true;
    }
    return TL_PUSH(builder->arena, &builder->chosen, entry);
}

static bool choose_from_argument(set_builder *builder, size_t argument) {
    tl_trace_set *set = builder->set;
    size_t first_trace = builder->chosen.count, first_pprof = set->pprofs.count;
    const char *damage = NULL;
    bool has_captures = false;
    TL_EACH(tl_catalogue_file *const, file, &builder->catalogue->files) {
        if ((*file)->argument != argument) continue;
        if (!damage) damage = (*file)->damage;
        TL_EACH(tl_catalogue_entry *const, entry, &(*file)->entries) {
            has_captures |= (*entry)->role != TL_ROLE_PPROF;
            if ((*entry)->trace && !choose_trace(builder, first_trace, *entry)) return false;
            if ((*entry)->pprof && !TL_PUSH(builder->arena, &set->pprofs, *(*entry)->pprof)) return false;
        }
    }
    tl_drop_exported_pprofs(builder->catalogue, set, first_pprof, has_captures);
    return has_captures || !damage || tl_fail(builder->arena->diag, TL_ERROR_DAMAGED_INPUT, "%s", damage);
}

static bool keep_chosen_process(set_builder *builder) {
    uint32_t process_id = builder->catalogue->options.process_id;
    tl_entry_array *chosen = &builder->chosen;
    if (!process_id || !chosen->count) return true;
    size_t kept = 0;
    TL_EACH(tl_catalogue_entry *const, entry, chosen) {
        const tl_capture *capture = (*entry)->capture;
        if (capture->process_id == process_id && capture->events) chosen->items[kept++] = *entry;
    }
    chosen->count = kept;
    return kept || TL_FAIL(builder->arena->diag, no_such_process, process_id);
}

// A clean ending must not hide another recording's crash.
static int severity_of(const tl_recording_notes *notes) {
    return notes->end.is_crash ? 2 : notes->end.kind == TL_ENDING_UNKNOWN;
}

// Of several recordings, the latest that ended worst speaks for all.
static void add_notes(const tl_catalogue *catalogue, tl_trace_set *set) {
    TL_EACH(const tl_recording_folder, recording, &catalogue->recordings) {
        const tl_recording_notes *notes = recording->notes;
        if (!notes || recording->is_named_in_part || (notes->is_child && set->notes.pid)) continue;
        if (set->notes.is_child || severity_of(notes) >= severity_of(&set->notes)) set->notes = *notes;
    }
}

static bool build_set(set_builder *builder) {
    tl_catalogue *catalogue = builder->catalogue;
    tl_trace_set *set = builder->set = TL_NEW(builder->arena, tl_trace_set, 1);
    if (!set) return false;
    *set = (tl_trace_set){.symbols = catalogue->symbols, .has_snapshots = tl_has_snapshots(catalogue)};
    add_notes(catalogue, set);
    for (size_t argument = 0; argument < catalogue->options.paths.count; argument++)
        if (!choose_from_argument(builder, argument)) return false;
    return keep_chosen_process(builder) &&
           tl_link_traces(builder->arena, catalogue, &builder->chosen, &set->traces);
}

static tl_cut_loss cost_of_cut(const tl_trace *trace, size_t own_code) {
    if (trace->has_whole_rundown) return TL_CUT_LOSES_ENDING;
    if (trace->is_sample_file) return TL_CUT_LOSES_EVENTS;
    return trace->code.count > own_code ? TL_CUT_LOSES_EVENTS_BUT_NO_NAMES : TL_CUT_LOSES_EVENTS_AND_NAMES;
}

static bool lacks_a_rundown(const tl_catalogue *catalogue) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        const tl_trace *trace = (*entry)->trace;
        if (!trace || trace->is_sample_file || trace->has_whole_rundown || trace->capture.is_segmented)
            continue;
        if (trace->stacks.ends.count || trace->code.count || !tl_capture_is_complete(&trace->capture))
            return true;
    }
    return false;
}

static bool report_damage(const set_builder *builder) {
    for (size_t i = 0; i < builder->chosen.count; i++) {
        const tl_trace *trace = builder->set->traces.items[i];
        size_t own_code = builder->chosen.items[i]->trace->code.count;
        if (!tl_report_capture_damage(builder->arena->diag, &trace->capture, cost_of_cut(trace, own_code)))
            return false;
    }
    return true;
}

const tl_trace_set *tl_query_traces(tl_catalogue *catalogue, unsigned details) {
    tl_derived *derived = &catalogue->derived;
    if (!tl_require(catalogue, TL_NEED_TRACES, details) ||
        (lacks_a_rundown(catalogue) && !tl_require(catalogue, TL_NEED_LATE_NAMES, 0)))
        return NULL;
    if (derived->traces)
        return tl_replay_warnings(catalogue, &derived->trace_warnings) ? derived->traces : NULL;
    size_t first_warning = tl_catalogue_diag(catalogue)->warning_count;
    set_builder builder = {.catalogue = catalogue, .arena = &derived->arena};
    if (!build_set(&builder) || !report_damage(&builder) || !tl_replay_recorded_warnings(catalogue, false) ||
        !tl_keep_warnings(&derived->arena, first_warning, &derived->trace_warnings))
        return NULL;
    return derived->traces = builder.set;
}

static int compare_providers(const void *left, const void *right) {
    const tl_provider_count *a = left, *b = right;
    return a->events != b->events ? TL_COMPARE(b->events, a->events) : strcmp(a->name, b->name);
}

bool tl_count_providers(tl_arena *arena, const tl_trace_array *traces, tl_provider_counts *counts) {
    tl_intern_table names = {0};
    *counts = (tl_provider_counts){0};
    for (size_t i = 0; i < traces->count; i++) {
        const tl_capture *capture = &traces->items[i]->capture;
        for (size_t t = 0; t < capture->event_types.count; t++) {
            const tl_event_type *type = capture->event_types.items[t];
            if (!type->count) continue;
            uint32_t id = tl_intern_string(arena, &names, type->provider_name);
            if (id == TL_NONE) return false;
            if (id >= counts->count &&
                !TL_PUSH(arena, counts, (tl_provider_count){tl_interned_string(&names, id), 0}))
                return false;
            counts->items[id].events += type->count;
        }
    }
    TL_SORT(counts, compare_providers);
    return true;
}

const char *tl_describe_contents(tl_arena *arena, const tl_trace_set *set) {
    tl_provider_counts providers;
    if (!tl_count_providers(arena, &set->traces, &providers)) return "";

    if (set->pprofs.count && !set->traces.count) return "a pprof profile, which `tracelift top` reads";
    if (set->has_snapshots) return "a heap snapshot, which `tracelift heap` reads";
    const char *text = providers.count ? "" : "no events";
    for (size_t i = 0; text && i < providers.count && i < MOST_PROVIDERS_NAMED; i++)
        text = tl_format(arena, "%s%s%s event%s of %s", text, i ? ", " : "",
                         tl_show_count((int64_t)providers.items[i].events).text,
                         tl_plural(providers.items[i].events), providers.items[i].name);
    if (text && providers.count > MOST_PROVIDERS_NAMED) text = tl_format(arena, "%s and more", text);
    return text ? text : "";
}
