#include "analyzer/symbolizer/stack_passes.h"

#include "analyzer/symbolizer/runtime_jobs.h"
#include "model/frame_marks.h"

static uint32_t function_of(const tl_stack_resolver *resolver, const tl_stack_frame *frame) {
    return resolver->profile->frames.items[frame->frame].function;
}

void tl_take_spare_frames(tl_stack_resolver *resolver) {
    tl_stack_frames rewritten = resolver->spare;
    resolver->spare = resolver->frames;
    resolver->spare.count = 0;
    resolver->frames = rewritten;
}

// Copies the frames from `first` up to `end`, and then the list.
static bool add_to_spare(tl_stack_resolver *resolver, size_t first, size_t end, tl_frame_list list) {
    tl_stack_frames *spare = &resolver->spare;
    if (!TL_RESERVE(resolver->scratch, spare, end - first + list.count)) return false;
    tl_stack_frame *to = spare->items + spare->count;
    spare->count += end - first + list.count;
    for (const tl_stack_frame *frames = resolver->frames.items; first < end;) *to++ = frames[first++];
    for (size_t i = 0; i < list.count; i++) to[i] = list.items[i];
    return true;
}

bool tl_keep_frames(tl_stack_resolver *resolver, size_t first, size_t end) {
    return first >= end || add_to_spare(resolver, first, end, (tl_frame_list){0});
}

// Where the code's map leaves a choice of lines, the callee tells which of them was running.
static bool choose_lines_by_callee(tl_stack_resolver *resolver) {
    const tl_stack_frames frames = resolver->frames;
    size_t copied = 0;
    uint32_t callee = TL_NONE;
    for (size_t i = 0; i < frames.count; i++) {
        const tl_stack_frame *frame = &frames.items[i];
        bool is_call = frame->traits & TL_TRAIT_CALL_SITE && callee != TL_NONE;
        uint32_t better = is_call ? tl_frames_of_call(&resolver->addresses, frame, callee) : 0;
        if (!(frame->traits & TL_TRAIT_BY_FRAME_POINTER)) callee = frame->frame;
        if (!better) continue;
        if (better == TL_NONE ||
            !add_to_spare(resolver, copied, i, tl_listed_frames(&resolver->addresses, better)))
            return false;
        // The better frames replace the address's whole span.
        while (i + 1 < frames.count && frames.items[i].traits & TL_TRAIT_INLINED) i++;
        TL_LAST(&resolver->spare).height = frames.items[i].height;
        callee = frames.items[i].frame;
        copied = i + 1;
    }
    if (!copied) return true;
    if (!tl_keep_frames(resolver, copied, frames.count)) return false;
    tl_take_spare_frames(resolver);
    return true;
}

static bool move_to_pipeline_stages(tl_stack_resolver *resolver) {
    return tl_move_to_stages(&resolver->addresses.methods.bodies.methods, &resolver->pipelines,
                             &resolver->frames);
}

// The native frames that start a thread or the runtime are the same in every stack, and tell nothing.
static bool drop_native_roots(tl_stack_resolver *resolver) {
    tl_stack_frames *frames = &resolver->frames;
    if (resolver->traits & TL_TRAIT_CUT) return true;
    while (frames->count && !(TL_LAST(frames).traits & TL_TRAIT_MANAGED)) frames->count--;
    return true;
}

static bool drop_suspension(tl_stack_resolver *resolver) {
    size_t kept = 0;
    TL_EACH(const tl_stack_frame, frame, &resolver->frames) {
        if (!(frame->traits & TL_TRAIT_SUSPENSION)) resolver->frames.items[kept++] = *frame;
    }
    resolver->frames.count = kept;
    return true;
}

// The frame pointer of OSR code leads to the frame that it replaced, and from there past its caller.
static bool is_replaced_by(const tl_stack_resolver *resolver, const tl_stack_frame *frame,
                           const tl_stack_frame *callee) {
    return callee && callee->traits & TL_TRAIT_OSR && !(frame->traits & TL_TRAIT_OSR) &&
           function_of(resolver, frame) == function_of(resolver, callee);
}

