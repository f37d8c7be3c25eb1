// Method bodies (ECMA-335 partition II, 25.4) and their instructions (partition III).
#pragma once

#include "base/cursor.h"

enum {
    TL_IL_DUP = 0x25,
    TL_IL_CALL = 0x28,
    TL_IL_RET = 0x2a,
    TL_IL_CALLVIRT = 0x6f,
    TL_IL_NEWOBJ = 0x73,
    TL_IL_THROW = 0x7a,
    TL_IL_LDSFLD = 0x7e
};

typedef struct {
    uint32_t opcode;  // A two-byte opcode is 0xfe00 and its second byte.
    uint32_t token;   // The operand, if that has four bytes.
    uint32_t operand; // One of up to four bytes. A branch's distance is extended with its sign.
} tl_instruction;

typedef struct {
    uint32_t pops, pushes;
} tl_stack_effect;

// The instructions of the body that starts at the cursor; a failed cursor when it is damaged.
tl_cursor tl_method_code(tl_cursor body);
tl_instruction tl_read_instruction(tl_cursor *code);

// Not for calls, whose effect follows from their signatures.
tl_stack_effect tl_stack_effect_of(uint32_t opcode);
// Whether the instruction computes nothing: it copies a variable or a constant, jumps or returns.
bool tl_only_moves_values(uint32_t opcode);
// With one target, which `operand` gives.
bool tl_is_branch(uint32_t opcode);
bool tl_falls_through(uint32_t opcode);
// The number of the local variable; TL_NONE for any other instruction.
uint32_t tl_local_loaded(tl_instruction instruction);
uint32_t tl_local_stored(tl_instruction instruction);
