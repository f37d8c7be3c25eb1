#include "analyzer/profile/kernel_time.h"

#include "analyzer/profile/activity.h"
#include "analyzer/symbolizer/native_frames.h"
#include "analyzer/symbolizer/symbolizer.h"
#include "base/saturate.h"
#include "model/frame_marks.h"

enum {
    PROGRESS_EVERY = 1 << 14,
};

typedef struct {
    tl_kernel_frame named;
    bool is_osr, is_suspension;
} cached_frame;

typedef struct {
    tl_validity validity;
    uint32_t stack;
    uint32_t frames, unknown_frames;
    bool is_cut, is_managed;
} cached_stack;

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    const tl_kernel_samples *kernel;
    int64_t shift; // From the samples' times to the trace's.
    bool raw_frames;
    tl_trace view; // The trace's methods, with the samples' stacks.
    tl_symbolizer symbolizer;
    tl_native_namer namer;
    cached_frame *frames; // Two per address, as in the symbolizer.
    cached_stack *stacks; // One more for "no stack".
    const cached_frame **current;
    uint32_t *kept;
    tl_map thread_by_id, name_by_thread, rooted_stacks;
    tl_string_array thread_names; // Of the part's threads; NULL for one without a name of its own.
    uint32_t first_thread;
    size_t spans_passed;
} time_adder;

static void narrow(tl_validity *validity, tl_validity to) {
    validity->from = TL_MAX(validity->from, to.from);
    validity->until = TL_MIN(validity->until, to.until);
}

static uint32_t function_of(const time_adder *adder, uint32_t frame) {
    return adder->profile->frames.items[frame].function;
}

static const cached_frame *frame_at(time_adder *adder, uint32_t address, bool is_return, int64_t time) {
    cached_frame *frame = &adder->frames[2 * (size_t)address + is_return];
    if (tl_is_valid(frame->named.validity, time)) return frame;
    uint64_t instruction = adder->kernel->stacks.addresses.items[address] - is_return;
    tl_validity validity;
    const tl_code_range *method = tl_code_at(&adder->symbolizer.code, instruction, time, &validity);
    *frame = (cached_frame){.named = {validity, 0, TL_FRAME_MANAGED}};
    if (method) {
        const tl_symbol *symbol = tl_symbolize(&adder->symbolizer, address, is_return, time);
        if (!symbol) return NULL;
        frame->named.frame = symbol->frame;
        frame->is_osr = tl_tier_of(method) == TL_TIER_OSR;
        const char *name = adder->profile->functions.items[function_of(adder, symbol->frame)].name;
        frame->is_suspension = tl_activity_of(name) == TL_ACTIVITY_SUSPENDING;
        return frame;
    }
    if (!tl_name_native_frame(&adder->namer, instruction, time - adder->shift, &frame->named)) return NULL;
    tl_validity *own = &frame->named.validity;
    if (own->from != INT64_MIN) own->from += adder->shift;
    if (own->until != INT64_MAX) own->until += adder->shift;
    narrow(own, validity);
    return frame;
}

// The native frames that start a thread or the runtime are the same in every stack, and tell nothing.
static uint32_t depth_to_keep(const time_adder *adder, uint32_t depth, cached_stack *stack) {
    uint32_t managed_depth = 0;
    for (uint32_t i = 0; i < depth; i++) {
        tl_frame_kind kind = adder->current[i]->named.kind;
        if (kind == TL_FRAME_MANAGED || kind == TL_FRAME_UNKNOWN) managed_depth = i + 1;
        stack->is_cut |= kind == TL_FRAME_CUT;
        stack->frames += kind <= TL_FRAME_UNKNOWN;
        stack->unknown_frames += kind == TL_FRAME_UNKNOWN;
    }
    stack->is_managed = managed_depth;
    return managed_depth && !stack->is_cut && !adder->raw_frames ? managed_depth : depth;
}

