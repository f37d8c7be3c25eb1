#include "library/links.h"

#include "analyzer/symbolizer/code_index.h"
#include "library/precompiled_code.h"
#include "library/side_captures.h"
#include "model/kernel_samples.h"

#include <stdlib.h>

// The trace of the runtime's events that was recorded beside a file of kernel samples.
static tl_trace *find_companion(const tl_trace_array *traces, const tl_trace *sampled) {
    tl_trace *nearest = NULL;
    // A flight recorder may drop a segment between our reading of the two.
    int64_t least = sampled->capture.is_segmented ? INT64_MAX : TL_LATEST_START_NS;
    TL_EACH(tl_trace *, trace, traces) {
        int64_t distance = llabs((*trace)->capture.start_clock_ns - sampled->capture.start_clock_ns);
        if ((*trace)->samples || (*trace)->has_heap_walk || (*trace)->kernel || (*trace)->is_sample_file ||
            (*trace)->capture.is_segmented != sampled->capture.is_segmented || distance >= least ||
            !tl_same_process(&(*trace)->capture, &sampled->capture))
            continue;
        nearest = *trace;
        least = distance;
    }
    return nearest;
}

static void join_kernel_samples(const tl_trace_array *traces, tl_trace *sampled) {
    tl_trace *companion = find_companion(traces, sampled);
    if (!companion) return;
    tl_capture *capture = &companion->capture;
    int64_t end = sampled->capture.start_clock_ns + sampled->capture.duration_ns - capture->start_clock_ns;
    companion->last_own_event = capture->duration_ns;
    capture->duration_ns = TL_MAX(capture->duration_ns, end);
    companion->kernel = sampled->kernel;
    companion->samples = sampled->samples;
    sampled->kernel = NULL;
    sampled->samples = 0;
}

static bool lacks_names(const tl_trace *trace) {
    return !trace->has_whole_rundown && (trace->stacks.ends.count || trace->kernel);
}

static bool can_lend(const tl_trace *lender, const tl_trace *borrower) {
    bool other_program = *lender->command_line && *borrower->command_line &&
                         strcmp(lender->command_line, borrower->command_line) != 0;
    return lender != borrower && !other_program && tl_same_process(&lender->capture, &borrower->capture);
}

#define APPEND_SHIFTED(field)                                                                                \
    if (!TL_RESERVE(arena, &to->field, from->field.count)) return false;                                     \
    for (size_t i = 0; i < from->field.count; i++) {                                                         \
        to->field.items[to->field.count++] = from->field.items[i];                                           \
        TL_LAST(&to->field).time += shift;                                                                   \
    }

static bool append_names(tl_arena *arena, const tl_trace *from, tl_trace *to) {
    int64_t shift = from->capture.start_clock_ns - to->capture.start_clock_ns;
    APPEND_SHIFTED(code)
    APPEND_SHIFTED(il_maps)
    APPEND_SHIFTED(modules)
    return true;
}

static void borrow_description(const tl_trace *lender, tl_trace *borrower) {
    if (!*borrower->command_line) {
        borrower->command_line = lender->command_line;
        borrower->operating_system = lender->operating_system;
        borrower->architecture = lender->architecture;
    }
    if (!borrower->runtime_major) {
        borrower->runtime = lender->runtime;
        borrower->runtime_major = lender->runtime_major;
    }
}

#define DETACH(array) ((array)->items = NULL, (array)->count = (array)->capacity = 0)

// Names are taken from the captures as they were read, so that nothing is lent twice.
static bool borrow_names(tl_arena *arena, const tl_entry_array *entries, const tl_trace_array *linked,
                         size_t index) {
    tl_trace *borrower = linked->items[index];
    DETACH(&borrower->code);
    DETACH(&borrower->il_maps);
    DETACH(&borrower->modules);
    if (!append_names(arena, entries->items[index]->trace, borrower)) return false;
    for (size_t i = 0; i < linked->count; i++) {
        if (!can_lend(linked->items[i], borrower)) continue;
        if (!append_names(arena, entries->items[i]->trace, borrower)) return false;
        borrow_description(linked->items[i], borrower);
    }
    return true;
}

// On the monotonic clock. The manifest knows, so that the walk itself need not be read.
static bool span_of_snapshot(const tl_catalogue *catalogue, const tl_catalogue_entry *walk,
                             tl_time_span *span) {
    const tl_recording_notes *notes = tl_notes_of(catalogue, walk);
    const tl_listed_capture *listed = notes ? tl_find_listed_capture(notes, walk->base_name) : NULL;
    bool is_listed = listed && listed->kind == TL_LISTED_HEAP;
    if (is_listed) *span = (tl_time_span){listed->start_clock_ns, listed->end_clock_ns};
    int64_t end = 0;
    if (!walk->trace || walk->trace->samples ||
        __builtin_add_overflow(walk->capture->start_clock_ns, walk->capture->duration_ns, &end))
        return is_listed;
    // .NET 11 answers before it walks the heap, so the span in an older manifest ends too early.
    *span = is_listed ? (tl_time_span){span->start, TL_MAX(span->end, end)}
                      : (tl_time_span){walk->capture->start_clock_ns, end};
    return true;
}

