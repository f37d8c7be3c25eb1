#include "library/event_stacks.h"

bool tl_begin_event_stacks(tl_event_stacks *self, const char *name) {
    tl_diag *diag = self->scratch.diag;
    tl_arena_free(&self->scratch);
    *self = (tl_event_stacks){self->set, .scratch = tl_arena_new(diag)};
    self->stacks.arena = &self->scratch;
    self->profile = tl_profile_new(&self->scratch, TL_METRIC_CPU);
    TL_EACH(tl_trace *const, trace, &self->set->traces) {
        if (strcmp((*trace)->capture.name, name) == 0) self->trace = *trace;
    }
    tl_resolver_options options = {TL_STACKS_OF_EVENTS, tl_symbol_finder_of(self->set->symbols),
                                   .raw_frames = true};
    return !self->trace ||
           tl_stack_resolver_begin(&self->scratch, self->trace, &self->profile, options, &self->resolver);
}

// Two passes over one stream number its stacks alike, unless the file has changed in between.
static bool is_in_trace(const tl_event_stacks *self, uint32_t stack) {
    if (!self->trace || stack >= self->trace->stacks.ends.count) return false;
    const tl_raw_stacks *ours = &self->stacks, *theirs = &self->trace->stacks;
    tl_packed_stack a = tl_raw_stack(ours, stack), b = tl_raw_stack(theirs, stack);
    for (uint32_t i = 0; a.depth == b.depth && i < a.depth; i++)
        if (tl_raw_address(ours, a, i) != tl_raw_address(theirs, b, i)) return false;
    return a.depth == b.depth;
}

bool tl_name_event_stack(tl_event_stacks *self, tl_event_record *event) {
    if (!is_in_trace(self, event->raw_stack)) return true;
    const tl_resolved_stack *resolved = tl_resolve_stack(&self->resolver, event->raw_stack, event->time);
    if (!resolved) return false;
    tl_stack stack = tl_profile_stack(&self->profile, resolved->stack);
    self->frames.count = 0;
    for (uint32_t i = 0; i < stack.depth; i++) {
        const tl_frame *frame = &self->profile.frames.items[stack.frames[i]];
        const tl_function *function = &self->profile.functions.items[frame->function];
        if (!TL_PUSH(&self->scratch, &self->frames,
                     (tl_event_frame){function->name, function->display, frame->file, frame->line}))
            return false;
    }
    event->frames = self->frames;
    return true;
}
