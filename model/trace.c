#include "model/trace.h"

// What a trace had before it borrowed, so that nothing is lent twice.
typedef struct {
    size_t code, il_maps, modules;
} own_counts;

static bool can_lend(const tl_trace *lender, const tl_trace *borrower) {
    bool other_program = *lender->command_line && *borrower->command_line &&
                         strcmp(lender->command_line, borrower->command_line) != 0;
    return lender != borrower && !other_program && tl_same_process(&lender->capture, &borrower->capture);
}

#define BORROW(field)                                                                                        \
    for (size_t i = 0; i < own.field; i++) {                                                                 \
        if (!TL_PUSH(arena, &borrower->field, lender->field.items[i])) return false;                         \
        TL_LAST(&borrower->field).time += shift;                                                             \
    }

static bool lend(tl_arena *arena, const tl_trace *lender, own_counts own, tl_trace *borrower) {
    int64_t shift = lender->capture.start_clock_ns - borrower->capture.start_clock_ns;
    BORROW(code)
    BORROW(il_maps)
    BORROW(modules)
    if (!*borrower->command_line) {
        borrower->command_line = lender->command_line;
        borrower->operating_system = lender->operating_system;
        borrower->architecture = lender->architecture;
    }
    if (!borrower->runtime_major) {
        borrower->runtime = lender->runtime;
        borrower->runtime_major = lender->runtime_major;
    }
    return true;
}

bool tl_share_names(tl_arena *arena, const tl_trace_array *traces) {
    own_counts *own = TL_NEW(arena, own_counts, traces->count);
    if (!own) return false;
    for (size_t i = 0; i < traces->count; i++) {
        const tl_trace *trace = traces->items[i];
        own[i] = (own_counts){trace->code.count, trace->il_maps.count, trace->modules.count};
    }
    for (size_t borrower = 0; borrower < traces->count; borrower++) {
        tl_trace *trace = traces->items[borrower];
        if (trace->has_whole_rundown || (!trace->stacks.ends.count && !trace->kernel)) continue;
        for (size_t i = 0; i < traces->count; i++)
            if (can_lend(traces->items[i], trace) && !lend(arena, traces->items[i], own[i], trace))
                return false;
    }
    return true;
}

// The sampler stands still with the program, so the walk is the longest gap between ticks in its session.
static bool mark_pause(tl_arena *arena, tl_trace *trace, const tl_capture *walk) {
    int64_t start = 0, end = 0, longest = 0;
    if (__builtin_sub_overflow(walk->start_clock_ns, trace->capture.start_clock_ns, &start) ||
        __builtin_add_overflow(start, walk->duration_ns, &end))
        return true;
    if (!TL_PUSH(arena, &trace->snapshot_spans, (tl_time_span){start, end})) return false;
    const int64_t *ticks = trace->ticks.items;
    uint32_t paused = 0;
    size_t first = tl_count_up_to(ticks, trace->ticks.count, start);
    for (size_t i = TL_MAX(first, 1); i < trace->ticks.count && ticks[i - 1] < end; i++) {
        if (ticks[i] - ticks[i - 1] <= longest) continue;
        longest = ticks[i] - ticks[i - 1];
        paused = (uint32_t)i;
    }
    return !paused || TL_PUSH(arena, &trace->paused_ticks, paused);
}

static int compare_ticks(const void *a, const void *b) {
    return TL_COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool tl_mark_snapshots(tl_arena *arena, const tl_trace_array *traces) {
    for (size_t i = 0; i < traces->count; i++) {
        tl_trace *trace = traces->items[i];
        for (size_t other = 0; !trace->has_heap_walk && other < traces->count; other++) {
            tl_trace *walk = traces->items[other];
            if (!walk->has_heap_walk || walk->samples || !tl_same_process(&walk->capture, &trace->capture))
                continue;
            walk->is_snapshot = true;
            if (!mark_pause(arena, trace, &walk->capture)) return false;
        }
        TL_SORT(&trace->paused_ticks, compare_ticks);
        TL_SORT(&trace->snapshot_spans, tl_compare_i64); // By their first member.
    }
    return true;
}
