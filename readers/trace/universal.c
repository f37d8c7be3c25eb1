#include "base/key_sort.h"
#include "base/units.h"
#include "readers/nettrace/v6/format.h"
#include "readers/trace/handlers.h"

enum {
    MOST_PROCESSES_NAMED = 5,
    MOST_PERIODS = 1 << 20 // In one sample. More is not a count.
};

static tl_universal_reader *universal_of(void *context) {
    return &((tl_trace_reader *)context)->universal;
}

static tl_sampled_process *process_of(tl_universal_reader *reader, uint32_t id) {
    uint32_t *index = tl_map_at(reader->scratch, &reader->process_by_id, id);
    if (index && *index == TL_NONE &&
        TL_PUSH(reader->scratch, &reader->processes, (tl_sampled_process){id, 0, ""}))
        *index = (uint32_t)reader->processes.count - 1;
    return index && *index != TL_NONE ? &reader->processes.items[*index] : NULL;
}

static const char *read_text(tl_arena *arena, tl_cursor *cursor) {
    tl_cursor text = tl_take_row(cursor);
    return tl_copy(arena, text.at, tl_left(&text));
}

static bool on_sample(void *context, const tl_event *event) {
    tl_universal_reader *reader = universal_of(context);
    tl_cursor cursor = tl_payload(event);
    uint64_t periods = tl_read_varint(&cursor);
    tl_sampled_process *process = process_of(reader, event->process_id);
    if (!process) return false;
    process->samples++;
    tl_kernel_sample sample = {event->time, (uint32_t)event->thread_id, event->stack,
                               periods && periods <= MOST_PERIODS ? (uint32_t)periods : 1};
    return TL_PUSH(reader->scratch, &reader->samples, (tl_sample_in_process){event->process_id, sample});
}

static bool on_off_cpu(void *context, const tl_event *event) {
    const uint64_t longest = INT64_C(1) << 50; // Thirteen days. Long waits are written in pieces.
    tl_universal_reader *reader = universal_of(context);
    tl_cursor cursor = tl_payload(event);
    uint64_t kind = tl_read_varint(&cursor), duration = tl_read_varint(&cursor),
             ago = tl_read_varint(&cursor);
    if (cursor.failed || kind >= TL_OFF_CPU_KINDS || duration > longest || ago > longest) return true;
    int64_t end = event->time - (int64_t)ago;
    return TL_PUSH(reader->arena, &reader->off_cpu,
                   (tl_off_cpu_span){end - (int64_t)duration, end, (uint32_t)event->thread_id, event->stack,
                                     (tl_off_cpu_kind)kind});
}

static bool on_process(void *context, const tl_event *event) {
    tl_universal_reader *reader = universal_of(context);
    tl_cursor cursor = tl_payload(event);
    tl_read_varint(&cursor); // Its id inside its container.
    tl_sampled_process *process = process_of(reader, event->process_id);
    return process && (process->name = read_text(reader->arena, &cursor));
}

// A mapping, or a symbol in one.
static bool on_code(void *context, const tl_event *event) {
    tl_universal_reader *reader = universal_of(context);
    tl_cursor cursor = tl_payload(event);
    bool is_symbol = event->type->id == TL_PROCESS_SYMBOL;
    if (is_symbol) tl_read_varint(&cursor); // Its own id.
    tl_process_code code = {event->process_id, {.change = TL_CODE_LISTED, .time = event->time}};
    code.range.module_id = tl_read_varint(&cursor);
    code.range.start = tl_read_varint(&cursor);
    uint64_t end = tl_read_varint(&cursor);
    if (!is_symbol) tl_read_varint(&cursor); // The offset in the file.
    if (!(code.range.name = read_text(reader->arena, &cursor))) return false;
    if (cursor.failed || end < code.range.start || (end == code.range.start && !is_symbol)) return true;
    code.range.size = (uint32_t)TL_MIN(end - code.range.start, UINT32_MAX);
    return is_symbol ? TL_PUSH(reader->scratch, &reader->symbols, code)
                     : TL_PUSH(reader->scratch, &reader->mappings, code);
}

tl_event_handler tl_select_universal_handler(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_KERNEL) return strcmp(type->name, "cpu") == 0 ? on_sample : NULL;
    if (strcmp(type->provider_name, TL_THREADS_PROVIDER) == 0)
        return type->id == TL_OFF_CPU_EVENT ? on_off_cpu : NULL;
    if (type->provider != TL_PROVIDER_SYSTEM) return NULL;
    if (type->id == TL_EXISTING_PROCESS || type->id == TL_PROCESS_CREATE) return on_process;
    return type->id == TL_PROCESS_MAPPING || type->id == TL_PROCESS_SYMBOL ? on_code : NULL;
}

// The busiest first. Process 0 is the idle task, or no process.
static int compare_processes(const void *left, const void *right) {
    const tl_sampled_process *a = left, *b = right;
    if (!a->id != !b->id) return a->id ? -1 : 1;
    return a->samples != b->samples ? TL_COMPARE(b->samples, a->samples) : TL_COMPARE(a->id, b->id);
}

static int compare_samples(const void *left, const void *right) {
    const tl_kernel_sample *a = left, *b = right;
    if (a->time != b->time) return TL_COMPARE(a->time, b->time);
    if (a->thread_id != b->thread_id) return TL_COMPARE(a->thread_id, b->thread_id);
    return TL_COMPARE(tl_pair(a->stack, a->periods), tl_pair(b->stack, b->periods));
}

static uint64_t thread_of_span(const void *span) {
    return ((const tl_off_cpu_span *)span)->thread_id;
}

