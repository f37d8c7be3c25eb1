#include "recorder/kernel/unwind/instruction.h"

// We decode by ourselves because this runs while sampling. On libc's code, Zydis 4.0 takes 3 times as long
// and has no static build in Debian; Capstone 4.0 takes 10 times as long and adds 6.6 MB. A unit test checks
// ours against Zydis.
//
// What follows each opcode, sixteen to a row, as in the opcode maps of the processor's manual:
//   .  nothing       m  ModRM              b  a byte         z  a word or a doubleword
//   !  invalid       B  ModRM and a byte   w  a word         Z  ModRM and a z
//   p  (a prefix)    t  ModRM, and for `test` an immediate   v  a z or a quadword
//   e  three bytes   d  a doubleword       a  an address     x  (an escape)
//   W  ModRM and a word
static const char plain_shapes[] = "mmmmbz!!mmmmbz!x"
                                   "mmmmbz!!mmmmbz!!"
                                   "mmmmbzp!mmmmbzp!"
                                   "mmmmbzp!mmmmbzp!"
                                   "pppppppppppppppp"
                                   "................"
                                   "!!xmppppzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZ!Bmmmmmmmmmmmm"
                                   "..........!....."
                                   "aaaa....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw.xxBZe.w..b!."
                                   "mmmm!!!.mmmmmmmm"
                                   "bbbbbbbbdd!b...."
                                   "p.pp..tt......mm";
static const char escaped_shapes[] = "mmmm!.....!.!m.!"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmm!!!!mmmmmmmm"
                                     "......!.x!x!!!!!"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.Wmmmmmmm"
                                     "dddddddddddddddd"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBm!!...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum {
    REX_B = 1,
    REX_X = 2,
    REX_R = 4,
    REX_W = 8,
    HAS_SIB = 4, // As the operand; as an index it means none.
    NO_BASE = 5,
};

typedef struct {
    unsigned rex;
    bool short_operand, short_address;
} prefixes;

static int32_t read_signed(tl_cursor *code, size_t size) {
    if (size == 1) return (int8_t)tl_read_u8(code);
    if (size == 4) return tl_read_i32(code);
    tl_take(code, size);
    return 0;
}

static void read_operands(tl_cursor *code, unsigned rex, tl_instruction *instruction) {
    unsigned modrm = tl_read_u8(code), mode = modrm >> 6, base = modrm & 7;
    instruction->reg = (modrm >> 3 & 7) | (rex & REX_R ? 8 : 0);
    instruction->is_memory = mode != 3;
    if (instruction->is_memory && base == HAS_SIB) {
        unsigned sib = tl_read_u8(code);
        instruction->has_index = (sib >> 3 & 7) != HAS_SIB || rex & REX_X;
        base = sib & 7;
    }
    bool has_base = mode || base != NO_BASE;
    instruction->operand = has_base ? base | (rex & REX_B ? 8 : 0) : TL_NO_REGISTER;
    instruction->displacement = read_signed(code, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

static char shape_in_map(unsigned map, uint8_t opcode) {
    if (map == 1) return escaped_shapes[opcode] == 'B' || opcode == 0x77 ? escaped_shapes[opcode] : 'm';
    if (map == 3) return 'B';
    return map == 2 || map == 5 || map == 6 ? 'm' : '!';
}

// After 0x0f, or the first byte of a VEX or EVEX prefix.
static char read_escaped_opcode(tl_cursor *code, tl_instruction *instruction) {
    unsigned escape = instruction->opcode, next = tl_read_u8(code), map;
    if (escape == 0x0f && escaped_shapes[next] != 'x') {
        instruction->opcode = TL_ESCAPED + next;
        return escaped_shapes[next];
    }
    if (escape == 0x0f)
        map = next == 0x38 ? 2 : 3;
    else
        map = escape == 0xc5 ? 1 : next & 7;
    tl_take(code, escape == 0x62 ? 2 : escape == 0xc4);
    instruction->opcode = TL_VECTOR;
    return shape_in_map(map, tl_read_u8(code));
}

static size_t immediate_size(char shape, prefixes before, const tl_instruction *instruction) {
    size_t full = before.short_operand && !instruction->is_wide ? 2 : 4;
    switch (shape) {
    case 'b':
    case 'B': return 1;
    case 'w':
    case 'W': return 2;
    case 'e': return 3;
    case 'd': return 4;
    case 'z':
    case 'Z': return full;
    case 'v': return instruction->is_wide ? 8 : full;
    case 'a': return before.short_address ? 4 : 8;
    case 't': return (instruction->reg & 7) > 1 ? 0 : instruction->opcode & 1 ? full : 1;
    default: return 0;
    }
}

tl_instruction tl_decode_instruction(tl_cursor code) {
    const uint8_t *start = code.at;
    prefixes before = {0};
    unsigned opcode;
    while (plain_shapes[opcode = tl_read_u8(&code)] == 'p') {
        before.rex = opcode >> 4 == 4 ? opcode : 0;
        before.short_operand |= opcode == 0x66;
        before.short_address |= opcode == 0x67;
    }
    tl_instruction instruction = {.opcode = opcode,
                                  .is_wide = before.rex & REX_W,
                                  .reg = (opcode & 7) | (before.rex & REX_B ? 8 : 0),
                                  .operand = TL_NO_REGISTER};
    char shape = plain_shapes[opcode];
    if (shape == 'x') shape = read_escaped_opcode(&code, &instruction);
    if (strchr("mBWZt", shape)) read_operands(&code, before.rex, &instruction);
    instruction.immediate = read_signed(&code, immediate_size(shape, before, &instruction));
    if (shape != '!' && !code.failed && code.at - start <= TL_LONGEST_INSTRUCTION)
        instruction.size = (unsigned)(code.at - start);
    return instruction;
}
