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
    unsigned native_run; // How many of the latest frames are native.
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

static void add_mark(unwinding *run, uint64_t mark) {
    run->stack->frames[run->stack->depth++] = mark;
}

static void enter(unwinding *run, frame next, uint64_t stored_address) {
    run->at = next;
    run->native_run = next.code.is_native ? run->native_run + 1 : 0;
    run->stack->has_managed |= !next.code.is_native;
    add_mark(run, stored_address);
}

static bool has_room(const unwinding *run) {
    return run->stack->depth + MOST_MARKS_PER_STEP < TL_DEEPEST_UNWOUND;
}

static uint64_t address_of(const frame *at, tl_stack_place place) {
    return (place.base == TL_BASE_SP ? at->sp : at->bp) + (uint64_t)(int64_t)place.offset;
}

static step_result find_caller_in(const unwinding *run, const tl_thread_state *state, const frame *at,
                                  tl_unwind_rule rule, frame *caller) {
    uint64_t slot = address_of(at, rule.return_address);
    *caller = (frame){.sp = slot + WORD, .bp = at->bp};
    if (slot < at->sp) return IMPLAUSIBLE;
    if (!read_word(state, slot, &caller->ip)) return BEYOND_COPY;
    if (rule.saved_bp.base && !read_word(state, address_of(at, rule.saved_bp), &caller->bp))
        return IMPLAUSIBLE;
    caller->code = run->guide.describe(run->guide.context, caller->ip, true);
    return caller->code.is_code ? STEPPED : IMPLAUSIBLE;
}

static step_result find_caller(const unwinding *run, tl_unwind_rule rule, frame *caller) {
    return find_caller_in(run, run->state, &run->at, rule, caller);
}

// Only the frames of managed code are affected by what this mark tells of.
static void note_frame_pointers(unwinding *run) {
    if (run->is_inexact || run->at.code.is_native) return;
    run->is_inexact = true;
    add_mark(run, TL_FRAME_POINTERS_MARK);
}

static bool leave_signal_handler(unwinding *run) {
    frame next;
    uint64_t context = run->at.sp;
    if (!read_word(run->state, context + CONTEXT_BP, &next.bp) ||
        !read_word(run->state, context + CONTEXT_SP, &next.sp) ||
        !read_word(run->state, context + CONTEXT_IP, &next.ip))
        return false;
    next.code = run->guide.describe(run->guide.context, next.ip, false);
    if (next.code.is_code) enter(run, next, next.ip + 1);
    return next.code.is_code;
}

static bool step_in_copy(unwinding *run) {
    static const tl_unwind_rule frame_record = {TL_RULE_CALL, {TL_BASE_BP, WORD}, {TL_BASE_BP, 0}};
    tl_unwind_rule rule = run->at.code.rule;
    if (rule.kind == TL_RULE_SIGNAL) return leave_signal_handler(run);
    frame caller;
    step_result result = rule.kind == TL_RULE_CALL ? find_caller(run, rule, &caller) : IMPLAUSIBLE;
    if (result == IMPLAUSIBLE && (result = find_caller(run, frame_record, &caller)) == STEPPED) {
        note_frame_pointers(run);
        if (rule.kind == TL_RULE_CALL && !rule.saved_bp.base) add_mark(run, TL_MISSING_MARK);
    }
    if (result == STEPPED) enter(run, caller, caller.ip);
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
static bool add_callers_up_to(unwinding *run, const tl_thread_state *live, frame from, uint64_t chain_ip) {
    frame found[MOST_SKIPPED_CALLERS + 1];
    for (size_t count = 0; count < TL_COUNT_OF(found); count++) {
        if (from.code.rule.kind != TL_RULE_CALL ||
            find_caller_in(run, live, &from, from.code.rule, &found[count]) != STEPPED)
            return false;
        from = found[count];
        if (from.ip != chain_ip || !count) continue;
        for (size_t i = 0; i < count; i++) enter(run, found[i], found[i].ip);
        run->known_sp = from.sp;
        return true;
    }
    return false;
}

// The chain does not say where a frame is, but its return address shows that: the callee's frame record holds
// it, after the frame's own rbp.
static bool recover_skipped_callers(unwinding *run, uint64_t chain_ip) {
    if (!run->guide.read_live_stack) return false;
    tl_thread_state live = {.sp = run->known_sp,
                            .stack = run->guide.read_live_stack(run->guide.context, run->known_sp)};
    if (run->at.sp) return add_callers_up_to(run, &live, run->at, chain_ip);
    for (size_t offset = WORD; offset + WORD <= live.stack.size; offset += WORD) {
        if (tl_load_u64(live.stack.data + offset) != run->at.ip) continue;
        frame at = {run->at.ip, live.sp + offset + WORD, tl_load_u64(live.stack.data + offset - WORD),
                    run->at.code};
        if (add_callers_up_to(run, &live, at, chain_ip)) return true;
    }
    return false;
}

// Returns whether the chain came to its own end.
static bool follow_chain(unwinding *run, size_t index) {
    const tl_thread_state *state = run->state;
    run->known_sp = run->at.sp;
    for (; index < state->chain.size / WORD; index++) {
        frame caller = {.ip = tl_load_u64(state->chain.data + index * WORD)};
        caller.code = run->guide.describe(run->guide.context, caller.ip, true);
        if (!caller.code.is_code) return true;
        if (!has_room(run)) return false;
        note_frame_pointers(run);
        // Code without a record of its own has its caller's, which leads past that caller.
        if (run->at.code.rule.kind == TL_RULE_CALL && !run->at.code.rule.saved_bp.base &&
            !recover_skipped_callers(run, caller.ip))
            add_mark(run, TL_MISSING_MARK);
        enter(run, caller, caller.ip);
    }
    return !state->chain_is_cut;
}

void tl_unwind(const tl_thread_state *state, tl_code_guide guide, tl_unwound_stack *stack) {
    unwinding run = {.state = state, .guide = guide, .stack = stack};
    stack->depth = 0;
    stack->has_managed = false;
    enter(&run, (frame){state->ip, state->sp, state->bp, guide.describe(guide.context, state->ip, false)},
          state->ip);
    do {
        if (run.at.code.rule.kind == TL_RULE_OUTERMOST) return;
    } while (has_room(&run) && step_in_copy(&run));
    size_t index = place_in_chain(state, run.at.bp);
    bool has_ended = has_room(&run) && (index ? follow_chain(&run, index) : stack->has_managed);
    bool is_whole = has_ended && run.native_run >= NATIVE_FRAMES_AT_ROOT && (stack->has_managed || index > 1);
    if (!is_whole) add_mark(&run, TL_CUT_MARK);
}
