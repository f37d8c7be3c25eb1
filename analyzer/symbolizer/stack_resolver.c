#include "analyzer/symbolizer/stack_resolver.h"

#include "analyzer/symbolizer/stack_passes.h"
#include "dotnet/versions.h"

bool tl_stack_resolver_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                             tl_resolver_options options, tl_stack_resolver *resolver) {
    *resolver =
        (tl_stack_resolver){.scratch = scratch, .profile = profile, .trace = trace, .options = options};
    const tl_kernel_samples *kernel = options.origin == TL_STACKS_OF_KERNEL_SAMPLES ? trace->kernel : NULL;
    if (!tl_address_frames_begin(scratch, trace, kernel, profile, options.symbols, &resolver->addresses))
        return false;
    resolver->addresses.methods.bodies.methods.is_raw = options.raw_frames;
    resolver->resolved = TL_NEW(scratch, tl_resolved_stack, resolver->addresses.stacks->ends.count + 1);
    return resolver->resolved != NULL;
}

// All the addresses are return addresses but the one at `current`, which may be TL_NONE.
static bool gather_frames(tl_stack_resolver *resolver, tl_stack raw, uint32_t current, int64_t time,
                          tl_validity *result) {
    tl_stack_frames *frames = &resolver->frames;
    tl_validity validity = TL_ALWAYS;
    unsigned traits = 0;
    frames->count = 0;
    for (uint32_t i = 0; i < raw.depth; i++) {
        const tl_frame_span *span = tl_frames_at(&resolver->addresses, raw.frames[i], i != current, time);
        if (!span || !TL_RESERVE(resolver->scratch, frames, span->count)) return false;
        const tl_stack_frame *found = resolver->addresses.frames.items + span->first;
        for (const tl_stack_frame *end = found + span->count; found < end; found++) {
            traits |= found->traits;
            frames->items[frames->count++] = *found;
        }
        tl_narrow_validity(&validity, span->validity);
    }
    resolver->traits = traits;
    *result = validity;
    return true;
}

// Some runtimes wait in a stub that has no name, so an unknown leaf is judged by its caller.
static tl_activity leaf_activity(const tl_stack_frames *frames) {
    size_t leaf = 0;
    while (leaf < frames->count && frames->items[leaf].traits & TL_TRAIT_SUSPENSION) leaf++;
    if (leaf == frames->count) return TL_ACTIVITY_UNKNOWN;
    // A wait may have been inlined, or have had its helpers inlined into it.
    while (leaf + 1 < frames->count && frames->items[leaf].traits & TL_TRAIT_INLINED &&
           frames->items[leaf].activity != TL_ACTIVITY_WAITING &&
           frames->items[leaf].activity != TL_ACTIVITY_COMPUTING)
        leaf++;
    tl_activity activity = frames->items[leaf].activity;
    bool called_by_wait = leaf + 1 < frames->count && frames->items[leaf + 1].activity == TL_ACTIVITY_WAITING;
    return activity == TL_ACTIVITY_UNKNOWN && called_by_wait ? TL_ACTIVITY_WAITING : activity;
}

static size_t count_frames_with(const tl_stack_resolver *resolver, unsigned trait) {
    size_t count = 0;
    for (size_t i = 0; resolver->traits & trait && i < resolver->frames.count; i++)
        count += (resolver->frames.items[i].traits & trait) != 0;
    return count;
}

static void describe_stack(const tl_stack_resolver *resolver, tl_resolved_stack *resolved) {
    size_t unknown = count_frames_with(resolver, TL_TRAIT_UNKNOWN);
    size_t marks = count_frames_with(resolver, TL_TRAIT_MARK);
    resolved->unknown_frames = TL_MIN(unknown, 0xfff) & 0xfff;
    resolved->thread_job = resolver->thread_job & 0xf;
    resolved->marks = (uint8_t)TL_MIN(marks, UINT8_MAX);
    resolved->activity = leaf_activity(&resolver->frames) & 7;
    resolved->is_cut = resolver->traits & TL_TRAIT_CUT;
    resolved->has_managed = resolver->traits & TL_TRAIT_MANAGED;
    resolved->has_runtime = resolver->traits & TL_TRAIT_RUNTIME;
    resolved->is_tracers = resolver->traits & TL_TRAIT_TRACING && !(resolver->traits & TL_TRAIT_LISTENER);
}

