// How to get from a frame to its caller's, on x86-64.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TL_BASE_NONE,
    TL_BASE_SP,
    TL_BASE_BP,
} tl_base_register;

// An address, relative to a register of the frame.
typedef struct {
    tl_base_register base;
    int32_t offset;
} tl_stack_place;

typedef enum {
    TL_RULE_UNKNOWN,
    TL_RULE_CALL,
    TL_RULE_SIGNAL,    // The interrupted registers are on the stack.
    TL_RULE_OUTERMOST, // The thread began here.
} tl_rule_kind;

typedef struct {
    tl_rule_kind kind;
    tl_stack_place return_address;
    tl_stack_place saved_bp; // TL_BASE_NONE when the register still has the caller's value.
} tl_unwind_rule;
