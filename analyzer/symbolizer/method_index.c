#include "analyzer/symbolizer/method_index.h"

const tl_runtime_method *tl_runtime_method_of(const tl_trace *trace, const tl_code_range *code) {
    uint32_t index = tl_runtime_method_at(&trace->inlining, code->method_id, code->time);
    const tl_runtime_method *method = index == TL_NONE ? NULL : &trace->inlining.methods.items[index];
    return method && method->token == code->token ? method : NULL;
}

// Two modules' keys can be equal, so what it finds is checked.
static uint64_t token_key(uint64_t module_id, uint32_t token) {
    return module_id << 24 ^ token;
}

// Shared code is compiled for __Canon, or for a struct that has it as an argument. The runtime loads __Canon
// before any of those, and so gives it the lowest id.
static void look_for_shared_type(tl_method_index *index, const tl_code_range *code) {
    const tl_runtime_method *method =
        tl_is_shared_generic(code) ? tl_runtime_method_of(index->trace, code) : NULL;
    if (!method || method->argument_count != 1) return;
    uint64_t id = index->trace->inlining.argument_ids.items[method->first_argument];
    if ((!index->shared_type || id < index->shared_type) && !strstr(code->name, TL_SHARED_TYPE))
        index->shared_type = id;
}

static bool index_code(tl_arena *arena, tl_method_index *index) {
    const tl_code_array *all = &index->trace->code;
    const tl_inlining *inlining = &index->trace->inlining;
    // A method has about two events: one for each tier, or one more in the rundown.
    if (!tl_map_reserve(arena, &index->code_by_token, all->count / 2) ||
        !(index->code_by_method = tl_new_indices(arena, inlining->methods.count)))
        return false;
    for (uint32_t i = 0; i < all->count; i++) {
        const tl_code_range *code = &all->items[i],
                            *ahead = &all->items[TL_MIN(i + TL_SLOTS_AHEAD, all->count - 1)];
        tl_map_prefetch(&index->code_by_token, token_key(ahead->module_id, ahead->token));
        tl_map_prefetch(&inlining->method_by_id, ahead->method_id);
        if (!code->name) continue;
        look_for_shared_type(index, code);
        uint32_t latest = tl_map_get(&inlining->method_by_id, code->method_id);
        if (latest != TL_NONE) index->code_by_method[latest] = i;
        if (!tl_map_put(arena, &index->code_by_token, token_key(code->module_id, code->token), i))
            return false;
    }
    for (size_t i = inlining->methods.count; i-- > 0;) {
        uint32_t previous = inlining->methods.items[i].previous;
        if (previous != TL_NONE) index->code_by_method[previous] = index->code_by_method[i];
    }
    return true;
}

static bool index_types(tl_arena *arena, tl_method_index *index) {
    const tl_inlining *inlining = &index->trace->inlining;
    for (uint32_t i = 0; i < inlining->methods.count; i++) {
        const tl_runtime_method *method = &inlining->methods.items[i];
        uint32_t *member = tl_map_at(arena, &index->member_by_type, method->type_id);
        if (!member) return false;
        if (*member == TL_NONE || tl_named_code_of(index, method)) *member = i;
    }
    return true;
}

bool tl_index_methods(tl_arena *arena, const tl_trace *trace, tl_method_index *index) {
    tl_method_index built = {.trace = trace};
    if (!index_code(arena, &built) || !index_types(arena, &built)) return false;
    *index = built;
    return true;
}

static const tl_code_range *checked(const tl_method_index *index, uint32_t found,
                                    const tl_runtime_method *method) {
    const tl_code_range *code = found == TL_NONE ? NULL : &index->trace->code.items[found];
    return code && code->token == method->token && code->module_id == method->module_id ? code : NULL;
}

const tl_code_range *tl_named_code_of(const tl_method_index *index, const tl_runtime_method *method) {
    if (!method->id) return NULL;
    return checked(index, index->code_by_method[method - index->trace->inlining.methods.items], method);
}

const tl_code_range *tl_named_code_of_token(const tl_method_index *index, const tl_runtime_method *method) {
    return checked(index, tl_map_get(&index->code_by_token, token_key(method->module_id, method->token)),
                   method);
}

const tl_runtime_method *tl_member_of_type(const tl_method_index *index, uint64_t type_id) {
    uint32_t member = type_id ? tl_map_get(&index->member_by_type, type_id) : TL_NONE;
    return member == TL_NONE ? NULL : &index->trace->inlining.methods.items[member];
}
