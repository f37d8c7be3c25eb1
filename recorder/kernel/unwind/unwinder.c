#include "recorder/kernel/unwind/unwinder.h"

#include "base/array.h"

enum {
    WORD = 8,
    MOST_SKIPPED_CALLERS = 4,
    MOST_MARKS_PER_STEP = 4 + MOST_SKIPPED_CALLERS,
    // Where a signal's context keeps the registers.
    CONTEXT_BP = 120,
    CONTEXT_SP = 160,
    CONTEXT_IP = 168,
    // Below a thread's first managed frame are those of the runtime and of libc, which keeps no frame
    // pointers.
    NATIVE_FRAMES_AT_ROOT = 3,
};

typedef struct {
    uint64_t ip, sp, bp;
    tl_code_facts code;
} frame;

typedef struct {
    const tl_thread_state *state;
    tl_code_guide guide;
    tl_unwound_stack *stack;
    frame at;
    unsigned native_frames; // How many of the latest frames are native.
    bool is_inexact;
    uint64_t known_sp; // The frames to come lie above this.
} unwinding;

typedef enum {
    STEPPED,
    BEYOND_COPY,
    IMPLAUSIBLE
} step_result;

static bool read_word(const tl_thread_state *state, uint64_t address, uint64_t *word) {
    uint64_t offset = address - state->sp;
    if (offset >= state->stack.size || state->stack.size - offset < WORD) return false;
    *word = tl_load_u64(state->stack.data + offset);
    return true;
}

static void add_mark(unwinding *self, uint64_t mark) {
    self->stack->frames[self->stack->depth++] = mark;
}

static void enter(unwinding *self, frame next, uint64_t stored_address) {
    self->at = next;
    self->native_frames = next.code.is_native ? self->native_frames + 1 : 0;
    self->stack->has_managed |= !next.code.is_native;
    add_mark(self, stored_address);
}

static bool has_room(const unwinding *self) {
    return self->stack->depth + MOST_MARKS_PER_STEP < TL_DEEPEST_UNWOUND;
}

static uint64_t address_of(const frame *at, tl_stack_place place) {
    return (place.base == TL_BASE_SP ? at->sp : at->bp) + (uint64_t)(int64_t)place.offset;
}

static step_result find_caller_in(const unwinding *self, const tl_thread_state *state, const frame *at,
                                  tl_unwind_rule rule, frame *caller) {
    uint64_t slot = address_of(at, rule.return_address);
    *caller = (frame){.sp = slot + WORD, .bp = at->bp};
    if (slot < at->sp) return IMPLAUSIBLE;
    if (!read_word(state, slot, &caller->ip)) return BEYOND_COPY;
    if (rule.saved_bp.base && !read_word(state, address_of(at, rule.saved_bp), &caller->bp))
        return IMPLAUSIBLE;
    caller->code = self->guide.describe(self->guide.context, caller->ip, true);
    return caller->code.is_code ? STEPPED : IMPLAUSIBLE;
}

static step_result find_caller(const unwinding *self, tl_unwind_rule rule, frame *caller) {
    return find_caller_in(self, self->state, &self->at, rule, caller);
}

// Only the frames of managed code are affected by what this mark tells of.
static void note_frame_pointers(unwinding *self) {
    if (self->is_inexact || self->at.code.is_native) return;
    self->is_inexact = true;
    add_mark(self, TL_FRAME_POINTERS_MARK);
}

static bool leave_signal_handler(unwinding *self) {
    frame next;
    uint64_t context = self->at.sp;
    if (!read_word(self->state, context + CONTEXT_BP, &next.bp) ||
        !read_word(self->state, context + CONTEXT_SP, &next.sp) ||
        !read_word(self->state, context + CONTEXT_IP, &next.ip))
        return false;
    next.code = self->guide.describe(self->guide.context, next.ip, false);
    if (next.code.is_code) enter(self, next, next.ip + 1);
    return next.code.is_code;
}