static uint32_t tidy_frames(time_adder *adder, uint32_t depth) {
    uint32_t count = 0;
    bool by_frame_pointer = false;
    const cached_frame *callee = NULL;
    for (uint32_t i = 0; i < depth; i++) {
        const cached_frame *frame = adder->current[i];
        uint32_t index = frame->named.frame;
        by_frame_pointer |= frame->named.kind == TL_FRAME_BY_FRAME_POINTER;
        if (frame->named.kind == TL_FRAME_BY_FRAME_POINTER || frame->is_suspension) continue;
        if (callee && frame->named.kind == TL_FRAME_MODULE && callee->named.frame == index) continue;
        // The frame pointer of OSR code leads to the frame that it replaced, and from there past its caller.
        if (by_frame_pointer && callee && callee->is_osr && !frame->is_osr &&
            function_of(adder, index) == function_of(adder, callee->named.frame))
            index = tl_profile_add_named_frame(adder->profile, TL_MISSING_FRAME);
        adder->kept[count++] = index;
        callee = frame;
    }
    return count;
}

static const cached_stack *stack_at(time_adder *adder, uint32_t raw_index, int64_t time) {
    const tl_raw_stacks *stacks = &adder->kernel->stacks;
    cached_stack *stack = &adder->stacks[raw_index == TL_NONE ? stacks->ends.count : raw_index];
    if (tl_is_valid(stack->validity, time)) return stack;
    *stack = (cached_stack){.validity = {INT64_MIN, INT64_MAX}};
    tl_stack raw = tl_raw_stack(stacks, raw_index);
    for (uint32_t i = 0; i < raw.depth; i++) {
        if (!(adder->current[i] = frame_at(adder, raw.frames[i], i > 0, time))) return NULL;
        narrow(&stack->validity, adder->current[i]->named.validity);
        adder->kept[i] = adder->current[i]->named.frame;
    }
    uint32_t depth = depth_to_keep(adder, raw.depth, stack);
    if (!adder->raw_frames) depth = tidy_frames(adder, depth);
    if (!depth) adder->kept[depth++] = tl_profile_add_named_frame(adder->profile, TL_NO_STACK_FRAME);
    if (!tl_ok(adder->scratch->diag)) return NULL;
    stack->stack = tl_profile_add_stack(adder->profile, adder->kept, depth);
    return stack->stack == TL_NONE ? NULL : stack;
}

static const char *system_name_of(const time_adder *adder, uint32_t thread_id) {
    uint32_t named = tl_map_get(&adder->name_by_thread, thread_id);
    return named == TL_NONE ? NULL : adder->kernel->capture->named_threads.items[named].name;
}

static uint32_t thread_of(time_adder *adder, uint32_t id) {
    tl_profile *profile = adder->profile;
    uint32_t *thread = tl_map_at(adder->scratch, &adder->thread_by_id, id);
    if (!thread || *thread != TL_NONE) return thread ? *thread : TL_NONE;
    uint32_t process_id = TL_LAST(&profile->parts).process_id;
    // A thread that nobody has named has the name of the program.
    const char *name = system_name_of(adder, id), *inherited = system_name_of(adder, 0);
    if (name && inherited && strcmp(name, inherited) == 0) name = NULL;
    if (!TL_PUSH(profile->arena, &profile->threads, (tl_thread){id, process_id, name ? name : ""}) ||
        !TL_PUSH(adder->scratch, &adder->thread_names, name))
        return TL_NONE;
    return *thread = (uint32_t)profile->threads.count - 1;
}

// Without a managed frame, only its thread's name tells what a stack is: the JIT's, say, or the collector's.
static uint32_t under_thread_name(time_adder *adder, uint32_t stack, uint32_t thread) {
    const char *name = adder->thread_names.items[thread - adder->first_thread];
    if (!name) return stack;
    uint32_t *rooted = tl_map_at(adder->scratch, &adder->rooted_stacks, tl_pair(stack, thread));
    if (!rooted || *rooted != TL_NONE) return rooted ? *rooted : TL_NONE;
    const char *label = tl_format(adder->scratch, "[%s]", name);
    uint32_t root = label ? tl_profile_add_named_frame(adder->profile, label) : TL_NONE;
    if (root == TL_NONE) return TL_NONE;
    tl_stack native = tl_profile_stack(adder->profile, stack);
    memcpy(adder->kept, native.frames, native.depth * sizeof *native.frames);
    adder->kept[native.depth] = root;
    return *rooted = tl_profile_add_stack(adder->profile, adder->kept, native.depth + 1);
}

