#include "analyzer/symbolizer/stack_resolver.h"

#include "analyzer/symbolizer/stack_passes.h"
#include "base/os/memory.h"
#include "dotnet/versions.h"

enum {
    MOST_ROOTS = 1021 // Threads that run at one time rarely share a remainder.
};

typedef struct {
    tl_packed_stack raw;
    uint32_t current; // The position of the one address that is no return address; may be TL_NONE.
    int64_t time;
    tl_thread_root *root; // May be NULL.
} stack_query;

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

// Gathers from the address at `position` on, for as long as each has been looked up and has one frame.
// Nearly all do, so this keeps everything in registers. Returns the position of the first that it left.
static uint32_t gather_plain_frames(tl_stack_resolver *resolver, const stack_query *query, uint32_t position,
                                    uint32_t end, tl_validity *result) {
    const tl_packed_stack raw = query->raw;
    const int64_t time = query->time;
    const tl_frame_span *spans = resolver->addresses.spans.items;
    const uint32_t *span_of_return = resolver->addresses.span_of + 1;
    tl_stack_frame *to = resolver->frames.items + resolver->frames.count;
    tl_validity validity = *result;
    unsigned traits = 0;
    for (; position < end; position++, to++) {
        const tl_frame_span *span = &spans[span_of_return[2 * (size_t)tl_raw_frame(raw, position)]];
        if (!tl_is_valid(span->validity, time) || span->innermost.outer) break;
        tl_narrow_validity(&validity, span->validity);
        traits |= span->innermost.traits;
        *to = span->innermost;
        to->height = raw.depth - position;
    }
    resolver->frames.count = (size_t)(to - resolver->frames.items);
    resolver->traits |= traits;
    *result = validity;
    return position;
}

// Keeps room for a frame for each address that is left.
static bool gather_span(tl_stack_resolver *resolver, const stack_query *query, uint32_t position,
                        tl_validity *result) {
    tl_stack_frames *frames = &resolver->frames;
    const tl_frame_span *span = tl_frames_at(&resolver->addresses, tl_raw_frame(query->raw, position),
                                             position != query->current, query->time);
    if (!span) return false;
    uint32_t height = query->raw.depth - position;
    tl_frame_list outer = tl_listed_frames(&resolver->addresses, span->innermost.outer);
    if (!TL_RESERVE(resolver->scratch, frames, outer.count + height)) return false;
    tl_narrow_validity(result, span->validity);
    tl_stack_frame *to = frames->items + frames->count;
    unsigned traits = span->innermost.traits;
    *to = span->innermost;
    to->height = 0;
    for (size_t i = 0; i < outer.count; i++) {
        traits |= outer.items[i].traits;
        *++to = outer.items[i];
    }
    to->height = height;
    frames->count += 1 + outer.count;
    resolver->traits |= traits;
    return true;
}

