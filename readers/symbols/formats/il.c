#include "readers/symbols/formats/il.h"

#include "base/array.h"

enum {
    FORMAT_MASK = 3,
    TINY_FORMAT = 2,
    FAT_FORMAT = 3,
    FAT_HEADER_READ = 8,
    SWITCH = 0x45,
    TWO_BYTE_PREFIX = 0xfe
};

// The opcodes that have an operand, in order.
static const struct {
    uint16_t first, last;
    uint8_t size;
} operands[] = {
    {0x0e, 0x13, 1},     // ldarg.s to stloc.s
    {0x1f, 0x1f, 1},     // ldc.i4.s
    {0x20, 0x20, 4},     // ldc.i4
    {0x21, 0x21, 8},     // ldc.i8
    {0x22, 0x22, 4},     // ldc.r4
    {0x23, 0x23, 8},     // ldc.r8
    {0x27, 0x29, 4},     // jmp, call, calli
    {0x2b, 0x37, 1},     // Short branches
    {0x38, 0x45, 4},     // Long branches, and the number of a switch's targets
    {0x6f, 0x75, 4},     // callvirt to isinst
    {0x79, 0x79, 4},     // unbox
    {0x7b, 0x81, 4},     // ldfld to stobj
    {0x8c, 0x8d, 4},     // box, newarr
    {0x8f, 0x8f, 4},     // ldelema
    {0xa3, 0xa5, 4},     // ldelem, stelem, unbox.any
    {0xc2, 0xc2, 4},     // refanyval
    {0xc6, 0xc6, 4},     // mkrefany
    {0xd0, 0xd0, 4},     // ldtoken
    {0xdd, 0xdd, 4},     // leave
    {0xde, 0xde, 1},     // leave.s
    {0xfe06, 0xfe07, 4}, // ldftn, ldvirtftn
    {0xfe09, 0xfe0e, 2}, // ldarg to stloc
    {0xfe12, 0xfe12, 1}, // unaligned.
    {0xfe15, 0xfe16, 4}, // initobj, constrained.
    {0xfe19, 0xfe19, 1}, // no.
    {0xfe1c, 0xfe1c, 4}, // sizeof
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
    for (size_t i = 0; i < TL_COUNT_OF(operands) && operands[i].first <= instruction.opcode; i++) {
        if (instruction.opcode > operands[i].last) continue;
        if (operands[i].size == sizeof instruction.token)
            instruction.token = tl_read_u32(code);
        else
            tl_take(code, operands[i].size);
    }
    if (instruction.opcode == SWITCH) tl_take(code, (uint64_t)instruction.token * sizeof(uint32_t));
    return instruction;
}