// Times must not go back from call to call.
static bool is_during_snapshot(time_adder *adder, int64_t time) {
    const tl_time_span *spans = adder->view.snapshot_spans.items;
    size_t count = adder->view.snapshot_spans.count;
    while (adder->spans_passed < count && spans[adder->spans_passed].end < time) adder->spans_passed++;
    return adder->spans_passed < count && spans[adder->spans_passed].start <= time;
}

// What the runtime does only because it is recorded: it sends events, lists its methods and walks the heap.
static bool is_tracers_work(time_adder *adder, uint32_t thread_id, const cached_stack *stack, int64_t time) {
    const char *name = system_name_of(adder, thread_id);
    return (name && strcmp(name, ".NET EventPipe") == 0) ||
           (!stack->is_managed && is_during_snapshot(adder, time));
}

static bool add_sample(time_adder *adder, const tl_kernel_sample *sampled, tl_profile_quality *quality) {
    tl_profile *profile = adder->profile;
    int64_t time = sampled->time + adder->shift;
    const cached_stack *stack = stack_at(adder, sampled->stack, time);
    if (!stack) return false;
    int64_t weight = adder->kernel->period * sampled->periods;
    if (!adder->raw_frames && is_tracers_work(adder, sampled->thread_id, stack, time)) {
        quality->tracer_samples++;
        quality->tracer_ns = tl_add_saturating(quality->tracer_ns, weight);
        return true;
    }
    uint32_t thread = thread_of(adder, sampled->thread_id);
    if (thread == TL_NONE) return false;
    quality->frames += stack->frames;
    quality->unknown_frames += stack->unknown_frames;
    quality->cut_samples += stack->is_cut;
    tl_sample sample = {.thread = thread,
                        .stack =
                            stack->is_managed ? stack->stack : under_thread_name(adder, stack->stack, thread),
                        .label = TL_NONE,
                        .time = TL_LAST(&profile->parts).start + TL_MAX(time, 0),
                        .weight = weight,
                        .count = 1};
    return sample.stack != TL_NONE && tl_profile_add_sample(profile, sample);
}

static bool begin(time_adder *adder, const tl_trace *trace) {
    tl_arena *scratch = adder->scratch;
    const tl_raw_stacks *stacks = &adder->kernel->stacks;
    const tl_capture *capture = adder->kernel->capture;
    adder->view.stacks = *stacks;
    adder->frames = TL_NEW(scratch, cached_frame, 2 * stacks->addresses.count);
    adder->stacks = TL_NEW(scratch, cached_stack, stacks->ends.count + 1);
    adder->current = TL_NEW(scratch, const cached_frame *, stacks->deepest);
    adder->kept = TL_NEW(scratch, uint32_t, stacks->deepest + 2);
    for (uint32_t i = 0; i < capture->named_threads.count; i++) {
        const tl_named_thread *thread = &capture->named_threads.items[i];
        if (thread->process_id == capture->process_id &&
            !tl_map_put(scratch, &adder->name_by_thread, thread->id, i))
            return false;
    }
    return tl_ok(scratch->diag) &&
           tl_symbolizer_begin(scratch, &adder->view, adder->profile, &adder->symbolizer) &&
           tl_native_namer_begin(scratch, trace, adder->profile, &adder->namer);
}

bool tl_add_kernel_time(tl_arena *scratch, tl_profile *profile, const tl_trace *trace,
                        const tl_build_options *options, tl_profile_quality *quality) {
    const tl_kernel_samples *kernel = trace->kernel;
    time_adder adder = {.scratch = scratch,
                        .profile = profile,
                        .kernel = kernel,
                        .shift = kernel->capture->start_clock_ns - trace->capture.start_clock_ns,
                        .raw_frames = options->raw_frames,
                        .view = *trace,
                        .first_thread = (uint32_t)profile->threads.count};
    if (!begin(&adder, trace)) return false;
    adder.symbolizer.finder = options->symbols;
    if (!profile->period) profile->period = kernel->period;
    for (size_t i = 0; i < kernel->samples.count; i++) {
        if (i % PROGRESS_EVERY == 0) tl_progress(scratch->diag, "Naming frames", i, kernel->samples.count);
        if (!add_sample(&adder, &kernel->samples.items[i], quality)) return false;
    }
    return true;
}