// The sampler stands still with the program, so the walk is the longest gap between ticks in its span.
static bool mark_pause(tl_arena *arena, tl_trace *trace, tl_time_span span) {
    if (__builtin_sub_overflow(span.start, trace->capture.start_clock_ns, &span.start) ||
        __builtin_sub_overflow(span.end, trace->capture.start_clock_ns, &span.end))
        return true;
    if (!TL_PUSH(arena, &trace->snapshot_spans, span)) return false;
    const int64_t *ticks = trace->ticks.items;
    int64_t longest = 0;
    uint32_t paused = 0;
    size_t first = tl_count_up_to(ticks, trace->ticks.count, span.start);
    for (size_t i = TL_MAX(first, 1); i < trace->ticks.count && ticks[i - 1] < span.end; i++) {
        if (ticks[i] - ticks[i - 1] <= longest) continue;
        longest = ticks[i] - ticks[i - 1];
        paused = (uint32_t)i;
    }
    return !paused || TL_PUSH(arena, &trace->paused_ticks, paused);
}

static int compare_ticks(const void *a, const void *b) {
    return TL_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static bool mark_pauses(tl_arena *arena, const tl_catalogue *catalogue, tl_trace *trace) {
    TL_EACH(tl_catalogue_entry *const, walk, &catalogue->entries) {
        tl_time_span span;
        if ((*walk)->role == TL_ROLE_WALK && (*walk)->process == trace->capture.process &&
            span_of_snapshot(catalogue, *walk, &span) && !mark_pause(arena, trace, span))
            return false;
    }
    TL_SORT(&trace->paused_ticks, compare_ticks);
    TL_SORT(&trace->snapshot_spans, tl_compare_i64); // By their first member.
    return true;
}

static bool link_snapshots(tl_arena *arena, const tl_catalogue *catalogue, const tl_trace_array *traces,
                           tl_trace *trace) {
    TL_EACH(tl_trace *const, walk, traces) {
        (*walk)->is_snapshot |= (*walk)->has_heap_walk && !(*walk)->samples &&
                                tl_same_process(&(*walk)->capture, &trace->capture);
    }
    return mark_pauses(arena, catalogue, trace);
}

static bool drop_open_waits(tl_arena *arena, const tl_trace *trace, tl_wait_array *waits) {
    tl_wait_array ended = {0};
    TL_EACH(const tl_lock_wait, wait, waits) {
        if (wait->end < trace->capture.duration_ns && !TL_PUSH(arena, &ended, *wait)) return false;
    }
    *waits = ended;
    return true;
}

// A wait that was open when a flight recorder's session changed has no stop event, and would last to the end.
static bool heed_session_change(tl_arena *arena, const tl_recording_notes *notes, tl_trace *trace) {
    if (!notes || !(notes->warnings[TL_KEPT_LOCK_EVENTS_OFF] || notes->warnings[TL_KEPT_SESSION_INTERRUPTED]))
        return true;
    return drop_open_waits(arena, trace, &trace->lock_waits) &&
           drop_open_waits(arena, trace, &trace->handle_waits);
}

static bool copy_traces(tl_arena *arena, const tl_catalogue *catalogue, const tl_entry_array *entries,
                        tl_trace_array *copies) {
    *copies = (tl_trace_array){0};
    TL_EACH(tl_catalogue_entry *const, entry, entries) {
        tl_trace *copy = TL_NEW(arena, tl_trace, 1);
        if (!copy || !TL_PUSH(arena, copies, copy)) return false;
        *copy = *(*entry)->trace;
        copy->capture.process = (*entry)->process;
        if ((*entry)->file->grew_ns) copy->capture.cut_off = false;
        if (!heed_session_change(arena, tl_notes_of(catalogue, *entry), copy)) return false;
    }
    return true;
}

static bool has_stacks_to_name(const tl_trace *trace) {
    return trace->code.count && (trace->kernel || (trace->stacks.ends.count && !trace->is_sample_file));
}

bool tl_link_traces(tl_arena *arena, const tl_catalogue *catalogue, const tl_entry_array *entries,
                    tl_trace_array *linked) {
    if (!copy_traces(arena, catalogue, entries, linked)) return false;
    TL_EACH(tl_trace *const, trace, linked) {
        if ((*trace)->is_sample_file) join_kernel_samples(linked, *trace);
    }
    if (!tl_join_side_captures(arena, entries, linked)) return false;
    for (size_t i = 0; i < linked->count; i++) {
        tl_trace *trace = linked->items[i];
        if (lacks_names(trace) && !borrow_names(arena, entries, linked, i)) return false;
        if (trace->capture.is_segmented && lacks_names(trace) &&
            !tl_size_precompiled_code(arena->diag, trace))
            return false;
        if (!trace->has_heap_walk && !link_snapshots(arena, catalogue, linked, trace)) return false;
        if (!tl_symbol_store_add_modules(catalogue->symbols, &trace->modules, trace->command_line))
            return false;
        if (has_stacks_to_name(trace) && !(trace->code_index = tl_index_code(arena, trace))) return false;
    }
    return true;
}
