#include "library/ending.h"

#include "analyzer/findings/places.h"
#include "analyzer/symbolizer/stack_resolver.h"
#include "analyzer/symbolizer/throw_lines.h"
#include "base/units.h"
#include "library/catalogue_state.h"
#include "model/kernel_samples.h"

// Handlers of unhandled exceptions and the writing of a dump come between the throw and the end.
static const int64_t LONGEST_DYING_NS = INT64_C(30) * TL_NS_PER_SECOND;
static const int64_t LAST_MOMENT_NS = INT64_C(20) * TL_NS_PER_MS;

enum {
    MOST_RETHROWS = 64,
    MOST_CANDIDATES = 64,
    MOST_THROWS_SEARCHED = 4096
};

typedef struct {
    tl_arena *arena;
    const tl_trace *trace;
    const tl_throw_log *log;
    tl_profile profile;
    tl_stack_resolver resolver;
} throw_search;

bool tl_may_have_thrown_last(const tl_recording_notes *notes) {
    return notes && (notes->end.signal == TL_ABORT_SIGNAL || notes->end.kind == TL_ENDING_UNKNOWN);
}

static uint32_t depth_of(const throw_search *self, const tl_throw *thrown) {
    return tl_raw_stack(&self->trace->stacks, thrown->stack).depth;
}

// The runtime's own code catches without an event. A thread that throws again from no deeper has got past it.
static const tl_throw *open_throw_of_thread(const throw_search *self, uint32_t last) {
    uint32_t least_depth = UINT32_MAX;
    for (int i = 0; last != TL_NONE && i < MOST_THROWS_SEARCHED; i++) {
        const tl_throw *thrown = &self->log->throws.items[last];
        if (!thrown->is_caught) return depth_of(self, thrown) < least_depth ? thrown : NULL;
        least_depth = TL_MIN(least_depth, depth_of(self, thrown));
        last = thrown->previous;
    }
    return NULL;
}

// What was caught before, with the very same callers, has only lost the event of its catch.
static bool is_routine(const tl_throw_log *log, const tl_throw *open) {
    TL_EACH(const tl_throw, thrown, &log->throws) {
        if (thrown->is_caught && thrown->stack == open->stack && thrown->type == open->type) return true;
    }
    return false;
}

// NULL if there is none.
static const tl_throw *find_uncaught(const throw_search *self) {
    const tl_throw_log *log = self->log;
    const tl_throw *latest = NULL;
    for (uint32_t i = (uint32_t)log->throws.count, candidates = 0; i-- > 0 && candidates < MOST_CANDIDATES;) {
        if (tl_map_get(&log->last_by_thread, log->throws.items[i].thread_id) != i) continue;
        const tl_throw *open = open_throw_of_thread(self, i);
        if (!open || open->time < self->trace->capture.duration_ns - LONGEST_DYING_NS) continue;
        candidates++;
        if ((!latest || open->time > latest->time) && !is_routine(log, open)) latest = open;
    }
    return latest;
}

// TL_NONE on failure.
static uint32_t stack_of(throw_search *self, const tl_throw *thrown) {
    const char *type = tl_throw_text(self->profile.arena, self->log, thrown->type);
    if (!type) return TL_NONE;
    const tl_resolved_stack *resolved =
        (tl_is_hardware_exception(type) ? tl_resolve_fault : tl_resolve_stack)(&self->resolver, thrown->stack,
                                                                               thrown->time);
    return resolved ? resolved->stack : TL_NONE;
}

// An `await` throws its task's exception again, on any thread.
static bool is_rethrow(throw_search *self, const tl_throw *thrown) {
    uint32_t index = stack_of(self, thrown);
    tl_stack stack = index == TL_NONE ? (tl_stack){0} : tl_profile_stack(&self->profile, index);
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_function *function = tl_function_of(&self->profile, stack.frames[i]);
        if (strstr(function->name, "ExceptionDispatchInfo.Throw") || strstr(function->name, "Awaiter"))
            return true;
        if (function->category == TL_CATEGORY_OWN) return false;
    }
    return false;
}

static const tl_throw *earlier_throw_of_same(const tl_throw_log *log, const tl_throw *again) {
    const tl_throw *latest = NULL;
    TL_EACH(const tl_throw, thrown, &log->throws) {
        if (thrown->type == again->type && thrown->message == again->message && thrown->time < again->time &&
            (!latest || thrown->time > latest->time))
            latest = thrown;
    }
    return latest;
}

static const tl_throw *first_throw_of(throw_search *self, const tl_throw *thrown) {
    for (int i = 0; i < MOST_RETHROWS && is_rethrow(self, thrown); i++) {
        const tl_throw *earlier = earlier_throw_of_same(self->log, thrown);
        if (!earlier) break;
        thrown = earlier;
    }
    return thrown;
}

