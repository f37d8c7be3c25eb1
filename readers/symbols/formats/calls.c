#include "readers/symbols/formats/calls.h"

#include "base/map.h"
#include "readers/symbols/formats/columns.h"
#include "readers/symbols/formats/il.h"
#include "readers/symbols/formats/members.h"

enum {
    DEEPEST_STACK = 256,
    MOST_LOCALS = 256,
    // In a signature.
    HAS_THIS = 0x20,
    IS_GENERIC = 0x10,
    VOID = 0x01,
    REQUIRED_MODIFIER = 0x1f,
    OPTIONAL_MODIFIER = 0x20
};

// Follows the evaluation stack and the locals through the method. A value is the TypeDef row of the closure
// that it holds, or 0.
typedef struct {
    tl_arena *arena, *scratch;
    tl_metadata *metadata;
    tl_method_il *il;
    uint32_t stack[DEEPEST_STACK], locals[MOST_LOCALS], depth;
    tl_map depth_at_target; // By IL offset.
    uint32_t work_end;      // Where the last instruction that computes something ended.
} il_walker;

static void push(il_walker *walker, uint32_t value) {
    if (walker->depth < DEEPEST_STACK) walker->stack[walker->depth++] = value;
}

// Gives the first of the values that is a closure.
static uint32_t pop(il_walker *walker, uint32_t count) {
    uint32_t closure = 0;
    for (; count && walker->depth; count--)
        if (walker->stack[--walker->depth]) closure = walker->stack[walker->depth];
    return closure;
}

static const char *name_of_type(tl_metadata *metadata, tl_row type) {
    bool has_name = type.row && (type.table == TL_TABLE_TYPE_DEF || type.table == TL_TABLE_TYPE_REF);
    return has_name ? tl_metadata_string(metadata, type, TYPE_NAME) : "";
}

static uint32_t as_closure(tl_metadata *metadata, tl_row type) {
    return type.table == TL_TABLE_TYPE_DEF && strchr(name_of_type(metadata, type), '@') ? type.row : 0;
}

static tl_stack_effect effect_of_call(tl_metadata *metadata, tl_row method, bool is_construction) {
    unsigned column = method.table == TL_TABLE_METHOD_DEF ? METHOD_SIGNATURE : MEMBER_SIGNATURE;
    tl_cursor signature = tl_cursor_from(tl_metadata_blob(metadata, method, column), 0);
    uint8_t convention = tl_read_u8(&signature);
    if (convention & IS_GENERIC) tl_read_compressed(&signature);
    uint32_t parameters = tl_read_compressed(&signature);
    uint8_t result = tl_read_u8(&signature);
    for (; result == REQUIRED_MODIFIER || result == OPTIONAL_MODIFIER; result = tl_read_u8(&signature))
        tl_read_compressed(&signature);
    if (is_construction) return (tl_stack_effect){parameters, 1};
    return (tl_stack_effect){parameters + ((convention & HAS_THIS) != 0), result != VOID};
}

static tl_closure describe_closure(tl_metadata *metadata, uint32_t row) {
    if (!row) return (tl_closure){0};
    tl_row type = {TL_TABLE_TYPE_DEF, row}, next = {TL_TABLE_TYPE_DEF, row + 1};
    uint32_t limit = metadata->tables[TL_TABLE_METHOD_DEF].count;
    bool is_last = row >= metadata->tables[TL_TABLE_TYPE_DEF].count;
    return (tl_closure){name_of_type(metadata, type), tl_metadata_value(metadata, type, TYPE_METHODS) - 1,
                        is_last ? limit : TL_MIN(tl_metadata_value(metadata, next, TYPE_METHODS) - 1, limit)};
}

// A member of a generic type is called through a reference, even in its own assembly.
static uint32_t defined_method(tl_metadata *metadata, tl_row method, tl_row type, const char *name) {
    if (method.table == TL_TABLE_METHOD_DEF) return method.row - 1;
    if (type.table != TL_TABLE_TYPE_DEF || !type.row) return TL_NONE;
    tl_closure members = describe_closure(metadata, type.row);
    tl_bytes signature = tl_metadata_blob(metadata, method, MEMBER_SIGNATURE);
    for (uint32_t i = members.first_method; i < members.end_method; i++) {
        tl_row candidate = {TL_TABLE_METHOD_DEF, i + 1};
        if (tl_metadata_blob(metadata, candidate, METHOD_SIGNATURE).data == signature.data &&
            strcmp(tl_name_of_method(metadata, candidate), name) == 0)
            return i;
    }
    return TL_NONE;
}

