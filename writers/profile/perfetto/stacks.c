#include "writers/profile/perfetto/stacks.h"

#include "writers/export_formats.h"
#include "writers/heap/perfetto.h"
#include "writers/profile/formats.h"
#include "writers/profile/perfetto/flame_chart.h"
#include "writers/profile/perfetto/timeline.h"
#include "writers/profile/totals.h"

enum {
    USER_MODE = 2,
    HEAP_SAMPLES_PER_PACKET = 256
};

static bool describe_processes(tl_perfetto *trace, const tl_profile *profile) {
    TL_EACH(const tl_part, part, &profile->parts) {
        const char *name = tl_program_name(trace->arena, part->command_line);
        if (!name) return false;
        tl_perfetto_process(trace, part->process_id, name);
    }
    return true;
}

static tl_perfetto_owner owner_of(tl_perfetto *trace, const tl_export_thread *thread) {
    return tl_perfetto_thread(trace, thread->thread->process_id, thread->thread->id, thread->thread->name);
}

// A frame for each function, with the same number from 1, and a mapping for each module.
static bool intern_frames(tl_perfetto *trace, const tl_export *export) {
    tl_intern_table modules = {0};
    for (size_t i = 0; i < export->functions.count; i++) {
        const tl_export_function *function = &export->functions.items[i];
        size_t known = modules.entries.count;
        uint32_t module = tl_intern_string(trace->arena, &modules, function->module);
        if (module == TL_NONE) return false;
        Perfetto__InternedString name = PERFETTO__INTERNED_STRING__INIT, path = name;
        Perfetto__Mapping mapping = PERFETTO__MAPPING__INIT;
        Perfetto__Frame frame = PERFETTO__FRAME__INIT;
        name.iid = frame.iid = frame.function_name_id = i + 1;
        name.str = tl_proto_string(function->name);
        path.iid = mapping.iid = frame.mapping_id = (uint64_t)module + 1;
        path.str = tl_proto_string(function->module);
        mapping.n_path_string_ids = 1;
        mapping.path_string_ids = &path.iid;
        Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
        data.n_function_names = data.n_frames = 1;
        data.n_mapping_paths = data.n_mappings = module == known;
        data.function_names = (Perfetto__InternedString *[]){&name};
        data.frames = (Perfetto__Frame *[]){&frame};
        data.mapping_paths = (Perfetto__InternedString *[]){&path};
        data.mappings = (Perfetto__Mapping *[]){&mapping};
        tl_perfetto_intern(trace, &data);
    }
    return true;
}

// Each has its number in the profile, from 1.
static bool intern_stacks(tl_perfetto *trace, const tl_export *export) {
    tl_u64_array frames = {0};
    for (uint32_t id = 0; id < tl_profile_stack_count(export->profile); id++) {
        if (!export->stack_is_used[id]) continue;
        tl_stack stack = tl_profile_stack(export->profile, id);
        if (!TL_RESERVE(trace->arena, &frames, stack.depth)) return false;
        for (uint32_t i = 0; i < stack.depth; i++)
            frames.items[i] = (uint64_t) export->function_of_frame[stack.frames[stack.depth - 1 - i]] + 1;
        Perfetto__Callstack callstack = PERFETTO__CALLSTACK__INIT;
        callstack.iid = (uint64_t)id + 1;
        callstack.n_frame_ids = stack.depth;
        callstack.frame_ids = frames.items;
        Perfetto__InternedData data = PERFETTO__INTERNED_DATA__INIT;
        data.n_callstacks = 1;
        data.callstacks = (Perfetto__Callstack *[]){&callstack};
        tl_perfetto_intern(trace, &data);
    }
    return true;
}

// Perfetto counts each sample as one, so a run is written out tick by tick.
static void write_samples(tl_perfetto *trace, const tl_profile *profile, const tl_export_thread *thread) {
    tl_perfetto_owner owner = owner_of(trace, thread);
    Perfetto__PerfSample perf_sample = PERFETTO__PERF_SAMPLE__INIT;
    perf_sample.pid = owner.pid;
    perf_sample.tid = owner.tid;
    perf_sample.cpu_mode = USER_MODE;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.perf_sample = &perf_sample;
    for (uint32_t i = 0; i < thread->sample_count && !trace->out->stopped; i++) {
        const tl_sample *sample = &profile->all_samples.items[thread->samples[i]];
        perf_sample.callstack_iid = (uint64_t)sample->stack + 1;
        tl_perfetto_stencil stencil = tl_perfetto_make_stencil(trace, &packet);
        for (uint32_t moment = sample->first; moment < sample->first + sample->count; moment++)
            tl_perfetto_stamp(trace, profile->times.items[moment], &stencil);
    }
}

