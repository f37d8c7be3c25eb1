#include "analyzer/symbolizer/runtime_jobs.h"

#include "analyzer/symbolizer/stack_passes.h"
#include "dotnet/jobs.h"

// Consecutive frames of native code. Positions count from the leaf.
typedef struct {
    size_t first, end;
    size_t entry;     // The outermost frame of the runtime's; SIZE_MAX if there is none.
    bool has_caller;  // The frame at `end` is managed.
    bool is_stripped; // Some of the runtime's frames lack their real names.
} native_calls;

static const tl_function *function_at(const tl_stack_resolver *resolver, size_t position) {
    return tl_function_of(resolver->profile, resolver->frames.items[position].frame);
}

// The job that a function shows, by where it is in the stack.
typedef struct tl_job_clues {
    bool is_known, is_probe;
    uint8_t anywhere, as_entry, as_caller; // Each is a tl_category.
} job_clues;

static native_calls find_native_calls(const tl_stack_resolver *resolver, size_t first) {
    native_calls calls = {.first = first, .end = first, .entry = SIZE_MAX};
    for (; calls.end < resolver->frames.count; calls.end++) {
        unsigned traits = resolver->frames.items[calls.end].traits;
        calls.has_caller = traits & TL_TRAIT_MANAGED;
        if (calls.has_caller || traits & TL_TRAIT_CUT) break;
        if (!(traits & TL_TRAIT_RUNTIME)) continue;
        calls.entry = calls.end;
        calls.is_stripped |= function_at(resolver, calls.end)->name[0] == '[';
    }
    return calls;
}

// One job may run inside another, as a collection inside an allocation. Then the inner one counts.
static tl_category stronger(tl_category a, tl_category b) {
    static const int strengths[TL_CATEGORY_COUNT] = {[TL_CATEGORY_GC] = 5,
                                                     [TL_CATEGORY_JIT] = 4,
                                                     [TL_CATEGORY_ALLOCATION] = 3,
                                                     [TL_CATEGORY_LOADER] = 2,
                                                     [TL_CATEGORY_EXCEPTIONS] = 1};
    return strengths[b] > strengths[a] ? b : a;
}

// Their memory has been reserved.
static job_clues clues_at(const tl_stack_resolver *resolver, size_t position) {
    uint32_t index = resolver->profile->frames.items[resolver->frames.items[position].frame].function;
    job_clues *clues = &resolver->jobs.by_function.items[index];
    if (clues->is_known) return *clues;
    const tl_function *function = &resolver->profile->functions.items[index];
    tl_category anywhere =
        stronger(tl_job_of_library(function->module), tl_job_of_native_function(function->name));
    return *clues = (job_clues){true, tl_is_jit_probe(function->name), (uint8_t)anywhere,
                                (uint8_t)tl_job_of_entry(function->name),
                                (uint8_t)tl_job_of_caller(function->name)};
}

static tl_category job_of(const tl_stack_resolver *resolver, native_calls calls) {
    tl_category job = calls.first == 0 ? resolver->thread_job : TL_CATEGORY_NONE;
    for (size_t i = calls.first; i <= calls.entry; i++) job = stronger(job, clues_at(resolver, i).anywhere);
    if (!calls.has_caller) return job;
    job = stronger(job, clues_at(resolver, calls.entry).as_entry);
    if (!job) job = clues_at(resolver, calls.end).as_caller;
    if (!job && resolver->frames.items[calls.end].traits & TL_TRAIT_THROW_SITE) job = TL_CATEGORY_EXCEPTIONS;
    return job;
}

// Counting for the JIT costs time in every call of instrumented code, so it is shown apart from compiling.
static bool add_job_frame(tl_stack_resolver *resolver, tl_category job, bool is_probe) {
    uint32_t *known = &resolver->jobs.frames_plus_one[is_probe ? TL_CATEGORY_NONE : job];
    if (!*known) {
        tl_function function = {.name = is_probe ? TL_JIT_PROFILING_FRAME : tl_job_frame_name(job),
                                .module = tl_runtime_module(resolver->addresses.native),
                                .category = job};
        tl_frame frame = {.function = tl_profile_add_function(resolver->profile, function)};
        *known = tl_profile_add_frame(resolver->profile, frame) + 1;
    }
    return tl_push_stack_frame(&resolver->addresses, &resolver->spare, *known - 1, 0);
}

// Whoever has the runtime's symbols gets to see its functions under the job. A native library that calls the
// runtime stays above it, but the frames that start a thread do not.
static bool rewrite(tl_stack_resolver *resolver, native_calls calls) {
    tl_category job = calls.entry == SIZE_MAX ? TL_CATEGORY_NONE : job_of(resolver, calls);
    if (!job) return tl_keep_frames(resolver, calls.first, calls.end);
    bool lacks_callee = resolver->frames.items[calls.first].traits & TL_TRAIT_MARK && calls.first > 0;
    size_t kept_end = calls.is_stripped ? calls.first + lacks_callee : calls.entry + 1;
    bool is_probe = job == TL_CATEGORY_JIT && calls.has_caller && clues_at(resolver, calls.entry).is_probe;
    return tl_keep_frames(resolver, calls.first, kept_end) && add_job_frame(resolver, job, is_probe) &&
           (!calls.has_caller || tl_keep_frames(resolver, calls.entry + 1, calls.end));
}

bool tl_name_runtime_jobs(tl_stack_resolver *resolver) {
    const tl_stack_frames frames = resolver->frames;
    while (resolver->jobs.by_function.count < resolver->profile->functions.count)
        if (!TL_PUSH(resolver->scratch, &resolver->jobs.by_function, (job_clues){0})) return false;
    for (size_t first = 0; first < frames.count;) {
        native_calls calls = find_native_calls(resolver, first);
        first = TL_MIN(calls.end + 1, frames.count);
        while (first < frames.count && frames.items[first].traits & TL_TRAIT_MANAGED) first++;
        if (!rewrite(resolver, calls) || !tl_keep_frames(resolver, calls.end, first)) return false;
    }
    tl_take_spare_frames(resolver);
    return true;
}

// Where the frames of a dispatch in progress end; 0 if there is none. A handler runs on top of those frames,
// and is no part of the dispatch. Neither is compiling or collecting.
static size_t end_of_dispatch(const tl_stack_resolver *resolver) {
    size_t end = 0;
    for (size_t i = 0; i < resolver->frames.count; i++) {
        unsigned traits = resolver->frames.items[i].traits;
        tl_category category = function_at(resolver, i)->category;
        if (traits & TL_TRAIT_DISPATCHER || (end && !(traits & (TL_TRAIT_MANAGED | TL_TRAIT_CUT))))
            end = i + 1;
        else if (end || category == TL_CATEGORY_OWN || category == TL_CATEGORY_PACKAGE ||
                 category == TL_CATEGORY_GC || category == TL_CATEGORY_JIT)
            break;
    }
    return end;
}

bool tl_name_exception_dispatch(tl_stack_resolver *resolver) {
    size_t end = resolver->options.origin == TL_STACKS_OF_EVENTS ? 0 : end_of_dispatch(resolver);
    if (!end) return true;
    if (!add_job_frame(resolver, TL_CATEGORY_EXCEPTIONS, false) ||
        !tl_keep_frames(resolver, end, resolver->frames.count))
        return false;
    tl_take_spare_frames(resolver);
    return true;
}
