// Method bodies (ECMA-335 partition II, 25.4) and their instructions (partition III).
#pragma once

#include "base/cursor.h"

enum {
    TL_IL_CALL = 0x28,
    TL_IL_CALLVIRT = 0x6f,
    TL_IL_NEWOBJ = 0x73,
    TL_IL_THROW = 0x7a
};

typedef struct {
    uint32_t opcode; // A two-byte opcode is 0xfe00 and its second byte.
    uint32_t token;  // The operand, if that has four bytes.
} tl_instruction;

// The instructions of the body that starts at the cursor; a failed cursor when it is damaged.
tl_cursor tl_method_code(tl_cursor body);
tl_instruction tl_read_instruction(tl_cursor *code);