static const char *copy_of(tl_arena *arena, const char *text) {
    return text ? tl_copy_string(arena, text) : NULL;
}

static bool keep_frames(tl_arena *arena, const tl_profile *profile, tl_stack stack,
                        tl_fatal_exception *exception) {
    bool has_own = false;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_frame *frame = &profile->frames.items[stack.frames[i]];
        const tl_function *function = tl_function_of(profile, stack.frames[i]);
        if (!has_own && (has_own = function->category == TL_CATEGORY_OWN)) exception->place = i;
        tl_event_frame kept = {copy_of(arena, function->name), copy_of(arena, function->display),
                               copy_of(arena, frame->file), frame->line};
        if (!TL_PUSH(arena, &exception->frames, kept)) return false;
    }
    return tl_ok(arena->diag);
}

// The runtime reports a throw from a catch block at the line in the try block that failed.
static const char *handled_type(throw_search *self, const tl_throw *thrown, uint32_t stack) {
    const tl_throw *before = thrown->previous == TL_NONE ? NULL : &self->log->throws.items[thrown->previous];
    uint32_t its_stack = before && before->type != thrown->type ? stack_of(self, before) : TL_NONE;
    if (its_stack == TL_NONE) return NULL;
    tl_finding_place place = tl_place_of_stack(&self->profile, stack),
                     its = tl_place_of_stack(&self->profile, its_stack);
    bool is_same_line = place.line && its.line == place.line && its.function == place.function;
    return is_same_line ? tl_throw_text(self->arena, self->log, before->type) : NULL;
}

// The handler threw by itself if it called no known function. After a crash, the runtime's own code that
// raised the event may have no name.
static bool move_to_handler(throw_search *self, uint32_t stack, tl_fatal_exception *exception) {
    const uint32_t *frames = tl_profile_stack(&self->profile, stack).frames;
    for (size_t i = 0; i < exception->place; i++)
        if (tl_function_of(&self->profile, frames[i])->category != TL_CATEGORY_NONE) return true;
    if (!exception->type) return true;
    tl_methods *methods = &self->resolver.addresses.methods.bodies.methods;
    uint32_t frame = tl_frame_of_throw(methods, frames[exception->place], exception->type);
    if (frame != TL_NONE)
        exception->frames.items[exception->place].line = self->profile.frames.items[frame].line;
    return frame != TL_NONE;
}

static bool describe_throw(throw_search *self, const tl_throw *uncaught, tl_fatal_exception *exception) {
    const tl_throw *thrown = first_throw_of(self, uncaught);
    uint32_t stack = stack_of(self, thrown);
    if (stack == TL_NONE) return false;
    *exception = (tl_fatal_exception){tl_throw_text(self->arena, self->log, thrown->type),
                                      tl_throw_text(self->arena, self->log, thrown->message),
                                      handled_type(self, thrown, stack), .thread_id = thrown->thread_id};
    return keep_frames(self->arena, &self->profile, tl_profile_stack(&self->profile, stack), exception) &&
           (!exception->handled_type || move_to_handler(self, stack, exception));
}

static bool search_throws(tl_arena *arena, const tl_trace_set *set, const tl_trace *trace,
                          const tl_throw_log *log, tl_fatal_exception *exception) {
    throw_search self = {arena, trace, .log = log};
    const tl_throw *uncaught = find_uncaught(&self);
    if (!uncaught) return true;
    tl_arena scratch = tl_arena_new(arena->diag);
    self.profile = tl_profile_new(&scratch, TL_METRIC_EXCEPTIONS);
    tl_resolver_options options = {TL_STACKS_OF_EVENTS, tl_symbol_finder_of(set->symbols),
                                   .raisers = tl_exception_raisers};
    bool ok = tl_stack_resolver_begin(&scratch, trace, &self.profile, options, &self.resolver) &&
              describe_throw(&self, uncaught, exception);
    tl_arena_free(&scratch);
    return ok;
}

// The frames under the runtime's outermost dispatch of an exception; none if there is no dispatch.
static tl_stack throwers_in(const tl_profile *cpu, const tl_sample *sample) {
    tl_stack stack = tl_profile_stack(cpu, sample->stack);
    for (uint32_t i = stack.depth; i-- > 0;)
        if (tl_function_of(cpu, stack.frames[i])->category == TL_CATEGORY_EXCEPTIONS)
            return (tl_stack){stack.frames + i + 1, stack.depth - i - 1};
    return (tl_stack){0};
}

static bool are_same_frames(tl_stack a, tl_stack b) {
    return a.depth == b.depth && memcmp(a.frames, b.frames, a.depth * sizeof *a.frames) == 0;
}

static int64_t time_of(const tl_profile *cpu, const tl_sample *sample) {
    return cpu->times.items[sample->first];
}