// Allocations and throws take no time, so they are marks that bear the type.
static void write_marks(tl_perfetto *trace, const tl_export *export, const tl_export_thread *thread) {
    const tl_profile *profile = export->profile;
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    uint64_t track = owner_of(trace, thread).track;
    for (uint32_t i = 0; i < thread->sample_count; i++) {
        const tl_sample *sample = &profile->all_samples.items[thread->samples[i]];
        uint32_t label = tl_sample_label(profile, sample),
                 leaf = tl_profile_stack(profile, sample->stack).frames[0];
        tl_perfetto_note notes[] = {
            {.name = "function", .text = export->functions.items[export->function_of_frame[leaf]].name},
            {.name = metric->unit, .number = tl_sample_weight(profile, sample)},
        };
        tl_perfetto_instant(trace, track, profile->times.items[sample->first],
                            label == TL_NONE ? metric->title : tl_interned_string(&profile->labels, label),
                            notes, TL_COUNT_OF(notes));
    }
}

// A heap profile is the only flame graph that Perfetto weighs in bytes. It needs a process, so we give it
// that of the busiest thread.
static bool write_heap_profile(tl_perfetto *trace, const tl_export *export) {
    tl_stack_totals totals;
    if (!tl_flame_totals(trace->arena, export, false, &totals)) return false;
    Perfetto__HeapSample samples[HEAP_SAMPLES_PER_PACKET], *list[HEAP_SAMPLES_PER_PACKET];
    Perfetto__HeapSamples dump = PERFETTO__HEAP_SAMPLES__INIT, *dumps[] = {&dump};
    int64_t time = TL_LAST(&export->profile->times);
    dump.pid = tl_perfetto_process(trace, export->threads.items[0].thread->process_id, NULL).pid;
    dump.timestamp = tl_perfetto_timestamp(trace, time);
    dump.heap_name = tl_proto_string(tl_metric_describe(export->profile->metric)->title);
    dump.samples = list;
    Perfetto__ProfilePacket piece = PERFETTO__PROFILE_PACKET__INIT;
    piece.n_process_dumps = 1;
    piece.process_dumps = dumps;
    Perfetto__TracePacket packet = PERFETTO__TRACE_PACKET__INIT;
    packet.profile_packet = &piece;
    TL_EACH(const tl_stack_total, row, &totals.rows) {
        Perfetto__HeapSample *sample = list[dump.n_samples] = &samples[dump.n_samples];
        perfetto__heap_sample__init(sample);
        sample->callstack_id = (uint64_t)row->stack + 1;
        sample->self_allocated = (uint64_t)row->weight;
        sample->alloc_count = (uint64_t)row->samples;
        piece.continued = row != &TL_LAST(&totals.rows);
        if (++dump.n_samples < HEAP_SAMPLES_PER_PACKET && piece.continued) continue;
        tl_perfetto_write_at(trace, time, &packet);
        dump.n_samples = 0;
        piece.index++;
    }
    return true;
}

bool tl_perfetto_add_profile(tl_perfetto *trace, const tl_export *export) {
    const tl_profile *profile = export->profile;
    tl_diag *diag = trace->arena->diag;
    bool weighs_bytes = tl_metric_describe(profile->metric)->kind == TL_CELL_BYTES;
    if (export->has_negative_weights || (!export->has_time && !weighs_bytes))
        return tl_fail(diag, TL_ERROR_UNSUPPORTED_FORMAT,
                       "Perfetto cannot show %s. Write a .pb.gz or .folded file instead.",
                       export->has_negative_weights ? "negative amounts" : "samples that have no times");
    if (!describe_processes(trace, profile) || !intern_frames(trace, export) || !intern_stacks(trace, export))
        return false;
    size_t done = 0;
    for (size_t i = 0; export->has_time && i < export->threads.count; i++) {
        const tl_export_thread *thread = &export->threads.items[i];
        write_samples(trace, profile, thread);
        if (!tl_weighs_time(profile)) write_marks(trace, export, thread);
        tl_progress(diag, TL_WRITING_TASK, done += thread->sample_count, 2 * export->record_count);
    }
    if (tl_weighs_time(profile)) return tl_perfetto_add_flame_charts(trace, export);
    return (!weighs_bytes || write_heap_profile(trace, export)) && tl_ok(diag);
}

bool tl_write_perfetto(tl_arena *scratch, tl_output *out, const tl_export *export) {
    tl_perfetto trace = tl_perfetto_begin(scratch, out, export->earliest);
    return (!export->threads.count || tl_perfetto_add_profile(&trace, export)) &&
           tl_perfetto_add_timelines(&trace, export->profile);
}

const tl_export_format tl_export_perfetto = {
    .name = "perfetto",
    .usual_extension = ".pftrace",
    .extensions = {".pftrace", ".perfetto-trace", ".perfetto"},
    .before_path = "drop ",
    .after_path = " on https://ui.perfetto.dev",
    .large_size = 500 << 20,
    .is_binary = true,
    .shows_timelines = true,
    .write_profile = tl_write_perfetto,
    .write_heap = tl_write_perfetto_heap,
};
