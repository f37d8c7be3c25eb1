#include "analyzer/symbolizer/instantiations.h"

#include "base/text.h"
#include "dotnet/display_names.h"

#define SHARED_TYPE "System.__Canon"

const tl_runtime_method *tl_runtime_method_of(const tl_trace *trace, const tl_code_range *code) {
    uint32_t index = tl_runtime_method_at(&trace->inlining, code->method_id, code->time);
    const tl_runtime_method *method = index == TL_NONE ? NULL : &trace->inlining.methods.items[index];
    return method && method->token == code->token ? method : NULL;
}

const tl_module *tl_module_of_runtime_method(const tl_methods *methods, const tl_runtime_method *method) {
    return tl_module_of(methods->code,
                        &(tl_code_range){.module_id = method->module_id, .time = method->time});
}

// Two modules' keys can be equal, so what it finds is checked.
static uint64_t token_key(uint64_t module_id, uint32_t token) {
    return module_id << 24 ^ token;
}

// Shared code is compiled for __Canon, or for a struct that has it as an argument. The runtime loads __Canon
// before any of those, and so gives it the lowest id.
static void look_for_shared_type(tl_methods *methods, const tl_code_range *code) {
    const tl_runtime_method *method = tl_runtime_method_of(methods->trace, code);
    if (!method || method->argument_count != 1 || !tl_is_shared_generic(code) ||
        strstr(code->name, SHARED_TYPE))
        return;
    uint64_t id = methods->trace->inlining.argument_ids.items[method->first_argument];
    if (!methods->shared_type || id < methods->shared_type) methods->shared_type = id;
}

static bool index_code(tl_methods *methods) {
    const tl_code_array *all = &methods->trace->code;
    // A method has about two events: one for each tier, or one more in the rundown.
    if (!tl_map_reserve(methods->scratch, &methods->code_by_method, all->count / 2) ||
        !tl_map_reserve(methods->scratch, &methods->code_by_token, all->count / 2))
        return false;
    for (uint32_t i = 0; i < all->count; i++) {
        const tl_code_range *code = &all->items[i];
        if (!code->name) continue;
        look_for_shared_type(methods, code);
        if (!tl_map_put(methods->scratch, &methods->code_by_method, code->method_id, i) ||
            !tl_map_put(methods->scratch, &methods->code_by_token, token_key(code->module_id, code->token),
                        i))
            return false;
    }
    return true;
}

static const tl_code_range *checked(const tl_methods *methods, uint32_t index,
                                    const tl_runtime_method *method) {
    const tl_code_range *code = index == TL_NONE ? NULL : &methods->trace->code.items[index];
    return code && code->token == method->token && code->module_id == method->module_id ? code : NULL;
}

static const tl_code_range *code_of(const tl_methods *methods, const tl_runtime_method *method) {
    return checked(methods, tl_map_get(&methods->code_by_method, method->id), method);
}

// Of any instantiation.
static const tl_code_range *code_of_token(const tl_methods *methods, const tl_runtime_method *method) {
    return checked(methods, tl_map_get(&methods->code_by_token, token_key(method->module_id, method->token)),
                   method);
}

// A compiled member is the better witness, since its event spells the type with its arguments.
static bool index_types(tl_methods *methods) {
    const tl_inlining *inlining = &methods->trace->inlining;
    for (uint32_t i = 0; i < inlining->methods.count; i++) {
        const tl_runtime_method *method = &inlining->methods.items[i];
        uint32_t *member = tl_map_at(methods->scratch, &methods->member_by_type, method->type_id);
        if (!member) return false;
        if (*member == TL_NONE || code_of(methods, method)) *member = i;
    }
    return true;
}

static bool index_trace(tl_methods *methods) {
    if (!methods->is_indexed) methods->is_indexed = index_code(methods) && index_types(methods);
    return methods->is_indexed;
}

