#include "recorder/kernel/unwind/eh_frame.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    DWARF_RBP = 6,
    DWARF_RSP = 7,
    WORD = 8
};

// The stack pointer before the call.
static tl_stack_place frame_address(Dwarf_Frame *frame) {
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx ||
        (ops->number != DWARF_RSP && ops->number != DWARF_RBP) || ops->number2 > INT32_MAX / 2)
        return (tl_stack_place){0};
    return (tl_stack_place){ops->number == DWARF_RSP ? TL_BASE_SP : TL_BASE_BP, (int32_t)ops->number2};
}

static tl_unwind_rule rule_of(Dwarf_Frame *frame) {
    bool is_signal = false;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (is_signal) return (tl_unwind_rule){.kind = TL_RULE_SIGNAL};
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, return_register, room, &ops, &count) != 0) return (tl_unwind_rule){0};
    if (!count && ops) return (tl_unwind_rule){.kind = TL_RULE_OUTERMOST}; // Undefined.
    tl_stack_place top = frame_address(frame);
    if (!top.base || dwarf_frame_register(frame, DWARF_RBP, room, &ops, &count) != 0)
        return (tl_unwind_rule){0};
    tl_unwind_rule rule = {TL_RULE_CALL, {top.base, top.offset - WORD}, {0}};
    if (!count) return rule;
    if (count != 2 || ops[0].atom != DW_OP_call_frame_cfa || ops[1].atom != DW_OP_plus_uconst ||
        0 - ops[1].number > INT32_MAX / 2)
        return (tl_unwind_rule){0};
    rule.saved_bp = (tl_stack_place){top.base, top.offset + (int32_t)ops[1].number};
    // The tables go on listing a register after the epilog has popped it.
    if (top.base == TL_BASE_SP && rule.saved_bp.offset < 0) rule.saved_bp.base = TL_BASE_NONE;
    return rule;
}

tl_unwind_rule tl_eh_frame_rule(Dwarf_CFI *table, uint64_t address) {
    Dwarf_Frame *frame = NULL;
    if (!table || dwarf_cfi_addrframe(table, address, &frame) != 0) return (tl_unwind_rule){0};
    tl_unwind_rule rule = rule_of(frame);
    free(frame);
    return rule;
}