static bool step_in_copy(unwinding *self) {
    static const tl_unwind_rule frame_record = {TL_RULE_CALL, {TL_BASE_BP, WORD}, {TL_BASE_BP, 0}};
    tl_unwind_rule rule = self->at.code.rule;
    if (rule.kind == TL_RULE_SIGNAL) return leave_signal_handler(self);
    frame caller;
    step_result result = rule.kind == TL_RULE_CALL ? find_caller(self, rule, &caller) : IMPLAUSIBLE;
    if (result == IMPLAUSIBLE && (result = find_caller(self, frame_record, &caller)) == STEPPED) {
        note_frame_pointers(self);
        if (rule.kind == TL_RULE_CALL && !rule.saved_bp.base) add_mark(self, TL_MISSING_MARK);
    }
    if (result == STEPPED) enter(self, caller, caller.ip);
    return result == STEPPED;
}

// The index in the kernel's chain of the return address in the record at `bp`; 0 if it never got there.
static size_t place_in_chain(const tl_thread_state *state, uint64_t bp) {
    size_t index = 1;
    for (uint64_t record = state->bp, next; record != bp; record = next, index++)
        if (!read_word(state, record, &next) || next <= record) return 0;
    return index;
}

// Unwinds from `from` in the live stack. It still holds the sample's frames if that leads to `chain_ip`, and
// then those on the way are added.
static bool add_callers_up_to(unwinding *self, const tl_thread_state *live, frame from, uint64_t chain_ip) {
    frame found[MOST_SKIPPED_CALLERS + 1];
    for (size_t count = 0; count < TL_COUNT_OF(found); count++) {
        if (from.code.rule.kind != TL_RULE_CALL ||
            find_caller_in(self, live, &from, from.code.rule, &found[count]) != STEPPED)
            return false;
        from = found[count];
        if (from.ip != chain_ip || !count) continue;
        for (size_t i = 0; i < count; i++) enter(self, found[i], found[i].ip);
        self->known_sp = from.sp;
        return true;
    }
    return false;
}

// The chain does not say where a frame is, but its return address shows that: the callee's frame record holds
// it, after the frame's own rbp.
static bool recover_skipped_callers(unwinding *self, uint64_t chain_ip) {
    if (!self->guide.read_live_stack) return false;
    tl_thread_state live = {.sp = self->known_sp,
                            .stack = self->guide.read_live_stack(self->guide.context, self->known_sp)};
    if (self->at.sp) return add_callers_up_to(self, &live, self->at, chain_ip);
    for (size_t offset = WORD; offset + WORD <= live.stack.size; offset += WORD) {
        if (tl_load_u64(live.stack.data + offset) != self->at.ip) continue;
        frame at = {self->at.ip, live.sp + offset + WORD, tl_load_u64(live.stack.data + offset - WORD),
                    self->at.code};
        if (add_callers_up_to(self, &live, at, chain_ip)) return true;
    }
    return false;
}

// Returns whether the chain came to its own end.
static bool follow_chain(unwinding *self, size_t index) {
    const tl_thread_state *state = self->state;
    self->known_sp = self->at.sp;
    for (; index < state->chain.size / WORD; index++) {
        frame caller = {.ip = tl_load_u64(state->chain.data + index * WORD)};
        caller.code = self->guide.describe(self->guide.context, caller.ip, true);
        if (!caller.code.is_code) return true;
        if (!has_room(self)) return false;
        note_frame_pointers(self);
        // Code without a record of its own has its caller's, which leads past that caller.
        if (self->at.code.rule.kind == TL_RULE_CALL && !self->at.code.rule.saved_bp.base &&
            !recover_skipped_callers(self, caller.ip))
            add_mark(self, TL_MISSING_MARK);
        enter(self, caller, caller.ip);
    }
    return !state->chain_is_cut;
}

void tl_unwind(const tl_thread_state *state, tl_code_guide guide, tl_unwound_stack *stack) {
    unwinding self = {.state = state, .guide = guide, .stack = stack};
    stack->depth = 0;
    stack->has_managed = false;
    enter(&self, (frame){state->ip, state->sp, state->bp, guide.describe(guide.context, state->ip, false)},
          state->ip);
    do {
        if (self.at.code.rule.kind == TL_RULE_OUTERMOST) return;
    } while (has_room(&self) && step_in_copy(&self));
    size_t index = place_in_chain(state, self.at.bp);
    bool has_ended = has_room(&self) && (index ? follow_chain(&self, index) : stack->has_managed);
    bool is_whole =
        has_ended && self.native_frames >= NATIVE_FRAMES_AT_ROOT && (stack->has_managed || index > 1);
    if (!is_whole) add_mark(&self, TL_CUT_MARK);
}