// For two spans of one thread.
static int compare_spans(const void *left, const void *right) {
    const tl_off_cpu_span *a = left, *b = right;
    if (a->start != b->start) return TL_COMPARE(a->start, b->start);
    return a->end != b->end ? TL_COMPARE(a->end, b->end)
                            : TL_COMPARE(tl_pair(a->stack, a->kind), tl_pair(b->stack, b->kind));
}

// A thread is in one span at a time, whatever the file says.
static bool order_spans(tl_arena *scratch, tl_off_cpu_array *spans) {
    if (!tl_sort_with_keys(scratch, spans->items, spans->count, sizeof *spans->items, thread_of_span,
                           compare_spans))
        return false;
    for (size_t i = 1; i < spans->count; i++) {
        tl_off_cpu_span *last = &spans->items[i - 1];
        if (last->thread_id == spans->items[i].thread_id)
            last->end = TL_MIN(last->end, spans->items[i].start);
    }
    return true;
}

static bool warn_of_others(const tl_universal_reader *reader, const tl_capture *capture) {
    const char *others = "";
    size_t count = 0;
    TL_EACH(const tl_sampled_process, process, &reader->processes) {
        bool has_data = process->samples || tl_map_get(&capture->other_runtimes, process->id) != TL_NONE;
        if (!process->id || process->id == capture->process_id || !has_data || ++count > MOST_PROCESSES_NAMED)
            continue;
        others = tl_format(reader->scratch, "%s%s%u (%s%s%s sample%s)", others, count > 1 ? ", " : "",
                           process->id, process->name, *process->name ? ", " : "",
                           tl_show_count((int64_t)process->samples).text, tl_plural(process->samples));
        if (!others) return false;
    }
    if (count)
        TL_WARN(reader->arena->diag, several_sampled_processes, capture->name, capture->process_id, others,
                count > MOST_PROCESSES_NAMED ? " and more" : "");
    return true;
}

// collect-linux ends a mapping or a native symbol at its last byte, often a return that samples land on, but
// a method of the perf map after it. A mapping is whole pages, so an odd size tells such a file.
static bool include_last_bytes(tl_arena *scratch, tl_kernel_samples *kept) {
    tl_map starts = {0};
    TL_EACH(const tl_code_range, symbol, &kept->symbols) {
        if (!tl_map_put(scratch, &starts, symbol->start, 0)) return false;
    }
    size_t count = 0;
    TL_EACH(tl_code_range, symbol, &kept->symbols) {
        uint64_t end = symbol->start + symbol->size;
        if (kept->mappings.items[symbol->module_id].size % 2 && symbol->size < UINT32_MAX &&
            end < UINT64_MAX && (!symbol->size || tl_map_get(&starts, end) == TL_NONE))
            symbol->size++;
        if (symbol->size) kept->symbols.items[count++] = *symbol;
    }
    kept->symbols.count = count;
    return true;
}

// A mapping may be shared, and its symbols then be written for any one of its processes.
static bool keep_code(const tl_universal_reader *reader, uint32_t process_id, tl_kernel_samples *kept) {
    tl_map mapping_by_id = {0};
    TL_EACH(const tl_process_code, mapping, &reader->mappings) {
        if (mapping->process_id && mapping->process_id != process_id) continue;
        if (!tl_map_put(reader->scratch, &mapping_by_id, mapping->range.module_id,
                        (uint32_t)kept->mappings.count) ||
            !TL_PUSH(reader->arena, &kept->mappings, mapping->range))
            return false;
    }
    TL_EACH(tl_process_code, symbol, &reader->symbols) {
        symbol->range.module_id = tl_map_get(&mapping_by_id, symbol->range.module_id);
        if (symbol->range.module_id != TL_NONE && !TL_PUSH(reader->arena, &kept->symbols, symbol->range))
            return false;
    }
    return include_last_bytes(reader->scratch, kept);
}

static bool keep_samples(const tl_universal_reader *reader, uint32_t process_id, tl_kernel_samples *kept) {
    bool is_sorted = true;
    TL_EACH(const tl_sample_in_process, each, &reader->samples) {
        if (each->process_id != process_id) continue;
        is_sorted &= !kept->samples.count || TL_LAST(&kept->samples).time <= each->sample.time;
        if (!TL_PUSH(reader->arena, &kept->samples, each->sample)) return false;
    }
    if (!is_sorted) TL_SORT(&kept->samples, compare_samples);
    return true;
}

// A program that never ran has no samples, but its capture describes them.
static bool was_sampled(const tl_capture *capture) {
    TL_EACH(tl_event_type *const, type, &capture->event_types) {
        if (tl_select_universal_handler(*type) == on_sample) return true;
    }
    return false;
}

bool tl_finish_universal(tl_universal_reader *reader, tl_trace *trace, bool was_chosen) {
    tl_capture *capture = &trace->capture;
    if (!reader->processes.count) return true;
    TL_SORT(&reader->processes, compare_processes);
    if (!capture->process_id) capture->process_id = reader->processes.items[0].id;
    tl_kernel_samples *kept = TL_NEW(reader->arena, tl_kernel_samples, 1);
    if (!kept || !keep_samples(reader, capture->process_id, kept) ||
        !keep_code(reader, capture->process_id, kept) || !(was_chosen || warn_of_others(reader, capture)))
        return false;
    if (!was_sampled(capture)) return true;
    trace->is_sample_file = !trace->code.count && !trace->modules.count && !trace->ticks.count;
    kept->capture = capture;
    kept->period = capture->sampling_interval_ns > 0 ? capture->sampling_interval_ns : TL_NS_PER_MS;
    kept->stacks = trace->stacks;
    kept->off_cpu = reader->off_cpu;
    trace->kernel = kept;
    trace->samples = kept->samples.count;
    return order_spans(reader->scratch, &kept->off_cpu);
}