// From its assembly, or else from another instantiation. The type has no arguments.
static bool name_by_token(tl_methods *methods, const tl_runtime_method *method, const tl_module *module,
                          tl_member_name *name) {
    const tl_symbol_finder *finder = &methods->finder;
    const tl_code_range *other = code_of_token(methods, method);
    uint32_t row = tl_token_index(method->token, TL_TOKEN_METHOD);
    *name = (tl_member_name){0};
    if (!other || !other->type_length)
        return !module || !finder->find || row == TL_NONE ||
               finder->name_method(finder->context, methods->scratch, module, row, name);
    name->method = other->name + other->type_length + 1;
    name->type =
        tl_copy(methods->scratch, other->name, TL_MIN(strcspn(other->name, "["), other->type_length));
    return name->type != NULL;
}

static const tl_runtime_method *member_of(const tl_methods *methods, uint64_t type_id) {
    uint32_t index = type_id ? tl_map_get(&methods->member_by_type, type_id) : TL_NONE;
    return index == TL_NONE ? NULL : &methods->trace->inlining.methods.items[index];
}

// With its arguments. NULL if no method of the type was compiled, or on failure.
static const char *spelling_of_type(tl_methods *methods, uint64_t type_id) {
    const tl_runtime_method *member = member_of(methods, type_id);
    const tl_code_range *code = member ? code_of(methods, member) : NULL;
    return code && code->type_length ? tl_copy(methods->scratch, code->name, code->type_length) : NULL;
}

bool tl_name_runtime_method(tl_methods *methods, const tl_runtime_method *method, const tl_module *module,
                            tl_function *function) {
    if (!index_trace(methods)) return false;
    const tl_code_range *code = code_of(methods, method), *any = code ? code : code_of_token(methods, method);
    *function = (tl_function){.signature = any ? any->signature : ""};
    if (code) {
        function->name = code->name;
        function->type_length = code->type_length;
        return true;
    }
    tl_member_name name;
    if (!name_by_token(methods, method, module, &name) || !name.type) return tl_ok(methods->scratch->diag);
    const char *spelled = spelling_of_type(methods, method->type_id), *type = spelled ? spelled : name.type;
    function->name = tl_format(methods->scratch, "%s.%s", type, name.method);
    function->type_length = (uint32_t)strlen(type);
    return tl_ok(methods->scratch->diag);
}

// A type is known by name only through a method of it that was compiled or inlined. The others are numbered.
static const char *name_of_type(tl_methods *methods, uint64_t type_id) {
    if (type_id == methods->shared_type) return SHARED_TYPE;
    const tl_runtime_method *member = member_of(methods, type_id);
    tl_member_name name = {.type = spelling_of_type(methods, type_id)};
    if (member && !name.type &&
        !name_by_token(methods, member, tl_module_of_runtime_method(methods, member), &name))
        return NULL;
    if (name.type) return name.type;
    uint32_t *number = tl_map_at(methods->scratch, &methods->type_numbers, type_id);
    if (number && *number == TL_NONE) *number = (uint32_t)methods->type_numbers.count;
    return number ? tl_format(methods->scratch, "#%u", *number) : NULL;
}

bool tl_add_type_arguments(tl_methods *methods, const tl_runtime_method *method, tl_function *function) {
    const uint32_t most_arguments = 32;
    if (!method || !method->argument_count) return true;
    if (!index_trace(methods)) return false;
    const uint64_t *ids = methods->trace->inlining.argument_ids.items + method->first_argument;
    const char *list = "";
    for (uint32_t i = 0; list && i < TL_MIN(method->argument_count, most_arguments); i++) {
        const char *name = name_of_type(methods, ids[i]);
        list = name ? tl_format(methods->scratch, "%s%s%s", list, i ? "," : "", name) : NULL;
    }
    const char *signature = function->signature ? function->signature : "";
    function->signature = list ? tl_signature_with_arguments(methods->scratch, signature, list) : NULL;
    return function->signature != NULL;
}
