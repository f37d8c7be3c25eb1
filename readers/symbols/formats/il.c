#include "readers/symbols/formats/il.h"

#include "base/array.h"

enum {
    FORMAT_MASK = 3,
    TINY_FORMAT = 2,
    FAT_FORMAT = 3,
    FAT_HEADER_READ = 8,
    LDLOC_0 = 0x06,
    STLOC_0 = 0x0a,
    LDLOC_S = 0x11,
    STLOC_S = 0x13,
    POP = 0x26,
    JMP = 0x27,
    BR_S = 0x2b,
    BR = 0x38,
    SWITCH = 0x45,
    LDSTR = 0x72,
    ENDFINALLY = 0xdc,
    LEAVE = 0xdd,
    LEAVE_S = 0xde,
    TAIL = 0xfe14,
    RETHROW = 0xfe1a,
    TWO_BYTE_PREFIX = 0xfe
};

// The tables have the opcodes of one byte, and then those of two.
enum {
    TWO_BYTES = 0x100,
    OPCODES = 0x200
};

static size_t position_of(uint32_t opcode) {
    return (opcode > UINT8_MAX ? TWO_BYTES : 0) + (opcode & UINT8_MAX);
}

static const uint8_t operand_sizes[OPCODES] = {
    [0x0e ... 0x13] = 1,                         // ldarg.s to stloc.s
    [0x1f] = 1,                                  // ldc.i4.s
    [0x20] = 4,                                  // ldc.i4
    [0x21] = 8,                                  // ldc.i8
    [0x22] = 4,                                  // ldc.r4
    [0x23] = 8,                                  // ldc.r8
    [0x27 ... 0x29] = 4,                         // jmp, call, calli
    [0x2b ... 0x37] = 1,                         // Short branches
    [0x38 ... 0x45] = 4,                         // Long branches, and the number of a switch's targets
    [0x6f ... 0x75] = 4,                         // callvirt to isinst
    [0x79] = 4,                                  // unbox
    [0x7b ... 0x81] = 4,                         // ldfld to stobj
    [0x8c ... 0x8d] = 4,                         // box, newarr
    [0x8f] = 4,                                  // ldelema
    [0xa3 ... 0xa5] = 4,                         // ldelem, stelem, unbox.any
    [0xc2] = 4,                                  // refanyval
    [0xc6] = 4,                                  // mkrefany
    [0xd0] = 4,                                  // ldtoken
    [0xdd] = 4,                                  // leave
    [0xde] = 1,                                  // leave.s
    [TWO_BYTES + 0x06 ... TWO_BYTES + 0x07] = 4, // ldftn, ldvirtftn
    [TWO_BYTES + 0x09 ... TWO_BYTES + 0x0e] = 2, // ldarg to stloc
    [TWO_BYTES + 0x12] = 1,                      // unaligned.
    [TWO_BYTES + 0x15 ... TWO_BYTES + 0x16] = 4, // initobj, constrained.
    [TWO_BYTES + 0x19] = 1,                      // no.
    [TWO_BYTES + 0x1c] = 4,                      // sizeof
};

tl_cursor tl_method_code(tl_cursor body) {
    unsigned first = tl_read_u8(&body);
    if ((first & FORMAT_MASK) == TINY_FORMAT) return tl_take_cursor(&body, first >> 2);
    unsigned header_size = (tl_read_u8(&body) >> 4U) * 4U;
    tl_read_u16(&body); // The stack's depth.
    uint32_t size = tl_read_u32(&body);
    if ((first & FORMAT_MASK) != FAT_FORMAT || header_size < FAT_HEADER_READ) tl_cursor_fail(&body);
    tl_take(&body, header_size - FAT_HEADER_READ);
    return tl_take_cursor(&body, size);
}

tl_instruction tl_read_instruction(tl_cursor *code) {
    tl_instruction instruction = {.opcode = tl_read_u8(code)};
    if (instruction.opcode == TWO_BYTE_PREFIX) instruction.opcode = TWO_BYTE_PREFIX << 8 | tl_read_u8(code);
    switch (operand_sizes[position_of(instruction.opcode)]) {
    case 1: instruction.operand = tl_read_u8(code); break;
    case 2: instruction.operand = tl_read_u16(code); break;
    case 4: instruction.token = instruction.operand = tl_read_u32(code); break;
    case 8: tl_read_u64(code); break;
    default: return instruction;
    }
    if (instruction.opcode >= BR_S && instruction.opcode < BR)
        instruction.operand = (uint32_t)(int8_t)instruction.operand;
    if (instruction.opcode == SWITCH) tl_take(code, (uint64_t)instruction.token * sizeof(uint32_t));
    return instruction;
}

