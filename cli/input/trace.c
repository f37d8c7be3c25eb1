#include "cli/input/trace.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/arguments.h"
#include "cli/input/pprof.h"
#include "model/kernel_samples.h"

enum {
    MOST_PROVIDERS_NAMED = 4
};

typedef struct {
    tl_trace_set *set;
    size_t first_of_argument;
} trace_loader;

const tl_option tl_process_options[] = {TL_PROCESS_OPTION, {0}};

uint32_t tl_chosen_process(tl_cli *cli) {
    // The recorder's --pid is the id outside a container, and its recordings hold one process anyway.
    return cli->command->topic == TL_TOPIC_RECORD ? 0 : (uint32_t)tl_arg_count(cli, "pid", 0, INT32_MAX);
}

static bool keep_chosen_process(tl_trace_set *set) {
    if (!set->process_id || !set->traces.count) return true;
    size_t kept = 0;
    TL_EACH(tl_trace *, trace, &set->traces) {
        const tl_capture *capture = &(*trace)->capture;
        if (capture->process_id == set->process_id && capture->events) set->traces.items[kept++] = *trace;
    }
    set->traces.count = kept;
    return kept ||
           tl_fail(
               set->arena->diag, TL_ERROR_NO_MATCH,
               "the input holds nothing of process %u. `tracelift info` without --pid shows what it holds.",
               set->process_id);
}

// A folder may hold a capture beside its compressed copy. Naming one twice is taken as meant.
static bool add_trace(trace_loader *loader, tl_trace *trace) {
    tl_trace_set *set = loader->set;
    for (size_t i = loader->first_of_argument; i < set->traces.count; i++) {
        tl_trace **known = &set->traces.items[i];
        if (!tl_same_session(&(*known)->capture, &trace->capture)) continue;
        tl_trace *fuller = trace->capture.events > (*known)->capture.events ? trace : *known;
        tl_warn(set->arena->diag, "DUPLICATE_CAPTURE",
                "%s and %s are the same recording; only %s is counted.", (*known)->capture.name,
                trace->capture.name, fuller->capture.name);
        *known = fuller;
        return true;
    }
    return TL_PUSH(set->arena, &set->traces, trace);
}

static bool load_input(void *context, const tl_input *input) {
    trace_loader *loader = context;
    tl_trace_set *set = loader->set;
    if (input->notes) set->notes = *input->notes;
    set->heap_dumps += input->kind == TL_INPUT_GCDUMP;
    if (set->symbols && !tl_symbol_store_add_member(set->symbols, input)) return false;
    if (input->kind == TL_INPUT_PPROF) return tl_add_pprof_input(set, input);
    if (input->kind != TL_INPUT_NETTRACE) return !set->visit_other || set->visit_other(set->context, input);
    tl_nettrace_readers others = {.process_id = set->process_id};
    if (set->before_trace && !set->before_trace(set->context, input, &others)) return false;
    tl_trace *trace = tl_read_trace(set->arena, input->stream, set->details, &others);
    if (trace) return add_trace(loader, trace);
    // One unreadable file does not make the rest of a recording useless.
    return input->member && tl_demote_damage(set->arena->diag, "FILE_SKIPPED");
}

static const char *cost_of_cut(const tl_trace *trace, size_t own_code) {
    if (trace->has_whole_rundown) return "only its ending is missing.";
    if (trace->is_sample_file) return "later ones are missing.";
    if (trace->code.count > own_code)
        return "later ones are missing. Names come from another capture of the process.";
    return "later ones are missing, and so are the names of methods compiled before the recording began, "
           "which come last.";
}

bool tl_load_traces(const char *const *paths, size_t count, tl_trace_set *set) {
    tl_diag *diag = set->arena->diag;
    for (size_t i = 0; i < count; i++) {
        trace_loader loader = {set, set->traces.count};
        size_t heap_dumps = set->heap_dumps, warnings = diag->warning_count, pprofs = set->pprofs.count;
        if (set->symbols && !tl_symbol_store_add_capture(set->symbols, paths[i])) return false;
        if (!tl_visit_inputs(diag, paths[i], load_input, &loader)) return false;
        bool has_captures = set->traces.count > loader.first_of_argument || set->heap_dumps > heap_dumps;
        tl_drop_exported_pprofs(set, pprofs, loader.first_of_argument, has_captures);
        if (has_captures) continue;
        for (size_t w = warnings; w < diag->warning_count; w++)
            if (strcmp(diag->warnings[w].code, "FILE_SKIPPED") == 0)
                return tl_fail(diag, TL_ERROR_DAMAGED_INPUT, "%s", diag->warnings[w].message);
    }
    if (!keep_chosen_process(set)) return false;
    tl_join_kernel_samples(&set->traces);
    size_t *own_code = TL_NEW(set->arena, size_t, set->traces.count);
    if (!own_code) return false;
    for (size_t i = 0; i < set->traces.count; i++) own_code[i] = set->traces.items[i]->code.count;
    if (!tl_share_names(set->arena, &set->traces)) return false;
    for (size_t i = 0; set->symbols && i < set->traces.count; i++) {
        const tl_trace *trace = set->traces.items[i];
        if (!tl_symbol_store_add_modules(set->symbols, &trace->modules, trace->command_line)) return false;
    }
    if (!tl_mark_snapshots(set->arena, &set->traces)) return false;
    for (size_t i = 0; i < set->traces.count; i++)
        if (!tl_report_capture_damage(diag, &set->traces.items[i]->capture,
                                      cost_of_cut(set->traces.items[i], own_code[i])))
            return false;
    return true;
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

bool tl_has_heap_snapshots(const tl_trace_set *set) {
    bool found = set->heap_dumps;
    for (size_t i = 0; i < set->traces.count; i++) found |= set->traces.items[i]->has_heap_walk;
    return found;
}

const char *tl_describe_contents(tl_arena *arena, const tl_trace_set *set) {
    tl_provider_counts providers;
    if (!tl_count_providers(arena, &set->traces, &providers)) return "";

    if (set->pprofs.count && !set->traces.count) return "a pprof profile, which `tracelift top` reads";
    if (tl_has_heap_snapshots(set)) return "a heap snapshot, which `tracelift heap` reads";
    const char *text = providers.count ? "" : "no events";
    for (size_t i = 0; text && i < providers.count && i < MOST_PROVIDERS_NAMED; i++)
        text = tl_format(arena, "%s%s%s event%s of %s", text, i ? ", " : "",
                         tl_show_count((int64_t)providers.items[i].events).text,
                         tl_plural(providers.items[i].events), providers.items[i].name);
    if (text && providers.count > MOST_PROVIDERS_NAMED) text = tl_format(arena, "%s and more", text);
    return text ? text : "";
}