static bool add_call(il_walker *walker, tl_instruction instruction, uint32_t il_offset, tl_cursor following) {
    tl_metadata *metadata = walker->metadata;
    tl_row method = tl_row_of(instruction.token);
    if (method.table == TL_TABLE_METHOD_SPEC) method = tl_metadata_link(metadata, method, 0);
    if (!tl_is_method_row(method)) return true;
    bool is_construction = instruction.opcode == TL_IL_NEWOBJ;
    tl_row type = tl_declaring_type(metadata, method);
    tl_stack_effect effect = effect_of_call(metadata, method, is_construction);
    tl_call call = {.il_offset = il_offset,
                    .name = tl_name_of_method(metadata, method),
                    .type = name_of_type(metadata, type),
                    .is_virtual = instruction.opcode == TL_IL_CALLVIRT,
                    .is_last = !is_construction && tl_read_u8(&following) == TL_IL_RET,
                    .closure = describe_closure(metadata, pop(walker, effect.pops)),
                    .idle_from = walker->work_end,
                    .idle_until = UINT32_MAX};
    call.method = defined_method(metadata, method, type, call.name);
    if (effect.pushes) push(walker, is_construction ? as_closure(metadata, type) : 0);
    return TL_PUSH(walker->arena, &walker->il->calls, call);
}

// A closure that captures nothing is kept in a static field of its own type.
static uint32_t value_loaded(il_walker *walker, tl_instruction instruction) {
    uint32_t local = tl_local_loaded(instruction);
    if (local < MOST_LOCALS) return walker->locals[local];
    tl_row field = tl_row_of(instruction.token);
    if (instruction.opcode != TL_IL_LDSFLD ||
        (field.table != TL_TABLE_FIELD && field.table != TL_TABLE_MEMBER_REF))
        return 0;
    return as_closure(walker->metadata, tl_declaring_type(walker->metadata, field));
}

static void move_values(il_walker *walker, tl_instruction instruction) {
    tl_stack_effect effect = tl_stack_effect_of(instruction.opcode);
    uint32_t taken = pop(walker, effect.pops), local = tl_local_stored(instruction);
    if (local < MOST_LOCALS) walker->locals[local] = taken;
    for (uint32_t i = 0; i < effect.pushes; i++)
        push(walker, instruction.opcode == TL_IL_DUP ? taken : value_loaded(walker, instruction));
}

// Code after a jump starts with the stack of whatever jumps to it, or else with an empty one.
static bool follow_jump(il_walker *walker, tl_instruction instruction, uint32_t next) {
    if (tl_is_branch(instruction.opcode) &&
        !tl_map_put(walker->scratch, &walker->depth_at_target, next + instruction.operand, walker->depth))
        return false;
    if (tl_falls_through(instruction.opcode)) return true;
    uint32_t depth = tl_map_get(&walker->depth_at_target, next);
    walker->depth = depth == TL_NONE ? 0 : depth;
    return true;
}

static bool step(il_walker *walker, tl_instruction instruction, uint32_t il_offset, tl_cursor following) {
    uint32_t opcode = instruction.opcode;
    if (opcode == TL_IL_CALL || opcode == TL_IL_CALLVIRT || opcode == TL_IL_NEWOBJ)
        return add_call(walker, instruction, il_offset, following);
    move_values(walker, instruction);
    return opcode != TL_IL_THROW ||
           TL_PUSH(walker->arena, &walker->il->calls, (tl_call){.il_offset = il_offset, .method = TL_NONE});
}

static bool walk(il_walker *walker, tl_cursor code) {
    tl_call_array *calls = &walker->il->calls;
    for (const uint8_t *start = code.at; tl_left(&code);) {
        uint32_t il_offset = (uint32_t)(code.at - start);
        tl_instruction instruction = tl_read_instruction(&code);
        uint32_t next = (uint32_t)(code.at - start);
        bool computes = !tl_only_moves_values(instruction.opcode);
        if (computes && calls->count && TL_LAST(calls).idle_until == UINT32_MAX)
            TL_LAST(calls).idle_until = il_offset;
        if (!step(walker, instruction, il_offset, code) || !follow_jump(walker, instruction, next))
            return false;
        if (computes) walker->work_end = next;
    }
    return true;
}

bool tl_read_method_il(tl_arena *arena, const tl_pe *pe, tl_metadata *metadata, uint32_t method,
                       tl_method_il *il) {
    tl_row row = {TL_TABLE_METHOD_DEF, method + 1};
    tl_cursor code = tl_code_of(pe, metadata, row);
    *il = (tl_method_il){.size = (uint32_t)tl_left(&code),
                         .outermost_type = tl_outermost_type(metadata, tl_declaring_type(metadata, row)).row};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = walk(&(il_walker){.arena = arena, .scratch = &scratch, .metadata = metadata, .il = il}, code);
    tl_arena_free(&scratch);
    return ok;
}