// The others leave the stack alone.
static const struct {
    uint8_t pops, pushes;
} effects[OPCODES] = {
    [0x02 ... 0x09] = {0, 1},                         // ldarg.0
    [0x0a ... 0x0d] = {1, 0},                         // stloc.0
    [0x0e ... 0x0f] = {0, 1},                         // ldarg.s
    [0x10] = {1, 0},                                  // starg.s
    [0x11 ... 0x12] = {0, 1},                         // ldloc.s
    [0x13] = {1, 0},                                  // stloc.s
    [0x14 ... 0x24] = {0, 1},                         // ldnull, constants
    [0x25] = {1, 2},                                  // dup
    [0x26] = {1, 0},                                  // pop
    [0x2c ... 0x2d] = {1, 0},                         // brfalse.s
    [0x2e ... 0x37] = {2, 0},                         // beq.s
    [0x39 ... 0x3a] = {1, 0},                         // brfalse
    [0x3b ... 0x44] = {2, 0},                         // beq
    [0x45] = {1, 0},                                  // switch
    [0x46 ... 0x50] = {1, 1},                         // ldind
    [0x51 ... 0x57] = {2, 0},                         // stind
    [0x58 ... 0x64] = {2, 1},                         // add
    [0x65 ... 0x6f] = {1, 1},                         // neg, conversions
    [0x70] = {2, 0},                                  // cpobj
    [0x71] = {1, 1},                                  // ldobj
    [0x72 ... 0x73] = {0, 1},                         // ldstr
    [0x74 ... 0x79] = {1, 1},                         // castclass
    [0x7a] = {1, 0},                                  // throw
    [0x7b ... 0x7c] = {1, 1},                         // ldfld
    [0x7d] = {2, 0},                                  // stfld
    [0x7e ... 0x7f] = {0, 1},                         // ldsfld
    [0x80] = {1, 0},                                  // stsfld
    [0x81] = {2, 0},                                  // stobj
    [0x82 ... 0x8e] = {1, 1},                         // Conversions, box, newarr, ldlen
    [0x8f ... 0x9a] = {2, 1},                         // ldelema, ldelem
    [0x9b ... 0xa2] = {3, 0},                         // stelem
    [0xa3] = {2, 1},                                  // ldelem
    [0xa4] = {3, 0},                                  // stelem
    [0xa5 ... 0xcf] = {1, 1},                         // unbox.any, conversions
    [0xd0] = {0, 1},                                  // ldtoken
    [0xd1 ... 0xd5] = {1, 1},                         // Conversions
    [0xd6 ... 0xdb] = {2, 1},                         // add.ovf
    [0xdf] = {2, 0},                                  // stind.i
    [0xe0 ... 0xff] = {1, 1},                         // conv.u
    [TWO_BYTES + 0x00] = {0, 1},                      // arglist
    [TWO_BYTES + 0x01 ... TWO_BYTES + 0x05] = {2, 1}, // ceq
    [TWO_BYTES + 0x06] = {0, 1},                      // ldftn
    [TWO_BYTES + 0x07 ... TWO_BYTES + 0x08] = {1, 1}, // ldvirtftn
    [TWO_BYTES + 0x09 ... TWO_BYTES + 0x0a] = {0, 1}, // ldarg
    [TWO_BYTES + 0x0b] = {1, 0},                      // starg
    [TWO_BYTES + 0x0c ... TWO_BYTES + 0x0d] = {0, 1}, // ldloc
    [TWO_BYTES + 0x0e] = {1, 0},                      // stloc
    [TWO_BYTES + 0x0f ... TWO_BYTES + 0x10] = {1, 1}, // localloc
    [TWO_BYTES + 0x11] = {1, 0},                      // endfilter
    [TWO_BYTES + 0x15] = {1, 0},                      // initobj
    [TWO_BYTES + 0x17 ... TWO_BYTES + 0x18] = {3, 0}, // cpblk
    [TWO_BYTES + 0x1c] = {0, 1},                      // sizeof
};

tl_stack_effect tl_stack_effect_of(uint32_t opcode) {
    return (tl_stack_effect){effects[position_of(opcode)].pops, effects[position_of(opcode)].pushes};
}

bool tl_only_moves_values(uint32_t opcode) {
    return opcode <= POP || opcode == TL_IL_RET || opcode == BR_S || opcode == BR || opcode == LDSTR ||
           opcode == TL_IL_LDSFLD || opcode == TAIL;
}

bool tl_is_branch(uint32_t opcode) {
    return opcode >= BR_S && opcode < SWITCH;
}

bool tl_falls_through(uint32_t opcode) {
    return opcode != JMP && opcode != TL_IL_RET && opcode != BR_S && opcode != BR && opcode != TL_IL_THROW &&
           opcode != ENDFINALLY && opcode != LEAVE && opcode != LEAVE_S && opcode != RETHROW;
}

// The first four locals have opcodes of their own.
static uint32_t local_of(tl_instruction instruction, uint32_t for_first, uint32_t with_operand) {
    if (instruction.opcode - for_first < 4) return instruction.opcode - for_first;
    return instruction.opcode == with_operand ? instruction.operand : TL_NONE;
}

uint32_t tl_local_loaded(tl_instruction instruction) {
    return local_of(instruction, LDLOC_0, LDLOC_S);
}

uint32_t tl_local_stored(tl_instruction instruction) {
    return local_of(instruction, STLOC_0, STLOC_S);
}