// The recorder marks its own cuts. The runtime's show only by their depth.
static bool mark_runtime_cut(tl_stack_resolver *resolver, tl_stack raw, tl_resolved_stack *resolved) {
    if (resolver->options.origin == TL_STACKS_OF_KERNEL_SAMPLES || raw.depth != TL_RUNTIME_FRAME_LIMIT ||
        resolver->addresses.stacks->deepest != TL_RUNTIME_FRAME_LIMIT)
        return true;
    resolved->is_cut = true;
    resolver->traits |= TL_TRAIT_CUT;
    return tl_push_stack_frame(&resolver->addresses, &resolver->frames,
                               tl_profile_add_named_frame(resolver->profile, TL_CUT_FRAME),
                               TL_TRAIT_MARK | TL_TRAIT_CUT);
}

// TL_NONE when there is no memory.
static uint32_t add_to_profile(tl_stack_resolver *resolver) {
    size_t depth = resolver->frames.count;
    if (!depth) {
        uint32_t frame = tl_profile_add_named_frame(resolver->profile, TL_NO_STACK_FRAME);
        return frame == TL_NONE ? TL_NONE : tl_profile_add_stack(resolver->profile, &frame, 1);
    }
    if (!TL_RESERVE(resolver->scratch, &resolver->finished, depth)) return TL_NONE;
    for (size_t i = 0; i < depth; i++) resolver->finished.items[i] = resolver->frames.items[i].frame;
    return tl_profile_add_stack(resolver->profile, resolver->finished.items, depth);
}

static const tl_resolved_stack *resolve(tl_stack_resolver *resolver, tl_stack raw, uint32_t current,
                                        int64_t time, tl_resolved_stack *resolved) {
    if (!gather_frames(resolver, raw, current, time, &resolved->validity)) return NULL;
    describe_stack(resolver, resolved);
    if (!mark_runtime_cut(resolver, raw, resolved) || !tl_run_stack_passes(resolver)) return NULL;
    resolved->stack = add_to_profile(resolver);
    return resolved->stack == TL_NONE ? NULL : resolved;
}

const tl_resolved_stack *tl_resolve_stack_in_job(tl_stack_resolver *resolver, uint32_t raw_stack,
                                                 int64_t time, tl_category job) {
    const tl_raw_stacks *stacks = resolver->addresses.stacks;
    tl_resolved_stack *resolved = &resolver->resolved[TL_MIN(raw_stack, stacks->ends.count)];
    if (tl_is_valid(resolved->validity, time) && (resolved->thread_job == job || !resolved->has_runtime))
        return resolved;
    resolver->thread_job = job;
    uint32_t current = resolver->options.origin == TL_STACKS_OF_EVENTS ? TL_NONE : 0;
    return resolve(resolver, tl_raw_stack(stacks, raw_stack), current, time, resolved);
}

const tl_resolved_stack *tl_resolve_stack(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time) {
    return tl_resolve_stack_in_job(resolver, raw_stack, time, TL_CATEGORY_NONE);
}

// The method that was compiled there, not one inlined into it. TL_NONE on failure.
static uint32_t function_at(tl_stack_resolver *resolver, uint32_t address, bool is_return, int64_t time) {
    const tl_frame_span *span = tl_frames_at(&resolver->addresses, address, is_return, time);
    if (!span) return TL_NONE;
    uint32_t outermost = resolver->addresses.frames.items[span->first + span->count - 1].frame;
    return resolver->profile->frames.items[outermost].function;
}

// The position of the instruction that faulted; TL_NONE if the exception came from a call.
static uint32_t find_fault(tl_stack_resolver *resolver, tl_stack raw, int64_t time) {
    for (uint32_t i = 0; i < raw.depth; i++) {
        uint32_t function = function_at(resolver, raw.frames[i], true, time);
        if (function == TL_NONE) return TL_NONE;
        if (tl_dispatches_exceptions(resolver->profile->functions.items[function].name)) continue;
        uint64_t before = tl_instruction_at(&resolver->addresses, raw.frames[i], true);
        bool faulted = function_at(resolver, raw.frames[i], false, time) == function &&
                       tl_may_have_faulted(&resolver->addresses.methods, before, time);
        return faulted ? i : TL_NONE;
    }
    return TL_NONE;
}

const tl_resolved_stack *tl_resolve_fault(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time) {
    const tl_raw_stacks *stacks = resolver->addresses.stacks;
    if (!resolver->faults &&
        !(resolver->faults = TL_NEW(resolver->scratch, tl_resolved_stack, stacks->ends.count + 1)))
        return NULL;
    tl_resolved_stack *resolved = &resolver->faults[TL_MIN(raw_stack, stacks->ends.count)];
    if (tl_is_valid(resolved->validity, time)) return resolved;
    tl_stack raw = tl_raw_stack(stacks, raw_stack);
    uint32_t fault = find_fault(resolver, raw, time);
    return tl_ok(resolver->scratch->diag) ? resolve(resolver, raw, fault, time, resolved) : NULL;
}
