#include "recorder/kernel/unwind/code_walk.h"

#include "recorder/kernel/unwind/instruction.h"

enum {
    RSP = 4,
    RBP = 5,
    WORD = 8,
    LARGEST_FRAME = 1 << 28,
    MOST_INSTRUCTIONS = 20000,
    MOST_FORKS = 128,
    BRANCH_SLOTS = 1024,
    WINDOW_SIZE = 1024,
};

// What rbp holds, in terms of the registers where the walk began.
typedef struct {
    tl_stack_place place;
    bool is_loaded; // It is the word at that place, not the place itself.
} frame_pointer;

typedef struct {
    uint64_t address;
    tl_stack_place sp;
    frame_pointer bp;
    // A push that is only walked has not happened yet, so its pop cannot be read from the stack.
    tl_stack_place pushed_at;
    frame_pointer pushed;
    bool just_added, just_called;
} path;

typedef enum {
    GOES_ON,
    RETURNS,
    LEADS_NOWHERE
} outcome;

typedef struct {
    tl_code_source source;
    uint64_t window_start;
    size_t window_size;
    uint8_t window[WINDOW_SIZE];
    path forks[MOST_FORKS];
    size_t fork_count, branch_count;
    uint32_t branches[BRANCH_SLOTS]; // The low halves of the addresses of those passed.
} walk;

static tl_instruction fetch(walk *walker, uint64_t address) {
    uint64_t at = address - walker->window_start;
    if (at > walker->window_size || walker->window_size - at < TL_LONGEST_INSTRUCTION) {
        walker->window_start = address;
        walker->window_size =
            walker->source.read(walker->source.context, address, walker->window, WINDOW_SIZE);
        at = 0;
    }
    return tl_decode_instruction(tl_cursor_of(walker->window + at, walker->window_size - at));
}

static bool is_new_branch(walk *walker, uint64_t address) {
    uint32_t key = (uint32_t)address, slot = key % BRANCH_SLOTS;
    while (walker->branches[slot] && walker->branches[slot] != key) slot = (slot + 1) % BRANCH_SLOTS;
    if (walker->branches[slot] || walker->branch_count == BRANCH_SLOTS - 1) return false;
    walker->branches[slot] = key;
    walker->branch_count++;
    return true;
}

static tl_stack_place moved(tl_stack_place place, int64_t distance) {
    int64_t offset = place.offset + distance;
    return offset < -LARGEST_FRAME || offset > LARGEST_FRAME ? (tl_stack_place){0}
                                                             : (tl_stack_place){place.base, (int32_t)offset};
}

static tl_stack_place value_of(const path *at, unsigned reg) {
    if (reg == RSP) return at->sp;
    return reg == RBP && !at->bp.is_loaded ? at->bp.place : (tl_stack_place){0};
}

static void assign(path *at, unsigned reg, tl_stack_place value) {
    if (reg == RSP) at->sp = value;
    if (reg == RBP) at->bp = (frame_pointer){value, false};
}

static void load(path *at, unsigned reg, tl_stack_place from) {
    assign(at, reg, (tl_stack_place){0});
    if (reg != RBP || !from.base) return;
    bool is_own_push = from.base == at->pushed_at.base && from.offset == at->pushed_at.offset;
    at->bp = is_own_push ? at->pushed : (frame_pointer){from, true};
}

static void push(path *at, unsigned reg) {
    at->sp = moved(at->sp, -WORD);
    if (reg != RBP || at->pushed_at.base) return;
    at->pushed_at = at->sp;
    at->pushed = at->bp;
}

static void pop(path *at, unsigned reg) {
    tl_stack_place from = at->sp;
    at->sp = moved(from, WORD);
    load(at, reg, from);
    if (from.base == at->pushed_at.base && from.offset == at->pushed_at.offset)
        at->pushed_at.base = TL_BASE_NONE;
}