// Narrows `result`. It leaves out the `shared` addresses at the root.
static bool gather_frames(tl_stack_resolver *resolver, const stack_query *query, uint32_t shared,
                          tl_validity *result) {
    resolver->frames.count = resolver->traits = 0;
    for (uint32_t position = 0, end = query->raw.depth - shared; position < end;) {
        if (!gather_span(resolver, query, position++, result)) return false;
        position =
            gather_plain_frames(resolver, query, position,
                                query->current >= position ? TL_MIN(query->current, end) : end, result);
    }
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

static void describe_stack(const tl_stack_resolver *resolver, const tl_root_level *shared,
                           tl_resolved_stack *resolved) {
    size_t unknown = count_frames_with(resolver, TL_TRAIT_UNKNOWN) + shared->unknown_frames;
    size_t marks = count_frames_with(resolver, TL_TRAIT_MARK) + shared->marks;
    unsigned traits = resolver->traits | shared->traits;
    resolved->unknown_frames = TL_MIN(unknown, 0xfff) & 0xfff;
    resolved->thread_job = resolver->thread_job & 0xf;
    resolved->marks = (uint8_t)TL_MIN(marks, UINT8_MAX);
    resolved->activity = leaf_activity(&resolver->frames) & 7;
    resolved->is_cut = traits & TL_TRAIT_CUT;
    resolved->has_managed = traits & TL_TRAIT_MANAGED;
    resolved->has_runtime = traits & TL_TRAIT_RUNTIME;
    resolved->is_tracers = traits & TL_TRAIT_TRACING && !(traits & TL_TRAIT_LISTENER);
}

// The recorder marks its own cuts. The runtime's show only by their depth.
static bool is_cut_by_runtime(const tl_stack_resolver *resolver, tl_packed_stack raw) {
    return resolver->options.origin != TL_STACKS_OF_KERNEL_SAMPLES && raw.depth == TL_RUNTIME_FRAME_LIMIT &&
           resolver->addresses.stacks->deepest == TL_RUNTIME_FRAME_LIMIT;
}

static bool mark_cut(tl_stack_resolver *resolver) {
    resolver->traits |= TL_TRAIT_CUT;
    if (!resolver->cut_frame_plus_one)
        resolver->cut_frame_plus_one = tl_profile_add_named_frame(resolver->profile, TL_CUT_FRAME) + 1;
    return tl_push_stack_frame(&resolver->addresses, &resolver->frames, resolver->cut_frame_plus_one - 1,
                               TL_TRAIT_MARK | TL_TRAIT_CUT);
}

static uint32_t *room_for_stack(tl_stack_resolver *resolver, size_t depth, tl_stack_root root,
                                uint32_t *stack) {
    if (resolver->queue) return tl_queue_stack(resolver->queue, depth, root, stack);
    if (!TL_RESERVE(resolver->scratch, &resolver->finished, depth + root.depth)) return NULL;
    if (root.depth)
        tl_copy_root(resolver->finished.items + depth, tl_profile_stack(resolver->profile, root.stack),
                     root.depth);
    return resolver->finished.items;
}

// TL_NONE when there is no memory.
static uint32_t add_to_profile(tl_stack_resolver *resolver, tl_stack_root root) {
    if (!resolver->frames.count &&
        !tl_push_stack_frame(&resolver->addresses, &resolver->frames,
                             tl_profile_add_named_frame(resolver->profile, TL_NO_STACK_FRAME), 0))
        return TL_NONE;
    const tl_stack_frames frames = resolver->frames;
    uint32_t stack = TL_NONE, *finished = room_for_stack(resolver, frames.count, root, &stack);
    if (!finished) return TL_NONE;
    for (size_t i = 0; i < frames.count; i++) finished[i] = frames.items[i].frame;
    return resolver->queue ? stack
                           : tl_profile_add_stack(resolver->profile, finished, frames.count + root.depth);
}

static const tl_resolved_stack *resolve(tl_stack_resolver *resolver, const stack_query *query,
                                        tl_resolved_stack *resolved) {
    tl_thread_root *root = query->root;
    bool is_cut = is_cut_by_runtime(resolver, query->raw);
    tl_shared_root shared = {0};
    if (root) tl_find_shared_root(root, &query->raw, query->time, is_cut, &shared);
    resolved->validity = shared.addresses ? root->validity : TL_ALWAYS;
    if (!gather_frames(resolver, query, shared.addresses, &resolved->validity)) return NULL;
    describe_stack(resolver, &shared.level, resolved);
    resolved->is_cut |= is_cut;
    if ((root && !tl_note_gathered_root(&resolver->addresses, root, &shared, &resolver->frames)) ||
        (is_cut && !shared.addresses && !mark_cut(resolver)) || !tl_run_stack_passes(resolver))
        return NULL;
    resolved->stack =
        add_to_profile(resolver, (tl_stack_root){root ? root->stack : 0, shared.level.finished});
    if (resolved->stack == TL_NONE) return NULL;
    if (!root) return resolved;
    root->raw = query->raw;
    root->stack = resolved->stack;
    // Copied whole, these two would be read only once all earlier writes had reached the cache.
    root->validity.from = resolved->validity.from;
    root->validity.until = resolved->validity.until;
    root->is_cut_by_runtime = is_cut;
    tl_note_finished_root(&resolver->addresses, root, &shared, &resolver->frames);
    return resolved;
}

// NULL when there is no memory.
static tl_thread_root *root_of(tl_stack_resolver *resolver, uint32_t thread) {
    while (resolver->roots.count <= thread % MOST_ROOTS)
        if (!TL_PUSH(resolver->scratch, &resolver->roots, (tl_thread_root){0})) return NULL;
    return &resolver->roots.items[thread % MOST_ROOTS];
}

const tl_resolved_stack *tl_resolve_sample(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time,
                                           uint32_t thread, tl_category job) {
    const tl_raw_stacks *stacks = resolver->addresses.stacks;
    tl_resolved_stack *resolved = &resolver->resolved[TL_MIN(raw_stack, stacks->ends.count)];
    if (tl_is_valid(resolved->validity, time) && (resolved->thread_job == job || !resolved->has_runtime))
        return resolved;
    resolver->thread_job = job;
    stack_query query = {tl_raw_stack(stacks, raw_stack), 0, time, NULL};
    if (resolver->options.origin == TL_STACKS_OF_EVENTS)
        query.current = TL_NONE;
    else if (thread != TL_NONE && !(query.root = root_of(resolver, thread)))
        return NULL;
    return resolve(resolver, &query, resolved);
}

tl_activity tl_glance_at_leaf(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time) {
    stack_query query = {tl_raw_stack(resolver->addresses.stacks, raw_stack), 0, time, NULL};
    tl_validity validity = TL_ALWAYS;
    bool has_leaf = query.raw.depth && gather_frames(resolver, &query, query.raw.depth - 1, &validity);
    return has_leaf ? leaf_activity(&resolver->frames) : TL_ACTIVITY_UNKNOWN;
}

void tl_expect_sample(const tl_stack_resolver *resolver, uint32_t raw_stack, uint32_t thread) {
    if (raw_stack != TL_NONE) __builtin_prefetch(&resolver->resolved[raw_stack]);
    if (thread % MOST_ROOTS < resolver->roots.count)
        tl_prefetch_root(&resolver->roots.items[thread % MOST_ROOTS]);
}

const tl_resolved_stack *tl_resolve_stack(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time) {
    return tl_resolve_sample(resolver, raw_stack, time, TL_NONE, TL_CATEGORY_NONE);
}

// The method that was compiled there, not one inlined into it. TL_NONE on failure.
static uint32_t function_at(tl_stack_resolver *resolver, uint32_t address, bool is_return, int64_t time) {
    const tl_frame_span *span = tl_frames_at(&resolver->addresses, address, is_return, time);
    if (!span) return TL_NONE;
    tl_frame_list outer = tl_listed_frames(&resolver->addresses, span->innermost.outer);
    uint32_t outermost = outer.count ? TL_LAST(&outer).frame : span->innermost.frame;
    return resolver->profile->frames.items[outermost].function;
}

// The position of the instruction that faulted; TL_NONE if the exception came from a call.
static uint32_t find_fault(tl_stack_resolver *resolver, tl_packed_stack raw, int64_t time) {
    for (uint32_t i = 0; i < raw.depth; i++) {
        uint32_t function = function_at(resolver, tl_raw_frame(raw, i), true, time);
        if (function == TL_NONE) return TL_NONE;
        if (tl_dispatches_exceptions(resolver->profile->functions.items[function].name)) continue;
        uint64_t before = tl_instruction_at(&resolver->addresses, tl_raw_frame(raw, i), true);
        bool faulted = function_at(resolver, tl_raw_frame(raw, i), false, time) == function &&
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
    tl_packed_stack raw = tl_raw_stack(stacks, raw_stack);
    uint32_t fault = find_fault(resolver, raw, time);
    return tl_ok(resolver->scratch->diag)
               ? resolve(resolver, &(stack_query){raw, fault, time, NULL}, resolved)
               : NULL;
}

bool tl_defer_stacks(tl_stack_resolver *resolver) {
    // A fresh page that is read before it is written faults twice.
    tl_os_populate(resolver->resolved, resolver->addresses.stacks->ends.count * sizeof *resolver->resolved);
    return (resolver->queue = tl_open_stack_queue(resolver->scratch, resolver->profile)) != NULL;
}

bool tl_settle_stacks(tl_stack_resolver *resolver, size_t first_sample) {
    tl_stack_queue *queue = resolver->queue;
    resolver->queue = NULL;
    if (!queue || !tl_close_stack_queue(queue)) return false;
    tl_sample *samples = resolver->profile->all_samples.items;
    for (size_t i = first_sample; i < resolver->profile->all_samples.count; i++)
        samples[i].stack = tl_queued_stack(queue, samples[i].stack);
    TL_EACH(tl_thread_root, root, &resolver->roots) root->raw.depth = 0;
    // One that was never resolved has the number 0, which may be no stack's.
    for (size_t i = 0; i <= resolver->addresses.stacks->ends.count; i++)
        if (resolver->resolved[i].stack)
            resolver->resolved[i].stack = tl_queued_stack(queue, resolver->resolved[i].stack);
    return true;
}
