// Splits an x86-64 instruction into its parts: enough to step over any, and to follow those that move the
// stack.
#pragma once

#include "base/cursor.h"

enum {
    TL_LONGEST_INSTRUCTION = 15,
    TL_ESCAPED = 0x100, // Added to the opcodes after 0x0f.
    TL_VECTOR = 0x200,  // The opcode of all instructions in the further maps, none of which touch the stack.
    TL_NO_REGISTER = 16,
};

typedef struct {
    unsigned size; // 0 when it is invalid or not whole.
    unsigned opcode;
    bool is_wide;     // REX.W
    unsigned reg;     // ModRM's register or opcode extension, or the register in a push's or pop's opcode.
    unsigned operand; // ModRM's other operand: a register, or the base of an address.
    bool is_memory, has_index;
    int32_t displacement, immediate;
} tl_instruction;

tl_instruction tl_decode_instruction(tl_cursor code);
