#include "analyzer/symbolizer/code_index.h"

#include "base/bit_filter.h"
#include "base/parallel.h"
#include "dotnet/versions.h"
#include "model/kernel_samples.h"

enum {
    GRANULE = 64,        // Bytes of code. Few methods are smaller.
    MOST_GRANULES = 256, // Larger code is kept without a look.
    LEAST_CODE_FOR_THREADS = 4096
};

typedef struct {
    const tl_trace *trace;
    tl_code_index *index;
} indexing;

// A return address stands for the byte before it.
static void add_addresses(tl_bit_filter granules, const tl_raw_stacks *stacks, uint64_t tag_bits) {
    TL_EACH(const uint64_t, address, &stacks->addresses) {
        tl_add_to_filter(granules, (*address & ~tag_bits) / GRANULE);
        tl_add_to_filter(granules, ((*address & ~tag_bits) - 1) / GRANULE);
    }
}

static bool may_hold_address(tl_bit_filter granules, const tl_code_range *range) {
    uint64_t first = range->start / GRANULE, count = (range->start % GRANULE + range->size) / GRANULE + 1;
    if (count > MOST_GRANULES) return true;
    for (uint64_t i = 0; i < count; i++)
        if (tl_filter_may_hold(granules, first + i)) return true;
    return false;
}

static bool find_code_in_stacks(tl_arena *arena, const tl_trace *trace, tl_code_list *found) {
    uint64_t tag_bits = tl_address_tag_bits(trace->architecture);
    tl_bit_filter granules;
    if (!tl_new_bit_filter(arena, &granules)) return false;
    add_addresses(granules, &trace->stacks, tag_bits);
    if (trace->kernel) add_addresses(granules, &trace->kernel->stacks, tag_bits);
    TL_EACH(const tl_code_range, range, &trace->code) {
        if (may_hold_address(granules, range) && !TL_PUSH(arena, found, range)) return false;
    }
    tl_block_free(arena, granules.bits);
    return true;
}

static bool index_part(void *context, size_t part, tl_arena *arena) {
    const indexing *self = context;
    const tl_trace *trace = self->trace;
    if (part) return !trace->inlining.methods.count || tl_index_methods(arena, trace, &self->index->methods);
    tl_code_list code = {0};
    return find_code_in_stacks(arena, trace, &code) &&
           tl_index_il_maps(arena, trace, &code, &self->index->maps) &&
           tl_map_code_list(arena, trace->capture.name, code, &trace->modules, &self->index->code);
}

const tl_code_index *tl_index_code(tl_arena *arena, const tl_trace *trace) {
    indexing self = {trace, TL_NEW(arena, tl_code_index, 1)};
    if (!self.index) return NULL;
    bool is_large = trace->inlining.methods.count && trace->code.count >= LEAST_CODE_FOR_THREADS;
    bool ok = is_large ? tl_run_parts(arena, 2, index_part, &self)
                       : index_part(&self, 0, arena) && index_part(&self, 1, arena);
    return ok ? self.index : NULL;
}