static void follow_registers(path *at, const tl_instruction *next) {
    const tl_stack_place unknown = {0};
    tl_stack_place operand =
        next->has_index ? unknown : moved(value_of(at, next->operand), next->displacement);
    unsigned written = next->is_memory ? TL_NO_REGISTER : next->operand, extension = next->reg & 7;
    switch (next->opcode) {
    case 0x68: // push an immediate
    case 0x6a:
    case 0x9c: push(at, TL_NO_REGISTER); break;
    case 0x8f:
    case 0x9d: pop(at, written); break;
    case 0xff:
        if (extension == 6) push(at, written);
        break;
    case 0xc9: // leave
        at->sp = value_of(at, RBP);
        pop(at, RBP);
        break;
    case 0x81: // add (0), sub (5), cmp (7) and others, with an immediate
    case 0x83:
        if (extension == 0)
            assign(at, written, moved(operand, next->immediate));
        else if (extension == 5)
            assign(at, written, moved(operand, -(int64_t)next->immediate));
        else if (extension != 7)
            assign(at, written, unknown);
        break;
    case 0x89: assign(at, written, value_of(at, next->reg)); break; // mov
    case 0x8b: (next->is_memory ? load : assign)(at, next->reg, operand); break;
    case 0x8d: assign(at, next->reg, operand); break; // lea
    case 0x01:                                        // add, and and sub
    case 0x21:
    case 0x29: assign(at, written, unknown); break;
    case 0x03:
    case 0x23:
    case 0x2b: assign(at, next->reg, unknown); break;
    default:
        if (next->opcode >> 3 == 0x50 >> 3) push(at, next->reg);
        if (next->opcode >> 3 == 0x58 >> 3) pop(at, next->reg);
    }
}

// A jump through a table stays in the method, and so does one straight after a call, by which .NET 11 leaves
// a loop for its OSR code. Any other is a tail call, which leaves the stack as a return does.
static bool keeps_frame(const path *at, const tl_instruction *jump) {
    if (at->just_called) return true;
    return jump->is_memory ? jump->has_index : at->just_added && !jump->is_wide;
}

static outcome step(walk *walker, path *at) {
    tl_instruction next = fetch(walker, at->address);
    unsigned opcode = next.opcode;
    if (!next.size || opcode == 0xcc || opcode == 0xf4 || opcode == TL_ESCAPED + 0x0b) return LEADS_NOWHERE;
    if (opcode == 0xc3 || opcode == 0xc2) return RETURNS;
    if (opcode == 0xff && (next.reg & 7) == 4) return keeps_frame(at, &next) ? LEADS_NOWHERE : RETURNS;
    bool jumps = opcode == 0xe9 || opcode == 0xeb,
         may_jump = opcode >> 4 == 0x7 || opcode >> 4 == (TL_ESCAPED + 0x80) >> 4;
    if ((jumps || may_jump) && !is_new_branch(walker, at->address)) return LEADS_NOWHERE;
    follow_registers(at, &next);
    at->just_added = opcode == 0x01 || opcode == 0x03;
    at->just_called = opcode == 0xe8 || (opcode == 0xff && (next.reg & 7) == 2);
    at->address += next.size;
    uint64_t target = at->address + (uint64_t)(int64_t)next.immediate;
    if (may_jump && walker->fork_count < MOST_FORKS) {
        walker->forks[walker->fork_count] = *at;
        walker->forks[walker->fork_count++].address = target;
    }
    if (jumps) at->address = target;
    return GOES_ON;
}

static tl_unwind_rule rule_at_return(const path *at) {
    bool keeps_bp = !at->bp.is_loaded && at->bp.place.base == TL_BASE_BP && !at->bp.place.offset;
    if (!at->sp.base || (at->sp.base == TL_BASE_SP && at->sp.offset < 0) || !(keeps_bp || at->bp.is_loaded))
        return (tl_unwind_rule){0};
    return (tl_unwind_rule){TL_RULE_CALL, at->sp, keeps_bp ? (tl_stack_place){0} : at->bp.place};
}

tl_unwind_rule tl_walk_code(tl_code_source source, uint64_t address, bool follows_call) {
    walk walker = {.source = source};
    path at = {.address = address,
               .sp = {TL_BASE_SP, 0},
               .bp = {{TL_BASE_BP, 0}, false},
               .just_called = follows_call};
    for (unsigned steps = 0; steps < MOST_INSTRUCTIONS; steps++) {
        outcome result = step(&walker, &at);
        if (result == GOES_ON) continue;
        tl_unwind_rule rule = result == RETURNS ? rule_at_return(&at) : (tl_unwind_rule){0};
        if (rule.kind || !walker.fork_count) return rule;
        at = walker.forks[--walker.fork_count];
    }
    return (tl_unwind_rule){0};
}
