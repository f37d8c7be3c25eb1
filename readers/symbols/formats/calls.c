#include "readers/symbols/formats/calls.h"

#include "base/hash.h"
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

typedef struct tl_call_target {
    const char *name, *type;
    uint32_t method;
    uint32_t closure; // Its type's row if that is a closure, or 0.
    uint32_t parameters;
    bool has_this, has_result;
} call_target;

// Follows the evaluation stack and the locals through the method. A value is the TypeDef row of the closure
// that it holds, or 0.
typedef struct {
    tl_arena *arena, *scratch;
    tl_metadata *metadata;
    tl_call_targets *targets;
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

static void read_signature(tl_metadata *metadata, tl_row method, call_target *target) {
    unsigned column = method.table == TL_TABLE_METHOD_DEF ? METHOD_SIGNATURE : MEMBER_SIGNATURE;
    tl_cursor signature = tl_cursor_from(tl_metadata_blob(metadata, method, column), 0);
    uint8_t convention = tl_read_u8(&signature);
    if (convention & IS_GENERIC) tl_read_compressed(&signature);
    target->parameters = tl_read_compressed(&signature);
    uint8_t result = tl_read_u8(&signature);
    for (; result == REQUIRED_MODIFIER || result == OPTIONAL_MODIFIER; result = tl_read_u8(&signature))
        tl_read_compressed(&signature);
    target->has_this = convention & HAS_THIS;
    target->has_result = result != VOID;
}

static tl_closure describe_closure(tl_metadata *metadata, uint32_t row) {
    if (!row) return (tl_closure){0};
    tl_row type = {TL_TABLE_TYPE_DEF, row}, next = {TL_TABLE_TYPE_DEF, row + 1};
    uint32_t limit = metadata->tables[TL_TABLE_METHOD_DEF].count;
    bool is_last = row >= metadata->tables[TL_TABLE_TYPE_DEF].count;
    return (tl_closure){name_of_type(metadata, type), tl_metadata_value(metadata, type, TYPE_METHODS) - 1,
                        is_last ? limit : TL_MIN(tl_metadata_value(metadata, next, TYPE_METHODS) - 1, limit)};
}

static uint64_t member_key(uint32_t type, uint32_t signature, const char *name) {
    return tl_hash_with(name, strlen(name), tl_pair(type, signature));
}

// Types share no methods, so only a damaged file can run out of them.
static bool index_members(tl_call_targets *targets, tl_metadata *metadata, uint32_t type) {
    if (tl_map_get(&targets->indexed_types, type) != TL_NONE) return true;
    tl_closure members = describe_closure(metadata, type);
    uint32_t most = metadata->tables[TL_TABLE_METHOD_DEF].count;
    for (uint32_t i = members.first_method; i < members.end_method && targets->indexed_methods++ < most;
         i++) {
        tl_row row = {TL_TABLE_METHOD_DEF, i + 1};
        uint64_t key = member_key(type, tl_metadata_value(metadata, row, METHOD_SIGNATURE),
                                  tl_name_of_method(metadata, row));
        uint32_t *method = tl_map_at(targets->arena, &targets->method_by_member, key);
        if (!method) return false;
        if (*method == TL_NONE) *method = i;
    }
    return tl_map_put(targets->arena, &targets->indexed_types, type, 0);
}

// A member of a generic type is called through a reference, even in its own assembly.
static uint32_t defined_method(il_walker *walker, tl_row method, tl_row type, const char *name) {
    if (method.table == TL_TABLE_METHOD_DEF) return method.row - 1;
    if (type.table != TL_TABLE_TYPE_DEF || !type.row ||
        !index_members(walker->targets, walker->metadata, type.row))
        return TL_NONE;
    uint32_t signature = tl_metadata_value(walker->metadata, method, MEMBER_SIGNATURE);
    return tl_map_get(&walker->targets->method_by_member, member_key(type.row, signature, name));
}

// It has no name if the token is no method's.
static call_target describe_target(il_walker *walker, uint32_t token) {
    tl_metadata *metadata = walker->metadata;
    tl_row method = tl_row_of(token);
    if (method.table == TL_TABLE_METHOD_SPEC) method = tl_metadata_link(metadata, method, 0);
    if (!tl_is_method_row(method)) return (call_target){0};
    tl_row type = tl_declaring_type(metadata, method);
    call_target target = {.name = tl_name_of_method(metadata, method),
                          .type = name_of_type(metadata, type),
                          .closure = as_closure(metadata, type)};
    target.method = defined_method(walker, method, type, target.name);
    read_signature(metadata, method, &target);
    return target;
}

// NULL when there is no memory.
static const call_target *target_of(il_walker *walker, uint32_t token) {
    tl_call_targets *targets = walker->targets;
    uint32_t known = tl_map_get(&targets->target_by_token, token);
    if (known != TL_NONE) return &targets->targets.items[known];
    call_target target = describe_target(walker, token);
    bool ok =
        tl_ok(targets->arena->diag) && TL_PUSH(targets->arena, &targets->targets, target) &&
        tl_map_put(targets->arena, &targets->target_by_token, token, (uint32_t)targets->targets.count - 1);
    return ok ? &TL_LAST(&targets->targets) : NULL;
}

static bool add_call(il_walker *walker, tl_instruction instruction, uint32_t il_offset, tl_cursor following) {
    const call_target *target = target_of(walker, instruction.token);
    if (!target || !target->name) return target != NULL;
    bool is_construction = instruction.opcode == TL_IL_NEWOBJ;
    uint32_t closure = pop(walker, target->parameters + (target->has_this && !is_construction));
    tl_call call = {.il_offset = il_offset,
                    .name = target->name,
                    .type = target->type,
                    .method = target->method,
                    .is_virtual = instruction.opcode == TL_IL_CALLVIRT,
                    .is_last = !is_construction && tl_read_u8(&following) == TL_IL_RET,
                    .closure = describe_closure(walker->metadata, closure),
                    .idle_from = walker->work_end,
                    .idle_until = UINT32_MAX};
    if (is_construction || target->has_result) push(walker, is_construction ? target->closure : 0);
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

bool tl_read_method_il(tl_arena *arena, const tl_pe *pe, tl_metadata *metadata, tl_call_targets *targets,
                       uint32_t method, tl_method_il *il) {
    tl_row row = {TL_TABLE_METHOD_DEF, method + 1};
    tl_cursor code = tl_code_of(pe, metadata, row);
    *il = (tl_method_il){.size = (uint32_t)tl_left(&code)};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = walk(
        &(il_walker){.arena = arena, .scratch = &scratch, .metadata = metadata, .targets = targets, .il = il},
        code);
    tl_arena_free(&scratch);
    return ok;
}