// The kernel may still sample a thread whose stack is gone.
static bool is_dying(const tl_profile *cpu, const tl_sample *sample) {
    tl_stack stack = tl_profile_stack(cpu, sample->stack);
    for (uint32_t i = 0; i < stack.depth; i++) {
        tl_category category = tl_function_of(cpu, stack.frames[i])->category;
        if (category == TL_CATEGORY_OWN || category == TL_CATEGORY_PACKAGE ||
            category == TL_CATEGORY_FRAMEWORK)
            return false;
    }
    return true;
}

// Samples that lie further apart are of a thread that throws now and then.
static bool is_same_dispatch(const tl_profile *cpu, const tl_sample *earlier, const tl_sample *later) {
    const int64_t most_periods = 5;
    return (time_of(cpu, later) - time_of(cpu, earlier)) / most_periods <= tl_sample_weight(cpu, later);
}

// Whether the thread stayed in that dispatch to its end, and nothing was dispatched there before.
static bool is_final_dispatch(const tl_profile *cpu, const tl_sample *last) {
    const size_t least_samples = 3; // Reporting an exception takes milliseconds, and catching one much less.
    tl_stack throwers = throwers_in(cpu, last);
    const tl_sample *previous = NULL;
    size_t samples = 0;
    bool was_reporting = false;
    TL_EACH(const tl_sample, sample, &cpu->all_samples) {
        bool is_there = are_same_frames(throwers, throwers_in(cpu, sample));
        bool is_same_thread = tl_sample_thread(cpu, sample) == tl_sample_thread(cpu, last);
        if (is_there && time_of(cpu, sample) < time_of(cpu, last) - TL_LOST_TIME_NS) return false;
        if (is_same_thread && sample > last && !is_dying(cpu, sample)) return false;
        if (!is_there || !is_same_thread) continue;
        samples = sample->count + (previous && is_same_dispatch(cpu, previous, sample) ? samples : 0);
        previous = sample;
        was_reporting |=
            samples >= least_samples && time_of(cpu, last) - time_of(cpu, sample) <= LAST_MOMENT_NS;
    }
    return was_reporting;
}

// The kernel's samples outlast the program, and show the runtime as it reports an unhandled exception. The
// thread that does so is the one that ends the process.
static bool search_samples(tl_arena *arena, const tl_profile *cpu, tl_fatal_exception *exception) {
    const size_t most_tries = 64;
    if (cpu->parts.count != 1 || cpu->has_ticks || !cpu->times.count) return true;
    for (size_t i = cpu->all_samples.count, tries = 0; i-- > 0 && tries < most_tries;) {
        const tl_sample *sample = &cpu->all_samples.items[i];
        if (time_of(cpu, sample) < TL_LAST(&cpu->times) - LAST_MOMENT_NS) break;
        if (!throwers_in(cpu, sample).depth) continue;
        tries++;
        if (!is_final_dispatch(cpu, sample)) continue;
        exception->thread_id = cpu->threads.items[tl_sample_thread(cpu, sample)].id;
        return keep_frames(arena, cpu, throwers_in(cpu, sample), exception);
    }
    return true;
}

static bool search_traces(const tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                          tl_fatal_exception *exception) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if (!(*entry)->throws || !(*entry)->trace || (*entry)->capture->process_id != set->notes.inner_pid)
            continue;
        TL_EACH(tl_trace *const, trace, &set->traces) {
            if ((*trace)->capture.name == (*entry)->capture->name && !exception->type &&
                !search_throws(arena, set, *trace, (*entry)->throws, exception))
                return false;
        }
    }
    return true;
}

// Only one ending is shown, so each crash among several recordings is named.
static void name_crashed_recordings(const tl_catalogue *catalogue, tl_diag *diag) {
    size_t count = 0;
    TL_EACH(const tl_recording_folder, recording, &catalogue->recordings) count += recording->notes != NULL;
    for (uint32_t i = 0; count > 1 && i < catalogue->recordings.count; i++) {
        const tl_recording_folder *recording = &catalogue->recordings.items[i];
        if (recording->notes && !recording->is_named_in_part && recording->notes->end.is_crash)
            TL_WARN(diag, recording_crashed, tl_interned_string(&catalogue->recording_places, i));
    }
}

bool tl_find_ending(const tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                    const tl_profile *cpu, tl_ending *ending) {
    *ending = (tl_ending){.process = set->notes.end};
    name_crashed_recordings(catalogue, arena->diag);
    if (!tl_may_have_thrown_last(&set->notes)) return true;
    tl_fatal_exception *exception = &ending->exception;
    if (!search_traces(catalogue, arena, set, exception) ||
        (!exception->type && !search_samples(arena, cpu, exception)))
        return false;
    if (!exception->type && !exception->frames.count) return true;
    ending->process.kind = TL_ENDING_EXCEPTION;
    ending->process.is_crash = true;
    return true;
}