// Takes out the mark after which the recorder had only frame pointers, and shows the callers that they skip.
static bool mend_frame_pointer_chain(tl_stack_resolver *resolver) {
    const tl_stack_frame *callee = NULL;
    bool in_chain = false;
    TL_EACH(const tl_stack_frame, frame, &resolver->frames) {
        if (frame->traits & TL_TRAIT_BY_FRAME_POINTER) {
            in_chain = true;
            continue;
        }
        bool ok = in_chain && is_replaced_by(resolver, frame, callee)
                      ? tl_push_stack_frame(&resolver->addresses, &resolver->spare,
                                            tl_profile_add_named_frame(resolver->profile, TL_MISSING_FRAME),
                                            TL_TRAIT_MARK)
                      : TL_PUSH(resolver->scratch, &resolver->spare, *frame);
        if (!ok) return false;
        callee = frame;
    }
    tl_take_spare_frames(resolver);
    return true;
}

// Consecutive frames that are known only by one file become one.
static bool merge_nameless_frames(tl_stack_resolver *resolver) {
    tl_stack_frame *frames = resolver->frames.items;
    size_t kept = 0;
    for (const tl_stack_frame *frame = frames, *end = frames + resolver->frames.count; frame < end; frame++) {
        bool repeats = frame->traits & TL_TRAIT_FILE_ONLY && kept && frames[kept - 1].frame == frame->frame;
        if (!repeats) frames[kept++] = *frame;
    }
    resolver->frames.count = kept;
    return true;
}

// An async method's declared variant may be a thunk, which calls the other variant and wraps its result.
static bool drop_async_thunks(tl_stack_resolver *resolver) {
    tl_stack_frame *frames = resolver->frames.items;
    size_t kept = 0;
    TL_EACH(const tl_stack_frame, frame, &resolver->frames) {
        bool is_thunk = kept && frame->traits & TL_TRAIT_RETURNS_TASK &&
                        frames[kept - 1].traits & TL_TRAIT_ASYNC_VARIANT &&
                        function_of(resolver, frame) == function_of(resolver, &frames[kept - 1]);
        if (!is_thunk) frames[kept++] = *frame;
    }
    resolver->frames.count = kept;
    return true;
}

// The runtime's code that raises an event lies above the function that caused it.
static bool drop_event_raisers(tl_stack_resolver *resolver) {
    tl_stack_frames *frames = &resolver->frames;
    const tl_function *functions = resolver->profile->functions.items;
    size_t leaf = 0;
    while (
        resolver->options.raisers && leaf + 1 < frames->count &&
        tl_is_listed(resolver->options.raisers, functions[function_of(resolver, &frames->items[leaf])].name))
        leaf++;
    frames->count -= leaf;
    if (leaf) memmove(frames->items, frames->items + leaf, frames->count * sizeof *frames->items);
    return true;
}

static const struct {
    bool (*run)(tl_stack_resolver *resolver);
    unsigned trait;    // The pass is run only on a stack that has a frame with one of these.
    bool hides_frames; // So it is skipped when raw frames are asked for.
} passes[] = {
    {choose_lines_by_callee, TL_TRAIT_CALL_SITE, false},
    {move_to_pipeline_stages, TL_TRAIT_FSHARP, false},
    {drop_native_roots, TL_TRAIT_MANAGED, true},
    {drop_suspension, TL_TRAIT_SUSPENSION, true},
    {mend_frame_pointer_chain, TL_TRAIT_BY_FRAME_POINTER, true},
    {merge_nameless_frames, TL_TRAIT_FILE_ONLY, true},
    {drop_async_thunks, TL_TRAIT_ASYNC_VARIANT, true},
    {drop_event_raisers, TL_TRAIT_MANAGED, true},
    {tl_name_runtime_jobs, TL_TRAIT_RUNTIME, true},
    {tl_name_exception_dispatch, TL_TRAIT_DISPATCHER, true},
};

bool tl_run_stack_passes(tl_stack_resolver *resolver) {
    for (size_t i = 0; i < TL_COUNT_OF(passes); i++) {
        if (!(resolver->traits & passes[i].trait) || (passes[i].hides_frames && resolver->options.raw_frames))
            continue;
        if (!passes[i].run(resolver)) return false;
    }
    return true;
}
