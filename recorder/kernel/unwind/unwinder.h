// Finds a sample's callers: exactly, as far as the copy of the top of the stack reaches, and beyond that from
// the chain of frame pointers that the kernel followed. The callers that the chain skips are sought in the
// thread's live stack. What cannot be found is marked.
#pragma once

#include "base/cursor.h"
#include "recorder/kernel/unwind/rule.h"

// The marks of model/frame_marks.h, at addresses where no process has code.
enum {
    TL_MARK_SIZE = 0x10,
    TL_CUT_MARK = 0x108,
    TL_MISSING_MARK = TL_CUT_MARK + TL_MARK_SIZE,
    TL_FRAME_POINTERS_MARK = TL_MISSING_MARK + TL_MARK_SIZE,
    TL_HOST_MARK = TL_FRAME_POINTERS_MARK + TL_MARK_SIZE,
    TL_KERNEL_MARK = TL_HOST_MARK + TL_MARK_SIZE,
    TL_DEEPEST_UNWOUND = 1024,
};

typedef struct {
    uint64_t ip, sp, bp;
    tl_bytes stack; // From `sp` up.
    tl_bytes chain; // Addresses: `ip`, then the return address in each frame record from `bp` on.
    bool chain_is_cut;
} tl_thread_state;

typedef struct {
    bool is_code, is_native;
    tl_unwind_rule rule;
} tl_code_facts;

typedef struct {
    tl_code_facts (*describe)(void *context, uint64_t address, bool is_return);
    void *context;
    // The thread's stack from an address up, as it is now. May be NULL.
    tl_bytes (*read_live_stack)(void *context, uint64_t address);
} tl_code_guide;

typedef struct {
    size_t depth;
    bool has_managed;
    uint64_t frames[TL_DEEPEST_UNWOUND]; // Leaf first. One less than any of the others is in its instruction.
} tl_unwound_stack;

void tl_unwind(const tl_thread_state *state, tl_code_guide guide, tl_unwound_stack *stack);
