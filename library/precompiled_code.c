// Every method that has run is known, by its event or by a rundown. So an address that ran belongs to the
// nearest start before it, unless that method's event was lost, or it is one of the stubs at the image's end.
#include "library/precompiled_code.h"

#include "model/kernel_samples.h"

enum {
    LONGEST_METHOD = 16 << 10,
    LONGEST_LAST_METHOD = 512
};

typedef struct {
    tl_code_range *code;
    uint64_t sure_end, doubtful_end; // Of what ran before and after the time from which events may be lost.
} guess;

typedef struct {
    tl_arena scratch;
    TL_ARRAY(tl_code_range *) ranges; // By address, the longest first.
    TL_ARRAY(guess) guesses;          // By address.
    tl_map last_of_module;
} sizing;

static int compare_ranges(const void *left, const void *right) {
    const tl_code_range *a = *(tl_code_range *const *)left, *b = *(tl_code_range *const *)right;
    if (a->start != b->start) return TL_COMPARE(a->start, b->start);
    return a->size != b->size ? TL_COMPARE(b->size, a->size) : TL_COMPARE(a, b);
}

static bool sort_ranges(sizing *self, const tl_code_array *code) {
    TL_EACH(tl_code_range, range, code) {
        if (!tl_is_jitted(range) && !TL_PUSH(&self->scratch, &self->ranges, range)) return false;
    }
    TL_SORT(&self->ranges, compare_ranges);
    for (uint32_t i = 0; i < self->ranges.count; i++)
        if (!tl_map_put(&self->scratch, &self->last_of_module, self->ranges.items[i]->module_id, i))
            return false;
    return true;
}

// Of several with one start, the others keep their size. A rundown's size goes before a guess.
static bool guess_sizes(sizing *self) {
    for (size_t i = 0, next = 0; i < self->ranges.count; i = next) {
        tl_code_range *range = self->ranges.items[i];
        while (next < self->ranges.count && self->ranges.items[next]->start == range->start) next++;
        if (range->size != 1 || range->start > UINT64_MAX - LONGEST_METHOD) continue;
        uint64_t room =
            next < self->ranges.count ? self->ranges.items[next]->start - range->start : UINT64_MAX;
        bool is_last = tl_map_get(&self->last_of_module, range->module_id) < next;
        range->size = (uint32_t)TL_MIN(room, is_last ? LONGEST_LAST_METHOD : LONGEST_METHOD);
        if (!TL_PUSH(&self->scratch, &self->guesses, (guess){range, range->start + 1, 0})) return false;
    }
    return true;
}

static void note_address(sizing *self, uint64_t address, bool is_sure) {
    size_t low = 0;
    for (size_t high = self->guesses.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->guesses.items[middle].code->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    guess *found = low ? &self->guesses.items[low - 1] : NULL;
    if (!found || address - found->code->start >= found->code->size) return;
    uint64_t *end = is_sure ? &found->sure_end : &found->doubtful_end;
    *end = TL_MAX(*end, address + 1);
}

static void mark_stack(const tl_raw_stacks *stacks, uint32_t index, bool *is_marked, bool *is_sure) {
    if (index == TL_NONE || is_marked[index]) return;
    is_marked[index] = true;
    tl_packed_stack stack = tl_raw_stack(stacks, index);
    for (uint32_t i = 0; i < stack.depth; i++) is_sure[tl_raw_frame(stack, i)] = true;
}

static bool note_kernel_addresses(sizing *self, const tl_trace *trace) {
    const tl_kernel_samples *kernel = trace->kernel;
    const tl_raw_stacks *stacks = &kernel->stacks;
    bool *is_marked = TL_NEW(&self->scratch, bool, stacks->ends.count);
    bool *is_sure = TL_NEW(&self->scratch, bool, stacks->addresses.count);
    if (!is_marked || !is_sure) return false;
    int64_t sure_until = tl_end_of_sure_samples(trace);
    TL_EACH(const tl_kernel_sample, sample, &kernel->samples) {
        if (sample->time < sure_until) mark_stack(stacks, sample->stack, is_marked, is_sure);
    }
    TL_EACH(const tl_off_cpu_span, span, &kernel->off_cpu) {
        if (span->start < sure_until) mark_stack(stacks, span->stack, is_marked, is_sure);
    }
    for (size_t i = 0; i < stacks->addresses.count; i++)
        note_address(self, stacks->addresses.items[i], is_sure[i]);
    return true;
}

// The kernel's last samples may be of methods whose events never came, which must not pass for their
// neighbours.
static bool shorten_doubtful_guesses(sizing *self, const tl_trace *trace) {
    if (!note_kernel_addresses(self, trace)) return false;
    TL_EACH(const uint64_t, address, &trace->stacks.addresses) note_address(self, *address, true);
    TL_EACH(const guess, each, &self->guesses) {
        if (each->doubtful_end > each->sure_end)
            each->code->size = (uint32_t)(each->sure_end - each->code->start);
    }
    return true;
}

bool tl_size_precompiled_code(tl_diag *diag, tl_trace *trace) {
    if (trace->capture.lost_events || trace->capture.damaged_bytes) return true;
    sizing self = {.scratch = tl_arena_new(diag)};
    bool ok = sort_ranges(&self, &trace->code) && guess_sizes(&self) &&
              (!trace->kernel || !trace->capture.cut_off || shorten_doubtful_guesses(&self, trace));
    tl_arena_free(&self.scratch);
    return ok;
}
